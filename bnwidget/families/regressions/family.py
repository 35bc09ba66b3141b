"""A fitted regression: what it expects of its child, and how it is estimated."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats, Ints, Rows, Singles
from bnwidget.data.variable import Variable
from bnwidget.errors import DataError
from bnwidget.families.regressions.basis import Bases, Basis, Cells
from bnwidget.families.regressions.design import state_shares
from bnwidget.families.regressions.logistic import Outcome, Room, maximise
from bnwidget.families.regressions.scores import RIDGE
from bnwidget.jit import kernel
from bnwidget.linking import address

_ROWS_AT_ONCE = 8192  # so that their terms stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Regression:
    """`slopes[response, j]` multiplies the term `columns[j]`.

    A measurement has one intercept, and a normal error of standard deviation `spread`.
    Any other child has one intercept a state, and a `spread` of 0.
    """

    child: int
    columns: Ints
    slopes: Singles
    intercepts: Singles
    spread: float = 0.0

    def affine(self, bases: Bases) -> Singles:
        """What is `expected` as a matrix: the slopes on each column, and then the intercepts."""
        slopes = self.slopes
        if not self.spread:
            slopes = bases[self.child].by_state[: len(slopes)].T @ slopes
        return np.concatenate([slopes, self.intercepts[:, None]], axis=1, dtype=np.float32)

    def slopes_on(self, bases: Bases, parent: int) -> Singles:
        """[response, term] for all the parent's terms, with 0 for those left out."""
        span = bases.span(parent)
        return np.asarray(self.slopes @ (self.columns[:, None] == np.arange(span.start, span.stop)))

    def expected(self, bases: Bases, effects: Singles) -> Singles:
        """A measurement's mean [1, row], or else the logits [state, row]."""
        if not self.spread:
            effects = bases[self.child].by_state[: len(effects)].T @ effects
        return effects + self.intercepts[:, None]


def mapped(matrix: Singles, columns: Ints, terms: Singles, rows: Rows) -> Singles:
    """[k, row]: an `affine` matrix applied to these `columns` of the terms."""
    check_affine(matrix, columns.tolist(), len(terms))
    out = np.empty((len(matrix) + 1, len(rows)), np.float32)
    _affine_map(terms, rows, columns.astype(np.int64), matrix.ravel(), 0, 0, out[1:], out[0])
    return out[1:]


def check_affine(matrix: Singles, columns: list[int], terms: int) -> None:
    check_shapes(matrix.shape[1] == len(columns) + 1 and all(0 <= own < terms for own in columns))


def check_shapes(fit: bool) -> None:
    """Kernels check no index, and a model may come from a file."""
    if not fit:
        raise DataError("The fit is damaged: its families do not match its columns")


@cache
def affine_address() -> int:
    flat, block = np.empty(0, np.float32), np.empty((0, 0), np.float32)
    rows, columns = np.empty(0, np.int32), np.empty(0, np.int64)
    return address(_affine_map, block, rows, columns, flat, 0, 0, block, flat)


@kernel
def _affine_map(
    terms: Singles,
    rows: Rows,
    columns: Ints,
    matrix: Singles,
    low: int,
    high: int,
    out: Singles,
    x: Singles,
) -> float:
    """Set `out[k, at]` from the flat `affine` matrix, without the terms from `low` up to `high`.

    `x` is room for a term.
    """
    width = len(columns)
    for k in range(len(out)):
        level = matrix[k * (width + 1) + width]
        for at in range(len(rows)):
            out[k, at] = level
    for j in range(width):
        if not low <= columns[j] < high:
            source = terms[columns[j]]
            for at in range(len(rows)):
                x[at] = source[np.uint32(rows[at])]
            for k in range(len(out)):
                slope = matrix[k * (width + 1) + j]
                for at in range(len(rows)):
                    out[k, at] += slope * x[at]
    return 0.0


class Sample(NamedTuple):
    """Rows to fit. `values` are the child's states, or a measurement's scores."""

    terms: Singles  # [term, row]
    values: NDArray[Any]
    weights: Singles
    offsets: Singles = np.empty((0, 0), dtype=np.float32)  # [state, row], added to the logits
    used: Ints | None = None  # of the terms, if not all


class Summary(NamedTuple):
    """Of a sample's used terms and then its responses. No two responses are needed together."""

    rows: float
    means: Floats
    products: Floats  # centred
    shares: Floats  # of the states, unless the child is a measurement


