"""Kernels that fit the regression of a rating or a category.

log P(state k) = intercept[k] + loadings[:, k] · (slopes · terms) + offset[k], less a normaliser.
A category has one row of slopes for each contrast. A rating has a single row, on its scores.

Rows are taken a block at a time in single precision, in loops that the compiler can vectorise.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from bnwidget.arrays import Floats, Ints, Singles
from bnwidget.data.variable import Codes
from bnwidget.jit import inner, kernel, vectorised
from bnwidget.linking import address, call

BLOCK = 512
_STEPS = 24
F = np.float32


class Outcome(NamedTuple):
    """A column to explain. A state that cannot occur has a share of 0."""

    codes: Codes
    weights: Singles
    loadings: Singles  # [response, state], flat
    responses: int
    shares: Floats
    offsets: Singles  # [state, row], or no states for none


class Room(NamedTuple):
    """`vectors[0]` holds the intercepts and then the slopes, before a fit and after it."""

    block: Singles
    vectors: Floats
    factors: Floats
    ridges: Floats  # for each slope, the precision of its normal prior
    likelihood: int  # its address

    @classmethod
    def of(cls, states: int, slopes: int, terms: int) -> "Room":
        return cls(
            np.empty((2 * states + 3, BLOCK), dtype=F),
            np.zeros((2 * _STEPS + 5, max(states + slopes, 2 * _STEPS))),
            np.empty(slopes * terms),
            np.empty(slopes),
            _likelihood_address(),
        )


_NO_TERMS, _NO_COLUMNS, _NO_NUMBERS = np.empty((0, 0), F), np.empty(0, np.int64), np.empty(0)
_NO_ROWS = np.empty(0, F)
_NO_OUTCOME = Outcome(np.empty(0, np.int16), _NO_ROWS, _NO_ROWS, 0, _NO_NUMBERS, _NO_TERMS)


@cache
def _likelihood_address() -> int:
    numbers = _NO_NUMBERS
    return address(
        _likelihood, _NO_TERMS, _NO_COLUMNS, numbers, _NO_OUTCOME, numbers, numbers, _NO_TERMS
    )


@cache
def addresses() -> tuple[int, int]:
    """Of `dot` and `maximise`."""
    like = _NO_TERMS, _NO_COLUMNS, np.empty((0, 0)), _NO_OUTCOME, Room.of(0, 0, 0), True, 0.0
    return address(dot, _NO_ROWS, _NO_ROWS, _NO_ROWS), address(maximise, *like)


@vectorised
def dot(a: Singles, b: Singles, weights: Singles) -> float:
    total = 0.0
    for start in range(0, len(weights), BLOCK):
        x, y, w, part = a[start:], b[start:], weights[start : start + BLOCK], F(0)
        for row in range(len(w)):
            part += x[row] * y[row] * w[row]
        total += float(part)
    return total


@vectorised
def quick_exp(x: np.float32) -> np.float32:
    """To five digits, and level beyond -40 and 75. The C library's cannot be vectorised."""
    twos = min(max(x, F(-40)), F(75)) * F(1.4426950408889634)
    exponent = np.int32(twos + F(127.5))
    t = twos - (F(exponent) - F(127))
    high = F(0.24022242) + t * F(0.055507337) + t * t * (F(0.009671513) + t * F(0.001326473))
    near_one = F(1) + t * F(0.69314698) + t * t * high
    return F(near_one * np.int32(exponent << np.int32(23)).view(F))


@vectorised
def quick_log(x: np.float32) -> np.float32:
    """For x >= 1, from its exponent and a series in its mantissa."""
    bits = F(x).view(np.int32)
    power = (bits - np.int32(0x3F3504F3)) >> np.int32(23)
    mantissa = np.int32(bits - (power << np.int32(23))).view(F)
    s = (mantissa - F(1)) / (mantissa + F(1))
    square = s * s
    series = F(2) + square * (F(2 / 3) + square * (F(2 / 5) + square * F(2 / 7)))
    return F(F(np.int32(power)) * F(0.6931471805599453) + s * series)


