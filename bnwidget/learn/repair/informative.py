"""The repair for gaps that may depend on the missing answer."""

from dataclasses import replace

from numpy.random import Generator, default_rng

from bnwidget.families.chain import Chain, Tilt
from bnwidget.families.model import Fitted
from bnwidget.families.regressions.basis import Bases
from bnwidget.learn.history import Draws
from bnwidget.learn.informative.selection import Selection, believed, examined
from bnwidget.learn.loop import State
from bnwidget.learn.repair.blanket import BlanketRepair

_BURN_IN = 16  # repairs. A state that is mostly blank takes long to regain its share.


class InformativeRepair:
    """Repairs at random until the graph has taken shape, and then asks why cells are blank.

    From there on, each draw in a column that follows its own answers heeds that it was left blank.
    If there is no such column, the fit is the same as with `plain` alone.
    """

    def __init__(self, plain: BlanketRepair) -> None:
        self.plain = plain
        self.selections: tuple[Selection, ...] | None = None
        self._tilts: dict[int, Tilt] = {}

    def fill(self, rows: int | None, rng: Generator) -> tuple[Chain, Draws]:
        return self.plain.fill(rows, rng)

    def __call__(self, state: State, rng: Generator) -> tuple[State, Draws]:
        return self.plain(self._tilted(state, rng) if state.has_shape else state, rng)

    def finish(self, state: State, rng: Generator) -> Fitted:
        return self.plain.finish(self._tilted(state, rng), rng)

    def _tilted(self, state: State, rng: Generator) -> State:
        if self.selections is None:
            self._examine(state)
        if state.chain.tilts or not self._tilts:
            return state
        chain = replace(self.plain.on_all_rows(state, rng), tilts=self._tilts)
        for _ in range(_BURN_IN):
            chain = self.plain.problem.families.draw(chain, state.structure, self.plain.sweeps, rng)
        return replace(state, chain=chain)

    def _examine(self, state: State) -> None:
        problem = self.plain.problem
        table, bases = problem.table, Bases.of(problem.table)
        # With its own luck, so that looking changes nothing.
        fitted = problem.families.fit(state.chain, state.structure, 1, default_rng(0))
        network, sample = problem.network(state.structure, fitted), slice(problem.sample_rows)
        found = believed(examined(table.take(sample), bases, network, range(len(table.names))))
        selections = [
            Selection.of(own, table.names[own.node], bases[own.node], True) for own in found
        ]
        self._tilts = {
            own.node: Tilt(selection.effects, own.leaning.of(table, bases))
            for own, selection in zip(found, selections, strict=True)
        }
        self.selections = tuple(selections)