def fit_regression(
    cells: Cells,
    variable: Variable,
    child: int,
    columns: Ints,
    weights: Floats | Singles,
    summary: Summary | None = None,
) -> Regression:
    """The likeliest regression on the terms `columns`, under a weak prior."""
    bases, codes = cells.bases, cells.codes[child]
    values = codes if bases[child].ruler is None else cells.terms[bases.starts[child]]
    if variable.skip_code is not None:
        weights = weights * (codes != variable.skip_code)
    ridges = RIDGE / (bases[child].spreads[: bases[child].responses, None] * bases.spreads[columns])
    sample = Sample(cells.terms, values, weights.astype(np.float32, copy=False), used=columns)
    return regress(variable, bases[child], child, columns, sample, ridges, summary)


def regress(
    variable: Variable,
    basis: Basis,
    child: int,
    columns: Ints,
    sample: Sample,
    ridges: Floats,
    summary: Summary | None = None,
    near: Regression | None = None,
) -> Regression:
    """`ridges[response, term]` is the precision of each slope's normal prior.

    A logistic fit takes fewer steps from one that is `near` it, on the same terms.
    """
    terms, values, weights, offsets, used = sample
    used = np.arange(len(terms)) if used is None else used
    loadings, width = basis.by_state[: len(ridges)], len(used)
    if summary is None:
        responses = values.reshape(1, -1) if basis.ruler else loadings.take(values, axis=1)
        shares = np.empty(0) if basis.ruler else state_shares(variable, values, weights)
        summary = Summary(*_moments(terms, used, responses, weights), shares)
    rows, means, products, shares = summary
    if basis.ruler is not None:
        gram, cross = products[:-1, :-1], products[-1, :-1]
        solved = np.linalg.solve(gram + np.diag(ridges[0]), np.column_stack([cross, gram]))
        slopes, used = solved[:, 0], np.trace(solved[:, 1:])
        squares = max(products[-1, -1] - slopes @ (2 * cross - gram @ slopes), 0) + RIDGE
        spread = np.sqrt(squares / max(rows - used - 1, 1)) if rows > 1 else 1
        intercept = np.array([means[-1] - slopes @ means[:-1]], dtype=np.float32)
        return Regression(child, columns, slopes[None].astype(np.float32), intercept, float(spread))

    moments = np.zeros((len(products) + 1, width + 1))
    moments[:width, :width] = products[:width, :width]
    moments[width, :width], moments[width, width] = means[:width], rows
    moments[width + 1 :, :width] = products[width:, :width]
    room = Room.of(len(shares), ridges.size, width)
    room.ridges[:] = ridges.ravel()
    # The likelihood is called by address, and so is compiled for these types alone.
    terms, weights, offsets, loadings = (
        np.ascontiguousarray(own, dtype=np.float32) for own in (terms, weights, offsets, loadings)
    )
    codes = np.ascontiguousarray(values, dtype=np.int16)
    y = Outcome(codes, weights, loadings.ravel(), len(loadings), shares, offsets)
    intercepts, slopes = room.vectors[0, : len(shares)], room.vectors[0, len(shares) :]
    slopes = slopes[: ridges.size].reshape(ridges.shape)
    if near is not None:
        slopes[:] = near.slopes
        intercepts[:] = (near.intercepts + slopes @ means[:width] @ loadings) * (shares > 0)
    maximise(terms, used, moments, y, room, near is None and not len(offsets), 0.02)
    intercepts = np.where(shares > 0, intercepts - slopes @ means[:width] @ loadings, -1e4)
    return Regression(child, columns, slopes.astype(np.float32), intercepts.astype(np.float32))


def _moments(
    terms: Singles, used: Ints, responses: Singles, weights: Singles
) -> tuple[float, Floats, Floats]:
    """The rows, the means and the products of a `Summary`."""
    size = len(used) + len(responses)
    means, products, seen = np.zeros(size), np.zeros((size, size)), 0.0
    for start in range(0, len(weights), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        own = weights[part]
        if mass := float(own.sum(dtype=np.float64)):
            both = np.concatenate([terms[used, part], responses[:, part]], dtype=np.float32)
            centre = both @ own / np.float32(mass)
            both -= centre[:, None]
            both *= np.sqrt(own)
            shift, seen = centre - means, seen + mass
            products += both @ both.T + np.outer(shift, shift * (mass - mass**2 / seen))
            means += shift * (mass / seen)
    return max(seen, 1e-9), means, products
