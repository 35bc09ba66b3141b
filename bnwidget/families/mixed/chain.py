"""A repaired table that has measurements or ratings."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from bnwidget.arrays import Floats, Ints, Singles
from bnwidget.data.gates import Gates
from bnwidget.data.skip_rules import gate_arcs, gates_first
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.families.chain import Chain
from bnwidget.families.mixed.drawing import put
from bnwidget.families.mixed.layout import columns_only
from bnwidget.families.mixed.scorer import MixedScorer
from bnwidget.families.regressions.basis import Bases, Cells, Ruler
from bnwidget.families.tables.counts import count
from bnwidget.families.tables.priors import probabilities

_DENSITY_STEPS = 24


@dataclass(eq=False, kw_only=True)
class MixedChain(Chain):
    """`terms` has the repaired table as regressions read it. A measurement's code is its bin."""

    bases: Bases
    terms: Singles
    evidence: dict[int, Singles]  # see `follow_up_evidence`
    scorer: MixedScorer | None = field(default=None, init=False)

    @classmethod
    def of(cls, table: CodedTable, bases: Bases, watched: int, rng: Generator) -> Self:
        """With each gap drawn from its column's observed values."""
        plain = Chain.filled(table.columns, table.weights, table.sizes, rng, watched=watched)
        plain.numbers = np.full(plain.before.shape, np.nan)
        plain.densities = np.zeros((*plain.before.shape, _DENSITY_STEPS + 2))
        terms, evidence = bases.terms(table, plain.codes), follow_up_evidence(table)
        chain = cls(**vars(plain), bases=bases, terms=terms, evidence=evidence)
        grid, layout = np.linspace(-4, 4, 33), columns_only(table.variables, bases)
        for variable in gates_first(table.variables):
            node = table.names.index(variable.name)
            rows, values = chain.gaps[node], chain.codes[node, chain.gaps[node]]
            if (ruler := bases[node].ruler) is not None:
                values = rng.standard_normal(len(rows), dtype=np.float32)
                chain.numbers[node, rows[rows < watched]] = ruler.number(values[rows < watched])
                chain.densities[node] = density_steps(ruler, grid, ndtr(grid))
            put(layout, chain.cells, node, rows, values)
        return chain

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scorer": None}

    @property
    def cells(self) -> Cells:
        return Cells(self.bases, self.codes, self.terms)

    def copy(self) -> Self:
        return replace(super().copy(), terms=self.terms.copy())

    def take(self, rows: Ints, weights: Floats) -> Self:
        part = super().take(rows, weights)
        evidence = {
            node: logs[:, np.searchsorted(self.gaps[node], rows[part.gaps[node]])]
            for node, logs in self.evidence.items()
        }
        return replace(part, terms=self.terms.take(rows, axis=1), evidence=evidence)

    def adopt(self, head: Self) -> None:
        super().adopt(head)
        self.terms[:, : len(head.weights)] = head.terms


def follow_up_evidence(table: CodedTable) -> dict[int, Singles]:
    """For each gate with gaps, the log weight [state, gap] that its follow-ups give each state."""
    found, rules = {}, Gates(table.variables, table.columns)
    for name in sorted({gate for gate, _ in gate_arcs(table.variables)}):
        node = table.names.index(name)
        if len(rows := np.flatnonzero(table.columns[node] == MISSING)):
            counts = count(table.columns, table.weights, table.sizes, [node])
            shares = np.tile(probabilities(counts, np.array(0.5)), (len(rows), 1))
            logs = np.log(rules.weigh(name, rows, shares) / shares + 1e-30)
            found[node] = logs.T.astype(np.float32)
    return found


def density_steps(ruler: Ruler, scores: Floats, below: Floats) -> Floats:
    """The two ends of a distribution in the user's numbers, and the chances of equal steps between.

    It is given as the share `below` each of some `scores`.
    """
    low, high = ruler.number(np.interp((0.002, 0.998), below, scores))
    edges = low + (high - low) / _DENSITY_STEPS * np.arange(_DENSITY_STEPS + 1)
    shares = np.interp(ruler.score(edges), scores, below)
    shares[0], shares[-1] = 0, 1
    return np.concatenate([(low, high), shares[1:] - shares[:-1]])
