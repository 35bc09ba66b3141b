"""Kernels that score a regression.

Least squares on cross-products scores a measurement outright. For a rating or a category it
chooses the parents and their curves, and only then are the rows visited for the true likelihood.
For a category of many states that is too slow, and least squares has the last word.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints, Singles
from bnwidget.data.variable import Codes
from bnwidget.families.regressions.design import Design
from bnwidget.families.regressions.logistic import Outcome, Room, addresses
from bnwidget.families.tables.counts import MAX_PARENTS
from bnwidget.families.tables.scores import ARC_COST
from bnwidget.jit import inner, kernel
from bnwidget.linking import Handle, Pointer, address, call
from bnwidget.memo import recall, remember

RIDGE = 0.1  # the precision of a slope's prior, where its term has a spread of 1
_CURVE_COST = 2.0
_MOST_RESPONSES = 9  # A logistic fit's time grows with their square.
_TOLERANCE = 0.15  # nats
_NORMAL_ENTROPY = math.log(2 * math.pi * math.e) / 2


class Desk(NamedTuple):
    """One thread's room for scoring."""

    data: Design
    columns: Ints  # the constant, the parents' straight terms, their curves, and the responses
    owners: Ints  # of those terms
    bends: Floats  # [parent] -> how much of its curves' gain the child's heap could explain
    chosen: Ints  # the terms of the family last scored, up to a -1
    matrices: Floats  # to eliminate in, centred, and as `maximise` wants them
    no_offsets: Singles
    room: Room
    rows: Ints  # this and the next three are room for the rows that `_distinct` keeps
    terms: Singles
    codes: Codes
    weights: Singles
    counting: Ints  # 0, 1, 2 and so on
    dot: int  # its address
    maximise: int
    products: int
    least_squares: int
    found: Floats  # by `_least_squares`

    @classmethod
    def of(cls, data: Design) -> "Desk":
        states = int(data.shares.shape[1])
        terms = int(np.sort(np.diff(data.starts))[-MAX_PARENTS - 1 :].sum())
        side, rows = terms + states + 2, len(data.repeats)
        desk = cls(
            data,
            np.empty(side, dtype=np.int64),
            np.empty(side, dtype=np.int64),
            np.empty(len(data.sizes)),
            np.empty(side, dtype=np.int64),
            np.empty((3, side, side)),
            np.empty((0, 0), dtype=np.float32),
            Room.of(states, int(data.responses.max()) * terms, terms),
            np.empty(rows + 1, dtype=np.int64),
            np.empty((terms, rows), dtype=np.float32),
            np.empty(rows, dtype=np.int16),
            np.empty(rows + 1, dtype=np.float32),
            np.arange(terms),
            *addresses(),
            _products_address(),
            least_squares=0,
            found=np.empty(3),
        )
        like = 0, data.starts, data.weights[0], 0, True
        return desk._replace(least_squares=address(_least_squares, Pointer(desk), *like))