@vectorised
def _likelihood(
    terms: Singles, columns: Ints, means: Floats, y: Outcome, at: Floats, slope: Floats, b: Singles
) -> float:
    """The log likelihood at the parameters `at`; its gradient goes in `slope`.

    Logits are taken from the observed state's. Finding their peak would be a third of the work.
    """
    responses, states, width = y.responses, len(y.shares), len(columns)
    total, seen, mass, codes = 0.0, b[-1], b[-2], b[-3]
    for place in range(states + responses * width):
        slope[place] = 0
    for start in range(0, len(y.weights), BLOCK):
        w, given = y.weights[start : start + BLOCK], y.codes[start:]
        rows = len(w)
        for d in range(responses):
            eta, own, centre = b[states + d], at[states + d * width :], 0.0
            for j in range(width):
                centre -= own[j] * means[j]
            for row in range(rows):
                eta[row] = F(centre)
            for j in range(0, width, 3):  # Three terms a pass; a repeat of the last counts for 0.
                j1, j2 = min(j + 1, width - 1), min(j + 2, width - 1)
                x, x1, x2 = (
                    terms[columns[j]][start:],
                    terms[columns[j1]][start:],
                    terms[columns[j2]][start:],
                )
                f, f1, f2 = F(own[j]), F(own[j1] * (j1 > j)), F(own[j2] * (j2 > j1))
                for row in range(rows):
                    eta[row] += f * x[row] + f1 * x1[row] + f2 * x2[row]
        for row in range(rows):
            seen[row], mass[row], codes[row] = F(0), F(0), given[row]
        for k in range(states):
            logit, first = b[k], F(at[k] if y.shares[k] else -1e4)
            for row in range(rows):
                logit[row] = first
            for d in range(responses + (len(y.offsets) > 0)):
                x = b[states + d] if d < responses else y.offsets[k][start:]
                factor = y.loadings[d * states + k] if d < responses else F(1)
                for row in range(rows):
                    logit[row] += factor * x[row]
            for row in range(rows):
                seen[row] += logit[row] * F(codes[row] == F(k))
        for k in range(states):
            logit = b[k]
            for row in range(rows):
                logit[row] = odds = quick_exp(logit[row] - seen[row])
                mass[row] += odds
        part = F(0)
        for row in range(rows):
            part -= w[row] * quick_log(mass[row])
            mass[row] = F(1) / mass[row]
        total += float(part)
        for k in range(states):
            residual, part = b[k], F(0)
            for row in range(rows):
                residual[row] = w[row] * (F(codes[row] == F(k)) - residual[row] * mass[row])
                part += residual[row]
            slope[k] += part
        for d in range(responses):
            pull = b[states + d]
            for row in range(rows):
                pull[row] = F(0)
            for k in range(states):
                residual, factor = b[k], y.loadings[d * states + k]
                for row in range(rows):
                    pull[row] += factor * residual[row]
            own = slope[states + d * width :]
            for j in range(0, width, 3):
                j1, j2 = min(j + 1, width - 1), min(j + 2, width - 1)
                x, x1, x2 = (
                    terms[columns[j]][start:],
                    terms[columns[j1]][start:],
                    terms[columns[j2]][start:],
                )
                f = f1 = f2 = F(0)
                for row in range(rows):
                    p = pull[row]
                    f, f1, f2 = f + p * x[row], f1 + p * x1[row], f2 + p * x2[row]
                own[j] += f
                own[j1] += f1 * F(j1 > j)
                own[j2] += f2 * F(j2 > j1)
    for d in range(responses):  # As if the terms had been centred.
        for k in range(states):
            for j in range(width):
                slope[states + d * width + j] -= y.loadings[d * states + k] * slope[k] * means[j]
    return total


