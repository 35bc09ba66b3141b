"""A table of remembered numbers, which the kernels of several threads share without locks.

A slot holds a number's bits, and those bits XOR its key. If two threads write it at once, it
matches no key. A number that was pushed out is worked out again, so no result depends on the table.
"""

import math

import numpy as np

from bnwidget.arrays import Ints
from bnwidget.jit import inner


def memo(slots: int) -> Ints:
    """For keys other than 0. Their low bits choose the slot."""
    return np.zeros((1 << (slots - 1).bit_length(), 2), dtype=np.int64)


@inner
def recall(table: Ints, key: int) -> float:
    """NaN for a key that is not there."""
    slot = key & (len(table) - 1)
    bits = table[slot, 1]
    return float(np.int64(bits).view(np.float64)) if table[slot, 0] ^ bits == key else math.nan


@inner
def remember(table: Ints, key: int, value: float) -> float:
    slot, bits = key & (len(table) - 1), np.float64(value).view(np.int64)
    table[slot, 0], table[slot, 1] = key ^ bits, bits
    return value