@inner
def regression_fit(desk: Sequence[Desk], child: int, parents: Ints, rough: bool) -> float:
    """A family's score before the cost of its arcs; -inf past the limits of size.

    If `rough`, it is only what the parents gain by least squares.
    """
    r = desk[0]
    d, cells = r.data, float(r.data.sizes[child])
    for parent in parents:
        cells *= d.sizes[parent]
    if cells > d.max_cells or len(parents) > MAX_PARENTS:
        return -math.inf
    states, responses, audience = d.sizes[child], d.responses[child], d.audiences[child]
    weights = d.weights[audience]
    by_rows = 0 < responses <= _MOST_RESPONSES and not (rough or d.continuous[child])
    score = gain = 0.0
    for as_observed in range(1 + by_rows):
        net = call(r.least_squares, (desk, child, parents, weights, audience, not as_observed))
        score, gain = score if as_observed else net, r.found[0]
    if rough:
        return score
    width = 0
    while r.chosen[width] >= 0:
        width += 1
    rows, shares = r.matrices[2, width, width], d.shares[child][:states]
    if d.measured[child]:
        return float(score - rows * _NORMAL_ENTROPY)
    entropy = 0.0
    for share in shares:
        score -= math.log(1 + rows * share) / 2
        entropy -= rows * share * math.log(max(share, 1e-300))
    score += math.log(1 + rows) / 2
    if responses > _MOST_RESPONSES:  # Unlike least squares, a category can gain only its entropy.
        return score - gain - entropy * math.exp(-gain / max(entropy, 1e-9))
    if not by_rows:
        return score - entropy
    for response in range(responses):
        for j in range(width):
            spread = d.spreads[r.chosen[j]] * d.spreads[d.starts[child] + response]
            r.room.ridges[response * width + j] = RIDGE / spread
    terms, columns, codes = d.terms, r.chosen[:width], d.codes[child]
    if len(d.repeats):
        kept = _distinct(desk, child, parents, columns, weights)
        terms, columns, codes, weights = r.terms, r.counting[:width], r.codes, r.weights[:kept]
    y = Outcome(codes, weights, d.loadings[d.places[child] :], responses, shares, r.no_offsets)
    fit = call(r.maximise, (terms, columns, r.matrices[2], y, r.room, by_rows, _TOLERANCE))
    return score - gain + fit


@inner
def _distinct(
    desk: Sequence[Desk], child: int, parents: Ints, columns: Ints, weights: Singles
) -> int:
    """Put the family's rows on the desk, and count them. Copies that it has no gap in are one."""
    r, d, kept = desk[0], desk[0].data, 0
    for row in range(len(weights)):
        whole = d.seen[child, row]
        for parent in parents:
            whole &= d.seen[parent, row]
        r.rows[kept], r.weights[kept] = row, weights[row] * (d.repeats[row] if whole else 1)
        kept += int(r.weights[kept] > 0)
    for at in range(kept):
        r.codes[at] = d.codes[child, r.rows[at]]
    for j in range(len(columns)):
        source, target = d.terms[columns[j]], r.terms[j]
        for at in range(kept):
            target[at] = source[np.uint64(r.rows[at])]
    return kept


@cache
def _products_address() -> int:
    terms, wholes = np.empty((1, 0), np.float32), np.empty((1, 0), np.int64)
    return address(cross_products, terms, wholes[0], 0, terms[0], 0, wholes, 0, np.empty((0, 0)))


@kernel
def cross_products(
    terms: Singles,
    columns: Ints,
    width: int,
    weights: Singles,
    audience: int,
    known: Ints,
    dot: int,
    out: Floats,
) -> float:
    """Past `width` come the responses, of which no two are needed together.

    An `audience` of -1 means that these weights have no number, so nothing is remembered.
    """
    for i in range(len(columns)):
        for j in range(i, len(columns) if i < width else i + 1):
            low, high = min(columns[i], columns[j]), max(columns[i], columns[j])
            key = (audience * len(terms) + low) * len(terms) + high + 1
            found = math.nan if audience < 0 else recall(known, key)
            if math.isnan(found):
                found = call(dot, (terms[low], terms[high], weights))
                if audience >= 0:
                    remember(known, key, found)
            out[i, j] = out[j, i] = found
    return 0.0


@kernel
def regression_scan(
    least_squares: Handle,
    own: Floats,
    child: int,
    parents: Ints,
    others: Ints,
    weights: Singles,
    audience: int,
    seen: Flags,
    both: Singles,
    found: Floats,
) -> None:
    """The gain and the cost of each of `others` in the last place of `parents`.

    `own` is the `found` of the desk that the handle points to. With an `audience` of -1, only the
    rows count in which both ends were `seen`, and `both` is room for their weights.
    """
    counted = both if audience < 0 else weights
    for k in range(len(others)):
        parents[-1] = others[k]
        ours, theirs = seen[child], seen[others[k]]
        for row in range(len(both)):
            both[row] = weights[row] * np.float32(ours[row] & theirs[row])
        call(least_squares[0], (least_squares[1], child, parents, counted, audience, True))
        found[0, k], found[1, k] = own[1], own[2]


