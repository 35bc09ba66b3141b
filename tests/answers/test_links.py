from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget.answers import links as module
from bnwidget.answers.resampling import leanings
from bnwidget.learn.problem import Problem
from bnwidget.network.graph import cpdag
from bnwidget.views.links import heading

ROWS = 3000


def learn(df, **settings):
    return bn.BNGS(random_state=0, progress=False, **settings).fit(df)


def link(fit, a, b):
    links = fit.links()
    [found] = links[links.source.isin([a, b]) & links.target.isin([a, b])].itertuples()
    return found


@pytest.fixture(scope="module")
def table():
    """a -> c <- b, c -> d, and a pair p - q that nothing directs."""
    a, b, c, d, p, q, noise = np.random.default_rng(0).standard_normal((7, ROWS))
    c = c + 0.8 * a - 0.6 * b
    return pd.DataFrame(
        {"a": a, "b": b, "c": c, "d": d + 0.5 * c, "p": p, "q": q + 0.3 * p, "noise": noise}
    )


@pytest.fixture(scope="module")
def fit(table):
    return learn(table.mask(np.random.default_rng(1).random(table.shape) < 0.1))


def test_a_collider_and_what_follows_are_decided_and_a_lone_pair_is_not(fit):
    links = fit.links()
    sure = links[links.presence >= 0.9]
    decided = links[links.decided]
    assert {*zip(decided.source, decided.target, strict=True)} == {(*"ac",), (*"bc",), (*"cd",)}
    assert len(sure) == 4
    assert link(fit, "p", "q").direction == 0.5
    own = links[links.in_network]
    assert {*zip(own.source, own.target, strict=True)} == set(fit.network_.arcs)


def test_sign_and_size_are_the_partial_correlation(fit, table):
    precision = np.linalg.inv(table[[*"abc"]].cov())
    for place, name in enumerate("ab"):
        expected = -precision[place, 2] / np.sqrt(precision[place, place] * precision[2, 2])
        found = link(fit, name, "c")
        assert found.sign * found.size == pytest.approx(expected, abs=0.03)


def test_a_curve_has_a_size_and_no_sign_and_two_categories_have_phi():
    rng = np.random.default_rng(0)
    x, first = rng.standard_normal(ROWS), rng.random(ROWS) < 0.3
    second = ~first ^ (rng.random(ROWS) < 0.2)
    words = np.array(["no", "yes"])
    df = pd.DataFrame(
        {
            "x": x,
            "y": x**2 + rng.standard_normal(ROWS),
            "u": words[1 * first],
            "v": words[1 * second],
        }
    )
    fit = learn(df)
    assert ("x", "y") in fit.network_.arcs
    assert link(fit, "x", "y").sign == 0
    assert link(fit, "x", "y").size > 0.5
    pair = link(fit, "u", "v")
    assert pair.sign * pair.size == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.01)


def test_parents_that_act_only_together_have_a_size():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, ROWS))
    df = pd.DataFrame({"a": a, "b": b, "c": a ^ b ^ (rng.random(ROWS) < 0.05)})
    fit = learn(df, knowledge=bn.Knowledge(required=[("a", "c"), ("b", "c")]))
    assert link(fit, "a", "c").size > 0.7
    assert link(fit, "a", "c").sign == 0


def test_an_arc_at_the_edge_of_the_evidence_is_doubtful():
    x, noise = np.linalg.qr(np.random.default_rng(0).standard_normal((1000, 2)))[0].T
    found = link(learn(pd.DataFrame({"x": x, "y": noise + 0.15 * x})), "x", "y")
    assert found.in_network
    assert found.presence < 0.7


