"""The score of a family whose parents act separately: a main-effects logistic model.

A full table pays for every combination of its parents' states, so it soon cannot afford one more
weak parent. Survey answers have many weak causes that barely interact, and this model finds them.
"""

import math

import numpy as np

from bnwidget.families.tables.counts import UNIT, Tally
from bnwidget.jit import inner

_ROUNDS = 5
_TRACE = 1e-3  # of a row, to keep empty margins from dividing by zero


@inner
def additive_fit(t: Tally, level: int, to_beat: float) -> float:
    """The BIC of the table at `level`, fitted to its margins by iterative proportional fitting.

    It is -inf if even a perfect fit would fall short of `to_beat`.
    """
    u = np.uint64  # Unsigned indices spare numba a test for negative ones.
    table, states, rows = t.tables[level], u(t.lengths[1]), t.tables[0, 0] / UNIT
    counts, fitted, totals, found = t.work[0], t.work[1], t.work[2], t.work[3]
    wanted, margins = t.work[4], t.margins
    cost, perfect = (states - 1) * math.log(1 + rows / states) / 2, 0.0
    for axis in range(1, level):
        values = t.lengths[axis + 1] // t.lengths[axis]
        cost += (values - 1) * (states - 1) * math.log(1 + rows / (values * states)) / 2
    used = u(0)  # Only combinations of the parents that occur are listed.
    for start in range(0, t.lengths[level], t.lengths[1]):
        total = 0.0
        for state in range(states):
            own = counts[used * states + state] = table[u(start) + state] / UNIT
            fitted[used * states + state] = 1.0
            if own:
                total += own
                perfect += own * math.log(own)
        if total:
            perfect -= total * math.log(total)
            totals[used], margins[0, used] = total, start
            used += u(1)
    if level < 3 or perfect - cost <= to_beat:
        return perfect - cost if level < 3 else -math.inf

    end = 0  # The parents' margins lie one after another.
    for axis in range(1, level):
        stride = np.uint32(t.lengths[axis])
        values = np.uint32(t.lengths[axis + 1]) // stride
        for cell in range(end, end + values * t.lengths[1]):
            wanted[cell], found[cell] = _TRACE, 1.0
        for row in range(used):
            margins[axis, row] = end + np.uint32(margins[0, row]) // stride % values * t.lengths[1]
            for state in range(states):
                wanted[u(margins[axis, row]) + state] += counts[row * states + state]
        end += values * t.lengths[1]
    # Each pass scales by the last parent's factors, and sums the margins of the next.
    factors, last, axis = t.work[5], 1, 1
    for cell in range(end):
        factors[cell] = 1.0
    for _ in range(_ROUNDS * (level - 1) + 1):
        for cell in range(end):
            found[cell] = _TRACE
        for row in range(used):
            at, by, into, mass = row * states, u(margins[last, row]), u(margins[axis, row]), 0.0
            for state in range(states):
                fitted[at + state] *= factors[by + state]
                mass += fitted[at + state]
            mass = totals[row] / mass
            for state in range(states):
                fitted[at + state] *= mass
                found[into + state] += fitted[at + state]
        for cell in range(end):
            factors[cell] = wanted[cell] / found[cell]
        last, axis = axis, axis + 1 if axis + 1 < level else 1
    for cell in range(used * states):
        if counts[cell]:
            perfect += counts[cell] * math.log(fitted[cell] / counts[cell])
    return perfect - cost
