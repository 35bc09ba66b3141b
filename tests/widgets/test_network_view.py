import json
from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget.data.variable import Variable
from bnwidget.widgets.base import SAVED

ASIA = bn.datasets.network("asia")


@pytest.fixture(scope="module")
def typed():
    table = pd.DataFrame({"size": range(400), "big": [False] * 200 + [True] * 200, 7: [1, 2] * 200})
    return bn.BNGS(random_state=0, progress=False).fit(table.assign(size=table["size"] * 1.37))


def test_evidence_keeps_the_user_s_labels_on_both_ways(typed):
    view = bn.NetworkView(typed, evidence={"size": 1e6, 7: 2, "big": None})
    bins = len(typed.network_.states["size"])
    assert view.get_state()["evidence"] == [["size", bins - 1], ["7", 1]]
    assert view.marginals()["big"].idxmax()
    json.dumps(view.get_state(), allow_nan=False)

    view.set_state({"evidence": [["big", typed.network_.states["big"].index(False)]]})
    assert view.evidence == {"big": False}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evidence": {"smok": "yes"}}, "smok"),
        ({"evidence": {"smoke": "maybe"}}, "maybe"),
        ({"do": ["smoke"]}, "do must be a dict"),
        ({"selected": "nobody"}, "nobody"),
        ({"selected_arc": ("lung", "smoke")}, "no arc"),
        ({"positions": {"lung": (1, float("nan"))}}, "two numbers"),
        ({"between": ("lung", "lung")}, "two different nodes"),
        ({"mode": "dance"}, "mode must be"),
        ({"beliefs": "yes"}, "True or False"),
        ({"groups": {"a": "lung", "b": ["lung"]}}, "two groups"),
        ({"colour": "red"}, "no setting 'colour'"),
        ({"strength": pd.DataFrame({"source": []})}, "arc_strength"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(bn.BNWidgetError, match=message):
        bn.NetworkView(ASIA, **settings)


def test_only_a_network_or_a_fit_can_be_explored():
    with pytest.raises(bn.SettingError, match="not a DataFrame"):
        bn.NetworkView(pd.DataFrame())
    with pytest.raises(bn.NotFittedError):
        bn.NetworkView(bn.BNGS())


def test_a_picture_keeps_beliefs_positions_and_groups():
    view = bn.NetworkView(ASIA, evidence={"smoke": "yes"}, positions={"lung": (900, 40)})
    svg = fromstring(view.to_svg(legend=True, groups={"<Causes>": ["smoke", "asia"]}))
    assert {"10.0%", "observed", "<Causes>", "direction undecided"} <= set(svg.itertext())
    assert next(text.get("x") for text in svg.findall(".//{*}text") if text.text == "lung") == "900"
    assert len(svg.findall(".//{*}rect[@fill='#0072b2']")) == 3


def test_a_large_picture_spreads_its_dragged_nodes_to_make_room_for_bars():
    view = bn.NetworkView(bn.datasets.network("alarm"), beliefs=True, positions={"BP": (-300, 0)})
    frames = fromstring(view.to_svg()).findall(".//{*}rect[@rx='6']")
    boxes = [[float(frame.get(key)) for key in ("x", "y", "width", "height")] for frame in frames]
    assert min(boxes) == boxes[view.network.nodes.index("BP")]
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y


def test_the_scene_of_a_network_with_huge_tables_stays_small():
    variables = [Variable(name, tuple(range(8))) for name in "abcdefg"]
    parents = dict.fromkeys("abcdef", ()) | {"g": tuple("abcdef")}
    tables = {name: np.full([8] * (len(own) + 1), 1 / 8) for name, own in parents.items()}
    view = bn.NetworkView(bn.Network(variables, parents, tables))
    assert len(json.dumps(view.get_state(), allow_nan=False)) < 1_000_000


def test_a_live_widget_carries_a_picture_and_a_standalone_one_needs_no_model():
    view = bn.NetworkView(ASIA)
    live, _ = view._repr_mimebundle_()
    assert "<img" in live["text/html"]
    assert "8 nodes" in live["text/plain"]
    bn.standalone()
    try:
        alone, _ = view._repr_mimebundle_()
    finally:
        bn.standalone(False)
    assert set(live) - set(alone) == {"application/vnd.jupyter.widget-view+json", SAVED}


def test_sampled_beliefs_say_so_and_their_margin_holds(monkeypatch):
    exact = ASIA.marginals({"dysp": "yes"})
    assert "Approximate" not in bn.NetworkView(ASIA, evidence={"dysp": "yes"}).to_svg()
    monkeypatch.setattr("bnwidget.network.estimates.QUERY_CELLS", 1)
    monkeypatch.setattr("bnwidget.views.scenes.answers.MAX_TABLE_CELLS", 1)
    view = bn.NetworkView(bn.datasets.network("asia"), evidence={"dysp": "yes"})
    answer = view._posterior
    assert answer["caveat"] in view.to_svg()
    margin = float(answer["caveat"].partition("about ")[2].split()[0])
    for node, shares in zip(ASIA.nodes, answer["probabilities"], strict=True):
        assert shares == pytest.approx(exact[node].tolist(), abs=1.5 * margin / 100)
