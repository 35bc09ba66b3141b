"""A table and its constraints, arranged for learning."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats
from bnwidget.data.clusters import design_effects
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.families.chain import Chain
from bnwidget.families.choice import families_for
from bnwidget.families.interface import Families
from bnwidget.families.model import Fitted
from bnwidget.families.tables.information import pairwise_information
from bnwidget.families.tables.scores import Score
from bnwidget.families.tolls import cluster_tolls
from bnwidget.learn.history import Draws, Iteration, Revision
from bnwidget.learn.knowledge import Constraints, Knowledge, constraints
from bnwidget.network.graph import Arc
from bnwidget.network.network import Network
from bnwidget.network.structure import Structure, from_pairs

WATCHED_ROWS = 14
# A sample is enough to find the outline of the graph. All rows join in to finish it.
SAMPLE_ROWS = 20_000


class Pairs(NamedTuple):
    """Of each two columns, on the rows of the sample that have both."""

    information: Floats  # mutual, in nats
    association: Floats  # the log likelihood that it gains, less twice what chance would
    seen_together: Floats  # the share of those rows


@dataclass(frozen=True, eq=False)
class Problem:
    """`table` has its columns sorted by name, and nodes are numbered along them.

    The watched rows come first and those of weight 0 last. The rest are shuffled, so that any head
    is a fair sample.
    """

    table: CodedTable
    families: Families
    constraints: Constraints
    given_order: list[int]  # the nodes as the user's table has them
    rows: NDArray[np.intp]  # each row's position in the user's table
    watched: int

    @classmethod
    def of(
        cls, given: CodedTable, knowledge: Knowledge | None, rng: np.random.Generator
    ) -> "Problem":
        rows = rng.permutation(len(given.codes))
        rows = rows[np.argsort(given.weights[rows] == 0, kind="stable")]
        # Watch mostly rows with gaps: a complete row has nothing to show.
        head = rows[: min(WATCHED_ROWS * 200, np.count_nonzero(given.weights))]
        complete = (given.codes[head] != MISSING).all(axis=1)
        complete[: WATCHED_ROWS // 4] = False
        head[:] = head[np.argsort(complete, kind="stable")]
        rows[:WATCHED_ROWS].sort()
        rng.shuffle(rows[WATCHED_ROWS : len(head)])
        table = given.by_name().take(rows)
        families = families_for(table)
        limits = constraints(
            knowledge or Knowledge(), table.variables, families.sizes, families.max_cells
        )
        order = list(map(table.names.index, given.names))
        return cls(table, families, limits, order, rows, min(WATCHED_ROWS, len(rows)))

    @property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    @property
    def sample_rows(self) -> int:
        return min(SAMPLE_ROWS, len(self.rows))

    @cached_property
    def pairs(self) -> Pairs:
        table = self.table.take(slice(self.sample_rows))
        information, seen = pairwise_information(table.columns, table.weights, table.sizes)
        association = information * seen - np.outer(table.sizes - 1, table.sizes - 1)
        return Pairs(information, association, seen / max(seen.max(), table.weights.sum()))

    @cached_property
    def design_effects(self) -> Floats:
        return design_effects(self.table)

    def priced(self, score: Score) -> Score:
        """The score under which an arc must convince clusters, and not merely rows."""
        return score if self.table.clusters is None else score._replace(tolls=self._tolls)

    @cached_property
    def _tolls(self) -> Floats:
        return cluster_tolls(self.table, self.design_effects)

    def arcs(self, structure: Structure) -> tuple[Arc, ...]:
        return tuple(
            (self.names[parent], self.names[child])
            for child, parents in enumerate(structure)
            for parent in parents
        )

    def structure(self, arcs: Iterable[Arc]) -> Structure:
        number = {name: column for column, name in enumerate(self.names)}
        return from_pairs(len(number), ((number[a], number[b]) for a, b in arcs))

    def network(self, structure: Structure, fitted: Fitted) -> Network:
        """The network with these tables, whose axes are (*parents, node), in the user's order."""
        parents = {
            name: [self.names[parent] for parent in family]
            for name, family in zip(self.names, structure, strict=True)
        }
        variables = [fitted.variables[node] for node in self.given_order]
        return Network(variables, parents, dict(zip(self.names, fitted.tables, strict=True)))

    def record(self, number: int, chain: Chain, draws: Draws, revision: Revision) -> Iteration:
        """An iteration's record, with the columns in the user's order."""
        back = self.given_order
        gaps = chain.observed[back, : self.watched].T == MISSING
        measured = {}
        if chain.numbers.size:
            numbers, densities = chain.numbers[back].T, chain.densities[back].transpose(1, 0, 2)
            measured = {"drawn_numbers": numbers[gaps], "densities": densities[gaps]}
        return Iteration(
            number=number,
            **draws._asdict(),
            **revision._asdict(),
            cells=chain.codes[back, : self.watched].T,
            cells_before=chain.before[back].T,
            order=tuple(np.argsort(back)[list(chain.order)].tolist()),
            drawn_from=chain.drawn_from[back].transpose(1, 0, 2)[gaps],
            **measured,
        )
