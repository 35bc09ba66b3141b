"""The best graph for a complete table, by searching over orders of the nodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce
from itertools import chain, starmap
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Floats, Ints
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.scores import Score
from bnwidget.learn.knowledge import Constraints
from bnwidget.learn.search.walker import MAX_CANDIDATES, Found, Ground, Walker, crossed
from bnwidget.memo import memo
from bnwidget.network.structure import Adjacency, Structure, adjacency, from_adjacency, ordering
from bnwidget.threads import in_threads

T = TypeVar("T")
_CLOSE = 20.0  # nats
_ANNEALERS, _KICKERS = 2, 4
_ROUNDS, _FEWEST_KICKS = 3, 6  # the latter for one walker in one round
_DARING = 50.0  # nats, at first
_SLOTS_A_NODE, _SLOTS_A_KICK, _MOST_SLOTS = 2**10, 2**11, 2**22
# No link is worth giving up for a direction.
_FOR_DIRECTIONS = Score.of(-1e4, a_table=[2, 8, 32, 128, 512], joint=True)
_TURNING_SWEEPS = 8


def candidate_parents(
    structure: Structure, promising: Adjacency, merit: Floats, limits: Constraints
) -> Adjacency:
    """The arcs worth trying: [parent, child].

    Besides the promising pairs and the present arcs, those that turning an arc would call for:
    between parents of one child, and to grandparents. `merit` ranks them where there are too many.
    """
    present = adjacency(structure) | limits.required
    near = promising | present
    for child, parents in enumerate(structure):
        for parent in parents:
            for other in parents:
                near[other, parent] = True
            for grandparent in structure[parent]:
                near[grandparent, child] = True
    return _affordable((near | near.T) & limits.allowed, present, merit)


def _affordable(near: Adjacency, present: Adjacency, merit: Floats) -> Adjacency:
    for child in np.flatnonzero(near.sum(axis=0) > MAX_CANDIDATES).tolist():
        ranked = np.lexsort((merit[child], present[child], present[:, child], near[:, child]))
        near[ranked[:-MAX_CANDIDATES], child] = False
    return near


def reoriented(
    scorer: Scorer, limits: Constraints, merit: Floats, structure: Structure, rng: Generator
) -> Structure:
    """The same links, pointing as a score would have them that favours no equivalent graph.

    Scores that find weak links well also prefer one direction where the data do not. One false
    collider at a hub then directs all its arcs.
    """
    present = adjacency(structure)
    near = _affordable((present | present.T) & limits.allowed, present, merit)
    ranks = np.argsort(ordering(structure))
    team = _Team(scorer, _FOR_DIRECTIONS, limits, lambda _: near, rng, 0)
    return from_adjacency(team.annealed(structure, ranks, _TURNING_SWEEPS).arcs)


def search_orders(
    scorer: Scorer,
    score: Score,
    limits: Constraints,
    candidates: Callable[[Structure], Adjacency],
    structure: Structure,
    ranks: Ints,
    sweeps: int,
    kicks: int,
    rng: Generator,
) -> tuple[Structure, Ints]:
    """Improve a graph and the order that it follows, given as each node's rank.

    Walkers share out the sweeps and then the kicks, and after each round all go on from the best
    of their graphs. There are as many on any machine, so the result does not depend on its cores.
    """
    team = _Team(scorer, score, limits, candidates, rng, kicks)
    rounds = min(kicks // (_KICKERS * _FEWEST_KICKS), _ROUNDS)
    scouts = replace(team, scorer=scorer.sketch) if rounds and scorer.sketch else team
    best = scouts.annealed(structure, ranks, sweeps)
    rivals: list[Found] = []
    for left in range(rounds, 0, -1):
        daring = np.linspace(left, left - 1, kicks // (rounds * _KICKERS)) * _DARING / rounds
        kick = partial(Walker.kicked, ranks=best.ranks, daring=daring)
        walks = scouts.walked(from_adjacency(best.arcs), [kick] * _KICKERS)
        best = reduce(crossed, [own[0] for own in walks], best)
        rivals += chain.from_iterable(walks)
    if scouts is not team:  # The sketch finds the good graphs, but is too noisy to rank them.
        near = [best, *(own for own in rivals if own.scores.sum() > best.scores.sum() - _CLOSE)]
        best = reduce(crossed, team.rescored(near))
        best = team.annealed(from_adjacency(best.arcs), best.ranks, sweeps)
    return from_adjacency(best.arcs), best.ranks


@dataclass
class _Team:
    """Walkers on one table under one score, who remember every family that any of them has met."""

    scorer: Scorer
    score: Score
    limits: Constraints
    candidates: Callable[[Structure], Adjacency]
    rng: Generator
    kicks: int

    @cached_property
    def known(self) -> Ints:
        slots = len(self.limits.allowed) * _SLOTS_A_NODE + self.kicks * _SLOTS_A_KICK
        return memo(min(slots, _MOST_SLOTS))

    def walked(self, structure: Structure, walks: Sequence[Callable[[Walker], T]]) -> list[T]:
        ground = Ground.of(self.candidates(structure), structure, self.limits, self.known)
        own = zip(walks, self.scorer.forks(len(walks)), self.rng.spawn(len(walks)), strict=True)
        jobs = [partial(walk, Walker(ground, scorer, self.score, rng)) for walk, scorer, rng in own]
        return in_threads(lambda job: job(), jobs)

    def annealed(self, structure: Structure, ranks: Ints, sweeps: int) -> Found:
        anneal = partial(Walker.annealed, ranks=ranks, sweeps=sweeps // _ANNEALERS)
        return reduce(crossed, self.walked(structure, [anneal] * (_ANNEALERS if sweeps else 1)))

    def rescored(self, graphs: Sequence[Found]) -> list[Found]:
        """One for each set of links, under this team's score; the best first."""
        ranked = sorted(graphs, key=lambda own: own.scores.sum())
        distinct = {(own.arcs | own.arcs.T).tobytes(): own for own in ranked}.values()
        family = cache(partial(self.scorer.family, self.score))
        found = [
            own._replace(scores=np.array([*starmap(family, enumerate(from_adjacency(own.arcs)))]))
            for own in distinct
        ]
        return sorted(found, key=lambda own: -own.scores.sum())
