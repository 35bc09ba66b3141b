"""The default arcs of each slice: BN-GS proposes them, and only clear evidence changes them.

Searched on their own, two slices of one unchanging network differ through ties and equivalent
directions. So an arc has one direction for all time, and pays each time it appears or vanishes.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats
from bnwidget.data.table import CodedTable
from bnwidget.dynamic.arcs.borrowing import borrowed_priors, evidence
from bnwidget.dynamic.arcs.slopes import Slopes
from bnwidget.dynamic.classes.links import Classes
from bnwidget.dynamic.classes.sampler import marginal
from bnwidget.dynamic.columns import (
    TIME,
    Parents,
    extra_names,
    is_heavy,
    only_observed,
    slices_differ,
    tabulate,
    with_time,
)
from bnwidget.dynamic.monitor import Monitor
from bnwidget.families.tables.counts import MAX_PARENTS
from bnwidget.learn.bngs import BNGS
from bnwidget.learn.history import Iteration
from bnwidget.learn.knowledge import Constraints, Knowledge, spelt_out
from bnwidget.network.graph import Arc

# In nats. Chance supplies a likelihood ratio of e^5 less than once in 150 times.
ARC_COST, CHANGE_COST = 3.0, 5.0
SEARCHED_ROWS = 20_000
_ROUNDS, _ROUGH_ITERATIONS = 3, 3
# In a wide table, more parents would take most of the time and have no room beside the class.
_WIDE, _WIDE_PARENTS = 50, 3


def learned(
    table: CodedTable,
    knowledge: Knowledge,
    monitor: Monitor,
    reported: bool = False,
    max_iter: int | None = None,
) -> BNGS:
    """BN-GS. If it is `reported`, each of its iterations is a step of the fit."""

    def stops(iteration: Iteration) -> bool:
        monitor.step(f"{len(iteration.arcs)} arcs in and between slices")
        return monitor.stopped

    learner = BNGS(
        knowledge=knowledge,
        max_iter=max_iter,
        random_state=int(monitor.rng.integers(2**31)),
        progress=False,
    )
    fit = learner.fit_coded(table, on_iteration=stops if reported else None)
    if fit.partial_ and not monitor.stopped:
        raise KeyboardInterrupt
    return fit


def search(
    table: CodedTable,
    knowledge: Knowledge,
    monitor: Monitor,
    fixed: Sequence[str] | None = None,
    rough: bool = False,
) -> BNGS:
    """BN-GS on a table whose time and classes may be parents of any variable.

    If the `fixed` traits are given, the classes are parents of all the other variables.
    A `rough` search only proposes or compares, and is cut short on a heavy table.
    """
    if len(table.codes) > SEARCHED_ROWS:
        table = table.take(monitor.rng.permutation(len(table.codes))[:SEARCHED_ROWS])
    extra, names = extra_names(table), only_observed(table).names
    given = [] if fixed is None else [name for name in extra if name != TIME]
    knowledge = spelt_out(knowledge, names)
    limit = knowledge.max_parents
    if limit is None:
        limit = _WIDE_PARENTS if len(names) > _WIDE else MAX_PARENTS
        limit = max([limit, *Counter(child for _, child in knowledge.required).values()])
    knowledge = replace(
        knowledge,
        required=[*knowledge.required, *product(given, sorted(set(names).difference(fixed or ())))],
        forbidden=[
            *knowledge.forbidden,
            *((name, child) for name in table.names for child in extra if name != TIME),
            *product(given, fixed or ()),
        ],
        max_parents=min(limit + len(given), MAX_PARENTS),
    )
    most = _ROUGH_ITERATIONS if rough and is_heavy(table) else None
    return learned(table, knowledge, monitor, max_iter=most)


def steady_arcs(
    classes: Classes,
    knowledge: Knowledge,
    limits: Constraints,
    fixed: Sequence[str],
    changing: bool,
    monitor: Monitor,
) -> tuple[list[Parents], BNGS]:
    """Each slice's parents, and the search on all slices that directed them.

    Unless they may be `changing`, all slices have the same.
    """
    slices, shared = classes.for_arcs, classes.shared
    names = only_observed(slices[0]).names

    def arcs(parents: Parents) -> list[Arc]:
        return [(parent, name) for name in names for parent in parents[name] if parent in names]

    whole = with_time(slices if shared else list(map(only_observed, slices)))
    fit = search(whole, knowledge, monitor, fixed)
    pooled = fit.network_.parents
    monitor.step("arcs of all slices")
    if not changing:
        return [{n: tuple(p for p in pooled[n] if p != TIME) for n in names}] * len(slices), fit
    lasting = [(names[a], names[b]) for a, b in np.argwhere(limits.required)] + arcs(pooled)
    passing: Counter[Arc] = Counter()
    for number, table in enumerate(slices, 1):
        if not monitor.stopped:
            # Only a strong arc can be seen to come and go, and bins are enough to propose that.
            alone = search(table.as_categories(), knowledge, monitor, fixed, rough=True)
            passing.update(arcs(alone.network_.parents))
            monitor.step(f"arcs of slice {number} of {len(slices)}")
    proposed = [*lasting, *(arc for arc, _ in passing.most_common())]
    # Where an arc would close a cycle, the other direction may do.
    graph = acyclic(names, [*proposed, *(arc[::-1] for arc in proposed)], limits)
    ordered = any(variable.scale != "category" for variable in whole.variables)
    slopes = Slopes(whole, pooled, monitor.rng) if ordered else None
    families = {}
    for name in names:
        family = _Family(slices, shared, name, limits, slopes)
        start = [parent for parent in graph.pred[name] if (parent, name) in lasting]
        families[name] = family.settled(list(graph.pred[name]), start, name not in fixed)
    return [{name: families[name][t] for name in names} for t in range(len(slices))], fit


def acyclic(names: Sequence[str], arcs: Iterable[Arc], limits: Constraints) -> "nx.DiGraph[str]":
    """The graph of those arcs, taken in turn, that are allowed and close no cycle."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(names)
    for parent, child in arcs:
        allowed = limits.allowed[names.index(parent), names.index(child)]
        if allowed and not nx.has_path(graph, child, parent):
            graph.add_edge(parent, child)
    return graph


