import itertools

import numpy as np
import pandas as pd
import pytest
from numba import njit
from scipy.special import gammaln, logsumexp, xlogy
from scipy.stats import nchypergeom_fisher
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, mutual_info_score

from bnwidget.families.chain import Chain
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables import additive, counts, weak
from bnwidget.families.tables.counts import UNIT, Tally, count, index
from bnwidget.families.tables.information import pairwise_information
from bnwidget.families.tables.scores import Score, bic

# Python cannot call an inner kernel.
push, additive_fit = njit(counts.push.py_func), njit(additive.additive_fit.py_func)
weak_gain = njit(weak.weak_gain.py_func)
SIZES = np.array([3, 2, 4, 2, 5])


@pytest.fixture(scope="module")
def codes():
    rng = np.random.default_rng(0)
    columns = [rng.choice(size, 600, p=rng.dirichlet(np.full(size, 4))) for size in SIZES]
    columns[0] = (columns[1] + (columns[2] > 1) + rng.normal(0, 0.8, 600)).round().clip(0, 2)
    return np.array(columns, dtype=np.int16)


def table_of(codes, weights, columns):
    table = np.zeros(SIZES[list(columns)])
    np.add.at(table, tuple(codes[list(columns)]), weights)
    return table


def dirichlet(table, cell):
    row = cell * table.shape[-1]
    by_cell = gammaln(table + cell) - gammaln(cell)
    return by_cell.sum() + (gammaln(row) - gammaln(table.sum(axis=-1) + row)).sum()


def scorer(observed):
    return Scorer(Chain.filled(observed, np.ones(600), SIZES, np.random.default_rng(0)))


def test_the_stack_counts_every_family_whatever_came_before(codes):
    weights = np.random.default_rng(1).integers(0, 9, 600) / 4
    t = Tally.of(index(codes, weights, SIZES))
    for columns in itertools.permutations(range(5), 3):
        for level, column in enumerate(columns):
            push(t, level, column)
        expected = table_of(codes, weights, columns[::-1])
        assert np.array_equal(t.tables[3, : expected.size] / UNIT, expected.ravel())


def test_count_leaves_out_rows_with_a_gap():
    codes = np.array([[0, 1, -1, 1], [1, -1, 0, 0]], dtype=np.int16)
    found = count(codes, np.array([1.0, 2, 4, 8]), np.array([2, 2]), [0, 1])
    assert found.tolist() == [[0, 1], [8, 0]]


def test_bic_by_hand():
    assert bic(np.array([[3.0, 1], [0, 4]])) == pytest.approx(np.log(0.75**3 * 0.25 / 8))


def test_gains_are_differences_of_the_best_marginal_likelihood(codes):
    def fit(*columns):
        table = table_of(codes, 1, columns)
        return max(dirichlet(table, 8 / table.size), dirichlet(table, 2 / table.shape[-1]))

    score = Score.of(5, a_table=[8], a_row=[2])
    gains = scorer(codes).gains(score, 0, [1], np.arange(5) > 0)
    assert gains[2:] == pytest.approx([fit(1, k, 0) - fit(1, 0) - 5 for k in (2, 3, 4)], abs=0.01)
    assert gains[1] == -np.inf


def test_observed_gains_use_only_the_rows_where_both_ends_were_seen(codes):
    hidden = np.random.default_rng(2).random(codes.shape) < np.c_[[0.3, 0, 0.3, 0.3, 0.3]]
    seen = ~hidden[0] & ~hidden[2]

    def fit(*columns):
        table = table_of(codes, seen, columns)
        return max(dirichlet(table, cell) for cell in (8 / table.size, 1 / 3, 4 / 3))

    found = scorer(np.where(hidden, np.int16(-1), codes)).observed_gains(0, [1], np.arange(5) > 0)
    as_weak = weak_gain_of(table_of(codes, seen, (1, 2, 0)).astype(np.int64))
    assert found[2] == pytest.approx(max(fit(1, 2, 0) - fit(1, 0), as_weak - 2), abs=0.01)


