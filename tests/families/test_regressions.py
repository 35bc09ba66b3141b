"""Terms, fits and scores of regressions, against numpy, scipy and statsmodels."""

import numba
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import log_softmax, softmax

import bnwidget as bn
from bnwidget.families.mixed.families import Mixed
from bnwidget.families.regressions.basis import Bases, Ruler
from bnwidget.families.regressions.family import Sample, fit_regression, regress
from bnwidget.families.regressions.logistic import quick_exp, quick_log
from bnwidget.families.scorer import REGRESSION
from bnwidget.families.tables.scores import BROAD
from bnwidget.learn.problem import Problem

ROWS = 3000
X, Z, Y, KIND, RATING, BENT = range(6)


def drawn(logits, rng):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=0)


def simulate(rows=ROWS):
    rng = np.random.default_rng(0)
    x, z, noise, other = rng.standard_normal((4, rows))
    return pd.DataFrame(
        {
            "x": np.exp(x),
            "z": z,
            "y": x - 0.5 * z + noise,
            "kind": np.array([*"abc"])[drawn(np.array([0 * x, x - 1, z - x]), rng)],
            "rating": 1 + drawn(np.outer([-2, -1, 0, 1, 2], 0.6 * x), rng),
            "bent": np.abs(z) + 0.5 * other,
        }
    )


class Setting:
    def __init__(self, df, weights=None):
        self.table = bn.prepare(df).encode(df, weights=weights)
        families = Mixed(self.table)
        chain = families.fill(self.table, 0, np.random.default_rng(0))
        self.cells, self.bases, self.scorer = chain.cells, families.bases, families.score(chain)

    def straight(self, *nodes):
        return np.array([self.bases.starts[node] for node in nodes])

    def terms(self, *nodes):
        return self.cells.terms[self.straight(*nodes)].T.astype(float)

    def fit(self, child, *parents):
        variable, weights = self.table.variables[child], self.table.weights
        return fit_regression(self.cells, variable, child, self.straight(*parents), weights)

    def expected(self, family):
        return family.expected(self.bases, family.slopes @ self.cells.terms[family.columns])


@pytest.fixture(scope="module")
def plain():
    return Setting(simulate())


@pytest.fixture(scope="module", params=["unweighted", "weighted"])
def setting(request, plain):
    df = simulate()
    return plain if request.param == "unweighted" else Setting(df, 1 + 4.0 * (df["y"] > 0))


def test_a_measurements_score_is_the_normal_score_of_its_rank(plain):
    ranks = stats.norm.ppf((stats.rankdata(simulate()["x"]) - 0.5) / ROWS)
    assert np.quantile(np.abs(plain.terms(X)[:, 0] - ranks), 0.99) < 0.02


@pytest.mark.parametrize("node", [X, KIND, RATING])
def test_a_columns_terms_are_centred_and_orthonormal(plain, node):
    terms = plain.cells.terms[plain.bases.span(node)].astype(float)
    assert terms.mean(axis=1) == pytest.approx(0, abs=2e-3)
    assert terms @ terms.T / ROWS == pytest.approx(np.eye(len(terms)), abs=5e-3)


def test_a_ruler_turns_normal_draws_into_the_observed_numbers_as_often_as_they_occur():
    numbers, shares = np.array([0.0, 1, 5, 90]), np.array([0.7, 0.15, 0.1, 0.05])
    ruler = Ruler.of(numbers, 1000 * shares)
    found = ruler.number(stats.norm.ppf((np.arange(1000) + 0.5) / 1000))
    assert (found == numbers[:, None]).mean(axis=1) == pytest.approx(shares)
    assert ruler.number(ruler.score(numbers)).tolist() == numbers.tolist()
    assert ruler.number(ruler.score(np.array([-1e9, 1e9]))).tolist() == [0, 90]


