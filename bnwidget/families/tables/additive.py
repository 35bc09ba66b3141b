"""The score of a family whose parents act separately: a main-effects logistic model.

A full table pays for every combination of its parents' states, so it soon cannot afford one more
weak parent. Survey answers have many weak causes that barely interact, and this model finds them.
"""

import math

from bnwidget.families.tables.counts import UNIT, Tally
from bnwidget.jit import inner

_ROUNDS = 5
_TRACE = 1e-3  # of a row, to keep empty margins from dividing by zero


@inner
def additive_fit(t: Tally, level: int) -> float:
    """The BIC of the table at `level`, fitted to its margins by iterative proportional fitting."""
    table, states, cells = t.tables[level], t.lengths[1], t.lengths[level]
    fitted, totals, wanted, found = t.work[0], t.work[1], t.work[2], t.work[3]
    rows = t.tables[0, 0] / UNIT
    for start in range(0, cells, states):
        totals[start] = 0.0
        for cell in range(start, start + states):
            totals[start] += table[cell] / UNIT
            fitted[cell] = 1.0
    for _ in range(_ROUNDS):
        for axis in range(1, level):
            stride = t.lengths[axis]
            values = t.lengths[axis + 1] // stride
            for cell in range(values * states):
                wanted[cell] = found[cell] = _TRACE
            for scaling in range(2):
                for start in range(0, cells, states):
                    if not totals[start]:
                        continue
                    margin, mass = start // stride % values * states, 0.0
                    for state in range(states):
                        if scaling:
                            fitted[start + state] *= wanted[margin + state] / found[margin + state]
                        mass += fitted[start + state]
                    for state in range(states):
                        fitted[start + state] /= mass
                        if not scaling:
                            wanted[margin + state] += table[start + state] / UNIT
                            found[margin + state] += fitted[start + state] * totals[start]
    fit = -(states - 1) * math.log(1 + rows / states) / 2
    for axis in range(1, level):
        values = t.lengths[axis + 1] // t.lengths[axis]
        fit -= (values - 1) * (states - 1) * math.log(1 + rows / (values * states)) / 2
    for cell in range(cells):
        if table[cell]:
            fit += (
                table[cell]
                / UNIT
                * math.log(fitted[cell] if level > 1 else table[cell] / UNIT / rows)
            )
    return float(fit)
