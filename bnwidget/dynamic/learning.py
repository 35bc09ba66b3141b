"""The parts of a dynamic fit, in the order in which they are learned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bnwidget.data.labels import listing
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import Variable
from bnwidget.dynamic.arcs.entropy import entropy_arcs
from bnwidget.dynamic.arcs.room import within_room
from bnwidget.dynamic.arcs.steady import steady_arcs
from bnwidget.dynamic.classes.links import Classes
from bnwidget.dynamic.classes.pooled import pooled_classes
from bnwidget.dynamic.classes.sampler import MAX_SWEEPS
from bnwidget.dynamic.classes.sizes import Rules
from bnwidget.dynamic.classes.staged import staged_classes
from bnwidget.dynamic.columns import LEAVING, Parents, with_copies
from bnwidget.dynamic.fixed import with_traits_first
from bnwidget.dynamic.monitor import Monitor
from bnwidget.dynamic.panel.flows import observed_flows
from bnwidget.dynamic.panel.people import Pairs
from bnwidget.dynamic.panel.steps import learn_steps, rebinned
from bnwidget.dynamic.panel.unrolling import unrolled_panel
from bnwidget.dynamic.results import Slice, Transfer
from bnwidget.dynamic.unrolling import slice_records, transfer_records, unrolled
from bnwidget.dynamic.waves import Waves
from bnwidget.families.choice import families_for
from bnwidget.learn.knowledge import Constraints, Knowledge, constraints
from bnwidget.learn.learner import Learner
from bnwidget.network.network import Network


def limits_of(table: CodedTable, knowledge: Knowledge) -> Constraints:
    """As BN-GS would take them. Knowledge that does not fit the table is refused."""
    families = families_for(table)
    return constraints(knowledge, table.variables, families.sizes, families.max_cells)


class Found(NamedTuple):
    """`searches` has the fit that directed each slice's arcs; the order by entropy has none."""

    network: Network
    slices: tuple[Slice, ...]
    transfers: tuple[Transfer, ...]
    notes: tuple[str, ...]
    searches: tuple[Learner, ...]


@dataclass(frozen=True)
class Learning:
    """The checked settings of one fit. `names` are the variables in the user's order."""

    transfer: str
    structure: str
    rules: Rules
    knowledge: Knowledge
    names: Sequence[str]
    fixed: Sequence[str]
    monitor: Monitor

    def unpaired(self, waves: Waves) -> Found:
        """The transfer variables, and then each slice's arcs and tables."""
        classes, transfers, slices, notes, searches = self._slices(waves, self.fixed, changing=True)
        kept = tuple(zip(self.fixed, self.fixed, strict=True))
        slices[1:] = [replace(own, lagged=kept) for own in slices[1:]]
        network = unrolled(slices, transfers, classes, self.fixed)
        return Found(network, tuple(slices), transfers, notes, searches)

    def panel(self, waves: Waves, pairs: Pairs) -> Found:
        """The steps from the pairs. All rows, with a partner or not, then describe their slices."""
        caused = {str(child) for _, child in self.knowledge.required}
        constants = pairs.constants(self.fixed, but=caused)
        notes = tuple(pairs.notes(waves, self.fixed, constants))
        steps, variables = learn_steps(pairs, constants, self.knowledge, self.monitor)
        waves = replace(waves, tables=tuple(rebinned(wave, variables) for wave in waves.tables))
        classes, transfers, slices, more, searches = self._slices(waves, constants, changing=False)
        slices[1:] = [replace(own, lagged=steps.lagged, within=steps.within) for own in slices[1:]]
        flows = zip(transfers[1:], observed_flows(classes, waves, pairs), strict=True)
        later = (replace(own, observed=tuple(map(tuple, flow.tolist()))) for own, flow in flows)
        network = unrolled_panel(slices, steps, pairs, self.fixed, self.monitor.rng)
        searches = (searches[0], *[steps.search] * len(slices[1:]))
        return Found(network, tuple(slices), (transfers[0], *later), (*notes, *more), searches)

    def _slices(
        self, waves: Waves, fixed: Sequence[str], changing: bool
    ) -> tuple[Classes, tuple[Transfer, ...], list[Slice], tuple[str, ...], tuple[Learner, ...]]:
        first = waves.tables[0]
        knowledge = with_traits_first(self.knowledge, first.names, fixed)
        limits = limits_of(first, knowledge)
        classes = self._classes(waves, fixed)
        parents, searches = self._arcs(classes, knowledge, limits, fixed, changing)
        parents = [{**own, **{n: (LEAVING, *own[n]) for n in classes.carried}} for own in parents]
        tabled = parents
        if self.structure == "search":
            tabled = within_room(classes.for_tables, parents, limits)
        transfers = transfer_records(waves, classes)
        variables: list[Variable] = [first.variables[first.names.index(n)] for n in self.names]
        slices = slice_records(waves, classes, transfers, tabled, variables, self.monitor.rng)
        notes = tuple(self._notes(classes, transfers))
        if tabled != parents:
            slices = [
                replace(own, within=tuple((p, n) for n in self.names for p in all_[n] if p in all_))
                for own, all_ in zip(slices, parents, strict=True)
            ]
            left = max(len(set(own.arcs).difference(own.network.arcs)) for own in slices)
            notes += (f"A slice's weakest arcs, {left} at the most, have no room in its tables.",)
        return classes, transfers, slices, notes, searches

    def _classes(self, waves: Waves, fixed: Sequence[str]) -> Classes:
        variables = waves.tables[0].variables
        # A copy would count twice, and make classes of its own states.
        originals = [v.name for v in variables if v.copy_of is None]
        tables = [table.select(originals) for table in waves.tables]
        if self.transfer == "pooled":
            traits = [name for name in fixed if name in originals]
            classes = pooled_classes(tables, traits, self.rules, self.monitor)
        else:
            classes = staged_classes(tables, self.rules, self.monitor)
        return replace(
            classes,
            for_arcs=tuple(with_copies(table, variables) for table in classes.for_arcs),
            for_tables=tuple(with_copies(table, variables) for table in classes.for_tables),
        )

    def _arcs(
        self,
        classes: Classes,
        knowledge: Knowledge,
        limits: Constraints,
        fixed: Sequence[str],
        changing: bool,
    ) -> tuple[list[Parents], tuple[Learner, ...]]:
        if self.structure == "search":
            found, search = steady_arcs(classes, knowledge, limits, fixed, changing, self.monitor)
            return found, (search,) * len(found)
        found = []
        for number, table in enumerate(classes.for_arcs, 1):
            found.append(entropy_arcs(table, limits, self.monitor.rng))
            self.monitor.step(f"arcs of slice {number} of {len(classes.for_arcs)}")
        return found, ()

    def _notes(self, classes: Classes, transfers: Sequence[Transfer]) -> Iterator[str]:
        if classes.note:
            yield classes.note
        if restless := [t.name for t in transfers if not all(run.settled for run in t.traces)]:
            yield (
                f"The {self.rules.stop.name} rule had not fired after {MAX_SWEEPS} sweeps for "
                f"{listing(restless)}."
            )