def test_a_ruler_of_many_numbers_keeps_at_most_512_and_both_ends():
    numbers = np.sort(np.random.default_rng(0).exponential(size=20_000))
    knots = Ruler.of(numbers, np.ones(len(numbers))).knots
    assert 256 < len(knots) <= 512
    assert np.isin(knots, numbers).all()
    assert (knots[0], knots[-1]) == (numbers[0], numbers[-1])


def test_a_measurement_is_fitted_by_least_squares(setting):
    design = sm.add_constant(setting.terms(X, Z))
    oracle = sm.WLS(setting.terms(Y)[:, 0], design, setting.table.weights).fit()
    family = setting.fit(Y, X, Z)
    assert [*family.intercepts, *family.slopes[0]] == pytest.approx(oracle.params, abs=1e-3)
    squares = np.average(oracle.resid**2, weights=setting.table.weights)
    assert family.spread == pytest.approx(np.sqrt(squares), rel=2e-3)


def test_a_category_is_fitted_as_a_multinomial_logit(plain):
    oracle = sm.MNLogit(plain.cells.codes[KIND], sm.add_constant(plain.terms(X, Z))).fit(disp=0)
    chances = softmax(plain.expected(plain.fit(KIND, X, Z)), axis=0)
    assert pytest.approx(oracle.predict(), abs=5e-3) == chances.T


def test_a_rating_has_one_slope_for_all_its_levels(setting):
    levels, x = setting.bases[RATING].by_state[0], setting.terms(X)[:, 0]
    seen = setting.cells.codes[RATING], np.arange(ROWS)

    def logs(at):
        return log_softmax(np.r_[0, at[1:]][:, None] + at[0] * np.outer(levels, x), axis=0)

    best = optimize.minimize(lambda at: -logs(at)[seen] @ setting.table.weights, np.zeros(5)).x
    family = setting.fit(RATING, X)
    assert family.slopes.tolist() == [[pytest.approx(best[0], abs=0.01)]]
    assert softmax(setting.expected(family), axis=0) == pytest.approx(np.exp(logs(best)), abs=5e-3)


def gain(setting, child, given, parent):
    scorer, none = setting.scorer, np.empty(0, dtype=np.int64)
    with_it, without = (
        scorer._scan(BROAD, child, np.array(parents, dtype=np.int64), none, np.array([REGRESSION]))
        for parents in ([*given, parent], given)
    )
    return with_it[0] - without[0] + BROAD.arc_cost


def test_a_parent_of_a_measurement_gains_its_difference_in_bic(plain):
    small, large = (
        sm.OLS(plain.terms(Y), sm.add_constant(plain.terms(*parents))).fit()
        for parents in ([X], [X, Z])
    )
    assert gain(plain, Y, [X], Z) == pytest.approx((small.bic - large.bic) / 2, abs=0.5)


def test_a_parent_of_a_category_gains_about_its_difference_in_bic(plain):
    small, large = (
        sm.MNLogit(plain.cells.codes[KIND], sm.add_constant(plain.terms(*parents))).fit(disp=0)
        for parents in ([X], [X, Z])
    )
    assert small.bic - large.bic > 400
    assert gain(plain, KIND, [X], Z) == pytest.approx((small.bic - large.bic) / 2, abs=2)


def test_a_curve_enters_only_where_it_earns_its_place(plain):
    assert plain.scorer.regression_terms(Y, [X, Z]).tolist() == plain.straight(X, Z).tolist()
    assert plain.bases.starts[Z] + 1 in plain.scorer.regression_terms(BENT, [Z])
    assert abs(np.corrcoef(plain.terms(Z, BENT).T)[0, 1]) < 0.06
    assert gain(plain, BENT, [], Z) > 500
    assert gain(plain, BENT, [], X) < 0


def test_parents_that_interact_get_a_table_and_those_that_add_up_a_regression():
    rng = np.random.default_rng(0)
    a, b = rng.integers(5, size=(2, 1000))
    df = pd.DataFrame({"a": a, "b": b, "odd": (a + b) % 2 == 1})
    scorer = Setting(df.assign(high=a + b + rng.logistic(size=1000) > 4)).scorer
    assert scorer.regression_terms(2, [0, 1]) is None
    assert scorer.regression_terms(3, [0, 1]) is not None


