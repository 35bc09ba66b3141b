import numba
import numpy as np

from bnwidget.network.sampled.particles import Scratch, _uniform
from bnwidget.network.steps import step


@step
def _ratio(a, b):
    return a / b


@step
def _halve(values, both):
    for k in range(len(values) if both else 1):
        values[k] = _ratio(values[k], 2)


def test_steps_do_in_a_kernel_what_they_do_in_python():
    def work(values):
        _halve(values, True)
        _halve(values, False)
        return _ratio(3, 4), _ratio(values[0], values[1])

    compiled, interpreted = np.array([8.0, 2.0]), np.array([8.0, 2.0])
    assert numba.njit(work)(compiled) == work(interpreted) == (0.75, 2)
    assert compiled.tolist() == interpreted.tolist() == [2, 1]
    assert numba.njit(lambda: _ratio(1, 0))() == np.inf


def test_the_particles_random_numbers_are_uniform_and_independent():
    scratch = Scratch(*[np.empty(0)] * 6, np.zeros(1, dtype=np.uint64))
    drawn = numba.njit(lambda s: np.array([_uniform(s) for _ in range(200_000)]))(scratch)
    cells = np.histogram2d(drawn[::2], drawn[1::2], 10, [[0, 1]] * 2)[0]
    assert cells.sum() == 100_000
    assert 60 < np.square(cells - 1000).sum() / 1000 < 145
