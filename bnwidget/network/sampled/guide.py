"""Cuts the tables down to one row's gaps, and works out which way its evidence pulls each gap.

Gaps are drawn parents first, so a table has its say only when its last gap is drawn, and by then
unlikely evidence has lost nearly every particle. Loopy belief propagation gives each table a
forecast of its value after each of its gaps. Forecasts cancel out of the final weights, so a poor
one costs precision and never biases an answer.
"""

import math
from functools import partial
from typing import NamedTuple

from bnwidget.arrays import Floats, Ints
from bnwidget.data.variable import Codes
from bnwidget.jit import kernel
from bnwidget.network.steps import step

NONE = -1
# A gap is IDLE if nothing observed or wanted lies below it, and FREE if only wanted nodes do.
IDLE, FREE, BOUND = range(3)
_PASSES = 4
_TINY = 1e-300


class Factors(NamedTuple):
    """A network's tables and their logarithms, with its nodes numbered parents first.

    Node n's table starts at `offsets[n]`. Its members, in rising order, and their strides
    fill the slots from `begins[n]` to `begins[n + 1]`, and `owners` has n in each of them.
    """

    sizes: Ints
    begins: Ints
    owners: Ints
    members: Ints
    strides: Ints
    offsets: Ints
    tables: Floats
    logs: Floats


class Guide(NamedTuple):
    """The factors of one row.

    Table n's gaps fill the slots from `begins[n]` to `ends[n]`, and its observed members are
    counted into `bases[n]`. A node's slots are a linked list, from `heads` through `links`.
    A slot's forecast is a table over the gaps up to its own, the first one fastest, that starts at
    `forecasts[places[slot]]`. It holds the log of the new forecast over the one before.
    """

    roles: Ints
    ends: Ints
    bases: Ints
    heads: Ints
    # Nodes x states: the log product of the tables that have no other gap.
    local: Floats
    beliefs: Floats
    gaps: Ints
    strides: Ints
    links: Ints
    spans: Ints
    places: Ints
    # Slots x states.
    messages: Floats
    cavities: Floats
    forecasts: Floats
    # Scratch space, each as long as the largest table that gets forecasts.
    cells: Ints
    outer: Floats


@step
def _cut(f: Factors, g: Guide, row: Codes) -> float:
    """List each table's gaps, and return the log product of the tables that have none."""
    total = 0.0
    for node in range(len(row) - 1, -1, -1):
        role = BOUND if row[node] >= 0 else g.roles[node]
        end, base = f.begins[node], f.offsets[node]
        for slot in range(f.begins[node], f.begins[node + 1] if role != IDLE else 0):
            member = f.members[slot]
            if row[member] >= 0:
                base += row[member] * f.strides[slot]
            else:
                g.roles[member] = max(g.roles[member], role)
                g.gaps[end], g.strides[end] = member, f.strides[slot]
                end += 1
        g.ends[node], g.bases[node] = end, base
        if end == f.begins[node] + 1:
            for state in range(f.sizes[g.gaps[end - 1]]):
                g.local[g.gaps[end - 1], state] += f.logs[base + state * g.strides[end - 1]]
        elif end > f.begins[node]:
            # A free node follows its parents, and tells nothing of them.
            for slot in range(f.begins[node] if role == BOUND else end - 1, end):
                g.links[slot], g.heads[g.gaps[slot]] = g.heads[g.gaps[slot]], slot
        elif role != IDLE:
            total += f.logs[base]
    return total


@step
def _place(f: Factors, g: Guide, row: Codes) -> None:
    """Share out the room for forecasts. Where it is short, the largest tables get none."""
    most, used = 2 * len(g.cells), len(g.forecasts) + 1
    while used > len(g.forecasts):
        most, used = most // 2, 0
        for node in range(len(row)):
            begin, end, cells = f.begins[node], g.ends[node], 1
            for slot in range(begin, end):
                g.spans[slot] = cells
                cells *= f.sizes[g.gaps[slot]]
            fits = end > begin + 1 and cells <= most and (row[node] >= 0 or g.roles[node] == BOUND)
            for slot in range(begin, end):
                g.places[slot] = used if fits else NONE
                used += g.spans[slot] * f.sizes[g.gaps[slot]] if fits else 0


