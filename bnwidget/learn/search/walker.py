"""One thread's walk over orders of the nodes."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import connected_components

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.families.scorer import REGRESSION, Scorer
from bnwidget.families.tables.scores import Score
from bnwidget.learn.draft import TIE
from bnwidget.learn.knowledge import Constraints
from bnwidget.learn.search.orders import BIT_SLOTS, Order, Space, move_each
from bnwidget.network.structure import Adjacency, Structure, adjacency, from_adjacency, ordering

MAX_CANDIDATES = 32
_HOT, _COLD = 8.0, 0.2  # nats
_SETTLING = 0.5  # the heat at which a kicked region does
_RIVALS = 4
_TAKEN_ALONG = 0.8  # of a kicked node's neighbours


class Found(NamedTuple):
    arcs: Adjacency
    scores: Floats  # of each node's family
    ranks: Ints


class Ground(NamedTuple):
    """What walkers share. For most fields, see `Space` and `Order`."""

    bits: Ints  # [parent, child] -> that parent's bit in the child's masks, or 0
    candidates: Ints
    required: Ints
    incumbent: Ints
    tags: Ints
    known: Ints
    starts: Ints
    links: Ints
    owners: Ints  # [link]
    max_parents: int

    @classmethod
    def of(
        cls, near: Adjacency, structure: Structure, limits: Constraints, known: Ints
    ) -> "Ground":
        nodes, positions = len(near), np.maximum(near.cumsum(axis=0) - 1, 0)
        bits = near * (1 << positions)
        candidates = np.zeros((nodes, BIT_SLOTS), dtype=np.int64)
        parents, children = np.nonzero(near)
        candidates[children, bits[parents, children] % BIT_SLOTS] = parents
        own, other = np.nonzero(near | near.T)
        return cls(
            bits,
            candidates,
            required=bits.sum(axis=0, where=limits.required),
            incumbent=bits.sum(axis=0, where=adjacency(structure)),
            tags=np.random.default_rng(0).integers(2**63, size=(REGRESSION + 2, nodes)),
            known=known,
            starts=np.searchsorted(own, np.arange(nodes + 1)),
            links=np.column_stack([other, bits[other, own], bits[own, other]]),
            owners=own,
            max_parents=limits.max_parents,
        )


class Walker:
    def __init__(self, ground: Ground, scorer: Scorer, score: Score, rng: Generator) -> None:
        self.ground, self.scorer, self.rng, self.nodes = ground, scorer, rng, len(ground.bits)
        self.space = Space(
            scorer.judge(score),
            scorer.ways,
            ground.candidates,
            ground.required,
            ground.incumbent,
            ground.tags,
            ground.known,
            np.empty(ground.max_parents, dtype=np.int64),
        )
        self.scratch = np.empty((3, self.nodes + 1), dtype=np.int64), np.empty((3, self.nodes + 1))

    def annealed(self, ranks: Ints, sweeps: int) -> Found:
        """Move every node `sweeps` times, ever more greedily."""
        best = order = self._scored(ranks)
        for heat in np.geomspace(_HOT, _COLD, sweeps):
            order = self._placed(order, order.places)
            self._move(order, self.rng.permutation(self.nodes), heat)
            if order.scores.sum() > best.scores.sum() + TIE:
                best = order
        return self._found(best)

    def kicked(self, ranks: Ints, daring: Floats) -> list[Found]:
        """Again and again, displace a node with its neighbours, and let that region settle.

        Nodes that depend closely on each other cannot move one at a time. A kick may lose about
        its `daring`, in nats. Returns the best graph, and then its nearest rivals.
        """
        met = [order := self._scored(ranks)]
        for allowance in daring * self.rng.exponential(size=len(daring)):
            chosen = np.arange(self.nodes) == self.rng.integers(self.nodes)
            block = self._around(order, chosen, _TAKEN_ALONG)
            # Together to any place, the ends included, in their own order or its reverse.
            there = self.rng.uniform(-0.1, 1.1) + order.places * (self.rng.random() - 0.5) * 1e-6
            trial = self._placed(order, np.where(block, there, order.places))
            if (self.ground.required & ~trial.earlier).any():
                continue
            region = np.flatnonzero(self._around(order, block, 1))
            self._move(trial, self.rng.permutation(region), _SETTLING)
            if trial.scores.sum() > order.scores.sum() - allowance:
                order = trial
            met.append(trial)
        met.sort(key=lambda order: -round(order.scores.sum() / TIE))
        by_links = {self._joined(order).tobytes(): order for order in reversed(met)}
        distinct = [order for order in met if by_links[self._joined(order).tobytes()] is order]
        return list(map(self._found, distinct[:_RIVALS]))

    def _scored(self, ranks: Ints) -> Order:
        masks, unknown = np.zeros(self.nodes, dtype=np.int64), np.full(self.nodes, np.nan)
        blank = Order(self.ground.starts, self.ground.links, unknown, masks, masks, unknown)
        order = self._placed(blank, ranks.astype(np.float64))
        self._move(order, masks[:0], _COLD)
        return order

    def _placed(self, order: Order, places: Floats) -> Order:
        """A copy with the nodes in these places. Those with other candidates lose their scores."""
        owners, (others, bits, _) = self.ground.owners, self.ground.links.T
        ranks = places.argsort(kind="stable").argsort()
        earlier = np.bincount(owners, bits * (ranks[others] < ranks[owners]), self.nodes)
        return order._replace(
            places=(ranks + 0.5) / self.nodes,
            earlier=earlier.astype(np.int64),
            parents=order.parents.copy(),
            scores=np.where(earlier == order.earlier, order.scores, np.nan),
        )

    def _around(self, order: Order, chosen: Flags, share: float) -> Flags:
        """The chosen nodes, and about this share of those that an arc joins to them."""
        found = chosen.copy()
        near = self.ground.links[self._joined(order) & chosen[self.ground.owners], 0]
        found[near[self.rng.random(len(near)) < share]] = True
        return found

    def _joined(self, order: Order) -> Flags:
        """[link] -> whether an arc lies along it."""
        owners, (others, bits, mirrors) = self.ground.owners, self.ground.links.T
        return np.asarray((order.parents[owners] & bits | order.parents[others] & mirrors) > 0)

    def _move(self, order: Order, nodes: Ints, heat: float) -> None:
        move_each(self.space, order, nodes, self.rng.random((len(nodes), 2)), heat, *self.scratch)

    def _found(self, order: Order) -> Found:
        arcs = self.ground.bits & order.parents != 0
        return Found(arcs, order.scores, order.places.argsort(kind="stable").argsort())


def crossed(one: Found, other: Found) -> Found:
    """The best of both graphs, region by region.

    Any cycle of their joint arcs lies within one strongly connected region. So each region can take
    its nodes' parents from whichever graph scores better there.
    """
    _, regions = connected_components(one.arcs | other.arcs, connection="strong")
    taken = (np.bincount(regions, other.scores) > np.bincount(regions, one.scores) + TIE)[regions]
    if not taken.any():
        return one
    arcs, labels = np.where(taken, other.arcs, one.arcs), np.argsort(one.ranks)
    ranks = np.argsort(labels[ordering(from_adjacency(arcs[np.ix_(labels, labels)]))])
    return Found(arcs, np.where(taken, other.scores, one.scores), ranks)
