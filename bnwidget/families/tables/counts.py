"""Weighted counts of a few columns together.

Here a table is held column by column: `codes[column, row]`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats, Ints, Rows
from bnwidget.data.variable import Codes
from bnwidget.jit import inner, kernel

MAX_CELLS = 32_767  # of one family's table, so that a row's cell fits 16 bits
MAX_PARENTS = 12
UNIT = 4096  # A Tally holds weights as whole multiples of 1 / UNIT, so subtraction is exact.


def count(codes: Codes, weights: Floats, sizes: Ints, columns: Sequence[int]) -> Floats:
    """The table of `columns`, one axis each, over the rows that have no gap in them."""
    shape = tuple(int(sizes[column]) for column in columns)
    table = np.zeros(shape)
    _count(codes, weights, sizes, np.array(columns, dtype=np.int64), table.reshape(-1))
    return table


@kernel
def _count(codes: Codes, weights: Floats, sizes: Ints, columns: Ints, table: Floats) -> None:
    for row in range(len(weights)):
        cell, lowest = 0, 0
        for column in columns:
            code = int(codes[column, row])
            lowest = min(lowest, code)
            cell = cell * sizes[column] + code
        table[max(cell, 0) * (lowest + 1)] += weights[row] * (lowest + 1)


class Index(NamedTuple):
    """A complete table, with the rows listed in which a column is not in its commonest state.

    It never changes, so threads can share one.
    """

    codes: Codes
    sizes: Ints
    weights: Ints
    commonest: Ints
    starts: Ints  # [column, state] -> where that state's rows begin in `rows`
    rows: NDArray[np.uint32]


def index(codes: Codes, weights: Floats, sizes: Ints) -> Index:
    """Index a table that has no gaps."""
    starts = np.zeros((len(sizes), sizes.max() + 1), dtype=np.int64)
    commonest = np.zeros(len(sizes), dtype=np.int64)
    listed = np.empty(_plan_lists(codes, sizes, commonest, starts) + 1, dtype=np.uint32)
    _fill_lists(codes, sizes, commonest, starts, listed)
    return Index(codes, sizes, np.rint(weights * UNIT).astype(np.int64), commonest, starts, listed)


class Tally(NamedTuple):
    """One thread's room for counting thousands of overlapping families.

    It keeps a stack of columns, with their table and each row's cell at every level. Pushing a
    column visits only its listed rows; the counts for its commonest state follow by subtraction.
    """

    data: Index
    stacked: Ints  # [level] -> the column pushed onto it, or -1 from the top of the stack on
    lengths: Ints  # [level] -> the cells in its table
    tables: Ints  # [level, cell]; the first column pushed varies fastest
    cells: Codes  # [level, row]
    work: Floats  # room for scoring a table, as is the next
    margins: Rows

    @classmethod
    def of(cls, data: Index) -> "Tally":
        levels = MAX_PARENTS + 4  # none, the child, its parents, and two to work in
        tables = np.empty((levels, MAX_CELLS), dtype=np.int64)
        tables[0, 0] = data.weights.sum()
        stacked, lengths = np.full(levels, -1, dtype=np.int64), np.ones(levels, dtype=np.int64)
        cells = np.zeros((levels, len(data.weights)), dtype=np.int16)
        work, margins = np.empty((8, 2 * MAX_CELLS)), np.empty((levels, MAX_CELLS), dtype=np.int32)
        return cls(data, stacked, lengths, tables, cells, work, margins)


@kernel
def _plan_lists(codes: Codes, sizes: Ints, commonest: Ints, starts: Ints) -> int:
    end = 0
    for column in range(len(sizes)):
        most = -1
        for state in range(sizes[column]):
            found = 0
            for row in range(codes.shape[1]):
                found += int(codes[column, row] == state)
            starts[column, state + 1] = found
            if found > most:
                most, commonest[column] = found, state
        starts[column, 0] = end
        for state in range(sizes[column]):
            if state != commonest[column]:
                end += starts[column, state + 1]
            starts[column, state + 1] = end
    return end


@kernel
def _fill_lists(
    codes: Codes, sizes: Ints, commonest: Ints, starts: Ints, rows: NDArray[np.uint32]
) -> None:
    for column in range(len(sizes)):
        for state in range(sizes[column]):
            if state != commonest[column]:
                at = starts[column, state]
                for row in range(codes.shape[1]):
                    rows[at] = row  # Written always and kept on a match: no branch to mispredict.
                    at += int(codes[column, row] == state)


@inner
def push(t: Tally, level: int, column: int) -> None:
    """Make `tables[level + 1]` the table of the first `level` stacked columns and `column`."""
    if t.stacked[level] == column:
        return
    cells, below, table = t.cells[level], t.tables[level], t.tables[level + 1]
    if t.stacked[level] < 0 and level > 0:  # Rows' cells are worked out only when built upon.
        lower, codes = t.cells[level - 1], t.data.codes[t.stacked[level - 1]]
        stride = np.int16(t.lengths[level - 1])
        for row in range(len(cells)):
            cells[row] = lower[row] + stride * codes[row]
    t.stacked[level], t.stacked[level + 1] = column, -1
    length = t.lengths[level]
    t.lengths[level + 1] = length * t.data.sizes[column]
    common = table[t.data.commonest[column] * length :]
    for cell in range(length):
        common[cell] = below[cell]
    for state in range(t.data.sizes[column]):
        if state != t.data.commonest[column]:
            part = table[state * length :]
            for cell in range(length):
                part[cell] = 0
            for row in t.data.rows[t.data.starts[column, state] : t.data.starts[column, state + 1]]:
                part[np.uint16(cells[row])] += t.data.weights[row]
            for cell in range(length):
                common[cell] -= part[cell]


@inner
def push_family(t: Tally, child: int, parents: Ints) -> bool:
    """Stack the child and then its parents, unless their table is past the limits of size."""
    level = child * 0  # A plain 0 would compile `push` a second time, for that one value.
    push(t, level, child)
    for parent in parents:
        level += 1
        if level > MAX_PARENTS or t.lengths[level] * t.data.sizes[parent] > MAX_CELLS:
            return False
        push(t, level, parent)
    return True
