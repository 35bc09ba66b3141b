import numpy as np
import pytest
from scipy.special import expit, rel_entr

import bnwidget as bn
from bnwidget.families.tables import priors
from bnwidget.families.tables.priors import even_prior, probabilities, smoothed, smoothed_together


@pytest.mark.parametrize("shape", [(1,), (3,), (4, 1), (2, 60), (3, 1, 2), (2, 3, 4, 5)])
@pytest.mark.parametrize("scale", [0, 0.01, 1, 1e6])
def test_every_state_keeps_some_chance(shape, scale):
    table = smoothed(np.random.default_rng(0).poisson(1, shape) * float(scale))
    assert (table > 0).all()
    assert table.sum(axis=-1) == pytest.approx(1)


def test_many_rows_speak_for_themselves():
    counts = np.array([[30_000.0, 70_000], [90_000, 10_000]])
    assert smoothed(counts) == pytest.approx(counts / 100_000, abs=1e-4)


def test_an_unseen_row_takes_after_the_rows_beside_it():
    # Only the first parent matters.
    counts = np.array([[[80.0, 20]] * 6, [[20, 80]] * 6])
    counts[0, 0] = 0
    assert smoothed(counts)[0, 0] == pytest.approx([0.8, 0.2], abs=0.07)


def test_a_sparse_table_whose_parents_add_up_gains_from_the_additive_guess(monkeypatch):
    high = expit(0.7 * (np.indices([3] * 5) - 1).sum(axis=0))
    truth = np.stack([1 - high, high], axis=-1)
    counts = np.random.default_rng(0).poisson(3 * truth).astype(float)
    with_it = rel_entr(truth, smoothed(counts)).sum()
    monkeypatch.setattr(priors, "_ADDITIVE", ())
    assert with_it < 0.8 * rel_entr(truth, smoothed(counts)).sum()


def test_a_row_of_few_counts_is_as_certain_as_the_rest_of_its_table():
    certain = np.tile(40.0 * np.eye(3), (4, 1))
    vague = np.random.default_rng(0).multinomial(40, [1 / 3] * 3, size=12).astype(float)
    certain[0] = vague[0] = [2, 0, 0]
    assert smoothed(certain)[0, 0] > 0.95
    assert smoothed(vague)[0, 0] < 3 / 5  # which is Laplace's rule


@pytest.mark.parametrize("name", ["hepar2", "water", "sachs"])
def test_it_predicts_new_rows_better_than_bdeu(name):
    net = bn.datasets.network(name)
    train, test = net.sample(500, random_state=0), net.sample(5000, random_state=1)
    gain = 0
    for node in net.nodes:
        seen, new = (
            tuple(df[k].cat.codes.to_numpy() for k in (*net.parents[node], node))
            for df in (train, test)
        )
        counts = np.zeros(net.tables[node].shape)
        np.add.at(counts, seen, 1)
        plain = probabilities(counts, even_prior(counts.shape, 4))
        gain += np.log(smoothed(counts)[new] / plain[new]).mean()
    assert gain > 0


def test_a_small_table_is_as_certain_as_the_rest_of_its_network():
    small, certain = np.array([[2.0, 0, 0], [0, 0, 1]]), np.tile(40.0 * np.eye(3), (4, 1))
    vague = np.random.default_rng(0).multinomial(40, [1 / 3] * 3, size=12).astype(float)
    among_certain, among_vague = (
        smoothed_together([small, *[own] * 8])[0] for own in (certain, vague)
    )
    assert among_vague[0, 0] + 0.05 < smoothed(small)[0, 0] < among_certain[0, 0] - 0.05
