"""The best graph for a complete table, by searching over orders of the nodes."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Floats, Ints
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.scores import Score
from bnwidget.learn.knowledge import Constraints
from bnwidget.learn.search.walker import MAX_CANDIDATES, Found, Ground, Walker, crossed
from bnwidget.memo import memo
from bnwidget.network.structure import Adjacency, Structure, adjacency, from_adjacency
from bnwidget.threads import in_threads

_ANNEALERS, _KICKERS = 2, 4
_ROUNDS, _FEWEST_KICKS = 3, 6  # the latter for one walker in one round
_DARING = 50.0  # nats, at first
_SLOTS_A_NODE, _SLOTS_A_KICK, _MOST_SLOTS = 2**10, 2**11, 2**22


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
    near = (near | near.T) & limits.allowed
    for child in np.flatnonzero(near.sum(axis=0) > MAX_CANDIDATES).tolist():
        ranked = np.lexsort((merit[child], present[child], present[:, child], near[:, child]))
        near[ranked[:-MAX_CANDIDATES], child] = False
    return near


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
    rounds = min(kicks // (_KICKERS * _FEWEST_KICKS), _ROUNDS)
    known = memo(min(len(ranks) * _SLOTS_A_NODE + kicks * _SLOTS_A_KICK, _MOST_SLOTS))

    def walked(count: int, walk: Callable[[Walker], Found]) -> list[Found]:
        ground = Ground.of(candidates(structure), structure, limits, known)
        pairs = zip(scorer.forks(count), rng.spawn(count), strict=True)
        return in_threads(walk, [Walker(ground, own, score, luck) for own, luck in pairs])

    anneal = partial(Walker.annealed, ranks=ranks, sweeps=sweeps // _ANNEALERS)
    best = reduce(crossed, walked(_ANNEALERS if sweeps else 1, anneal))
    for left in range(rounds, 0, -1):
        structure = from_adjacency(best.arcs)
        daring = np.linspace(left, left - 1, kicks // (rounds * _KICKERS)) * _DARING / rounds
        kick = partial(Walker.kicked, ranks=best.ranks, daring=daring)
        best = reduce(crossed, walked(_KICKERS, kick), best)
    return from_adjacency(best.arcs), best.ranks
