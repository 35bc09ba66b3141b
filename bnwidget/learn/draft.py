"""A graph under revision, which remembers why each arc was put in or taken out."""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.scores import Score
from bnwidget.learn.history import Adjustment, Change, Kind, Stage
from bnwidget.learn.problem import Problem
from bnwidget.network.structure import Structure, pairs
from bnwidget.threads import with_tools

Pair = tuple[int, int]
TIE = 1e-6  # Scores this close are equal, but for rounding.
_NO_DIFFERENCE = 8.0  # nats. Following a smaller lead only lets the repairs entrench it.


class Evidence(NamedTuple):
    """A statistic, the nodes that it was conditioned on, and the value that it had to pass."""

    measure: str
    statistic: float
    given: tuple[int, ...]
    threshold: float | None

    @property
    def margin(self) -> float:
        return self.statistic - (self.threshold or 0)

    @property
    def passes(self) -> bool:
        return self.margin > 0


class Draft:
    """Edits start from `structure`; `adjustment` reports their net effect, and why."""

    def __init__(self, problem: Problem, structure: Structure) -> None:
        self.problem, self.limits = problem, problem.constraints
        self.parents: list[set[int]] = [set() for _ in structure]
        self.children: list[set[int]] = [set() for _ in structure]
        self._before = set(pairs(structure))
        self._reasons: dict[frozenset[int], tuple[str, Evidence | None]] = {}
        for arc in self._before:
            self.add(*arc)

    @property
    def structure(self) -> Structure:
        return tuple(tuple(sorted(parents)) for parents in self.parents)

    def neighbours(self, node: int) -> set[int]:
        return self.parents[node] | self.children[node]

    def descendants(self, nodes: Iterable[int]) -> set[int]:
        """These nodes and all that lie below them."""
        found = set(nodes)
        waiting = list(found)
        while waiting:
            fresh = self.children[waiting.pop()] - found
            found |= fresh
            waiting += fresh
        return found

    def has_room(self, parent: int, child: int) -> bool:
        """Whether the knowledge and the limits of size let `child` take this parent."""
        return self.limits.admits(child, [*self.parents[child], parent])

    def can_add(self, parent: int, child: int) -> bool:
        return self.has_room(parent, child) and parent not in self.descendants([child])

    def can_reverse(self, parent: int, child: int) -> bool:
        return (
            not self.limits.required[parent, child]
            and self.has_room(child, parent)
            and child not in self.descendants(self.children[parent] - {child})
        )

    def add(self, parent: int, child: int) -> None:
        self.parents[child].add(parent)
        self.children[parent].add(child)

    def remove(self, parent: int, child: int) -> None:
        self.parents[child].remove(parent)
        self.children[parent].remove(child)

    def reverse(self, parent: int, child: int) -> None:
        self.remove(parent, child)
        self.add(child, parent)

    def become(self, structure: Structure) -> None:
        """Take these arcs in place of the present ones."""
        old, new = set(pairs(self.structure)), set(pairs(structure))
        for arc in old - new:
            self.remove(*arc)
        for arc in new - old:
            self.add(*arc)

    def keep_directions(self, scorer: Scorer, score: Score) -> None:
        """Turn back each reversed arc whose direction makes no difference to the model.

        To a regression it can: a curve that fits one way round may not exist the other way.
        """
        gain = partial(_gain, scorer, score)
        while turned := [(a, b) for kind, a, b in self.differences() if kind == "reverse"]:
            undone = 0
            for parent, child in turned:
                shared = self.parents[parent]
                if (
                    self.parents[child] == shared | {parent}
                    and self.can_reverse(parent, child)
                    and (
                        not scorer.regressions
                        or gain(child, parent, shared)
                        > gain(parent, child, shared) - _NO_DIFFERENCE
                    )
                ):
                    self.reverse(parent, child)
                    undone += 1
            if not undone:
                return

    def explain_by_gain(self, scorer: Scorer, score: Score) -> None:
        """Say what each edited arc is worth, given the other parents that its child now has."""
        edits: dict[int, list[tuple[Kind, int]]] = {}
        for kind, parent, child in self.differences():
            edits.setdefault(child, []).append((kind, parent))
        with_tools(partial(self._explain_family, score), [*edits.items()], scorer.forks)

    def _explain_family(
        self, score: Score, scorer: Scorer, edits: tuple[int, list[tuple[Kind, int]]]
    ) -> None:
        child, own = edits
        now = scorer.family(score, child, self.parents[child])
        for kind, parent in own:
            given = tuple(sorted(self.parents[child] - {parent}))
            other = scorer.family(score, child, self.parents[child] ^ {parent})
            gain = other - now if kind == "remove" else now - other
            cost = score.cost(parent, child)
            evidence = Evidence("its gain in score", gain + cost, given, cost)
            if kind == "remove" and not math.isfinite(gain):
                self.explain(parent, child, "The best graph has no room for it")
            elif kind == "remove":
                rule = "A better graph does without it" if evidence.passes else "It adds too little"
                self.explain(parent, child, rule, evidence)
            elif evidence.passes and math.isfinite(gain):
                rule = "It earns its place" if kind == "add" else "The best graph has it this way"
                self.explain(parent, child, rule, evidence)
            else:
                self.explain(parent, child, "The best graph has it")

    def explain(self, a: int, b: int, rule: str, evidence: Evidence | None = None) -> None:
        """Give the reason for whatever now holds between two nodes."""
        self._reasons[frozenset((a, b))] = rule, evidence

    def differences(self) -> Iterator[tuple[Kind, int, int]]:
        """The net edits, as (kind, parent, child). A reversed arc comes in its new direction."""
        now = set(pairs(self.structure))
        for parent, child in sorted(now ^ self._before):
            if (parent, child) in now:
                yield "reverse" if (child, parent) in self._before else "add", parent, child
            elif (child, parent) not in now:
                yield "remove", parent, child

    def adjustment(self, stage: Stage) -> Adjustment:
        names, changes = self.problem.names, []
        for kind, parent, child in self.differences():
            rule, evidence = self._reasons[frozenset((parent, child))]
            measure, statistic, given, threshold = evidence or ("", None, (), None)
            arc, named = (names[parent], names[child]), tuple(names[node] for node in given)
            changes.append(Change(kind, arc, stage, rule, measure, statistic, named, threshold))
        return Adjustment(stage, self.problem.arcs(self.structure), tuple(changes))


def _gain(scorer: Scorer, score: Score, parent: int, child: int, given: Collection[int]) -> float:
    return scorer.family(score, child, (*given, parent)) - scorer.family(score, child, given)
