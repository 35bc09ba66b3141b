import itertools

import numpy as np
import pytest
from scipy.special import gammaln

from bnwidget import threads
from bnwidget.families.tables.gibbs import Chain, sweep

# a -> c <- b, c -> d, b -> d
STRUCTURE, SIZES = ((), (), (0, 1), (1, 2)), np.array([2, 3, 2, 4])


def random_tables(seed):
    rng = np.random.default_rng(seed)
    return [
        rng.dirichlet(np.ones(SIZES[node]), size=SIZES[list(parents)])
        for node, parents in enumerate(STRUCTURE)
    ]


def posterior(tables, row):
    joint = np.einsum("a,b,abc,bcd->abcd", *tables)
    for node, code in enumerate(row):
        if code >= 0:
            np.moveaxis(joint, node, 0)[np.arange(SIZES[node]) != code] = 0
    return joint / joint.sum()


def copies(row, count, sizes, watched=0):
    """Rows of weight 0, for which the priors act as fixed tables."""
    observed = np.tile(np.array(row, dtype=np.int16)[:, None], count)
    return Chain.filled(observed, np.zeros(count), sizes, np.random.default_rng(0), watched=watched)


@pytest.mark.parametrize("row", [(-1, 1, 0, 2), (0, -1, -1, 3), (-1, -1, -1, 1), (-1, -1, -1, -1)])
@pytest.mark.parametrize("seed", range(3))
def test_long_run_frequencies_match_the_brute_force_posterior(row, seed):
    tables, chain = random_tables(seed), copies(row, 20_000, SIZES)
    sweep(chain, STRUCTURE, tables, 25, np.random.default_rng(1))
    found = np.zeros(SIZES)
    np.add.at(found, tuple(chain.codes), 1 / 20_000)
    assert found == pytest.approx(posterior(tables, row), abs=0.012)


def test_the_noted_distribution_is_the_blankets():
    tables, row = random_tables(0), (1, -1, 0, 2)
    chain = copies(row, 3, SIZES, watched=2)
    sweep(chain, STRUCTURE, tables, 1, np.random.default_rng(1))
    expected = posterior(tables, row).sum(axis=(0, 2, 3))
    assert chain.drawn_from[1, 1] == pytest.approx([*expected, 0], abs=1e-6)


def test_mean_counts_match_the_posterior_with_the_tables_integrated_out():
    observed = np.array([[0, 0, 1, -1, -1, 1], [0, 0, 1, 1, -1, -1]], dtype=np.int16)
    chain = Chain.filled(observed, np.ones(6), np.array([2, 2]), np.random.default_rng(0))
    found = sweep(
        chain, ((), (0,)), [np.full(2, 0.5), np.full((2, 2), 0.5)], 20_000, np.random.default_rng(1)
    )[1]

    expected, mass = np.zeros((2, 2)), 0
    for fill in itertools.product((0, 1), repeat=4):
        codes, counts = observed.copy(), np.zeros((2, 2))
        codes[observed < 0] = fill
        np.add.at(counts, tuple(codes), 1)
        a = counts.sum(axis=1)
        evidence = np.exp(gammaln(counts + 0.5).sum() + (gammaln(a + 0.5) - gammaln(a + 1)).sum())
        expected, mass = expected + evidence * counts, mass + evidence
    assert found == pytest.approx(expected / mass, abs=0.04)


def test_both_ends_of_a_certain_arc_move_together():
    # b copies a, and c tells of b. One cell at a time, a and b could never leave (0, 0).
    tables = [np.array([0.5, 0.5]), np.eye(2) + 1e-12, np.array([[0.9, 0.1], [0.1, 0.9]])]
    chain = copies((-1, -1, 1), 4000, np.array([2, 2, 2]))
    chain.codes[:2] = 0
    sweep(chain, ((), (0,), (1,)), tables, 2, np.random.default_rng(1))
    assert (chain.codes[0] == chain.codes[1]).all()
    assert chain.codes[0].mean() == pytest.approx(0.9, abs=0.02)


def test_hundreds_of_unlikely_children_do_not_underflow():
    children = 400
    tables = [np.array([0.25, 0.75])] + [np.array([[0.001, 0.999], [0.001, 0.999]])] * children
    chain = copies((-1, *[0] * children), 1, np.full(children + 1, 2), watched=1)
    sweep(chain, ((), *[(0,)] * children), tables, 1, np.random.default_rng(1))
    assert chain.drawn_from[0, 0] == pytest.approx([0.25, 0.75])


def test_parts_add_up_to_the_whole_tables_counts_on_any_number_of_cores(monkeypatch):
    rng = np.random.default_rng(0)
    observed = rng.integers(SIZES[:, None], size=(4, 40_000), dtype=np.int16)
    observed[rng.random(observed.shape) < 0.3] = -1
    start = Chain.filled(observed, rng.random(40_000), SIZES, rng)
    one, many = start.copy(), start.copy()
    for chain, cores in ((one, 1), (many, 4)):
        monkeypatch.setattr(threads, "cpu_count", lambda cores=cores: cores)
        counts = sweep(chain, STRUCTURE, random_tables(0), 1, np.random.default_rng(1))
        for found, expected in zip(counts, chain.family_counts(STRUCTURE), strict=True):
            assert found == pytest.approx(expected)
    assert np.array_equal(one.codes, many.codes)
    assert (one.codes != start.codes)[:, -100:].any()
