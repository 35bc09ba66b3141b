import numpy as np
import pytest
from numba import njit

from bnwidget.linking import Closure, call


@njit(_nrt=False)
def weighed(state, k):
    table, (factor, offset), (short, reversed_) = state[0]
    return table[1, k] * factor + offset + short[k] * len(short) + reversed_[k] + table.size


@njit
def through(handle, k):
    return call(handle[0], (handle[1], k))


@pytest.mark.parametrize("order", "CF")
def test_a_closure_reads_its_state_as_python_does(order):
    table = np.arange(12.0).reshape(3, 4).copy(order)
    state = table, (0.25, -7), (np.arange(5, dtype=np.int16), np.arange(9.0)[::-2])
    closure = Closure(weighed, state, 0)
    for k in range(4):
        assert through(closure.handle, k) == weighed.py_func([state], k)