def test_a_parent_that_repeats_another_adds_nothing():
    df = simulate(500)
    scorer = Setting(df.assign(z=np.log(df["x"]))).scorer
    extra = scorer.family(BROAD, Y, [X, Z]) - scorer.family(BROAD, Y, [X])
    assert extra == pytest.approx(-BROAD.arc_cost, abs=0.1)


def test_copies_of_a_row_are_scored_as_the_one_row_that_they_are():
    df = bn.datasets.table("penguins").dropna().reset_index(drop=True)
    df.loc[:99, "body_mass_g"] = np.nan
    rng = np.random.default_rng(0)
    problem = Problem.of(bn.prepare(df).encode(df), None, rng)
    chain, nodes = problem.families.fill(problem.table, 0, rng), len(problem.names)
    pooled = problem.families.score_impartially(chain, ((),) * nodes, 8, rng)
    child, parent = map(problem.names.index, ("sex", "bill_depth_mm"))
    assert pooled.family(BROAD, child, [parent]) == pytest.approx(
        problem.families.score(chain).family(BROAD, child, [parent]), abs=0.01
    )


def test_a_logistic_fit_is_the_same_in_any_precision_and_layout(plain):
    table, rng = plain.table, np.random.default_rng(0)
    variable, basis, codes = table.variables[RATING], Bases.of(table)[RATING], table.columns[RATING]
    terms = (rng.standard_normal((2, len(codes))) + codes).astype(np.float32)
    weights = np.ones(len(codes), dtype=np.float32)
    usual, other = (
        regress(variable, basis, RATING, np.arange(2), sample, np.ones((1, 2))).slopes
        for sample in (
            Sample(terms, codes, weights),
            Sample(np.asfortranarray(terms, float), codes.astype(int), weights.astype(float)),
        )
    )
    assert usual.min() > 0.1
    assert other == pytest.approx(usual, abs=1e-3)


@pytest.mark.parametrize("child", [Y, KIND, RATING])
def test_a_fit_from_the_scorers_products_is_the_fit_from_the_rows(setting, child):
    terms, variable = setting.straight(X, Z), setting.table.variables[child]
    summary = setting.scorer.summary(child, terms)
    found = fit_regression(setting.cells, variable, child, terms, setting.table.weights, summary)
    direct = setting.fit(child, X, Z)
    assert found.affine(setting.bases) == pytest.approx(direct.affine(setting.bases), abs=1e-3)
    assert found.spread == pytest.approx(direct.spread, rel=1e-4)


def test_the_quick_exponential_and_logarithm_have_five_digits():
    exp, log = numba.njit(lambda x: quick_exp(x)), numba.njit(lambda x: quick_log(x))
    powers = np.linspace(-40, 75, 2001, dtype=np.float32)
    assert [*map(exp, powers)] == pytest.approx(np.exp(powers.astype(float)), rel=1e-5, abs=0)
    assert [*map(log, np.exp(powers[powers > 0]))] == pytest.approx(powers[powers > 0], abs=1e-5)
    assert 0 < exp(np.float32(-1e30)) < exp(np.float32(1e30)) < np.inf


def test_a_logistic_fit_ends_in_the_same_place_from_a_start_near_it(plain):
    terms, ridges = plain.straight(X, Z), np.full((2, 2), 0.1)
    own = plain.table.variables[KIND], plain.bases[KIND], KIND, terms
    every, few = (
        Sample(plain.cells.terms, plain.cells.codes[KIND], np.float32(kept), used=terms)
        for kept in (np.ones(ROWS), plain.cells.terms[terms[0]] > 1)
    )
    found = regress(*own, every, ridges, near=regress(*own, few, ridges))
    assert found.slopes == pytest.approx(regress(*own, every, ridges).slopes, abs=0.01)
