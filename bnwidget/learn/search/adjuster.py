"""The default adjustment: search over orders, then judge arcs on what was observed.

It first explores: arcs that the observed cells hint at stay in the graph on trial, so that the
next repair respects them. Then it finishes, with no trials, and if it can on impartial repairs.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Floats, Ints
from bnwidget.families.chain import Chain
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.family import Tables
from bnwidget.families.tables.scores import ARC_COST, BROAD, Score
from bnwidget.learn.draft import Draft
from bnwidget.learn.history import Phase, Revision
from bnwidget.learn.loop import State
from bnwidget.learn.problem import Problem
from bnwidget.learn.search.observed import ObservedEvidence
from bnwidget.learn.search.order_search import candidate_parents, reoriented, search_orders
from bnwidget.learn.search.schedule import REGRESSIONS, TABLES, Pace, Schedule
from bnwidget.learn.tree import start_from_tree
from bnwidget.network.structure import Adjacency, Structure, ordering

# Each keeps more of the weak dependences that surveys are full of, and is slower than the last.
_SCORES: dict[Phase, Score] = {
    "exploring": Score.of(ARC_COST, a_table=[2, 8]),
    "finishing": Score.of(ARC_COST, a_table=[2, 8], additive=True),
    "last": BROAD,
}
_BEST_PAIRS, _BEST_GIVEN_PARENTS = 5, 3
_SCANNED = 80  # In a wider table, a node meets the others over several iterations.


@dataclass(frozen=True, eq=False)
class _Memory:
    schedule: Schedule
    graph: Structure  # without the arcs on trial
    ranks: Ints  # each node's place in the order
    promising: Adjacency
    number: int = 0
    judge: Scorer | None = None  # of all the finishing searches, where it is impartial


class Search:
    def __init__(
        self, problem: Problem, effort: int, max_iter: int | None, pace: Pace | None = None
    ) -> None:
        self.pace = pace or (TABLES if isinstance(problem.families, Tables) else REGRESSIONS)
        self.problem, self.effort, self.max_iter = problem, effort, max_iter
        self.first_rows: int | None = problem.sample_rows
        self.strongest = _best_of_each_row(problem.pairs.association, _BEST_PAIRS, 0)

    def start(self, chain: Chain) -> tuple[State, Revision]:
        tree, revision = start_from_tree(self.problem, chain, self.problem.pairs.information)
        sampled = len(chain.weights) < len(self.problem.rows)
        schedule = Schedule.of(self.pace, self.effort, self.max_iter, chain.complete, sampled)
        memory = _Memory(schedule, tree, np.argsort(ordering(tree)), self.strongest)
        return State(chain, tree, memory, schedule.wants_all_rows), revision

    def finishing_from(self, chain: Chain, structure: Structure) -> State:
        """The state of a search that has explored its way to this structure."""
        draft = Draft(self.problem, structure)
        schedule = Schedule(0, self.pace.finishing, 0, 0)
        memory = _Memory(schedule, structure, np.argsort(ordering(structure)), self.strongest)
        observed = ObservedEvidence(
            self.problem.families.score(chain), self.problem.pairs.seen_together
        )
        return State(
            chain,
            structure,
            replace(memory, promising=self._look_for_arcs(draft, observed, memory)),
        )

    def __call__(self, state: State, rng: Generator) -> tuple[State, Revision]:
        problem, memory, phase = self.problem, state.memory, state.memory.schedule.phase
        plain = self.pace.plain and phase == "finishing"
        score = problem.priced(_SCORES["exploring" if plain else phase])
        if phase != "exploring" and memory.judge is None:
            memory = self._with_judge(state, rng)
        scorer, limits = memory.judge or problem.families.score(state.chain), problem.constraints
        near = partial(
            candidate_parents,
            promising=memory.promising,
            merit=problem.pairs.association,
            limits=limits,
        )
        found, ranks = search_orders(
            scorer, score, limits, near, memory.graph, memory.ranks, *self._moves(state), rng
        )
        if score.additive and not scorer.regressions:
            found = reoriented(scorer, limits, problem.pairs.association, found, rng)

        draft = Draft(problem, state.structure)
        draft.become(found)
        draft.explain_by_gain(scorer, score)
        observed = ObservedEvidence(scorer, problem.pairs.seen_together)
        observed.delete_unsupported(draft, final=phase != "exploring")
        schedule = memory.schedule.after(draft.structure)
        memory = replace(memory, schedule=schedule, graph=draft.structure, ranks=ranks)
        if phase == "exploring":
            memory = replace(memory, promising=self._look_for_arcs(draft, observed, memory))
        draft.keep_directions(scorer, score)

        kept = set(map(frozenset, problem.arcs(memory.graph)))
        on_trial = tuple(arc for arc in problem.arcs(draft.structure) if frozenset(arc) not in kept)
        stages, memory = (draft.adjustment("search"),), replace(memory, number=memory.number + 1)
        state = State(
            state.chain,
            draft.structure,
            memory,
            schedule.wants_all_rows,
            schedule.done,
            has_shape=schedule.phase != "exploring",
        )
        return state, Revision(stages, scorer.per_row(draft.structure), phase, on_trial)

    def _with_judge(self, state: State, rng: Generator) -> _Memory:
        problem, memory = self.problem, cast(_Memory, state.memory)
        judge = problem.families.score_impartially(state.chain, memory.graph, self.pace.copies, rng)
        if judge is not None and len(state.chain.weights) > problem.sample_rows:
            # All the rows show arcs that the sample gave no hint of.
            observed = ObservedEvidence(judge, problem.pairs.seen_together)
            promising = self._look_for_arcs(Draft(problem, memory.graph), observed, memory)
            memory = replace(memory, promising=memory.promising | promising)
        return replace(memory, judge=judge)

    def _moves(self, state: State) -> tuple[int, int]:
        """The sweeps and kicks of this iteration. A kick's cost grows with the rows."""
        pace, phase = self.pace, state.memory.schedule.phase
        if phase != "finishing":
            return pace.exploring_sweeps * self.effort * (phase == "exploring"), 0
        kicks = min(pace.kicks * len(state.structure), pace.most_kicks)
        kicks = kicks * self.problem.sample_rows // len(self.problem.rows)
        return pace.finishing_sweeps * self.effort, kicks * self.effort

    def _look_for_arcs(
        self, draft: Draft, observed: ObservedEvidence, memory: _Memory
    ) -> Adjacency:
        """Try each node with the others, given its parents: for trials, and for the next search."""
        ranks, allowed = memory.ranks, self.problem.constraints.allowed
        turns = max(-(-len(ranks) // _SCANNED), self.pace.turns)
        in_turn = np.arange(len(ranks)) % turns == memory.number % turns
        factors = observed.prospects(draft, (in_turn | memory.promising) & allowed.T)
        for child in range(len(ranks)):
            observed.add_trials(draft, child, factors[child], ranks < ranks[child])
        return self.strongest | _best_of_each_row(factors, _BEST_GIVEN_PARENTS, -10)


def _best_of_each_row(values: Floats, most: int, least: float) -> Adjacency:
    best = np.zeros(values.shape, dtype=np.bool_)
    np.put_along_axis(best, np.argsort(-values, axis=1, kind="stable")[:, :most], True, axis=1)
    return best & (values > least)
