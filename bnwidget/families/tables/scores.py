"""How well a family fits its counts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

from bnwidget.arrays import Floats, Ints
from bnwidget.families.tables.counts import MAX_CELLS, MAX_PARENTS, UNIT, Tally, push, push_family
from bnwidget.jit import inner, kernel
from bnwidget.linking import call

_STEPS, _TABULATED = 32, 64
# Rows can hardly rule out a small enough shift, so without a cost most pairs would go on trial.
_WEAK_COST = 2.0
_FINE = 2.0**24  # Sums of whole multiples of 1 / _FINE nats are the same in any order.
_LOG_GAMMA = gammaln(1 + np.arange(_STEPS * _TABULATED + 1) / _STEPS)


def log_likelihood(counts: Floats) -> float:
    """Of a family's counts, whose last axis is the child, under its best table; in nats."""
    totals = counts.sum(axis=-1)
    return float(xlogy(counts, counts).sum() - xlogy(totals, totals).sum())


def bic(counts: Floats) -> float:
    """The log-likelihood less half of log N a free parameter. The MDL score is its negative."""
    free: int = counts.size // counts.shape[-1] * (counts.shape[-1] - 1)
    return log_likelihood(counts) - free * math.log(max(float(counts.sum()), 1)) / 2


class Score(NamedTuple):
    """A family's log marginal likelihood under the best of a few priors, less a cost an arc.

    A prior has `strength` imaginary rows. With a `spread` of 1 they are shared out over the whole
    table (BDeu); with 0 each row of the table has them all. With `additive`, the parents may
    instead act separately. For `tolls`, see `cluster_tolls`.

    One BDeu prior scores equivalent graphs alike, but each family's best does not. A `joint` score
    does: it is that of the family's counts under their best prior, less that of the parents' counts
    under theirs.
    """

    strengths: Floats
    spreads: Floats
    arc_cost: float
    additive: int  # 0 or 1, as a `Closure` can hold no bool
    joint: int
    tolls: Floats

    def cost(self, a: int, b: int) -> float:
        return self.arc_cost + (float(self.tolls[:-1, a, b].min()) if len(self.tolls) else 0)

    @classmethod
    def of(
        cls,
        arc_cost: float,
        *,
        a_table: Sequence[float] = (),
        a_row: Sequence[float] = (),
        additive: bool = False,
        joint: bool = False,
    ) -> "Score":
        strengths = np.array([*a_table, *a_row], dtype=float)
        spreads = np.array([1.0] * len(a_table) + [0.0] * len(a_row))
        tolls = np.empty((0, 0, 0))
        return cls(strengths, spreads, float(arc_cost), int(additive), int(joint), tolls)


ARC_COST = 5.0
# The fairest judge of a finished graph, though not the best guide to a search.
BROAD = Score.of(ARC_COST, a_table=[2, 8], a_row=[4], additive=True)


@inner
def _log_gamma(x: float) -> float:
    """Within 0.0003 of the true value, and several times as fast as the C library's."""
    if x >= _TABULATED:
        return (x - 0.5) * math.log(x) - x + 0.9189385332046727 + 1 / (12 * x)
    lift = 0.0
    if x < 1:
        lift = math.log(x)
        x += 1
    at = (x - 1) * _STEPS
    k = np.uint32(at)
    low = _LOG_GAMMA[k]
    return float(low + (at - k) * (_LOG_GAMMA[k + np.uint32(1)] - low) - lift)


@inner
def marginal_likelihood(score: Score, table: Ints, cells: int, states: int) -> float:
    """Of a Tally's table, in which the child varies fastest; in nats."""
    best, best_parents = -math.inf, -math.inf if score.joint else 0.0
    for prior in range(len(score.strengths)):
        mass = score.strengths[prior] / (cells // states if score.spreads[prior] else 1)
        share = mass / states
        of_cells, of_rows, filled, used, rows = 0, 0, 0, 0, 0
        for start in range(0, cells, states):
            in_row = 0
            for cell in range(start, start + states):
                seen = table[np.uint32(cell)]
                if seen:
                    of_cells += int(_log_gamma(seen / UNIT + share) * _FINE)
                    in_row += seen
                    filled += 1
            if in_row:
                of_rows += int(_log_gamma(in_row / UNIT + mass) * _FINE)
                rows += in_row
                used += 1
        family = of_cells / _FINE - filled * _log_gamma(share)
        parents = of_rows / _FINE - used * _log_gamma(mass)
        if score.joint:
            strength = score.strengths[prior]
            both = _log_gamma(strength) - _log_gamma(strength + rows / UNIT)
            best, best_parents = max(best, family + both), max(best_parents, parents + both)
        else:
            best = max(best, family - parents)
    return best - best_parents


@kernel
def observed_scan(
    t: Tally, score: Score, weak: int, child: int, parents: Ints, gains: Floats
) -> None:
    """Replace each finite entry of `gains` by what that node would add to `parents`.

    Both ends of the arc are read from the second half of the columns. Those hold one more state,
    for a gap, and rows in that state are left out. `weak` is the address of `weak_gain`, or 0.
    """
    nodes, sizes, level = len(gains), t.data.sizes, len(parents) + 1
    has_room = level <= MAX_PARENTS and push_family(t, child + nodes, parents)
    states, stored = sizes[child], sizes[child + nodes]
    for other in range(nodes):
        if not has_room or t.lengths[level] * sizes[other + nodes] > MAX_CELLS:
            gains[other] = -math.inf
        if gains[other] == -math.inf:
            continue
        push(t, level, other + nodes)
        table, joint, alone = t.tables[level + 1], t.tables[-1], t.tables[-2]
        rows = t.lengths[level] // stored
        for cell in range(rows * states):
            alone[cell] = 0
        for value in range(sizes[other]):
            for row in range(rows):
                for state in range(states):
                    found = table[(value * rows + row) * stored + state]
                    joint[(value * rows + row) * states + state] = found
                    alone[row * states + state] += found
        fit = marginal_likelihood(score, joint, sizes[other] * rows * states, states)
        gains[other] = fit - marginal_likelihood(score, alone, rows * states, states)
        if weak:
            both = joint[: sizes[other] * rows * states]
            gain = call(weak, (both, t.work, states, rows * states, sizes[other]))
            gains[other] = max(gains[other], gain - _WEAK_COST)
