import json
from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

import bnwidget as bn
from bnwidget.dynamic.directions import decided
from bnwidget.views.draw.timeline_layout import DOT, TimelineLayout
from tests.dynamic.planted import followed, planted, quick

MARKUP = "<b>&amp;$x$"


@pytest.fixture(scope="module", params=["pooled", "staged"])
def dbn(request):
    rows = planted(0, rows=300)[0].rename(columns={"m3": MARKUP})
    rows[MARKUP] = [f"{MARKUP}{value}" for value in (rows["year"] > 2001) * rows[MARKUP]]
    rows["year"] = [f"{MARKUP}{year}" for year in rows["year"]]
    return quick(transfer=request.param, states="bic", max_states=3).fit(rows, "year")


def test_the_picture_is_svg_with_every_name_as_text(dbn):
    texts = {element.text for element in fromstring(bn.TimelineView(dbn).to_svg()).iter()}
    assert {MARKUP, f"{MARKUP}2000", "m0"} <= texts
    assert any("(+) appears" in (text or "") for text in texts) == any(
        c.kind == "appears" for c in dbn.changes_
    )
    assert "data:image/svg+xml" in dbn._repr_mimebundle_()["text/html"]


def test_figures_escape_names(dbn):
    for figure in dbn.figures().values():
        text = json.dumps(json.loads(figure.to_json()))
        assert "<b>" not in text
        assert "$x$" not in text
    assert "&#60;b&#62;" in dbn.figures()["trends"].layout.annotations[0].text


def test_flows_add_up_to_the_class_sizes(dbn):
    figure = dbn.figures()["flows"]
    link = figure.data[0].link
    sizes = [size for transfer in dbn.transfers_[:-1] for size in transfer.sizes]
    np.testing.assert_allclose(np.bincount(link.source, link.value), sizes, atol=1e-3)
    assert "not observed transitions" in figure.layout.title.text


def test_the_papers_figures_show_the_fits_own_numbers(dbn):
    figures, first = dbn.figures(), dbn.transfers_[0]
    np.testing.assert_allclose(figures["convergence"].data[0].y, first.traces[0].changed, atol=1e-4)
    curve, ring = figures["states"].data[:2]
    np.testing.assert_allclose(curve.y, [score.oea for score in first.scores], atol=1e-4)
    assert ring.x == (len(first.classes),)


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
@pytest.mark.parametrize("transfer", ["pooled", "staged"])
def test_the_smallest_fits_can_be_shown(columns, transfer):
    rows = planted(0, slices=2, rows=10)[0][[*columns, "year"]].assign(constant="x")
    dbn = bn.TransferDBN(transfer=transfer, max_states=3, random_state=0).fit(rows, "year")
    assert "constant" in bn.TimelineView(dbn).to_html()
    assert sum(dbn.figures()["flows"].data[0].link.value) == pytest.approx(1, abs=1e-3)


def test_26_variables_in_6_slices_fit_a_notebook_without_touching():
    rows = bn.drifting_slices(bn.datasets.network("insurance"), 6, 150, random_state=0)
    dbn = quick(states=2, starts=1).fit(rows.drop(columns="Theft"), "time")
    layout = TimelineLayout.of(dbn)
    points = np.array(list(layout.small.positions.values()))
    assert min(np.linalg.norm(a - b) for a, b in combinations(points, 2)) > DOT
    assert layout.strip["width"] < 1800


def test_the_picture_of_eight_slices_needs_no_shrinking():
    rows = bn.drifting_slices(bn.datasets.network("asia"), 8, 100, random_state=0)
    picture = fromstring(bn.TimelineView(quick(states=2).fit(rows, "time")).to_svg())
    assert float(picture.get("width")) < 1020
    assert set("01234567") <= {element.text for element in picture.iter()}


def test_a_direction_is_undecided_unless_the_past_or_knowledge_settles_it():
    def dashed(dbn, t):
        arcs = bn.TimelineView(dbn).scene["slices"][t]["arcs"]
        return {frozenset([arc["source"], arc["target"]]) for arc in arcs if arc.get("hollow")}

    rows = planted(0, slices=2)[0][["a", "b", "c", "year"]]
    assert dashed(quick(states=1).fit(rows, "year"), 0) == {frozenset("ab"), frozenset("bc")}
    knowing = quick(states=1, knowledge=bn.Knowledge(last=["c"])).fit(rows, "year")
    assert dashed(knowing, 0) == {frozenset("ab")}
    panel = quick(states=1).fit(followed(0)[["person", "year", "job", "pay"]], "year")
    assert decided(panel)[2001] == {("job", "pay")}
    assert not dashed(panel, 1)


def test_traits_are_checked(dbn):
    view = bn.TimelineView(dbn, time=dbn.times_[2], selected=MARKUP, selected_class=np.int64(2))
    assert view.get_state(["time", "selected_class"]) == {"time": 2, "selected_class": 2}
    for trait in ("time", "since", "selected", "selected_class", "person"):
        with pytest.raises(bn.BNWidgetError, match="99"):
            setattr(view, trait, 99)
    for person, words in [({"m9": 1}, "person names 'm9'"), ({"a": 7}, "'a' has no state 7")]:
        with pytest.raises(bn.BNWidgetError, match=words):
            view.person = person
    with pytest.raises(bn.SettingError, match="fitted TransferDBN"):
        bn.TimelineView(dbn.network_)
    with pytest.raises(bn.NotFittedError):
        bn.TimelineView(bn.TransferDBN())
