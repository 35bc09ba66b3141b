"""The score of any family on one repaired table."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.data.variable import MISSING
from bnwidget.families.chain import Chain
from bnwidget.families.tables.additive import additive_fit
from bnwidget.families.tables.counts import Tally, index, push_family
from bnwidget.families.tables.scores import BROAD, Score, marginal_likelihood, observed_scan
from bnwidget.families.tables.weak import weak_gain
from bnwidget.families.tolls import A_COMBINATION, IN_REGRESSION, IN_TABLE
from bnwidget.jit import inner, kernel
from bnwidget.linking import Closure, Handle, address, call
from bnwidget.network.structure import Structure

# The ways to score a family. ROUGH scores compare only with each other, and choose the parents of
# a regression.
TABLE, ROUGH, REGRESSION = range(3)
_ON_OBSERVED = Score.of(0, a_table=[8], a_row=[1, 4])
_NONE = np.empty(0, dtype=np.int64)


class Scorer:
    """Scores of tables: log marginal likelihoods in nats, less a cost an arc.

    `ways[node]` is the range of ways in which a search chooses that node's parents.
    """

    regressions: Closure | None = None  # scores one, if they are scored
    sketch: "Scorer | None" = None  # a quicker and noisier one, on fewer repairs

    def __init__(self, chain: Chain, counted: Flags | bool = True) -> None:
        """Only the `counted` columns can be in a table."""
        codes, weights, observed = chain.codes, chain.weights, chain.observed
        if chain.pool is not None:
            codes, weights = chain.pool.codes, chain.pool.weights
            observed = observed.take(chain.pool.origins, axis=1)
        self.rows, self.seen = float(weights.sum()), observed != MISSING
        self.ways = np.tile([TABLE, ROUGH], (len(codes), 1))
        # Each column comes twice: repaired, and then with its gaps as one more state.
        sizes = np.where(counted, chain.sizes, 1)
        both = np.stack([codes, np.where(self.seen, codes, sizes.astype(np.int16)[:, None])])
        both[:, sizes < chain.sizes] = 0
        self.tally = Tally.of(
            index(both.reshape(-1, len(weights)), weights, np.r_[sizes, sizes + 1])
        )
        self.measured = self.continuous = np.zeros(len(codes), dtype=np.bool_)
        self._judges: dict[int, Closure] = {}
        self._forks: list[Self] = []

    def forks(self, count: int) -> list[Self]:
        """This one and others like it, for so many threads."""
        self._forks += [self._fork() for _ in range(count - 1 - len(self._forks))]
        return [self, *self._forks][:count]

    def _fork(self) -> Self:
        twin = copy(self)
        twin.tally, twin._judges, twin._forks = Tally.of(self.tally.data), {}, []
        return twin

    def judge(self, score: Score) -> Handle:
        """For kernels to call with a child, its parents and a way, while this scorer lives."""
        if id(score) not in self._judges:  # The closure keeps the score, and so its id.
            regressions = self.regressions.handle if self.regressions else (0, 0)
            # Where there are regressions, they are the better additive families.
            wanted = score.additive and not self.regressions
            additive = address(additive_fit, self.tally, 0, 0.0) if wanted else 0
            bench = _Bench(self.tally, score, regressions, additive, self.measured, self.continuous)
            self._judges[id(score)] = Closure(_family_score, bench, 0, _NONE, TABLE)
        return self._judges[id(score)].handle

    @cached_property
    def _weak(self) -> int:
        """The address of `weak_gain`, or 0 where regressions do its work."""
        return 0 if self.regressions else address(weak_gain, _NONE, self.tally.work, 0, 0, 0)

    def family(self, score: Score, child: int, parents: Iterable[int]) -> float:
        return float(self._scan(score, child, listed(parents), _NONE)[0])

    def per_row(self, structure: Structure) -> float:
        """The whole graph's score under `BROAD`, in nats a row."""
        return sum(self.family(BROAD, *family) for family in enumerate(structure)) / self.rows

    def gains(self, score: Score, child: int, given: Iterable[int], wanted: Flags) -> Floats:
        """What each wanted node would gain as one more parent; -inf for the rest."""
        gains, parents = blank_gains(wanted, given)
        others = np.flatnonzero(gains == 0)
        found = self._scan(score, child, parents, others)
        gains[others] = found[1:] - found[0] if found[0] > -math.inf else -math.inf
        return gains

    def observed_gains(self, child: int, given: Iterable[int], wanted: Flags) -> Floats:
        """The same with no cost an arc, on the rows where both ends of the arc were seen.

        A parent numbered `len(wanted)` too high is given as it was observed, and not as repaired.
        """
        gains, parents = blank_gains(wanted, given)
        observed_scan(self.tally, _ON_OBSERVED, self._weak, child, parents, gains)
        return gains

    def prospects(self, child: int, given: Iterable[int], wanted: Flags, shares: Floats) -> Floats:
        """A quick estimate of `observed_gains`. `shares` of the rows have both ends."""
        return self.observed_gains(child, given, wanted)

    def _scan(
        self, score: Score, child: int, parents: Ints, others: Ints, ways: Ints | None = None
    ) -> Floats:
        if ways is None:
            ways = np.array([TABLE, REGRESSION] if self.regressions else [TABLE])
        found = np.empty(len(others) + 1)
        _scan(self.judge(score), child, np.append(parents, 0), others, ways, found)
        return found


def listed(parents: Iterable[int]) -> Ints:
    return np.array(sorted(parents), dtype=np.int64)


def blank_gains(wanted: Flags, given: Iterable[int]) -> tuple[Floats, Ints]:
    """0 for each wanted node that is not given, and -inf for the rest; and the given ones."""
    gains, parents = np.where(wanted, 0.0, -np.inf), listed(given)
    gains[parents % len(gains)] = -np.inf
    return gains, parents


@kernel
def _scan(
    judge: Handle, child: int, parents: Ints, others: Ints, ways: Ints, found: Floats
) -> None:
    """The family's best score, then that with each of `others` in the last place of `parents`."""
    for k in range(len(found)):
        parents[-1], found[k] = others[k - 1] if k else 0, -math.inf
        for way in ways:
            family = parents[: len(parents) - (k == 0)]
            found[k] = max(found[k], call(judge[0], (judge[1], child, family, way)))


class _Bench(NamedTuple):
    tally: Tally
    score: Score
    regressions: Handle  # or zeros
    additive: int  # the address of `additive_fit`, or 0
    measured: Flags
    continuous: Flags


@inner
def _family_score(bench: Sequence[_Bench], child: int, parents: Ints, way: int) -> float:
    """-inf for a family that cannot be. Counting is shared with the last one scored."""
    t, score, regressions, additive, measured, continuous = bench[0]
    cost = score.arc_cost * len(parents)
    if len(score.tolls):
        combinations = 1.0
        for parent in parents:
            combinations *= t.data.sizes[parent]
        for parent in parents:
            if way == TABLE:
                further = combinations / t.data.sizes[parent] - 1
                cost += score.tolls[A_COMBINATION, child, parent] * further
            cost += score.tolls[IN_TABLE if way == TABLE else IN_REGRESSION, child, parent]
    if way != TABLE:
        return call(regressions[0], (regressions[1], child, parents, way == ROUGH)) - cost
    counted = not continuous[child]
    for parent in parents:
        counted &= not measured[parent]
    if not counted or not push_family(t, child, parents):
        return -math.inf
    level = len(parents) + 1
    fit = marginal_likelihood(score, t.tables[level], t.lengths[level], t.lengths[1])
    return (max(fit, call(additive, (t, level, fit))) if additive else fit) - cost
