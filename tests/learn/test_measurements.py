"""Both learners on tables of measurements and ratings."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import bnwidget as bn

both_learners = pytest.mark.parametrize("learner", [bn.BNGS, bn.StructuralEM])

# Each keeps the order of a standard normal, and spoils its shape.
SHAPES = {
    "normal": lambda z: z,
    "skewed": lambda z: np.exp(2 * z),
    "zero-heavy": lambda z: np.maximum(z - 0.4, 0) * 1000,
    "tied": lambda z: np.round(z * 3) * 25 + 500,
    "outliers": lambda z: np.where(z > 2.3, 1e9 * z, z),
    "rating": lambda z: np.digitize(z, [-1.2, -0.3, 0.3, 1.5]) + 1,
}


def links(net):
    return {frozenset(arc) for arc in net.arcs}


def hidden_collider(rows, rng):
    a, b, apart, first, second = rng.standard_normal((5, rows))
    c = (a + b + 1.4 * first) / 2
    return {"a": a, "b": b, "c": c, "d": 0.6 * c + 0.8 * second, "apart": apart}


@both_learners
@pytest.mark.parametrize("shape", SHAPES)
def test_a_collider_is_found_whatever_the_shape_of_the_columns(learner, shape):
    df = pd.DataFrame(hidden_collider(1500, np.random.default_rng(0)))
    shaped = df.assign(**{name: SHAPES[shape](df[name]) for name in ("a", "b", "d", "apart")})
    net = learner(random_state=0).fit(bn.hide(shaped, 0.2, random_state=0)).network_
    assert set(net.arcs) == {("a", "c"), ("b", "c"), ("c", "d")}


@both_learners
def test_a_category_takes_a_curved_effect_that_no_correlation_shows(learner):
    rng = np.random.default_rng(0)
    age, dose = rng.standard_normal((2, 1500))
    ill = rng.random(1500) < expit(2 * np.abs(age) - 1.5 + dose)
    df = bn.hide(pd.DataFrame({"age": age, "dose": dose, "ill": ill}), 0.2, random_state=0)
    net = learner(random_state=0).fit(df).network_
    assert set(net.arcs) == {("age", "ill"), ("dose", "ill")}
    young, middle, old = (net.query("ill", {"age": age})[True] for age in (-2, 0, 2))
    assert min(young, old) > middle + 0.35


@both_learners
@pytest.mark.parametrize("share", [0.2, 0.5])
def test_independent_columns_with_gaps_get_no_arcs(learner, share):
    with_arcs = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        df = pd.DataFrame({name: shape(rng.standard_normal(600)) for name, shape in SHAPES.items()})
        df["rating 2"] = rng.integers(1, 8, size=600)
        with_arcs += bool(
            learner(random_state=seed).fit(bn.hide(df, share, random_state=seed)).network_.arcs
        )
    assert with_arcs <= 1


@both_learners
def test_nearly_collinear_columns_keep_their_child(learner):
    rng = np.random.default_rng(0)
    kilos, noise, slip = rng.standard_normal((3, 1000))
    df = pd.DataFrame({"kg": kilos, "lb": 2.2 * kilos + 1e-4 * slip, "waist": kilos + noise})
    gappy = bn.hide(df, 0.2, random_state=0)
    fit = learner(random_state=0).fit(gappy)
    assert frozenset(["kg", "lb"]) in links(fit.network_)
    assert len(fit.network_.arcs) == 2
    rows = gappy["kg"].isna() & gappy["lb"].notna()
    assert (fit.impute()["kg"] - df["kg"])[rows].abs().mean() < 0.05


@both_learners
def test_weights_decide_the_arcs_and_the_shares(learner):
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((2, 2000))
    sign = np.tile([1, -1], 1000)
    df = bn.hide(pd.DataFrame({"x": x, "y": 0.5 * sign * x + noise}), 0.1, random_state=0)
    assert not learner(random_state=0).fit(df).network_.arcs
    for favoured in (1, -1):
        fit = learner(random_state=0).fit(df, weights=np.where(sign == favoured, 20.0, 1.0))
        guess = fit.impute(pd.DataFrame({"x": [1.0], "y": [np.nan]}))["y"][0]
        assert guess == pytest.approx(0.45 * favoured, abs=0.15)
    net = learner(random_state=0).fit(df, weights=np.where(df["x"] > 0, 3.0, 1.0)).network_
    assert net.query("x")[3:].sum() > net.query("x")[:3].sum() + 0.4


@both_learners
def test_the_unit_of_a_measurement_does_not_matter(learner):
    df = bn.hide(pd.DataFrame(hidden_collider(300, np.random.default_rng(0))), 0.2, random_state=0)
    plain, scaled = (learner(random_state=0).fit(df * unit) for unit in (1, 1000))
    assert plain.network_.arcs == scaled.network_.arcs
    pd.testing.assert_frame_equal(plain.impute() * 1000, scaled.impute())


@both_learners
def test_a_measurement_behind_a_gate_is_learned_from_those_who_were_asked(learner):
    rng = np.random.default_rng(0)
    smokes, (age, noise) = rng.random(2000) < 0.4, rng.standard_normal((2, 2000))
    years = pd.Series(20 + 4 * age + 3 * noise).where(smokes)
    df = pd.DataFrame({"smokes": np.where(smokes, "yes", "no"), "age": age, "years": years})
    fit = learner(random_state=0).fit(bn.hide(df, 0.1, random_state=0))
    assert links(fit.network_) == {frozenset(["smokes", "years"]), frozenset(["age", "years"])}
    assert fit.network_.query("years", {"smokes": "no"})["not applicable"] > 0.999
    assert fit.network_.query("smokes")["yes"] == pytest.approx(smokes.mean(), abs=0.015)
    for filled in (fit.impute(), *fit.imputations(2)):
        assert filled["years"].notna().equals(filled["smokes"] == "yes")
        asked = filled.dropna()
        assert np.polyfit(asked["age"], asked["years"], 1)[0] == pytest.approx(4, abs=0.4)


def test_the_printed_method_and_a_column_that_asks_for_it_stay_binned():
    df = pd.DataFrame(hidden_collider(300, np.random.default_rng(0)))
    printed = bn.BNGS.as_printed(random_state=0).fit(df)
    assert set(printed.preparation_.summary()["role"]) == {"binned"}
    assert not printed.result_.regressions
    roles = bn.prepare(df, columns={"a": bn.Column(bins=3)}).summary()["role"]
    assert roles[["a", "b"]].tolist() == ["binned", "measurement"]


def test_a_heap_of_zeros_does_not_turn_arcs_towards_itself():
    right = 0
    for seed in range(1, 9):
        df = pd.DataFrame(hidden_collider(1500, np.random.default_rng(seed)))
        heaped = df.assign(**{name: SHAPES["zero-heavy"](df[name]) for name in "abd"})
        net = bn.BNGS(random_state=0).fit(bn.hide(heaped, 0.2, random_state=seed)).network_
        right += set(net.arcs) == {("a", "c"), ("b", "c"), ("c", "d")}
    assert right >= 7


def test_a_category_of_many_states_keeps_its_own_links_and_gains_no_others():
    rng = np.random.default_rng(0)
    place, (noise, apart) = rng.integers(30, size=2000), rng.standard_normal((2, 2000))
    price = rng.standard_normal(30)[place] + noise
    df = pd.DataFrame({"place": [f"p{k}" for k in place], "price": price, "apart": apart})
    df["tax"] = price + rng.standard_normal(2000)
    for knowledge in (None, bn.Knowledge(last=["place"])):
        fit = bn.BNGS(knowledge=knowledge, random_state=0).fit(bn.hide(df, 0.1, random_state=0))
        assert links(fit.network_) == {frozenset(("place", "price")), frozenset(("price", "tax"))}
