"""Kernels that work out what a node's Markov blanket says of it.

Rows are taken `LANES` at a time, and the last few are padded. So every loop over them vectorises
with nothing left over, and no row's result depends even by rounding on which rows are beside it.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bnwidget.arrays import Ints, Rows, Singles
from bnwidget.data.variable import Codes
from bnwidget.families.mixed.layout import Layout
from bnwidget.families.regressions.basis import SHAPES, SQUASH, Cells
from bnwidget.families.regressions.family import affine_address
from bnwidget.families.regressions.logistic import F, quick_exp, quick_log
from bnwidget.jit import inner, vectorised
from bnwidget.linking import call

LANES = 64
MOST_SCORES = 48  # to try at once
MEAN, DEVIATION, LOGS = range(3)  # the rows of `Bench.found`


class Bench(NamedTuple):
    """The table, and one thread's room. An option is a state, or a score to try for a measurement.

    Each regression of the blanket has some slots: where it is heard, its child's code, its logits.
    """

    nodes: Any
    wholes: Ints
    numbers: Singles
    codes: Codes
    observed: Codes
    terms: Singles
    affine: int  # its address
    rows: Rows  # [lane]
    fixed: Singles  # [slot, lane], with the node's own terms left out
    shifts: Singles  # [slot, state or shape] -> what those add
    scores: Singles  # [option, lane]
    found: Singles  # a measurement's normal, and each option's log density up to a constant
    work: Singles

    @classmethod
    def of(cls, layout: Layout, cells: Cells, observed: Codes) -> "Bench":
        nodes = layout.nodes
        states = max(int(nodes["states"].max()), SHAPES)
        slots = min(nodes["families"].max() * (states + 2), (nodes["logits"] + 2).sum())
        return cls(
            *layout,
            cells.codes,
            observed,
            cells.terms,
            affine_address(),
            np.empty(LANES, np.int32),
            np.empty((slots, LANES), F),
            np.empty((slots, states), F),
            np.zeros((MOST_SCORES, LANES), F),
            np.zeros((LOGS + max(states, MOST_SCORES), LANES), F),
            np.zeros((states + 3, LANES), F),
        )


@inner
def gather(bench: Sequence[Bench], node: int) -> float:
    """Fill the slots. A table needs none, and goes straight to the log densities."""
    b = bench[0]
    own, wholes, numbers, fixed, slot = b.nodes[node], b.wholes, b.numbers, b.fixed, 0
    low, high, count = own["first"], own["first"] + own["terms"], own["shapes"]
    for k in range(count):
        for r in range(LANES):
            b.found[LOGS + k, r] = 0
    for link in range(own["links"], own["links"] + 2 * own["families"], 2):
        child = wholes[link]
        family = b.nodes[child]
        heard, width = b.observed if wholes[link + 1] else b.codes, family["width"]
        columns, slopes = wholes[family["columns"] :], numbers[family["slopes"] :]
        for r in range(LANES):
            row, cell, stride = b.rows[r], 0, 0
            counted = (child == node) | (0 <= heard[child, row] < family["heard"])
            fixed[slot, r], fixed[slot + 1, r] = counted, b.codes[child, row]
            if counted and not family["logits"]:
                for j in range(width):
                    member, step = columns[2 * j], columns[2 * j + 1]
                    stride += step * (member == node)
                    cell += step * (member != node) * b.codes[member, row]
                for k in range(count):
                    b.found[LOGS + k, r] += slopes[cell + k * stride]
        out = fixed[slot + 2 : slot + 2 + family["logits"]]
        if len(out):
            call(b.affine, (b.terms, b.rows, columns[:width], slopes, low, high, out, b.work[0]))
            for k in range(len(out)):
                shifts = b.shifts[slot + 2 + k]
                for s in range(count):
                    shifts[s] = 0
                for j in range(width):
                    for s in range(count * (low <= columns[j] < high)):
                        term = numbers[own["mixing"] + (columns[j] - low) * count + s]
                        shifts[s] += slopes[k * (width + 1) + j] * term
            slot += 2 + len(out)
    return 0.0


@vectorised
def weigh(bench: Sequence[Bench], node: int, options: int) -> float:
    """The regressions' part of the log densities."""
    b = bench[0]
    own, fixed, work = b.nodes[node], b.fixed, b.work
    mass, seen, squashed = work[-1], work[-2], work[-3]
    measured = own["bins"] > 0
    for option in range(options):
        scores, logs, slot = b.scores[option * measured], b.found[LOGS + option], 0
        if measured:
            for r in range(LANES):
                small = quick_exp(F(-2 * SQUASH) * abs(scores[r]))
                squashed[r], logs[r] = math.copysign((F(1) - small) / (F(1) + small), scores[r]), 0
        for link in range(own["links"], own["links"] + 2 * own["families"], 2):
            child = b.wholes[link]
            family = b.nodes[child]
            states, first, counted = family["logits"], slot + 2, fixed[slot]
            if states and child == node and not measured:
                for r in range(LANES):
                    logs[r] += fixed[first + option, r]
            elif states:
                for r in range(LANES):
                    mass[r], seen[r] = F(0), F(0)
                for k in range(states):
                    c, logits, rest = b.shifts[first + k], work[k], fixed[first + k]
                    level, line, u, s = c[option * (not measured)], F(0), F(0), F(0)
                    if measured:
                        line, u, s = c[1], c[2], c[3]
                    for r in range(LANES):
                        bend = squashed[r]
                        logits[r] = x = rest[r] + level + line * scores[r] + bend * (s + u * bend)
                        seen[r] += x * F(fixed[slot + 1, r] == F(k))
                if family["bins"]:
                    spread = b.numbers[family["spread"]]
                    for r in range(LANES):
                        error = work[0, r] / spread
                        logs[r] -= counted[r] * error * error * F(0.5)
                else:
                    for k in range(states):
                        for r in range(LANES):
                            mass[r] += quick_exp(work[k, r] - seen[r])
                    for r in range(LANES):
                        logs[r] -= counted[r] * quick_log(mass[r])
            slot += (2 + states) * (states > 0)
    return 0.0


@inner
def weigh_blanks(bench: Sequence[Bench], node: int, options: int, gap: int, lanes: int) -> float:
    """The part of the follow-ups and of the tilt. The first lane has this `gap` of the node's."""
    b = bench[0]
    own, numbers = b.nodes[node], b.numbers
    for option in range(options):
        for r in range(lanes):
            state, score, log = 0 if own["bins"] else option, 1.0, 0.0
            if own["bins"]:
                score = b.scores[option, r]
            if own["leanings"] >= 0:
                odds = numbers[own["leanings"] + gap + r] + numbers[own["effects"] + state] * score
                log = (odds - abs(odds)) / 2 - math.log1p(math.exp(-abs(odds)))
            if own["evidence"] >= 0:
                while state < own["bins"] - 1 and numbers[own["bounds"] + state] < score:
                    state += 1
                log += numbers[own["evidence"] + (gap + r) * own["states"] + state]
            b.found[LOGS + option, r] += log
    return 0.0
