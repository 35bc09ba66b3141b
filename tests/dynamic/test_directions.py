from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget.dynamic import directions
from bnwidget.dynamic.directions import decided
from bnwidget.dynamic.unrolling import node_at
from bnwidget.views.draw.arcs import arc_marks
from bnwidget.widgets.workbench.scene import result_marks
from tests.dynamic.planted import planted, quick, skeleton

COLLIDER = {("a", "c"), ("b", "c")}


def rows(size=3000):
    """a -> c <- b, which the data can direct, and x - y, which they cannot."""
    rng = np.random.default_rng(0)
    a, b, x = rng.random((3, size)) < 0.5
    c, y = rng.random(size) < 0.1 + 0.4 * a + 0.4 * b, x ^ (rng.random(size) < 0.2)
    return pd.DataFrame({"a": a, "b": b, "c": c, "x": x, "y": y, "year": np.arange(size) % 2})


@pytest.fixture
def dbn():
    return quick(states=1).fit(rows(), "year")


def filled(marks):
    return {(mark.source, mark.target) for mark in marks.arcs if not mark.hollow}


def test_every_view_decides_a_collider_and_not_a_lone_arc(dbn):
    assert skeleton(dbn.slice(0).arcs) == skeleton([*COLLIDER, "xy"])
    assert decided(dbn)[0] == decided(dbn)[1] == filled(result_marks(dbn)) == COLLIDER
    drawn = bn.TimelineView(dbn).scene["slices"][1]["arcs"]
    assert {(arc["source"], arc["target"]) for arc in drawn if not arc.get("hollow")} == COLLIDER
    unrolled = {arc for arc in filled(arc_marks(dbn)) if not arc[0].startswith("H")}
    assert unrolled == {(node_at(a, t), node_at(b, t)) for a, b in COLLIDER for t in (0, 1)}


def test_a_collider_that_the_resamples_do_not_bear_out_is_undecided(dbn, monkeypatch):
    links = bn.BNGS._links
    monkeypatch.setattr(
        bn.BNGS, "_links", lambda fit: [replace(link, decided=False) for link in links(fit)]
    )
    assert set(dbn.slice(0).arcs) > COLLIDER
    assert not decided(dbn)[0]


def test_directions_are_resampled_once_and_saved(dbn, tmp_path, monkeypatch):
    dbn.save(tmp_path / "fit.json")
    monkeypatch.delattr(directions, "resampled")
    assert decided(bn.load(tmp_path / "fit.json"))[1] == decided(dbn)[1] == COLLIDER


def test_only_rules_decide_where_nothing_is_resampled():
    known = bn.Knowledge(last=["y"])
    printed = quick(states=1, structure="entropy", knowledge=known).fit(rows(), "year")
    stopped = quick(states=1, knowledge=known).fit(rows(), "year", on_iteration=lambda _: True)
    for fit in (printed, stopped):
        assert decided(fit)[0] == {("x", "y")}
        assert "direction not resampled" in bn.TimelineView(fit).to_svg()


def test_a_change_has_an_arrow_only_if_its_direction_is_decided():
    waves = planted(0)[0][["d", "e", "year"]]
    free = quick(states=1, structure="entropy").fit(waves, "year")
    assert any(f"2002: {arc} appears" in free.summary() for arc in ("d – e", "e – d"))
    known = quick(states=1, knowledge=bn.Knowledge(first=["d"])).fit(waves, "year")
    assert "2002: d -> e appears" in known.summary()
    backwards = known.clone().fit(waves.assign(year=-waves["year"]), "year")
    assert "-2001: d -> e vanishes" in backwards.summary()


def test_a_second_fit_forgets_the_first(dbn):
    dbn.profile(0)
    assert decided(dbn)[0]
    dbn.fit(rows()[["x", "y", "year"]], "year")
    assert set(dbn.profile(0).index.get_level_values("variable")) == {"x", "y"}
    assert not decided(dbn)[0]
