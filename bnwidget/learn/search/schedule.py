"""When the default search explores, finishes and stops."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from bnwidget.learn.history import Phase
from bnwidget.network.structure import Adjacency, Structure, adjacency

_LASTING = 3  # iterations in a row, for an arc to count as lasting


class Pace(NamedTuple):
    """The most iterations of each phase, and how hard each iteration searches."""

    exploring: int
    finishing: int
    exploring_sweeps: int
    finishing_sweeps: int
    kicks: int = 0  # a node, in a finishing search
    most_kicks: int = 0
    copies: int = 1  # of a row, in the impartial repairs
    on_all_rows: int = 0  # exploring iterations, after those on a sample
    patience: int = 6  # iterations without a lasting new arc, after which exploring ends
    turns: int = 1  # the fewest iterations in which a node meets all the others
    plain: bool = False  # whether finishing keeps to the quick score of exploring


# Regressions finish on impartial repairs, which need only the outline of a graph to start from.
# Tables have none, and kicks would only chase the noise of their one repair.
TABLES = Pace(18, 4, 6, 8, on_all_rows=2, patience=4, turns=2)
REGRESSIONS = Pace(8, 2, 4, 4, 28, 800, copies=48)


@dataclass(frozen=True, eq=False)
class Schedule:
    """Each phase has a budget of iterations, and ends early when the graph stops changing."""

    exploring: int
    finishing: int
    patience: int
    reserved: int
    recent: tuple[Adjacency, ...] = ()
    lasted: Adjacency | bool = False
    idle: int = 0

    @classmethod
    def of(
        cls, pace: Pace, effort: int, max_iter: int | None, complete: bool, sampled: bool
    ) -> Self:
        exploring, finishing = pace.exploring * effort, pace.finishing
        if max_iter is not None:
            finishing = min(finishing, (max_iter + 2) // 3)
            exploring = min(exploring, max_iter - finishing)
        # Without gaps no repair has to catch up with the graph.
        patience = pace.patience * effort // (2 if complete else 1)
        return cls(exploring, finishing, patience, pace.on_all_rows if sampled else 0)

    @property
    def phase(self) -> Phase:
        return "exploring" if self.exploring else "finishing" if self.finishing > 1 else "last"

    @property
    def done(self) -> bool:
        return not (self.exploring or self.finishing)

    @property
    def wants_all_rows(self) -> bool:
        return self.exploring <= self.reserved

    def after(self, graph: Structure) -> Self:
        """Note an iteration's graph. Directions are ignored, as many make no difference."""
        arcs = adjacency(graph)
        recent = (*self.recent, arcs | arcs.T)[-_LASTING:]
        if not self.exploring:
            still = all(np.array_equal(links, recent[-1]) for links in recent)
            left = min(self.finishing - 1, 1) if still else self.finishing - 1
            return replace(self, recent=recent, finishing=left)
        lasting = np.all(recent, axis=0)
        idle = 0 if (lasting > self.lasted).any() else self.idle + 1
        left = self.exploring - 1
        left = min(left, self.reserved) if idle >= self.patience else left
        return replace(self, recent=recent, lasted=lasting | self.lasted, idle=idle, exploring=left)
