"""Bucket elimination (Dechter 1999) over the gaps of each row: the one exact-inference loop.

Observed cells are sliced out of every table first, so a row costs only as much as the connected
pieces of its own gaps. The pass up works in logarithms and cannot underflow. It leaves each
bucket holding P(node | the nodes eliminated after it), from which the pass down either sums
posteriors or draws states. Nothing here allocates, which keeps compiling short.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats, Ints
from bnwidget.data.variable import Codes
from bnwidget.jit import kernel
from bnwidget.network.steps import step

LIKELIHOOD, ROW_POSTERIORS, TOTAL_POSTERIORS, DRAW, MAXIMISE = range(5)
NONE = -1
# Every gap has two states or more, so no workspace could hold a wider clique.
MAX_WIDTH = 32
_step = partial(step, forceinline=True)


class Workspace(NamedTuple):
    """Factors, and room to eliminate them.

    Factor f is a C-ordered table over `members[begins[f]:ends[f]]`, from `values[offsets[f]]` on.
    First come the families, parents first; then the probes, tables of ones whose posteriors are
    wanted; and from `given` on, the messages of the current row. A message's clique has one more
    member, the eliminated node, and its table follows the message's in `values`.
    """

    given: int
    first_wanted: int
    sizes: Ints
    order: Ints
    ranks: Ints
    members: Ints
    begins: Ints
    ends: Ints
    offsets: Ints
    values: Floats
    # Each bucket is a linked list of factors. The last bucket takes those that have no gap.
    heads: Ints
    links: Ints
    # Scratch space, one entry a node, which every user leaves at zero.
    marks: Ints
    cells: NDArray[np.uint32]


@_step
def _file(w: Workspace, factor: int, row: Codes) -> int:
    """Put a factor in the bucket of its first gap. Without a gap, return its one cell."""
    root = bucket = len(w.sizes)
    cell = 0
    for k in range(w.begins[factor], w.ends[factor]):
        node = w.members[k]
        cell = cell * w.sizes[node] + row[node]
        bucket = min(bucket, w.ranks[node] if row[node] < 0 else root)
    w.links[factor] = w.heads[bucket]
    w.heads[bucket] = factor
    return w.offsets[factor] + cell if bucket == root else NONE


@_step
def _align(w: Workspace, factor: int, begin: int, end: int, row: Codes) -> int:
    """Point `cells` at the factor's value for each cell of a clique, and count those cells."""
    first, stride = w.offsets[factor], 1
    for k in range(w.ends[factor] - 1, w.begins[factor] - 1, -1):
        node = w.members[k]
        if row[node] < 0:
            w.marks[node] = stride
        else:
            first += row[node] * stride
        stride *= w.sizes[node]
    w.cells[0] = first
    count = 1
    for k in range(end - 1, begin - 1, -1):
        node = w.members[k]
        stride, w.marks[node] = w.marks[node], 0
        for j in range(count * (w.sizes[node] - 1)):
            w.cells[count + j] = w.cells[j] + stride
        count *= w.sizes[node]
    return count


@_step
def _fill_buckets(w: Workspace, row: Codes) -> float:
    """File the factors that matter, and return the log product of those with no gap.

    A gap with nothing observed or wanted below it sums to 1, so its family is left out.
    """
    for bucket in range(len(w.heads)):
        w.heads[bucket] = NONE
    total = 0.0
    for factor in range(w.given - 1, -1, -1):
        child = w.members[w.ends[factor] - 1]
        if factor >= w.first_wanted or row[child] >= 0 or w.marks[child]:
            for k in range(w.begins[factor], w.ends[factor]):
                w.marks[w.members[k]] = 1
            cell = _file(w, factor, row)
            if cell != NONE:
                total += w.values[cell]
    for node in range(len(w.marks)):
        w.marks[node] = 0
    return total


@_step
def _shape_message(w: Workspace, message: int, bucket: int, row: Codes) -> int:
    """List the other gaps in a bucket and then its own node. Count the message's cells."""
    own = w.order[bucket]
    begin = end = w.ends[message - 1] + 1
    count = 1
    factor = w.heads[bucket]
    while factor != NONE:
        for k in range(w.begins[factor], w.ends[factor]):
            node = w.members[k]
            if row[node] < 0 and node != own and not w.marks[node] and count <= len(w.cells):
                w.marks[node] = 1
                w.members[end] = node
                end += 1
                count *= w.sizes[node]
        factor = w.links[factor]
    for k in range(begin, end):
        w.marks[w.members[k]] = 0
    w.members[end] = own
    w.begins[message], w.ends[message] = begin, end
    return count


@_step
def _sum_out(values: Floats, start: int, size: int, maximise: bool) -> float:
    """Turn a run of logarithms into probabilities, and return the log of their sum or maximum."""
    best = start
    for k in range(start + 1, start + size):
        if values[k] > values[best]:
            best = k
    top: float = values[best]
    total = 0.0
    for k in range(start, start + size):
        if k == best:
            values[k] = 1.0
        elif maximise or values[k] == -math.inf:
            values[k] = 0.0
        else:
            values[k] = math.exp(values[k] - top)
        total += values[k]
    for k in range(start, start + size):
        values[k] /= total
    return top + math.log(total)


