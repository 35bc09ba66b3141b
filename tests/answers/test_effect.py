"""`fit.effect` and its adjustment sets, on graphs whose effects are known."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import bnwidget as bn
from bnwidget.answers.links import wary_of_triangles
from bnwidget.answers.questions.adjustment import Orientations
from bnwidget.learn.result import Link


def confounded(rows=2000, seed=0):
    """x moves y by 0.5 directly, and by 0.5 more through m."""
    z, x, m, y = np.random.default_rng(seed).normal(size=(4, rows))
    x += z
    m += x
    return pd.DataFrame({"z": z, "x": x, "m": m, "y": y + (x + m) / 2 + 2 * z}).round(3)


def learn(df, cluster=None, weights=None, **knowledge):
    learner = bn.BNGS(random_state=0, progress=False, knowledge=bn.Knowledge(**knowledge))
    return learner.fit(df, cluster=cluster, weights=weights)


ORDER = {"tiers": [["z"], ["x"], ["m"], ["y"]]}


@pytest.fixture(scope="module")
def ordered():
    return learn(confounded(), **ORDER)


def test_it_adjusts_for_the_confounder_and_not_the_mediator(ordered):
    answer = ordered.effect("y", "x", between=(-1, 1))
    row, peer = answer.loc["mean"], smf.ols("y ~ x + z", ordered.data_).fit()
    assert (answer.attrs["adjusted_for"], answer.attrs["decided"]) == (["z"], True)
    assert row["low"] < 2 < row["high"]
    assert row["estimate"] == pytest.approx(2 * peer.params["x"], abs=0.08)
    assert 1 <= (row["high"] - row["low"]) / (2 * 2 * 1.96 * peer.bse["x"]) < 1.6
    assert row["second"] - row["first"] == pytest.approx(row["estimate"])
    assert "Adjusted for z." in answer.attrs["sentences"]
    assert json.loads(json.dumps(answer.attrs)) == answer.attrs


def test_a_given_list_is_used_as_it_is(ordered):
    direct = ordered.effect("y", "x", (-1, 1), adjust=["m", "z"]).loc["mean"]
    assert direct["low"] < 1 < direct["high"]
    assert ordered.effect("y", "x", (-1, 1), adjust=[]).loc["mean", "low"] > 3.5


def test_nothing_changes_what_came_before_it(ordered):
    answer = ordered.effect("z", "y")
    assert not answer[["estimate", "low", "high"]].to_numpy().any()
    assert "knowledge" in repr(answer)


def test_an_undecided_arc_gives_a_range_and_is_named():
    df = confounded()[["z", "x"]]
    for outcome, exposure, slope in (("x", "z", 1), ("z", "x", 0.5)):
        answer = learn(df).effect(outcome, exposure, (0, 1))
        row = answer.loc["mean"]
        assert (answer.attrs["decided"], answer.attrs["undecided"]) == (
            False,
            [[exposure, outcome]],
        )
        assert (row["low"], row["least"], row["most"]) == (0, 0, pytest.approx(slope, abs=0.1))
    assert learn(df, first=["z"]).effect("x", "z", (0, 1)).attrs["decided"]


def test_a_column_that_may_confound_or_mediate_is_named():
    answer = learn(confounded().drop(columns="m"), last=["y"]).effect("y", "x", (-1, 1))
    assert answer.attrs["undecided"] == [["x", "z"]]
    assert answer.loc["mean", ["least", "most"]].tolist() == pytest.approx([2, 4], abs=0.25)
    assert {case["supposing"] for case in answer.attrs["cases"]} == {"z → x", "x → z"}


def test_a_discrete_effect_with_gaps_matches_the_true_intervention():
    rows = {("a", "no"): 0.1, ("a", "yes"): 0.6, ("b", "no"): 0.7, ("b", "yes"): 0.6}
    net = bn.Network.from_tables(
        [("z", "x"), ("z", "y"), ("x", "y")],
        {
            "z": {"a": 0.6, "b": 0.4},
            "x": {"a": {"no": 0.85, "yes": 0.15}, "b": {"no": 0.25, "yes": 0.75}},
            "y": {key: {"no": 1 - p, "yes": p} for key, p in rows.items()},
        },
    )
    df = bn.hide(net.sample(4000, 0), 0.15, random_state=0)
    row = learn(df, first=["z"], last=["y"]).effect("y", "x", ("no", "yes")).loc["yes"]
    assert row["low"] < 0.6 * 0.5 - 0.4 * 0.1 < row["high"] < row["low"] + 0.13


def test_weights_say_whose_effect_it_is_and_clusters_count_once():
    df = confounded(600)[["z", "x"]].assign(person=range(600), z=lambda t: t["z"] > 0)
    df["y"] = df["x"] * df["z"] * 2 + np.random.default_rng(1).normal(size=600)
    plain, order = df.drop(columns="person"), {"first": ["z"], "last": ["y"]}
    once, weighted, repeated = (
        fit.effect("y", "x", (-0.5, 0.5)).loc["mean"]
        for fit in (
            learn(plain, **order),
            learn(plain, weights=np.where(df["z"], 9, 1), **order),
            learn(pd.concat([df] * 5, ignore_index=True), cluster="person", **order),
        )
    )
    assert once["low"] < 1 < once["high"] < weighted["low"] < 1.8 < weighted["high"]
    assert repeated["high"] - repeated["low"] == pytest.approx(once["high"] - once["low"], rel=0.15)


@pytest.mark.parametrize("seed", range(30))
def test_the_true_orientation_is_tried_and_its_set_blocks_every_back_door(seed):
    rng, names = np.random.default_rng(seed), list("abcdefg")
    truth = nx.DiGraph([(a, b) for a in names for b in names if a < b and rng.random() < 0.4])
    truth.add_nodes_from(names)
    decided = rng.random(len(truth.edges)) < 0.5
    arcs = [
        arc if own or rng.random() < 0.5 else arc[::-1]
        for arc, own in zip(truth.edges, decided, strict=True)
    ]
    # Some decided arcs are left open, as a triangle would leave them.
    links = wary_of_triangles(
        [
            Link(*arc, 1.0, 1.0 if own else 0.5, own, 0, 0.5, "", True)
            for arc, own in zip(arcs, decided, strict=True)
        ]
    )
    df = pd.DataFrame(rng.choice(["u", "v"], (60, 7)), columns=names)
    table = bn.prepare(df).encode(df)
    for exposure, outcome in (rng.choice(names, 2, replace=False).tolist() for _ in range(8)):
        graph = Orientations(links, None, table, exposure, outcome)
        chosen = set(graph.open) & set(truth.predecessors(exposure))
        if graph.reversed(chosen):
            assert not nx.has_path(truth, exposure, outcome)
            continue
        adjusted, cut = set(graph.adjusted(chosen)), truth.copy()
        cut.remove_edges_from(list(truth.out_edges(exposure)))
        assert not adjusted & nx.descendants(truth, exposure)
        assert nx.is_d_separator(cut, exposure, outcome, adjusted)


@pytest.mark.parametrize(
    ("asked", "error", "words"),
    [
        ({"exposure": "y"}, bn.SettingError, "both the outcome"),
        ({"between": (1, 1)}, bn.SettingError, "differ"),
        ({"between": 1}, bn.SettingError, "two values"),
        ({"between": (0, None)}, bn.SettingError, "gap"),
        ({"between": (0, 99)}, bn.DataError, "run from"),
        ({"adjust": ["y"]}, bn.SettingError, "cannot be adjusted"),
    ],
)
def test_bad_questions(ordered, asked, error, words):
    with pytest.raises(error, match=words):
        ordered.effect(**{"outcome": "y", "exposure": "x", **asked})


def test_a_copy_has_the_effect_of_its_original():
    df = confounded().assign(twin=lambda table: table["x"])
    fit = learn(df, first=["z"], last=["y"], forbidden=[("m", "x"), ("m", "twin")])
    original, copy = (fit.effect("y", name, (-1, 1)) for name in ("x", "twin"))
    assert copy.attrs["adjusted_for"] == ["z"]
    pd.testing.assert_frame_equal(original, copy)


def test_an_association_too_weak_for_an_arc_has_no_direction():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    x = np.sign(x)
    noise -= np.polyfit(x, noise, 1)[0] * x
    fit = learn(pd.DataFrame({"x": x, "y": noise + 0.05 * x}))
    answer = fit.effect("y", "x", (-1, 1))
    assert not fit.network_.arcs
    assert answer.attrs["undecided"] == [["x", "y"]]
    assert answer.loc["mean", "low"] == 0 < answer.attrs["cases"][0]["low"][0]


def test_a_direction_that_rests_on_two_paths_cancelling_is_not_trusted():
    """a lowers y as much as it raises it through x, so a → x ← y fits as well as the truth."""
    a, x, y, u, v = np.random.default_rng(0).normal(size=(5, 3000))
    x += a
    y += x - a
    u += x
    v += 2 * x - u
    fit = learn(pd.DataFrame({"a": a, "x": x, "y": y, "u": u, "v": v}).round(3))
    assert ("y", "x") in fit.network_.arcs
    answer = fit.effect("y", "x", between=(0, 1))
    assert answer.loc["mean", "low"] < 1 < answer.loc["mean", "high"]
    assert ["x", "y"] in answer.attrs["undecided"]
    assert "Resamples agree on" in repr(answer)
