import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit

import bnwidget as bn
from benchmarks import coverage
from bnwidget.answers.imputation import beliefs, draws, exact, shrinkage


def learn(df, weights=None, **settings):
    return bn.BNGS(random_state=0, progress=False, max_iter=3, **settings).fit(df, weights=weights)


def lose(values, share, rng):
    return pd.Series(values).mask(rng.random(len(values)) < share)


@pytest.fixture(scope="module")
def mixed():
    rng, n = np.random.default_rng(1), 400
    kind = rng.integers(3, size=n)
    df = pd.DataFrame(
        {
            "id": lose([f"row {k}" for k in range(n)], 0.05, rng),
            "kind": lose(pd.Categorical.from_codes(kind, ["c", "a", "b"], ordered=True), 0.2, rng),
            "flag": lose(pd.array((kind > 0) ^ (rng.random(n) < 0.1), "boolean"), 0.2, rng),
            "count": lose(pd.array(kind + rng.integers(2, size=n), "Int64"), 0.2, rng),
            "arrow": lose(pd.array(rng.choice(["x", "y"], n), "string[pyarrow]"), 0.2, rng),
            5: lose(rng.normal(10 * kind, 2).astype(np.float32), 0.2, rng),
            "constant": lose(np.ones(n), 0.2, rng),
        }
    )
    df.index = rng.integers(50, size=n)
    return df, learn(df)


def test_only_the_gaps_of_modelled_columns_change(mixed):
    df, fit = mixed
    new = df.iloc[::-7, ::-1].drop(columns="flag").assign(extra=np.nan)
    pairs = [(df, fit.impute()), (df, fit.imputations(1)[0])]
    for given, filled in [*pairs, (new, fit.impute(new)), (new, fit.imputations(1, new)[0])]:
        assert_frame_equal(filled.mask(given.isna().to_numpy()), given)
        untouched = given.columns.intersection(["id", "extra"])
        assert_frame_equal(filled[untouched], given[untouched])
        assert filled.drop(columns=untouched).notna().all(axis=None)
    assert_frame_equal(df, fit.data_)


def test_a_binned_number_is_a_plausible_one(mixed):
    df, fit = mixed
    rows = (df[5].isna() & df["kind"].eq("b")).to_numpy()
    drawn = fit.imputations(1)[0][5][rows]
    assert drawn.isin(df[5]).all()
    assert drawn.nunique() > len(drawn) / 2
    assert 17 < drawn.median() < 23


def test_the_likeliest_value_is_that_of_the_probabilities_in_any_company(mixed):
    df, fit = mixed
    chances, gaps = fit.impute_proba()["kind"], df["kind"].isna().to_numpy()
    assert list(chances.index) == list(df.index[gaps])
    assert list(chances.columns) == ["c", "a", "b"]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    filled = fit.impute()[gaps]
    # It gives way only where it is at odds with a measurement that was filled in beside it.
    other = chances.idxmax(axis=1).to_numpy() != filled["kind"].to_numpy()
    assert df[5][gaps][other].isna().all()
    assert ((filled[5] - 10 * filled["kind"].cat.codes).abs().to_numpy()[other] < 4).all()
    assert other.mean() < 0.05
    assert_frame_equal(fit.impute_proba(df[gaps][:3])["kind"], chances[:3])


def test_draws_follow_the_seed_and_not_the_order_of_the_columns(mixed):
    df, fit = mixed
    first, second = fit.imputations(2)
    assert not first.equals(second)
    assert not first.equals(fit.imputations(1, random_state=1)[0])
    assert_frame_equal(learn(df.iloc[:, ::-1]).imputations(1)[0][df.columns], first)


def test_odd_rows_are_filled_or_refused_by_name(mixed):
    df, fit = mixed
    assert fit.impute(df[:0]).shape == fit.imputations(1, df[:0])[0].shape == (0, 7)
    strange = pd.DataFrame({"arrow": ["z", None]})
    with pytest.raises(bn.UnknownStateError, match="'arrow' has no state 'z'"):
        fit.impute(strange)
    assert fit.impute(strange, unknown="missing")["arrow"].isin(["x", "y"]).all()
    with pytest.raises(bn.DataError, match="none of the fit's columns"):
        fit.impute(pd.DataFrame({"other": [1]}))
    with pytest.raises(bn.SettingError, match="m must be"):
        fit.imputations(0)
    with pytest.raises(bn.NotFittedError):
        bn.BNGS().impute()


def test_a_second_fit_forgets_the_first():
    same = pd.DataFrame({"a": [0, 1] * 50, "b": [0, 1] * 50})
    row, fit = pd.DataFrame({"a": [1], "b": [np.nan]}), learn(same)
    assert fit.impute(row)["b"][0] == 1
    assert fit.fit(same.assign(b=1 - same["b"])).impute(row)["b"][0] == 0