@step
def _locate(f: Factors, g: Guide, node: int) -> int:
    """Point `cells` at the table's value for each combination of its gaps, and count those."""
    g.cells[0], count = g.bases[node], 1
    for slot in range(f.begins[node], g.ends[node]):
        more = count * (f.sizes[g.gaps[slot]] - 1)
        for j in range(more):
            g.cells[count + j] = g.cells[j] + g.strides[slot]
        count += more
    return count


@partial(step, fastmath={"reassoc"})
def _propagate(f: Factors, g: Guide, node: int, trust: float) -> None:
    """Renew a table's forecasts from what the rest says of its gaps, and tell each gap in turn."""
    begin, end = f.begins[node], g.ends[node]
    for slot in range(end - 1, begin - 1, -1):
        gap, span = g.gaps[slot], g.spans[slot]
        top = -1e300
        for state in range(f.sizes[gap]):
            g.beliefs[gap, state] -= g.messages[slot, state]
            top = max(top, g.local[gap, state] + trust * g.beliefs[gap, state])
        for state in range(f.sizes[gap]):
            g.cavities[slot, state] = math.exp(
                g.local[gap, state] + trust * g.beliefs[gap, state] - top
            )
        if slot > begin:
            sums = g.forecasts[g.places[slot - 1] :]
            for j in range(span):
                sums[j] = _TINY
            for state in range(f.sizes[gap]):
                part, weight = g.forecasts[g.places[slot] + state * span :], g.cavities[slot, state]
                for j in range(span):
                    sums[j] += weight * part[j]
    g.outer[0] = 1.0
    for slot in range(begin, end):
        gap, span = g.gaps[slot], g.spans[slot]
        for state in range(f.sizes[gap] - 1, -1, -1):
            part, total = g.forecasts[g.places[slot] + state * span :], _TINY
            for j in range(span):
                total += g.outer[j] * part[j]
            g.messages[slot, state] = math.log(total)
            g.beliefs[gap, state] += g.messages[slot, state]
            wider, weight = g.outer[state * span :], g.cavities[slot, state]
            for j in range(span if slot < end - 1 else 0):
                wider[j] = g.outer[j] * weight


@step
def _to_ratios(f: Factors, g: Guide, node: int, trust: float) -> None:
    """The last forecast is the table itself, so the ratios multiply to exactly that."""
    begin, last = f.begins[node], g.ends[node] - 1
    for j in range(_locate(f, g, node)):
        g.forecasts[g.places[last] + j] = f.logs[g.cells[j]]
    for j in range(g.places[begin], g.places[last]):
        g.forecasts[j] = trust * math.log(g.forecasts[j])
    for slot in range(last, begin, -1):
        before = g.forecasts[g.places[slot - 1] :]
        for state in range(f.sizes[g.gaps[slot]]):
            part = g.forecasts[g.places[slot] + state * g.spans[slot] :]
            for j in range(g.spans[slot]):
                part[j] -= before[j]


@kernel
def look_ahead(f: Factors, g: Guide, row: Codes, trust: float) -> float:
    """Fill in a guide, and return the log product of the tables that have no gap.

    Messages and forecasts are raised to the power `trust`.
    The guide comes with FREE as the role of each wanted gap, NONE in `heads`, and zeros in `local`,
    `beliefs` and `messages`.
    """
    total = _cut(f, g, row)
    _place(f, g, row)
    for turn in range(_PASSES + 1):
        for k in range(len(row)):
            node = len(row) - 1 - k if turn % 2 else k
            if g.ends[node] == f.begins[node] or g.places[f.begins[node]] == NONE:
                continue
            for j in range(0 if turn else _locate(f, g, node)):
                g.forecasts[g.places[g.ends[node] - 1] + j] = f.tables[g.cells[j]]
            if turn < _PASSES:
                _propagate(f, g, node, trust)
            else:
                _to_ratios(f, g, node, trust)
    return total
