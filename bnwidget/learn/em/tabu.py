"""Hill-climbing over single arcs, with a tabu list to carry it off local maxima."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from bnwidget.arrays import Floats
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.scores import Score
from bnwidget.learn.draft import TIE, Draft, Pair
from bnwidget.network.structure import adjacency, ordering
from bnwidget.threads import with_tools

Move = tuple[Pair, ...]  # Arcs to put in if absent and take out if present; a reversal has two.
_FITTED = 8  # new parents of a node, besides all that promise to gain


class Climber:
    """Edits `draft`. `gains[child, parent]` is what adding or deleting that arc would gain."""

    def __init__(self, draft: Draft, scorer: Scorer, score: Score) -> None:
        self.draft, self.scorer, self.score = draft, scorer, score
        nodes = len(draft.parents)
        self.gains = np.empty((nodes, nodes))
        # Not a sum of gains, which may rise round a loop: a regression's heed the parents' order.
        self.heights = np.empty(nodes)
        self._known: dict[tuple[int, frozenset[int]], tuple[Floats, float]] = {}
        with_tools(self._rescore, range(nodes), scorer.forks)
        # [a, b]: whether a is a parent of b, and whether a is b or lies above it.
        self._arcs, self._below = adjacency(draft.structure), np.eye(nodes, dtype=np.bool_)
        self._trace(reversed(ordering(draft.structure)))

    def climb(self, patience: int, tenure: int) -> None:
        """Make the best move, uphill or not, until `patience` in a row set no record.

        A pair of nodes that a move touched is left alone for `tenure` moves, unless a record is in
        reach. The draft ends as the best graph seen.
        """
        recent: deque[Pair] = deque(maxlen=tenure)
        since_best: list[Move] = []
        height = record = float(self.heights.sum())
        while len(since_best) < patience and (move := self._best_move(recent, record - height)):
            self._make(move)
            recent.append(move[0])
            since_best.append(move)
            height = float(self.heights.sum())
            if height > record + TIE:
                record, since_best = height, []
        for move in reversed(since_best):
            self._make(move)
        self.draft.explain_by_gain(self.scorer, self.score)

    def _best_move(self, tabu: deque[Pair], to_record: float) -> Move | None:
        gains = np.full((2, *self.gains.shape), -np.inf)
        toggles, turns = gains
        np.copyto(toggles, self.gains, where=~self._below)
        children, parents = np.nonzero(self._arcs.T)
        turns[children, parents] = self.gains[children, parents] + self.gains[parents, children]
        if tabu:
            ends, other_ends = np.array([*tabu, *((b, a) for a, b in tabu)]).T
            barred = gains[:, ends, other_ends]
            gains[:, ends, other_ends] = np.where(barred > to_record + TIE, barred, -np.inf)
        # An arc cannot turn if another path joins its ends.
        bypassed = (self._arcs[parents] & self._below.T[children]).sum(axis=1) > 1
        turns[children[bypassed], parents[bypassed]] = -np.inf
        while gains.flat[best := gains.argmax()] > -np.inf:
            turn, child, parent = map(int, np.unravel_index(best, gains.shape))
            if not turn:
                return ((parent, child),)
            if self.draft.can_reverse(parent, child):
                return (parent, child), (child, parent)
            turns[child, parent] = -np.inf
        return None

    def _make(self, move: Move) -> None:
        for parent, child in move:
            present = parent in self.draft.parents[child]
            (self.draft.remove if present else self.draft.add)(parent, child)
            self._arcs[parent, child] = not present
            above = np.flatnonzero(self._below[:, parent])
            if present:  # A node has more below it than any of its children has.
                self._trace(above[self._below[above].sum(axis=1).argsort()].tolist())
            else:
                self._below[above] |= self._below[child]
            self._rescore(self.scorer, child)

    def _trace(self, nodes: Iterable[int]) -> None:
        """Find what lies below each node, children first."""
        for node in nodes:
            self._below[node] = self._below[self._arcs[node]].any(axis=0)
            self._below[node, node] = True

    def _rescore(self, scorer: Scorer, node: int) -> None:
        parents, limits = frozenset(self.draft.parents[node]), self.draft.limits
        if (node, parents) not in self._known:
            wanted = limits.allowed[:, node] & (len(parents) < limits.max_parents)
            if scorer.regressions and not scorer.continuous[node] and wanted.sum() > _FITTED:
                # A logistic fit visits every row many times, so a quick estimate picks the few.
                hopes = scorer.prospects(node, parents, wanted, np.ones(len(wanted)))
                wanted &= hopes >= min(0, np.sort(hopes)[-_FITTED])
            gains = scorer.gains(self.score, node, parents, wanted)
            for parent in parents:
                if not limits.required[parent, node]:
                    only = np.arange(len(gains)) == parent
                    gains[parent] = -scorer.gains(self.score, node, parents - {parent}, only)[
                        parent
                    ]
            self._known[node, parents] = gains, scorer.family(self.score, node, parents)
        self.gains[node], self.heights[node] = self._known[node, parents]