@pytest.mark.parametrize("wide", [False, True])
def test_probabilities_are_near_those_of_the_true_network(wide, monkeypatch):
    if wide:
        monkeypatch.setattr(shrinkage, "MAX_PREDICTORS", 3)
        monkeypatch.setattr(exact, "_MAX_GROUPS", 4)
    net = bn.datasets.network("asia")
    df = bn.hide(net.sample(4000, random_state=1), 0.2, random_state=2)
    for node, found in learn(df).impute_proba().items():
        true = net.predict_proba(df[df[node].isna()], node)
        assert (found - true).abs().mean(axis=None) < (0.06 if wide else 0.035)


def test_many_weak_associations_count_though_no_arc_holds_them():
    rng = np.random.default_rng(0)
    causes = pd.DataFrame(rng.integers(2, size=(2000, 16)))
    truth = expit(0.35 * (causes.sum(axis=1) - 8))
    df = causes.assign(y=lose((rng.random(2000) < truth).astype(float), 0.3, rng))
    fit, gaps = learn(df, knowledge=bn.Knowledge(max_parents=0)), df["y"].isna()
    assert np.corrcoef(fit.impute_proba()["y"][1], truth[gaps])[0, 1] > 0.85
    drawn = np.mean([table["y"][gaps] for table in fit.imputations(10)], axis=0)
    assert np.polyfit(truth[gaps], drawn, 1)[0] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("new_rows", [False, True])
def test_draws_carry_the_uncertainty_of_the_tables(new_rows):
    """With 40 answers seen, a share is known to 0.5 / sqrt(40), however many gaps are drawn."""
    df = pd.DataFrame({"y": [0, 1] * 20 + [np.nan] * 1000})
    tables = learn(df[:40]).imputations(80, df[40:]) if new_rows else learn(df).imputations(80)
    shares = [table["y"].iloc[-1000:].mean() for table in tables]
    assert np.std(shares) == pytest.approx(0.5 / 40**0.5, rel=0.25)


@pytest.mark.parametrize("part", [1000, 1600])
def test_a_part_of_a_long_table_strays_as_far_as_a_bootstrap(part, monkeypatch):
    """The share in the gaps varies by the doubt of 2,000 answers, and by its 1,000 own draws."""
    monkeypatch.setattr(draws, "_ENOUGH_ROWS", part)
    df = pd.DataFrame({"y": [0] * 1000 + [1] * 1000 + [np.nan] * 1000})
    shares = [table["y"].iloc[-1000:].mean() for table in learn(df).imputations(400)]
    assert np.mean(shares) == pytest.approx(0.5, abs=0.003)
    assert np.var(shares) == pytest.approx(0.25 / 2000 + 0.25 / 1000, rel=0.2)


def test_gaps_on_which_brief_chains_disagree_get_longer_ones(monkeypatch):
    """Each column is the one before plus noise, and only the last is seen."""
    rng = np.random.default_rng(0)
    df = pd.DataFrame((rng.normal(size=(1000, 3)) * [1, 0.4, 0.4]).cumsum(axis=1), None, [*"abc"])
    knowledge = bn.Knowledge(tiers=[["a"], ["b"], ["c"]])
    fit, rows = learn(df, knowledge=knowledge), df.assign(a=np.nan, b=np.nan)

    def error():
        return (fit.impute(rows)["a"] - df["c"] / 1.32).abs().mean()

    settled = error()
    monkeypatch.setattr(beliefs, "_RISING", beliefs._RISING[:1])
    assert settled < 0.8 * error()


def test_weights_decide_what_is_drawn():
    df = pd.DataFrame({"y": [0, 1] * 300 + [np.nan] * 400, "w": [1, 4] * 300 + [0, 1] * 200})
    fit = learn(df, "w")
    np.testing.assert_allclose(fit.impute_proba()["y"][1], 0.8, atol=0.02)
    assert pd.concat(fit.imputations(5))["y"][df["y"].isna()].mean() == pytest.approx(0.8, abs=0.04)


def test_pooled_errors_match_the_stated_ones_for_a_weak_association():
    """Scaled errors tell more than coverage does in a few runs; the benchmark measures that."""
    truth, errors = [coverage.true_share(0.6), 0.6], []
    for seed in range(40):
        fit = learn(coverage.simulate(800, 0.6, np.random.default_rng([seed, 1])))
        pooled = bn.pool(*zip(*map(coverage.analyse, fit.imputations(5)), strict=True))
        errors.append((pooled["estimate"] - truth) / pooled["std_error"])
    assert np.abs(np.mean(errors, axis=0)).max() < 0.45
    np.testing.assert_allclose(np.std(errors, axis=0), 1, atol=0.3)
