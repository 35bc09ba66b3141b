"""The values of a transfer variable, by Gibbs sampling (section 2.1 of the paper)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bnwidget.arrays import Floats
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING, Codes
from bnwidget.dynamic.columns import LEAVING, TIME, Labels, Parents, numbered, tabulate
from bnwidget.dynamic.results import Trace
from bnwidget.families.chain import Chain
from bnwidget.families.tables.gibbs import sweep
from bnwidget.families.tables.priors import fitted_priors, probabilities
from bnwidget.families.tables.scores import log_likelihood
from bnwidget.network.network import Network

MAX_SWEEPS = 100
# Each class starts as this many imaginary rows of the whole population.
PRIOR_ROWS = 2.0
_WINDOW = 8


@dataclass(frozen=True)
class StopRule:
    """Stop once few rows change class ("agreement", eq. 3), or the likelihood is level."""

    name: Literal["plateau", "agreement"] = "plateau"
    delta: float = 0.05
    least_gain: float = 0.004  # in nats a row, from one window of sweeps to the next

    def fires(self, changed: list[float], likelihoods: list[float]) -> bool:
        if self.name == "agreement":
            return changed[-1] <= self.delta
        if len(likelihoods) < 2 * _WINDOW:
            return False
        earlier, later = np.reshape(likelihoods[-2 * _WINDOW :], (2, -1)).mean(axis=1)
        return bool(later - earlier < self.least_gain)


def star(children: Iterable[str], given: tuple[str, ...] = ()) -> Parents:
    """The class as the one parent of each variable, and `given` as its own parents."""
    return {LEAVING: given} | dict.fromkeys(children, (LEAVING,))


def marginal(counts: Floats) -> Floats:
    """The distribution of the last axis, with no state at zero."""
    totals = counts.reshape(-1, counts.shape[-1]).sum(axis=0)
    return probabilities(totals, np.full(len(totals), 1 / len(totals)))


class Sampler:
    """A class is one more column with gaps, so BN-GS's own repair draws it (eq. 1 and 2).

    The classes start at random or from `start`. Those that `table` already holds stay as they are.
    """

    def __init__(
        self,
        table: CodedTable,
        parents: Parents,
        rng: np.random.Generator,
        start: Labels | None = None,
    ) -> None:
        self.table, self.parents, self.rng = table, parents, rng
        self.column = table.names.index(LEAVING)
        self.structure = numbered(table, parents)
        self.chain = Chain.filled(table.columns, table.weights, table.sizes, rng)
        if start is not None:
            self.chain.codes[self.column] = start
        self.priors = list(map(self._prior, table.names, self.chain.family_counts(self.structure)))

    def _prior(self, name: str, counts: Floats) -> Floats:
        if name == LEAVING:
            size, given = counts.shape[-1], self.parents.get(name, ())
            if given == (TIME,):
                return np.full_like(counts, PRIOR_ROWS * size * marginal(counts))
            # Left alone, many of a large number of classes would stay nearly empty.
            return np.full_like(counts, 1 if given else max(1, size / 3))
        if self.parents.get(name) == (LEAVING,):
            return np.ones_like(counts) * PRIOR_ROWS * marginal(tabulate(self.table, [name]))
        return fitted_priors([counts])[0]

    @property
    def labels(self) -> Codes:
        """Each row's class, as last drawn."""
        return np.array(self.chain.codes[self.column])

    def sweep(self, sweeps: int = 1) -> list[Floats]:
        """Redraw every class and gap; return each family's mean counts."""
        return sweep(self.chain, self.structure, self.priors, sweeps, self.rng)

    def settle(self, rule: StopRule) -> Trace:
        """Sweep until the rule fires, or MAX_SWEEPS times."""
        free = np.count_nonzero(self.table.codes[:, self.column] == MISSING)
        rows = float(self.table.weights.sum())
        changed: list[float] = []
        likelihoods: list[float] = []
        settled = False
        while not settled and len(changed) < MAX_SWEEPS:
            before, counts = self.labels, self.sweep()
            changed.append(float(np.count_nonzero(self.labels != before) / free))
            likelihoods.append(sum(map(log_likelihood, counts)) / rows)
            settled = rule.fires(changed, likelihoods)
        return Trace(tuple(changed), tuple(likelihoods), settled)

    def network(self) -> Network:
        """The tables, from the counts of a few further sweeps."""
        tables = map(probabilities, self.sweep(_WINDOW), self.priors)
        named = dict(zip(self.table.names, tables, strict=True))
        return Network(self.table.variables, self.parents, named)