def best_presence(gains: Floats) -> NDArray[np.bool_]:
    """The slices in which to have an arc, given what it gains in each (Viterbi's algorithm)."""
    totals = np.array([0, gains[0] - ARC_COST])
    costs = np.array([[0, CHANGE_COST], [CHANGE_COST, 0]])
    came_from = []
    for gain in gains[1:]:
        options = totals[:, None] - costs
        came_from.append(options.argmax(axis=0))
        totals = options.max(axis=0) + np.array([0, gain])
    path = [totals.argmax()]
    for step in reversed(came_from):
        path.append(step[path[-1]])
    return np.array(path[::-1], dtype=np.bool_)


class _Family:
    """One variable's parents through time. A table's evidence comes from observed cells alone."""

    def __init__(
        self,
        slices: Sequence[CodedTable],
        shared: bool,
        child: str,
        limits: Constraints,
        slopes: Slopes | None,
    ) -> None:
        self.slopes, self.lasting = slopes, set[str]()
        self.ordered = {v.name for v in slices[0].variables if v.scale != "category"}
        self.slices, self.shared, self.child, self.limits = slices, shared, child, limits
        self.number = {name: k for k, name in enumerate(only_observed(slices[0]).names)}
        self.gains: dict[tuple[frozenset[str], str], Floats] = {}

    def settled(
        self, candidates: list[str], start: list[str], classed: bool
    ) -> list[tuple[str, ...]]:
        """Decide one arc at a time for all slices, given the rest, until none changes."""
        parents = [{*extra_names(table) * classed, *start} for table in self.slices]
        required = self.limits.required[:, self.number[self.child]]
        free = [name for name in candidates if not required[self.number[name]]]
        if self.shared and classed:
            free += extra_names(self.slices[0])
        self.lasting = set(parents[0])
        for _ in range(_ROUNDS):
            before = [set(own) for own in parents]
            for parent in free:
                gains = [self._gain(t, own - {parent}, parent) for t, own in enumerate(parents)]
                for own, present in zip(parents, best_presence(np.array(gains)), strict=True):
                    (own.add if present else own.discard)(parent)
            if parents == before:
                break
        return [tuple(sorted(own)) for own in parents]

    def _gain(self, t: int, others: set[str], parent: str) -> float:
        """How much better slice `t` is predicted with the arc than without, in nats."""
        observed = [self.number[name] for name in (*others, parent) if name in self.number]
        if not self.limits.admits(self.number[self.child], observed):
            return -np.inf
        family = [parent, *sorted(others), self.child]
        if not self.shared:
            return float(_gains(tabulate(self.slices[t], family)[None])[0])
        if (key := (frozenset(others), parent)) not in self.gains:
            self.gains[key] = self._gains(family)
        return float(self.gains[key][t])

    def _gains(self, family: list[str]) -> Floats:
        parent, *others, child = family
        gains = None
        if self.slopes and not self.ordered.isdisjoint(family):
            if parent in self.number:
                gains = self.slopes.gains(child, others, parent)
        elif parent not in self.number or slices_differ(self._counts([parent, child])):
            gains = _gains(self._counts(family))
        # Where the slices agree, the search on all of them has had the last word.
        verdict = CHANGE_COST if parent in self.lasting else -CHANGE_COST
        return np.full(len(self.slices), verdict) if gains is None else gains

    def _counts(self, names: Sequence[str]) -> Floats:
        return np.array([tabulate(table, names) for table in self.slices])


def _gains(counts: Floats) -> Floats:
    """What each slice's evidence owes to the first parent."""
    centre, without = [marginal(counts)], counts.sum(axis=1)
    with_arc = evidence(counts, borrowed_priors(counts, centre))
    return with_arc - evidence(without, borrowed_priors(without, centre))