def test_the_shape_of_a_regression_decides_no_direction(monkeypatch):
    """The squares of two measurements tell their group, but no regression on the group does."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=1500)
    x, y = rng.standard_normal((2, 1500)) * (1 + 0.5 * group) + 0.2 * group
    df = pd.DataFrame({"group": np.array(["f", "m"])[group], "x": x, "y": y})
    assert not learn(df).links().decided.any()
    monkeypatch.setattr(module, "_INDUCED", -np.inf)
    assert learn(df).links().decided.any()


def test_rules_are_named_and_knowledge_decides_directions(table):
    df = table[[*"abpq"]].assign(smokes=np.where(table.noise > 0, "yes", "no"))
    df = df.assign(packs=table.d.where(df.smokes == "yes"), twin=df.q)
    fit = learn(df, knowledge=bn.Knowledge(required=[("b", "a")], first=["q"]))
    found = {pair: link(fit, *pair) for pair in ["ba", "qp", ("smokes", "packs"), ("q", "twin")]}
    assert [(own.rule, own.decided) for own in found.values()] == [
        ("required", True),
        ("direction from knowledge", True),
        ("skip rule", True),
        ("copy", False),
    ]
    assert found["ba"].size < 0.05


def test_weights_choose_whose_link_it_is(table):
    half = np.arange(ROWS) % 2
    df = pd.DataFrame({"a": table.a, "b": table.b + table.a * (2 * half - 1)})
    for weights, sign in ((half, 1), (1 - half, -1)):
        fit = bn.BNGS(random_state=0).fit(df, weights=weights)
        assert link(fit, "a", "b").sign == sign


def test_links_are_found_once_and_saved(fit, tmp_path, monkeypatch):
    links = fit.links()
    monkeypatch.setattr(module, "run_jobs", None)
    fit.save(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(bn.load(tmp_path / "fit.json").links(), links)


def test_the_backend_makes_no_difference(fit):
    with joblib.parallel_config("threading", n_jobs=2):
        pd.testing.assert_frame_equal(learn(fit.data_).links(), fit.links())


def test_no_link_is_an_empty_table(table):
    links = learn(table[["a", "noise"]]).links()
    assert links.empty
    assert links.decided.dtype == bool


@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance"])
def test_leanings_agree_with_the_equivalence_class(name):
    net = bn.datasets.network(name)
    df = net.sample(3000, random_state=0)
    problem = Problem.of(bn.prepare(df, discrete=True).encode(df), None, np.random.default_rng(0))
    expected = cpdag(net.arcs)
    turned = [arc[::-1] for arc in expected.reversible]
    found = leanings(problem, problem.structure(net.arcs))
    assert sorted(found) == sorted([*net.arcs, *expected.directed, *turned])


def test_the_links_of_an_informative_fit_rest_on_corrected_repairs(monkeypatch):
    rng, shares = np.random.default_rng(0), []
    x = rng.choice([1, -1], 4000)
    df = pd.DataFrame({name: x * rng.choice([1, -1], 4000, p=[0.8, 0.2]) for name in "abc"})
    df["x"] = pd.Series(x).mask(rng.logistic(size=4000) < 1.5 * x - 0.8)

    def note_share(search, state, *_):
        shares.append(state.chain.codes[-1].mean())
        return []

    monkeypatch.setattr(module, "_search_again", note_share)
    for gaps in ("random", "informative"):
        learn(df, gaps=gaps).links()
    assert abs(shares[-1] - 0.5) < 0.03 < abs(shares[0] - 0.5)


def test_only_a_rule_decides_an_arc_into_a_triangle_in_a_fit_or_an_older_file(tmp_path):
    a, b, x, u, v = np.random.default_rng(0).normal(size=(5, ROWS))
    x += a + b
    u += x
    v += 2 * x - u
    df = pd.DataFrame({"a": a, "b": b, "x": x, "u": u, "v": v})
    fit = learn(df)
    assert link(fit, "a", "x")[1:6] == ("a", "x", 1, 1, False)
    assert "closely linked" in heading(next(own for own in fit._links() if own.source == "a"))
    assert link(learn(df.drop(columns="v")), "a", "x").decided
    assert link(learn(df, knowledge=bn.Knowledge(first=["a"])), "a", "x").decided
    links = fit.links()
    fit._keep(links=tuple(replace(own, decided=own.source in "ab") for own in fit._links()))
    fit.save(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(bn.load(tmp_path / "fit.json").links(), links)
