"""Whether a table's ratings act as they stand, or through hidden values that they only round.

Given a rounded value, two columns that depend on the hidden one still seem to depend on each other,
and gain a false arc. Taking the rounding error out of the rating's variance mends that.
"""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import norm

from bnwidget.arrays import Floats, Ints
from bnwidget.data.table import CodedTable
from bnwidget.families.regressions.basis import Bases

_SAMPLE_ROWS = 20_000
_LEAST_EVIDENCE = 0.5
# Repairs are drawn from ratings as they stand, and so bring less of the error with them.
_TAKEN_OUT = 0.7


def rounding_errors(table: CodedTable, bases: Bases) -> Floats:
    """For each column, the share of its variance that is only rounding; all 0 if none is."""
    errors, table = np.zeros(len(table.names)), table.take(slice(_SAMPLE_ROWS))
    ordered = [
        k for k, v in enumerate(table.variables) if v.scale != "category" and bases[k].responses
    ]
    scores = np.full((len(ordered), len(table.weights)), np.nan)
    for own, node in zip(scores, ordered, strict=True):
        variable, codes = table.variables[node], table.columns[node]
        rows = variable.answered(codes) & (table.weights > 0)
        own[rows] = bases[node].terms(codes, table.numbers.get(variable.name))[0, rows]
        if bases[node].ruler is None:
            errors[node] = _lost(np.bincount(codes[rows]))
    if len(ordered) < 3 or not errors.any():
        return errors * 0
    correlations, together = _correlations(scores)
    if _evidence(correlations, together, errors[ordered]) <= _LEAST_EVIDENCE:
        return errors * 0
    # What other columns can predict of a rating is no rounding error.
    values, vectors = np.linalg.eigh(correlations)
    unexplained = 1 / (np.square(vectors) @ (1 / np.maximum(values, 0.02)))
    errors[ordered] = np.minimum(errors[ordered] * _TAKEN_OUT, 0.4 * unexplained)
    return errors


def _correlations(scores: Floats) -> tuple[Floats, Floats]:
    """Of each two columns on the rows that have both, and how many those are."""
    seen, known = np.isfinite(scores).astype(np.float64), np.nan_to_num(scores)
    rows, sums = seen @ seen.T, known @ seen.T
    squares = np.maximum(rows * (np.square(known) @ seen.T) - np.square(sums), 0)
    found = (rows * (known @ known.T) - sums * sums.T) / np.sqrt(squares * squares.T + 1e-6)
    return np.where(np.eye(len(rows)), 1, found.clip(-0.999, 0.999)), rows


def _lost(counts: Ints) -> float:
    """The share of a normal's variance that is lost when it is cut into levels of these sizes."""
    shares = counts[counts > 0] / max(counts.sum(), 1)
    heights = norm.pdf(norm.ppf(shares.cumsum()[:-1]))
    return (
        float(1 - (np.square(np.diff(heights, prepend=0, append=0)) / shares).sum())
        if len(shares) > 1
        else 0.0
    )


def _evidence(correlations: Floats, rows: Floats, errors: Floats) -> float:
    """How much better hidden values than ratings explain the paths a - rating - b of the tree.

    Many such paths are no chains at all, so a misfit counts only as under Student's t.
    """
    tree = minimum_spanning_tree(2 - np.abs(correlations)).toarray() > 0
    total = 0.0
    for middle in np.flatnonzero(errors):
        near = np.flatnonzero(tree[middle] | tree[:, middle])
        a, b = (near[side] for side in np.triu_indices(len(near), 1))
        left, right = correlations[a, middle], correlations[b, middle]
        sharpness = rows[a, b] / (4 * (1 - left**2) * (1 - right**2))
        for sign, kept in ((1, 1), (-1, 1 - errors[middle])):
            total += (
                sign
                * np.log1p(sharpness * np.square(correlations[a, b] - left * right / kept)).sum()
            )
    return total
