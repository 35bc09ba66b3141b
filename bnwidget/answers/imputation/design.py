"""Reading a correction's terms out of a long table, which is most of the cost of using one."""

from collections.abc import Callable

import numpy as np

from bnwidget.arrays import Rows, Singles
from bnwidget.learn.result import Terms

_BLOCK = 8192  # rows, whose arrays then stay in the processor's cache


def design(terms: Terms, cells: Singles, rows: Rows, spare: int = 0) -> Singles:
    """[term, row], and then some `spare` terms for the caller to fill."""
    places, plain = rows.astype(np.intp), len(terms.columns)
    found = np.empty((plain + len(terms.cuts) + spare, len(rows)), cells.dtype)
    for column, own in zip(terms.columns.tolist(), found, strict=False):
        cells[column].take(places, out=own, mode="clip")
    stairs, firsts, counts = np.unique(terms.stepped, return_index=True, return_counts=True)
    for column, first, count in zip(stairs, firsts, counts, strict=True):
        cuts = terms.cuts[first : first + count, None].astype(cells.dtype)
        found[plain + first :][:count] = cells[column].take(places) > cuts
    return found


def in_blocks(work: Callable[[slice], Singles], rows: int) -> Singles:
    """Join what `work` gives for each stretch of the rows, along its last axis."""
    starts = range(0, rows or 1, _BLOCK)
    return np.concatenate([work(slice(start, start + _BLOCK)) for start in starts], axis=-1)
