"""The repair of Wang and Yuan (2004, section 2.1): each gap is drawn given its parents alone.

It ignores a cell's children, so it is not Gibbs sampling, and each sweep weakens the dependence
between a repaired cell and what lies below it. It is here for teaching and replication.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Floats, Ints, Rows, Singles
from bnwidget.data.variable import Codes
from bnwidget.families.chain import Chain
from bnwidget.families.model import Fitted
from bnwidget.families.tables.priors import smoothed_together
from bnwidget.jit import kernel
from bnwidget.learn.history import Draws
from bnwidget.learn.loop import State
from bnwidget.learn.problem import Problem
from bnwidget.network.structure import Structure, ordering

# Fractional weights that were added and taken away again leave a trace, not an exact zero.
_EMPTY = 1e-9


@dataclass(frozen=True)
class ParentRepair:
    problem: Problem
    sweeps: int

    def fill(self, rows: int | None, rng: Generator) -> tuple[Chain, Draws]:
        """All the rows, whatever is asked, with every state as likely as any other."""
        table, watched = self.problem.table, self.problem.watched
        chain = Chain.filled(
            table.columns, table.weights, table.sizes, rng, watched=watched, uniform=True
        )
        return chain, Draws(sum(map(len, chain.gaps)), "nothing")

    def __call__(self, state: State, rng: Generator) -> tuple[State, Draws]:
        chain = state.chain.copy()
        repair_from_parents(chain, state.structure, self.sweeps, rng)
        return replace(state, chain=chain), Draws.between(state.chain, chain, "parents")

    def finish(self, state: State, rng: Generator) -> Fitted:
        counts = state.chain.family_counts(state.structure)
        return Fitted(self.problem.table.variables, smoothed_together(counts))


def repair_from_parents(chain: Chain, structure: Structure, sweeps: int, rng: Generator) -> None:
    """Redraw every gap `sweeps` times: parents before children, and within a node row by row."""
    order = [node for node in ordering(structure) if len(chain.gaps[node])]
    for _ in range(sweeps):
        chain.begin_sweep(order)
        for node in order:
            rows, states = chain.gaps[node], int(chain.sizes[node])
            counts = chain.count((*structure[node], node)).reshape(-1, states)
            configurations = np.zeros(len(rows), dtype=np.int64)
            for parent in structure[node]:
                configurations = configurations * chain.sizes[parent] + chain.codes[parent, rows]
            _redraw(
                chain.codes[node], rows, configurations, chain.weights, counts, counts.sum(axis=0),
                rng.random(len(rows)), chain.drawn_from[node], np.empty(states),
            )  # fmt: skip


@kernel
def corrected_chances(counts: Floats, overall: Floats, chances: Floats) -> None:
    """Write P(state | parents) into `chances`, with the Laplace correction of eq. 3 for zeros.

    `counts` are the node's states under one configuration of its parents, `overall` in all rows.
    """
    rows = in_configuration = mass = 0.0
    for state in range(len(counts)):
        rows += overall[state]
        in_configuration += counts[state]
    for state in range(len(counts)):
        if in_configuration < _EMPTY:  # Only a row of weight 0 can be where nothing is counted.
            chances[state] = 1.0
        elif counts[state] < _EMPTY:
            chances[state] = (1 / rows) / (in_configuration + overall[state] / rows)
        else:
            chances[state] = counts[state] / in_configuration
        mass += chances[state]
    for state in range(len(counts)):
        chances[state] /= mass


@kernel
def _redraw(
    column: Codes,
    rows: Rows,
    configurations: Ints,
    weights: Floats,
    counts: Floats,
    overall: Floats,
    luck: Floats,
    drawn_from: Singles,
    chances: Floats,
) -> None:
    for gap in range(len(rows)):
        row, own = rows[gap], counts[configurations[gap]]
        corrected_chances(own, overall, chances)
        if row < len(drawn_from):
            for state in range(len(chances)):
                drawn_from[row, state] = chances[state]
        new, reached = 0, chances[0]
        while luck[gap] > reached and new < len(chances) - 1:  # Eq. 2 and 3
            new += 1
            reached += chances[new]
        old, column[row] = column[row], new
        own[old] -= weights[row]  # Eq. 4
        own[new] += weights[row]  # Eq. 5
        overall[old] -= weights[row]
        overall[new] += weights[row]
