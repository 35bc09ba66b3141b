"""Reading a correction's terms out of a long table, which is most of the cost of using one."""

from collections.abc import Callable, Iterator

import numpy as np

from bnwidget.arrays import Flags, Rows, Singles
from bnwidget.families.regressions.family import mapped
from bnwidget.learn.result import Terms
from bnwidget.threads import in_threads

_ROWS_A_JOB = 32_768


def design(terms: Terms, cells: Singles, rows: Rows, spare: int = 0) -> Singles:
    """[term, row], and then some `spare` terms for the caller to fill."""
    places = rows.astype(np.intp)
    found = np.empty((len(terms.columns) + len(terms.cuts) + spare, len(rows)), cells.dtype)
    for column, own in zip(terms.columns.tolist(), found, strict=False):
        cells[column].take(places, out=own, mode="clip")
    for span, above in _staircases(terms, cells, places):
        found[span] = above
    return found


def effects(matrix: Singles, terms: Terms, cells: Singles, rows: Rows) -> Singles:
    """A `matrix` of slopes and then intercepts times the `design`, which is never built."""
    plain = np.concatenate([matrix[:, : len(terms.columns)], matrix[:, -1:]], axis=1)
    found = mapped(plain, terms.columns, cells, rows)
    for span, above in _staircases(terms, cells, rows):
        heights = np.c_[np.zeros(len(matrix), matrix.dtype), matrix[:, span].cumsum(axis=1)]
        found += heights.take(above.sum(axis=0, dtype=np.uint8), axis=1)
    return found


def _staircases(terms: Terms, cells: Singles, rows: np.ndarray) -> Iterator[tuple[slice, Flags]]:
    """Each one's place in the design, and which of its rising cuts each row is above."""
    stairs, firsts, counts = np.unique(terms.stepped, return_index=True, return_counts=True)
    for column, first, count in zip(stairs, firsts, counts, strict=True):
        cuts = terms.cuts[first : first + count, None].astype(cells.dtype)
        start = len(terms.columns) + first
        yield slice(start, start + count), cells[column].take(rows) > cuts


def in_blocks(work: Callable[[Rows], Singles], rows: Rows) -> Singles:
    """Join what `work` gives for each stretch of the rows, along its last axis."""
    parts = np.array_split(rows, 1 + len(rows) // _ROWS_A_JOB)
    return np.concatenate(in_threads(work, parts), axis=-1)
