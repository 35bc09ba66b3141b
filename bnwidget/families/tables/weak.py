"""The evidence for a weak parent: one that shifts the child's odds alike, whatever the others are.

A table pays for the shift again in each combination of the other parents. This pays once, and
pays little for a small shift.
"""

import math

from bnwidget.arrays import Floats, Ints
from bnwidget.families.tables.counts import UNIT
from bnwidget.jit import inner

_ROUNDS = 3
_PRIOR_ROWS = 2.0  # behind the guess that a shift is nothing


@inner
def weak_gain(table: Ints, work: Floats, states: int, stride: int, values: int) -> float:
    """The log Bayes factor for the parent of `values` states that moves a cell by `stride`.

    Each state of it multiplies the odds of each state of the child, by a factor with a gamma prior.
    They are fitted by iterative scaling, and integrated out by Laplace's method.
    """
    sizes, counts, odds, sums = work[0], work[1], work[2], work[3]
    seen, expected, factors, information = work[4], work[5], work[6], work[7]
    for pair in range(values * states):
        seen[pair], information[pair], factors[pair] = 0.0, 0.0, 1.0
    # Only those combinations of the other parents tell anything in which both ends vary.
    kept, gain = 0, 0.0
    for block in range(0, len(table), stride * values):
        for start in range(block, block + stride, states):
            by_value, by_state, rows = sizes[kept * values :], counts[kept * states :], 0.0
            for state in range(states):
                by_state[state] = 0.0
            for value in range(values):
                by_value[value] = 0.0
                for state in range(states):
                    found = table[start + value * stride + state] / UNIT
                    by_value[value] += found
                    by_state[state] += found
                rows += by_value[value]
            varies = rows > 0
            for value in range(values):
                varies &= by_value[value] < rows
            for state in range(states):
                varies &= by_state[state] < rows
            if not varies:
                continue
            for state in range(states):
                share = odds[kept * states + state] = by_state[state] / rows
                if share:
                    gain -= by_state[state] * math.log(share)
                    for value in range(values):
                        spread = by_value[value] * (1 - by_value[value] / rows)
                        information[value * states + state] += spread * share * (1 - share)
                        seen[value * states + state] += table[start + value * stride + state] / UNIT
            kept += 1
    if not kept:
        return 0.0

    for turn in range(1, 2 * _ROUNDS + 1):  # The factors in odd turns, and the odds in even ones.
        for pair in range(values * states):
            expected[pair] = 0.0
        for group in range(kept):
            own = odds[group * states :]
            for state in range(states):
                sums[state] = 0.0
            for value in range(values):
                size = sizes[group * values + value]
                if size:
                    mass = 0.0
                    for state in range(states):
                        mass += own[state] * factors[value * states + state]
                    if turn == 2 * _ROUNDS:
                        gain -= size * math.log(mass)
                    size /= mass
                    for state in range(states):
                        sums[state] += size * factors[value * states + state]
                        expected[value * states + state] += size * own[state]
            for state in range(0 if turn % 2 else states):
                found = counts[group * states + state]
                if found:
                    if turn == 2 * _ROUNDS:
                        gain += found * math.log(own[state])
                    own[state] = found / sums[state]
        for pair in range(values * states if turn % 2 else 0):
            factors[pair] = (seen[pair] + _PRIOR_ROWS) / (expected[pair] + _PRIOR_ROWS)

    free = (1 - 1 / values) * (1 - 1 / states)  # the share of the factors that can move
    for pair in range(values * states):
        gain += (seen[pair] + _PRIOR_ROWS) * math.log(factors[pair])
        gain += _PRIOR_ROWS * (1 - factors[pair])
        gain -= free / 2 * math.log(1 + information[pair] / (free * _PRIOR_ROWS))
    return gain
