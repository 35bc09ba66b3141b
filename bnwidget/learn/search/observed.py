"""Judging an arc on the rows where both its ends were seen.

Repaired cells confirm whichever arcs drew them, and hide the arcs that the graph lacks. So the
last word on an arc, for or against, goes to the cells that nobody made up.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bnwidget.arrays import Flags, Floats
from bnwidget.families.scorer import Scorer
from bnwidget.learn.draft import Draft, Evidence
from bnwidget.network.structure import Adjacency
from bnwidget.threads import with_tools

_MEASURE = "its log Bayes factor on those rows"
_TO_TRY, _TRIALS_A_NODE = -1.0, 2
# The smaller the share of rows that have both ends, the further repairs can flatter an arc, and the
# more those rows must show. Past the last share, the search is believed.
_SEEN_TOGETHER, _TO_KEEP = (0.0, 0.2, 0.75), (7.0, 2.7, -0.875)
_TO_KEEP_IF_ALONE = 5.0


class ObservedEvidence:
    """`seen_together[a, b]` is the share of the rows that have both."""

    def __init__(self, scorer: Scorer, seen_together: Floats) -> None:
        self.scorer, self.seen_together = scorer, seen_together
        self._factors: dict[tuple[int, ...], float] = {}

    def delete_unsupported(self, draft: Draft, final: bool) -> None:
        """Take out the arcs that rest on their own repairs, the weakest first."""
        weakest, nodes = partial(self._weakest, draft, final), range(len(draft.parents))
        failures = with_tools(weakest, nodes, self.scorer.forks)
        doubtful = {child for child in nodes if failures[child]}
        while doubtful:
            doubtful.remove(child := min(doubtful))
            if failure := weakest(self.scorer, child):
                _, parent, evidence = failure
                draft.remove(parent, child)
                rule = "The rows where both ends were seen do not bear it out"
                draft.explain(parent, child, rule, evidence)
                doubtful |= {child, parent, *draft.children[parent], *draft.children[child]}

    def _weakest(
        self, draft: Draft, final: bool, scorer: Scorer, child: int
    ) -> tuple[float, int, Evidence] | None:
        """The margin, the parent and the evidence of the arc into `child` that fails worst."""
        failures = []
        for parent in draft.parents[child]:
            if not draft.limits.required[parent, child]:
                evidence = self._support(scorer, draft, parent, child, final)
                if -np.inf < (margin := evidence.margin) < 0:
                    failures.append((margin, parent, evidence))
        return min(failures, default=None)

    def _support(
        self, scorer: Scorer, draft: Draft, parent: int, child: int, final: bool
    ) -> Evidence:
        nodes, given = len(draft.parents), tuple(sorted(draft.parents[child] - {parent}))

        def factor(given: Sequence[int]) -> float:
            if (key := (child, parent, *given)) not in self._factors:
                gains = scorer.observed_gains(child, given, np.arange(nodes) == parent)
                self._factors[key] = float(gains[parent])
            return self._factors[key]

        if not final:
            return Evidence(_MEASURE, factor(given), given, _TO_TRY)
        seen = self.seen_together[parent, child]
        needed = float(np.interp(seen, _SEEN_TOGETHER, _TO_KEEP, right=-np.inf))
        if len(draft.neighbours(parent) | draft.neighbours(child)) == 2:
            # For two nodes with no other arc, these rows are all the evidence that there is.
            needed = max(needed, _TO_KEEP_IF_ALONE)
        found = factor(given) if needed > -np.inf else np.inf
        # Parents that tell nothing apart can still vouch for each other, through their repairs.
        if needed < found < np.inf and given and factor(()) < needed:
            found = factor([node + nodes for node in given])
        return Evidence(_MEASURE, found, given, needed)

    def prospects(self, draft: Draft, wanted: Adjacency) -> Floats:
        """[child, other]: the log Bayes factor for each wanted node as one more parent, or -inf."""

        def own(scorer: Scorer, child: int) -> Floats:
            return self._prospects(scorer, draft, child, wanted[child])

        return np.array(with_tools(own, range(len(wanted)), self.scorer.forks))

    def _prospects(self, scorer: Scorer, draft: Draft, child: int, wanted: Flags) -> Floats:
        return scorer.prospects(child, draft.parents[child], wanted, self.seen_together[child])

    def add_trials(self, draft: Draft, child: int, factors: Floats, earlier: Adjacency) -> None:
        """Give `child` the best-supported earlier nodes as parents, so the repair can see them."""
        with_gaps = self.seen_together[child] < 0.99
        for left in reversed(range(_TRIALS_A_NODE)):
            wanted = (factors > _TO_TRY) & earlier & with_gaps
            parent = int(np.where(wanted, factors, -np.inf).argmax())
            if not (wanted[parent] and draft.has_room(parent, child)):
                return
            given = tuple(sorted(draft.parents[child]))
            draft.add(parent, child)
            rule = "On trial, as the rows where both ends were seen do not rule it out"
            evidence = Evidence(_MEASURE, float(factors[parent]), given, _TO_TRY)
            draft.explain(parent, child, rule, evidence)
            if left:
                factors = self._prospects(self.scorer, draft, child, wanted)