@inner
def _inner(a: Floats, b: Floats, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += a[place] * b[place]
    return total


@inner
def _mix(out: Floats, a: Floats, factor: float, b: Floats, size: int) -> None:
    for place in range(size):
        out[place] = a[place] + factor * b[place]


@inner
def _solve(factor: Floats, x: Floats, width: int) -> None:
    """Divide `x` in place by the matrix of this Cholesky factor."""
    for i in range(width):
        x[i] = (x[i] - _inner(factor[i * width :], x, i)) / factor[i * width + i]
    for i in range(width - 1, -1, -1):
        x[i] /= factor[i * width + i]
        _mix(x, x, -x[i], factor[i * width :], i)


@kernel
def maximise(
    terms: Singles,
    columns: Ints,
    moments: Floats,
    y: Outcome,
    room: Room,
    afresh: bool,
    tolerance: float,
) -> float:
    """Fit by L-BFGS, and return the log likelihood less the slopes' penalty.

    `moments` has a row and a column for each of `columns`, with their centred cross-products. One
    more row has their means and then the weight of all rows, and one for each response its centred
    cross-products. These give the first guess at the curvature and, `afresh`, at the parameters.
    """
    responses, states, width = y.responses, len(y.shares), len(columns)
    size, rows, v = states + responses * width, moments[width, width], room.vectors
    at, slope, trial, turned, scalars = v[0], v[1], v[2], v[3], v[4]
    for k in range(states * afresh):
        at[k] = math.log(max(y.shares[k], 1e-300))
    for d in range(responses):
        factor, own = room.factors[d * width * width :], at[states + d * width :]
        for i in range(width):
            for j in range(i + 1):
                rest = moments[i, j] - _inner(factor[i * width :], factor[j * width :], j)
                ridge = room.ridges[d * width + i]
                factor[i * width + j] = (
                    rest / factor[j * width + j] if j < i else math.sqrt(max(rest, 0) + ridge)
                )
        if afresh:  # Discriminant analysis, which is right for normal terms.
            cross = moments[width + 1 + d]
            _mix(own, cross, 0.0, cross, width)
            _solve(factor, own, width)
            explained = min(_inner(own, cross, width) / rows, 0.8)
            _mix(own, own, explained / (1 - explained), own, width)
            for k in range(states):
                loading = y.loadings[d * states + k]
                at[k] -= loading * loading * explained / (2 - 2 * explained)

    best, kept, reach, promised, scale = -math.inf, 0, 0.0, 0.0, 1.0
    for _ in range(_STEPS):
        step, change = v[5 + 2 * kept], v[6 + 2 * kept]
        _mix(trial, at, reach, step if reach else at, size)
        found = call(
            room.likelihood, (terms, columns, moments[width], y, trial, turned, room.block)
        )
        for place in range(states, size):
            pull = room.ridges[place - states] * trial[place]
            found -= pull * trial[place] / 2
            turned[place] -= pull
        if not found > best:
            reach *= 0.3
            continue
        if reach:
            _mix(step, trial, -1.0, at, size)
            _mix(change, slope, -1.0, turned, size)
            kept += _inner(step, change, size) > 1e-12
        best, reach = found, 1.0
        _mix(at, trial, 0.0, trial, size)
        _mix(slope, turned, 0.0, turned, size)

        step = v[5 + 2 * kept]
        _mix(step, slope, 0.0, slope, size)
        for old in range(kept - 1, -1, -1):
            curvature = _inner(v[5 + 2 * old], v[6 + 2 * old], size)
            scalars[old] = _inner(v[5 + 2 * old], step, size) / curvature
            _mix(step, step, -scalars[old], v[6 + 2 * old], size)
        for k in range(states):
            step[k] /= rows * y.shares[k] + 0.5
        for d in range(responses):
            _solve(room.factors[d * width * width :], step[states + d * width :], width)
        _mix(step, step, scale - 1, step, size)
        for old in range(kept):
            curvature = _inner(v[5 + 2 * old], v[6 + 2 * old], size)
            back = _inner(v[6 + 2 * old], step, size) / curvature
            _mix(step, step, scalars[old] - back, v[5 + 2 * old], size)
        promised = _inner(step, slope, size) / 2
        if promised < tolerance:
            _mix(at, at, 1.0, step, size)
            return best + promised
        scale *= 1.25  # The sharper the fit, the flatter its likelihood.
    return best
