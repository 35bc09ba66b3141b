"""Kernels that draw a node's gaps from what its blanket says, and write them in the table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bnwidget.arrays import Floats, Ints, Rows, Singles, Values
from bnwidget.data.variable import Codes
from bnwidget.families.mixed.blanket import (
    DEVIATION,
    LANES,
    LOGS,
    MEAN,
    MOST_SCORES,
    Bench,
    gather,
    weigh,
    weigh_blanks,
)
from bnwidget.families.mixed.layout import Layout
from bnwidget.families.regressions.basis import SHAPES, SQUASH, Cells
from bnwidget.families.regressions.logistic import F
from bnwidget.jit import inner, kernel
from bnwidget.linking import Closure, Handle, Pointer, address, call

_APART = 0.25
GRID = (np.arange(MOST_SCORES + 1) - MOST_SCORES / 2) * _APART  # in deviations
NOT_ZERO = 1e-17
_NO_LUCK, _NO_VALUES = np.empty(0), np.empty(0, F)


def put(layout: Layout, cells: Cells, node: int, rows: Rows, values: Values) -> None:
    """Write states, or a measurement's scores. Behind a closed gate, write "not applicable"."""
    _write(*layout, cells.codes, cells.terms, node, rows, np.ascontiguousarray(values, dtype=F))


def told(layout: Layout, cells: Cells, node: int, rows: Rows) -> Singles:
    """A node's log chances [state, row], or the mean and the deviation of a measurement's normal.

    That goes through three points of the log density, which is exact where all is linear.
    """
    own = layout.nodes[node]
    notes = np.empty((LOGS + (0 if own["bins"] else own["states"]), len(rows)), F)
    steps = np.array([[node, 0, len(rows), 0, len(rows)]])
    Visitor(layout, cells, cells.codes)(steps, rows, _NO_LUCK, notes)
    return notes if own["bins"] else notes[LOGS:]


class Visitor:
    """For one thread."""

    def __init__(self, layout: Layout, cells: Cells, observed: Codes) -> None:
        b = Bench.of(layout, cells, observed)
        self._closure, like = Closure(gather, b, 0), Pointer(b)
        blanks = (layout.nodes["evidence"] >= 0).any() or (layout.nodes["leanings"] >= 0).any()
        self._helpers = (
            self._closure.handle[0],
            address(weigh, like, 0, 0),
            address(weigh_blanks, like, 0, 0, 0, 0) if blanks else 0,
            address(_write, *layout, b.codes, b.terms, 0, b.rows, _NO_VALUES),
        )
        steps = np.empty((0, 0), np.int64)
        visit = address(_visit, like, self._helpers, steps, b.rows, _NO_LUCK, b.work)
        self._handle = visit, self._closure.handle[1]

    def __call__(self, steps: Ints, gaps: Rows, luck: Floats, notes: Singles) -> None:
        """Each step is a node, the ends of its stretch of `gaps`, its earlier gaps, and a count.

        So many of the stretch's first rows have a column of `notes` each, for `Bench.found`. With
        `luck`, the gaps are drawn, and a measurement is noted between the points of `GRID`. A gap
        takes one share of luck, but a measurement two or, if its normal is exact, one normal.
        """
        steps, gaps = np.array(steps, np.int64, order="C"), np.ascontiguousarray(gaps, np.int32)
        _enter(self._handle, self._helpers, steps, gaps, luck, notes)


@kernel
def _enter(
    visit: Handle, helpers: tuple[int, ...], steps: Ints, gaps: Rows, luck: Floats, notes: Singles
) -> None:
    call(visit[0], (visit[1], helpers, steps, gaps, luck, notes))


