"""A structure's fitted families, and what they say of one node given the rest of its row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints, Rows, Singles
from bnwidget.data.variable import Codes, Variable
from bnwidget.families.regressions.basis import Bases, Cells
from bnwidget.families.regressions.family import Density, Regression
from bnwidget.network.structure import Structure, children

_STEPS = np.array([[-1], [0], [1]], dtype=np.float32)


class Fitted(NamedTuple):
    """A discrete network's variables and tables, and the regressions that some tables stand for."""

    variables: Sequence[Variable]
    tables: Sequence[Floats]
    bases: Bases | None = None
    regressions: tuple[Regression, ...] = ()


class Family(Protocol):
    def density(self, cells: Cells, rows: Rows, node: int) -> Density:
        """Of the child in these rows, as the child itself or one of its parents varies."""


@dataclass(frozen=True, eq=False)
class Table:
    """`logs` has an axis for each of `members`: the parents, and then the child."""

    members: tuple[int, ...]
    logs: Singles

    @classmethod
    def of(cls, child: int, parents: Sequence[int], table: Floats) -> "Table":
        # With a floor, a row that the table rules out can still be filled.
        return cls((*parents, child), np.log(table + 1e-9).astype(np.float32))

    def density(self, cells: Cells, rows: Rows, node: int) -> Density:
        states = np.arange(self.logs.shape[self.members.index(node)])[:, None]
        found = self.logs[
            tuple(states if m == node else cells.codes[m].take(rows) for m in self.members)
        ]
        return lambda _: found


class Blanket(NamedTuple):
    """What a node's own family and its children's say of it, in some rows."""

    densities: Sequence[Density]
    rows: int

    def __call__(self, terms: Singles) -> Singles:
        total = np.zeros((terms.shape[1], self.rows), dtype=np.float32)
        for density in self.densities:
            total += density(terms)
        return total


class Model:
    """One family a node."""

    def __init__(
        self, variables: Sequence[Variable], structure: Structure, families: Sequence[Family]
    ) -> None:
        self.variables, self.structure, self.families = variables, structure, families
        self.children = children(structure)
        self._linear: dict[int, bool] = {}

    def blanket(self, cells: Cells, rows: Rows, node: int, heard: Mapping[int, Codes]) -> Blanket:
        """Only the children in `heard` count, and a follow-up only where those codes answer it."""
        densities = [self.families[node].density(cells, rows, node)]
        for child, codes in heard.items():
            density = self.families[child].density(cells, rows, node)
            if self.variables[child].skip_code is not None:
                density = _masked(density, self.variables[child].answered(codes.take(rows)))
            densities.append(density)
        return Blanket(densities, len(rows))

    def normal(
        self, cells: Cells, rows: Rows, node: int, blanket: Blanket
    ) -> tuple[Singles, Singles]:
        """The mean and deviation of a normal that follows a measurement's density.

        It goes through three points of the log density, which is exact where all is linear.
        """
        own, basis = self.families[node], cells.bases[node]
        assert isinstance(own, Regression)
        mean = own.expected(cells.bases, own.effects(cells.terms, rows))[0]
        deviation = np.full(len(rows), own.spread, dtype=np.float32)
        for _ in range(
            0 if len(blanket.densities) == 1 else 1 if self.is_linear(cells, node) else 2
        ):
            low, middle, high = blanket(basis.at(mean + deviation * _STEPS))
            sharpness = np.maximum(2 * middle - low - high, np.square(deviation / own.spread))
            mean = mean + deviation * np.clip((high - low) / (2 * sharpness), -8, 8)
            deviation = deviation / np.sqrt(sharpness)
        return mean, deviation

    def is_linear(self, cells: Cells, node: int) -> bool:
        """Whether a measurement's children are all measurements that follow it in a line."""
        if node not in self._linear:
            straight, below = cells.bases[node].straight, self.children[node]
            self._linear[node] = all(
                isinstance(family, Regression)
                and family.spread
                and not family.slopes_on(cells.bases, node)[:, straight:].any()
                for family in map(self.families.__getitem__, below)
            )
        return self._linear[node]


def normalised(logs: Singles, variable: Variable) -> Singles:
    """Chances [state, row] from their logs, for those who were asked."""
    if variable.skip_code is not None:
        logs[variable.skip_code] = -np.inf
    chances: Singles = np.exp(logs - logs.max(axis=0))
    chances /= chances.sum(axis=0)
    return chances


def quantile_states(chances: Singles, shares: Floats) -> Ints:
    """The state in which each row's chances reach its share: a draw, if that is random."""
    below = list(accumulate(chances))  # Several times as fast as `cumsum` down the states.
    reach, states = shares * below[-1], np.zeros(len(shares), dtype=np.int64)
    for own in below[:-1]:
        states += own <= reach
    return states


def _masked(density: Density, counted: Flags) -> Density:
    return lambda terms: density(terms) * counted