@inner
def _least_squares(
    desk: Sequence[Desk], child: int, parents: Ints, weights: Singles, audience: int, hidden: bool
) -> float:
    """The parents' gain less their cost. In `found`: that gain, and the last one's gain and cost.

    A slope costs the log of how far the rows narrow its prior. If `hidden`, rounding errors are
    taken out.
    """
    r = desk[0]
    d, columns, a, centred = r.data, r.columns, r.matrices[0], r.matrices[1]
    columns[0], size, straight = 0, 1, 0
    for curved in range(2):
        straight = size
        for parent in parents:
            first = d.starts[parent] + d.straight[parent] * curved
            for term in range(
                first, d.starts[parent + 1] if curved else first + d.straight[parent]
            ):
                columns[size], r.owners[size], r.bends[parent] = term, parent, 0
                size += 1
    width = size
    for term in range(d.starts[child], d.starts[child] + d.responses[child]):
        columns[size] = term
        size += 1
    call(r.products, (d.terms, columns[:size], width, weights, audience, d.products, r.dot, a))
    for i in range(size):
        a[i, i] = a[i, i] * (1 - hidden * d.rounding[columns[i]]) + RIDGE / d.spreads[columns[i]]
    rows = max(a[0, 0], 1e-9)
    for j in range(1, size):
        for k in range(j, size if j < width else j + 1):
            centred[j, k] = a[j, k] = a[j, k] - a[0, j] * a[0, k] / rows

    kept, gain, cost, last_gain, last_cost = 0, 0.0, 0.0, 0.0, 0.0
    for i in range(1, width):
        spread, left, narrowing, reliable = d.spreads[columns[i]], 1.0, 1.0, 1.0
        if a[i, i] * spread < 3 * RIDGE:  # The terms before it tell all that it does.
            continue
        for j in range(width, size):
            left *= max(1 - a[i, j] * a[i, j] / (a[i, i] * a[j, j]), 1e-9)
            narrowing *= 1 + rows * spread * d.spreads[columns[j]]
            reliable = (1 - d.rounding[columns[i]]) * (1 - d.rounding[columns[j]])
        gained, paid = -rows / 2 * math.log(left), math.log(narrowing) / 2
        # Hidden values are known less well than the rows suggest, so chance gains more.
        paid += hidden * (paid + ARC_COST) * (1 / reliable - 1) + _CURVE_COST * (i >= straight)
        if i >= straight and gained < paid:
            continue
        owner = r.owners[i]
        if i < straight:
            r.bends[owner] += d.heaps[child] * gained
        else:  # A heap bends a straight relation, which would then fit best with it as the child.
            excused = min(gained - paid, r.bends[owner])
            paid += excused
            r.bends[owner] -= excused
        gain, cost = gain + gained, cost + paid
        if owner == parents[-1]:
            last_gain, last_cost = last_gain + gained, last_cost + paid
        r.chosen[kept] = i
        kept += 1
        for j in range(i + 1, size):
            share = a[i, j] / a[i, i]
            end = size if j < width else j + 1
            target, source = a[j][j:end], a[i][j:end]
            for k in range(len(target)):
                target[k] -= share * source[k]

    moments = r.matrices[2]
    for i in range(kept):
        for j in range(i + 1):
            moments[i, j] = centred[r.chosen[j], r.chosen[i]]
        moments[kept, i] = a[0, r.chosen[i]] / rows
        for j in range(width, size):
            moments[kept + 1 + j - width, i] = centred[r.chosen[i], j]
    for i in range(kept):
        r.chosen[i] = columns[r.chosen[i]]
    moments[kept, kept], r.chosen[kept] = rows, -1
    r.found[0], r.found[1], r.found[2] = gain, last_gain, last_cost
    return gain - cost
