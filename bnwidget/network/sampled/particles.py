"""Sequential Monte Carlo over one row's gaps, and then a Gibbs step for each wanted one.

An island is a population of particles that shares no random number with any other. Each gives an
unbiased estimate of the evidence's probability, and their spread gives an answer's error.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.data.variable import Codes
from bnwidget.jit import kernel
from bnwidget.network.sampled.guide import BOUND, FREE, NONE, Factors, Guide
from bnwidget.network.steps import step

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class Scratch(NamedTuple):
    """One entry a particle; `scores` has a row of them for each state."""

    scores: Floats
    weights: Floats
    tops: Floats
    totals: Floats
    cells: Ints
    spare: Codes
    luck: NDArray[np.uint64]  # the one number that is the generator's state


@step
def _uniform(s: Scratch) -> float:
    """SplitMix64. NumPy's generators take far longer to compile."""
    s.luck[0] = bits = s.luck[0] + _STRIDE
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@step
def _score(f: Factors, g: Guide, s: Scratch, codes: Codes, node: int, ahead: bool) -> None:
    """Each state's chance in each particle, as `scores / totals`, on the scale exp(`tops`).

    It is given the earlier gaps and the forecasts if `ahead`, and otherwise given all other gaps.
    """
    size, count = f.sizes[node], len(s.cells)
    for state in range(size):
        for p in range(count):
            s.scores[state, p] = g.local[node, state]
    slot = g.heads[node]
    while slot != NONE:
        owner = f.owners[slot]
        values, base, strides, end = f.logs, g.bases[owner], g.strides, g.ends[owner]
        if ahead and g.places[slot] != NONE:
            values, base, strides, end = g.forecasts, g.places[slot], g.spans, slot + 1
        if not ahead or end == slot + 1:
            for p in range(count):
                s.cells[p] = base
            for other in range(f.begins[owner], end):
                drawn, stride = codes[g.gaps[other]], strides[other]
                for p in range(count if other != slot else 0):
                    s.cells[p] += drawn[p] * stride
            for state in range(size):
                scores, shifted = s.scores[state], values[state * strides[slot] :]
                for p in range(count):
                    scores[p] += shifted[np.uint64(s.cells[p])]
        slot = g.links[slot]
    for p in range(count):
        top, total = -1e300, 0.0
        for state in range(size):
            top = max(top, s.scores[state, p])
        for state in range(size):
            s.scores[state, p] = math.exp(s.scores[state, p] - top)
            total += s.scores[state, p]
        s.tops[p], s.totals[p] = top, total


@step
def _draw(s: Scratch, drawn: Codes, size: int) -> None:
    for p in range(len(drawn)):
        target, below, code = _uniform(s) * s.totals[p], 0.0, 0
        for state in range(size - 1):
            below += s.scores[state, p]
            code += below <= target
        drawn[p] = code


@step
def _resample(g: Guide, s: Scratch, codes: Codes, last: int, uniform: float) -> None:
    """Systematic resampling, of weights whose mean is 1."""
    source, reached = 0, s.weights[0]
    for p in range(len(s.cells)):
        while reached <= p + uniform and source < len(s.cells) - 1:
            source += 1
            reached += s.weights[source]
        s.cells[p] = source
    for p in range(len(s.cells)):
        s.weights[p] = 1.0
    for node in range(last + 1):
        if g.roles[node] == BOUND:
            for p in range(len(s.cells)):
                s.spare[p] = codes[node, np.uint64(s.cells[p])]
            for p in range(len(s.cells)):
                codes[node, p] = s.spare[p]


@step
def _filter(f: Factors, g: Guide, s: Scratch, codes: Codes) -> float:
    """Draw the bound gaps, and return the log of their mean weight. They end equally weighted."""
    log_mean, count = 0.0, len(s.cells)
    for p in range(count):
        s.weights[p] = 1.0
    for node in range(len(codes)):
        if g.roles[node] != BOUND:
            continue
        _score(f, g, s, codes, node, True)
        _draw(s, codes[node], f.sizes[node])
        top, mean, square = -1e300, 0.0, 0.0
        for p in range(count):
            top = max(top, s.tops[p] if s.weights[p] else top)
        for p in range(count):
            s.weights[p] *= s.totals[p] * math.exp(min(s.tops[p] - top, 0.0))
            mean += s.weights[p] / count
        if not mean:
            return -math.inf
        log_mean += top + math.log(mean)
        for p in range(count):
            s.weights[p] /= mean
            square += s.weights[p] ** 2
        if square > 2 * count:
            _resample(g, s, codes, node, _uniform(s))
    _resample(g, s, codes, len(codes) - 1, _uniform(s))
    return log_mean


@kernel
def run_islands(
    f: Factors,
    g: Guide,
    s: Scratch,
    wanted: Flags,
    codes: Codes,
    logs: Floats,
    shares: Floats,
) -> None:
    """Fill in each island's particles and its log weight, and each wanted gap's distribution.

    `codes` is islands x nodes x particles, and `shares` islands x nodes x states. A distribution
    is the mean of the gap's chances given the rest, which is steadier than a count of its draws.
    """
    for island in range(len(codes)):
        logs[island] = _filter(f, g, s, codes[island])
        for turn in range(2 if logs[island] > -math.inf else 0):
            for node in range(len(wanted)):
                if g.roles[node] == (FREE if turn else BOUND) and (turn or wanted[node]):
                    _score(f, g, s, codes[island], node, False)
                    _draw(s, codes[island, node], f.sizes[node])
                    for state in range(f.sizes[node]):
                        total = 0.0
                        for p in range(len(s.cells)):
                            total += s.scores[state, p] / s.totals[p]
                        shares[island, node, state] = total / len(s.cells)