@inner
def _visit(
    bench: Sequence[Bench],
    helpers: tuple[int, ...],
    steps: Ints,
    gaps: Rows,
    luck: Floats,
    notes: Singles,
) -> float:
    b, used, noted = bench[0], 0, 0
    gathers, weighs, weighs_blanks, writes = helpers
    found, scores, drawn, drawing = b.found, b.scores, b.work[0], len(luck) > 0
    means, deviations = found[MEAN], found[DEVIATION]
    for step in steps:
        node, first, end = step[0], step[1], step[2]
        own = b.nodes[node]
        measured, states, spread = own["bins"] > 0, own["states"], b.numbers[own["spread"]]
        passes, proposed = own["passes"] * measured, drawing and measured and not own["exact"]
        for start in range(first, end, LANES):
            lanes, kept = end - start if end - start < LANES else LANES, first + step[4] - start
            for r in range(LANES):
                b.rows[r] = gaps[start + r * (r < lanes)]
            call(gathers, (bench, node))
            for r in range(LANES * measured):
                means[r], deviations[r] = b.fixed[2, r], spread

            # A measurement's turns: to find its normal, to be noted, and to weigh a proposal.
            for turn in range(passes + 1 + proposed):
                options, apart = 3, 1.0
                if turn == passes:
                    options, apart = MOST_SCORES * (drawing and kept > 0), _APART
                for option in range(options * measured * (turn <= passes)):
                    far = F((option - (options - 1) / 2) * apart)
                    for r in range(LANES):
                        scores[option, r] = means[r] + deviations[r] * far
                # From a logistic, whose long tails let a draw leave a place where it does not fit.
                for r in range(lanes * (turn > passes)):
                    share = luck[used + r] + NOT_ZERO
                    scores[0, r] = b.terms[own["first"], b.rows[r]]
                    scores[1, r] = means[r] + 0.6 * deviations[r] * math.log(share / (1 - share))
                options = options - (turn > passes) if measured else states
                call(weighs, (bench, node, options))
                if own["evidence"] >= 0 or own["leanings"] >= 0:
                    call(weighs_blanks, (bench, node, options, step[3] + start - first, lanes))
                for r in range(LANES * (turn < passes)):
                    low, high, width = found[LOGS, r], found[LOGS + 2, r], deviations[r]
                    sharpness = F(2) * found[LOGS + 1, r] - low - high
                    sharpness = max(sharpness, width * width / (spread * spread))
                    move = -max(-max((high - low) / (F(2) * sharpness), F(-8)), F(-8))
                    means[r], deviations[r] = means[r] + width * move, width / math.sqrt(sharpness)
                count = (kept if kept < lanes else lanes) * (turn == passes and kept > 0)
                for k in range(len(notes) * (count > 0)):
                    for r in range(count):
                        notes[k, noted + r] = found[k, r]
                noted += count
            if not drawing:
                continue

            for r in range(lanes):
                share = luck[used + r]
                if proposed:  # Metropolis
                    away = abs(scores[0, r] - means[r]) / (0.6 * deviations[r])
                    tail, chance = 1 + math.exp(-away), 1 - luck[used + end - first + r]
                    odds = math.log(tail * tail * (share + NOT_ZERO) * (1 - share) * chance) + away
                    drawn[r] = scores[1 if found[LOGS, r] - found[LOGS + 1, r] < -odds else 0, r]
                elif measured:
                    drawn[r] = means[r] + deviations[r] * share
                else:
                    peak, mass, state = F(-1e30), F(0), LOGS
                    if own["skip"] >= 0:
                        found[LOGS + own["skip"], r] = peak
                    for k in range(LOGS, LOGS + states):
                        peak = max(peak, found[k, r])
                    for k in range(LOGS, LOGS + states):
                        found[k, r] = mass = mass + math.exp(found[k, r] - peak)
                    for k in range(LOGS, LOGS + states - 1):
                        state += found[k, r] <= share * mass
                    drawn[r] = state - LOGS
            used, rows = used + lanes, b.rows[:lanes]
            call(writes, (b.nodes, b.wholes, b.numbers, b.codes, b.terms, node, rows, drawn))
        used += (end - first) * proposed
    return 0.0


@kernel
def _write(
    nodes: Any,
    wholes: Ints,
    numbers: Singles,
    codes: Codes,
    terms: Singles,
    node: int,
    rows: Rows,
    values: Singles,
) -> float:
    own = nodes[node]
    for at in range(len(rows)):
        row, x, closed, holds = rows[at], values[at], False, True
        for rule in range(own["rules"], own["rules"] + 3 * own["conditions"], 3):
            holds &= numbers[wholes[rule + 1] + codes[wholes[rule], row]] > 0
            if wholes[rule + 2]:
                closed, holds = closed | holds, True
        if closed or not own["bins"]:
            codes[node, row] = code = own["skip"] if closed else np.int64(x)
            for t in range(own["terms"]):
                terms[own["first"] + t, row] = numbers[own["by_state"] + t * own["states"] + code]
            continue
        code, squashed = 0, F(1) - F(2) / (F(1) + math.exp(F(2 * SQUASH) * x))
        for bound in range(own["bounds"], own["bounds"] + own["bins"] - 1):
            code += numbers[bound] < x
        codes[node, row] = code
        for t in range(own["terms"]):
            c = own["mixing"] + t * SHAPES
            curves = squashed * (numbers[c + 3] + numbers[c + 2] * squashed)
            terms[own["first"] + t, row] = numbers[c] + numbers[c + 1] * x + curves
    return 0.0