@_step
def _pass_up(w: Workspace, row: Codes, maximise: bool, budget: int) -> tuple[float, int]:
    """The row's log probability (NaN if it needs more room) and the end of its messages.

    With a `budget` of cells, the tables are only measured against it, and nothing is summed.
    """
    total = _fill_buckets(w, row)
    message = w.given
    for bucket in range(len(w.order) if total > -math.inf else 0):
        factor = w.heads[bucket]
        if factor == NONE:
            continue
        size = w.sizes[w.order[bucket]]
        count = _shape_message(w, message, bucket, row)
        clique = w.offsets[message] + count
        w.offsets[message + 1] = clique + count * size
        if w.offsets[message + 1] > (w.offsets[w.given] + budget if budget else len(w.values)):
            return math.nan, message
        if budget:
            count, factor = 0, NONE
        for j in range(count * size):
            w.values[clique + j] = 0.0
        while factor != NONE:
            for j in range(_align(w, factor, w.begins[message], w.ends[message] + 1, row)):
                w.values[clique + j] += w.values[w.cells[j]]
            factor = w.links[factor]
        for j in range(count):
            w.values[w.offsets[message] + j] = _sum_out(w.values, clique + j * size, size, maximise)
        cell = _file(w, message, row)
        if cell != NONE and not budget:
            total += w.values[cell]
        message += 1
    return total, message


@_step
def _add_posteriors(w: Workspace, row: Codes, messages: int, weight: float, out: Floats) -> None:
    """Add the posterior of each wanted factor to `out`, which is laid out as `values` is."""
    shift = w.offsets[w.first_wanted]
    factor = w.heads[len(w.sizes)]
    while factor != NONE:
        if factor >= w.given:
            w.values[w.offsets[factor]] = weight
        elif factor >= w.first_wanted:
            _align(w, factor, w.begins[factor], w.begins[factor], row)
            out[w.cells[0] - shift] += weight
        factor = w.links[factor]
    # By now each message's place holds the posterior of its members.
    for message in range(messages - 1, w.given - 1, -1):
        own = w.members[w.ends[message]]
        size, start = w.sizes[own], w.offsets[message]
        count = (w.offsets[message + 1] - start) // (size + 1)
        clique = start + count
        for j in range(count):
            for k in range(clique + j * size, clique + (j + 1) * size):
                w.values[k] *= w.values[start + j]
        factor = w.heads[w.ranks[own]]
        while factor != NONE:
            if factor >= w.first_wanted:
                cells = _align(w, factor, w.begins[message], w.ends[message] + 1, row)
                if factor < w.given:
                    for j in range(cells):
                        out[w.cells[j] - shift] += w.values[clique + j]
                else:
                    for j in range(cells):
                        w.values[w.cells[j]] = 0.0
                    for j in range(cells):
                        w.values[w.cells[j]] += w.values[clique + j]
            factor = w.links[factor]


@_step
def _draw(w: Workspace, row: Codes, messages: int, uniforms: Floats) -> None:
    """Fill the eliminated gaps, last first, each given those already filled."""
    for message in range(messages - 1, w.given - 1, -1):
        own = w.members[w.ends[message]]
        cell, count = 0, 1
        for k in range(w.begins[message], w.ends[message]):
            cell = cell * w.sizes[w.members[k]] + row[w.members[k]]
            count *= w.sizes[w.members[k]]
        start = w.offsets[message] + count + cell * w.sizes[own]
        left = uniforms[message - w.given]
        for state in range(w.sizes[own]):
            if left >= 0 and w.values[start + state] > 0:
                row[own] = state
                left -= w.values[start + state]


@kernel
def eliminate(
    w: Workspace,
    task: int,
    codes: Codes,
    weights: Floats,
    budgets: Ints,
    floats: Floats,
    logs: Floats,
) -> None:
    """Do `task` on each row, and put its log probability in `logs`.

    `floats` has a row of uniform numbers for each row to draw, or takes the posteriors: in a
    row for each, or summed into one. Impossible rows get -inf and rows that need a larger
    workspace get NaN; nothing else is done for either. A row whose budget is not 0 is measured
    first, and gets NaN at once if it needs more cells than that.
    """
    for r in range(len(codes)):
        row = codes[r]
        for budget in (budgets[r], 0):
            logs[r], messages = _pass_up(w, row, task == MAXIMISE, budget)
            if not budget or math.isnan(logs[r]):
                break
        if task == LIKELIHOOD or not logs[r] > -math.inf:
            continue
        if task >= DRAW:
            _draw(w, row, messages, floats[r])
        else:
            _add_posteriors(
                w, row, messages, weights[r], floats[r if task == ROW_POSTERIORS else 0]
            )