@pytest.mark.parametrize("parents", [(), (2,), (1, 2), (1, 2, 4)])
def test_the_additive_fit_is_that_of_a_logistic_regression(codes, parents):
    t = Tally.of(index(codes, np.ones(600), SIZES))
    for level, column in enumerate((0, *parents)):
        push(t, level, column)
    totals = np.bincount(codes[0])
    expected = xlogy(totals, totals / 600).sum()
    if parents:
        x = pd.get_dummies(pd.DataFrame(codes[list(parents)].T).astype(str))
        model = LogisticRegression(C=1e6, max_iter=1000).fit(x, codes[0])
        expected = -log_loss(codes[0], model.predict_proba(x), normalize=False)
    expected -= np.log(1 + 600 / 3)
    expected -= sum((SIZES[p] - 1) * np.log(1 + 600 / (3 * SIZES[p])) for p in parents)
    assert additive_fit(t, len(parents) + 1, expected - 1) == pytest.approx(expected, abs=0.3)


def weak_gain_of(table):
    """Of the middle axis, in [other parents, parent, child]."""
    _, values, states = table.shape
    return weak_gain(table.ravel() * UNIT, np.empty((8, table.size)), states, states, values)


@pytest.mark.parametrize("shift", [0, 0.3, 0.6, 1])
def test_a_weak_parents_gain_is_near_the_exact_bayes_factor_given_the_margins(shift):
    rng = np.random.default_rng(0)
    odds = np.exp(rng.normal(0, 0.7, (8, 1)) + np.array([0, shift]))
    high = rng.binomial(60, odds / (1 + odds))
    table = np.stack([60 - high, high], axis=-1)

    def logs(ratios):
        return sum(
            nchypergeom_fisher.logpmf(own[1, 1], 120, 60, own[:, 1].sum(), ratios) for own in table
        )

    a, b, c, d = rng.gamma(2, size=(4, 500))
    exact = logsumexp(logs(a * d / (b * c))) - np.log(500) - logs(1)
    assert weak_gain_of(table) == pytest.approx(exact, abs=0.6 + 0.05 * abs(exact))


def test_a_parent_that_only_follows_the_others_is_no_weak_parent():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(3, 0.5), size=(200, 12))
    tables = rng.poisson(80 * shares[..., :, None] * shares[..., None, :])
    gains = np.array(list(map(weak_gain_of, tables)))
    assert gains.mean() < -2
    assert (gains > 3).mean() <= 0.01


def test_a_joint_score_is_the_same_for_every_order_of_a_complete_graph(codes):
    def totals(joint):
        own, score = scorer(codes), Score.of(5, a_table=[2, 32, 512], joint=joint)
        return [
            sum(own.family(score, node, order[:k]) for k, node in enumerate(order))
            for order in itertools.permutations([0, 1, 2, 4])
        ]

    table = table_of(codes, 1, (0, 1, 2, 4)).ravel()
    whole = max(dirichlet(table, strength / table.size) for strength in (2, 32, 512))
    assert totals(joint=True) == pytest.approx([whole - 6 * 5] * 24, abs=0.05)
    assert np.ptp(totals(joint=False)) > 1


def test_pairwise_information_uses_the_rows_that_each_pair_has(codes):
    gappy = np.where(np.random.default_rng(3).random(codes.shape) < 0.3, np.int16(-1), codes)
    information, seen = pairwise_information(gappy, np.ones(600), SIZES)
    for a, b in itertools.permutations(range(5), 2):
        both = (gappy[a] >= 0) & (gappy[b] >= 0)
        assert seen[a, b] == both.sum()
        assert information[a, b] == pytest.approx(mutual_info_score(codes[a, both], codes[b, both]))


def test_a_row_may_stand_for_millions_of_cases():
    codes, weights = np.array([[0, 1, 1]], dtype=np.int16), np.array([9e6, 2e6, 1.0])
    tally = Tally.of(index(codes, weights, np.array([2])))
    push(tally, 0, 0)
    assert (tally.tables[1, :2] / UNIT).tolist() == [9e6, 2e6 + 1]
