"""What the explorer does in the browser alone."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import bnwidget as bn
from tests.browser.parts import button, centre, drag, drawn_arcs, drawn_nodes, node

ASIA = bn.datasets.network("asia")
ALARM = bn.datasets.network("alarm")


def test_undecided_arcs_are_dashed(show):
    page = show(bn.NetworkView(ASIA))
    assert drawn_arcs(page) == set(ASIA.arcs)
    undecided = {("asia", "tub"), ("smoke", "lung"), ("smoke", "bronc")}
    assert drawn_arcs(page, ":has([stroke-dasharray])") == undecided


def test_a_click_shows_the_table_row_by_row(show):
    page = show(bn.NetworkView(ALARM))
    node(page, "PRESS").click()
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert rows == [
        [*given, *(f"{100 * value:.1f}%" for value in row)]
        for given, row in ALARM.cpt("PRESS").iterrows()
    ]


def test_pan_zoom_drag_and_fit(show):
    page = show(bn.NetworkView(ASIA))
    lung, asia = node(page, "lung"), node(page, "asia")
    home, (x, y) = lung.bounding_box(), centre(lung)
    drag(page, (60, 200), 40, 20)
    assert centre(lung) == pytest.approx((x + 40, y + 20), abs=1)

    camera = page.locator(".camera").get_attribute("transform")
    page.mouse.move(x + 40, y + 20)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page.locator(".camera")).not_to_have_attribute("transform", camera)
    assert lung.bounding_box()["width"] > 1.1 * home["width"]
    assert centre(lung) == pytest.approx((x + 40, y + 20), abs=1.5)

    button(page, "Fit the graph").click()
    still = centre(asia)
    assert centre(lung) == pytest.approx((x, y), abs=1)
    drag(page, (x, y), 200, 0)
    assert centre(lung) == pytest.approx((x + 200, y), abs=1.5)
    assert centre(asia) == still


def test_a_dragged_node_s_arcs_go_round_other_nodes(show):
    in_line = {"asia": (-300, 0), "xray": (-300, 100), "tub": (-300, 200)}
    page = show(bn.NetworkView(ASIA, positions=in_line))
    line = page.locator(""".arc[data-arc='["asia","tub"]'] path""").last
    level = line.evaluate("path => path.getPointAtLength(path.getTotalLength() / 2).x")
    assert abs(level + 300) > node(page, "xray").evaluate("node => node.getBBox().width") / 2


def test_search_lights_matches_and_enter_selects_the_best(show):
    page = show(bn.NetworkView(ALARM))
    page.get_by_role("searchbox").fill("hr")
    assert drawn_nodes(page, "[data-tone=accent]") == {"HR", "HRBP", "HREKG", "HRSAT"}
    page.keyboard.press("Enter")
    expect(page.locator(".panel h3")).to_have_text("HR")


def test_the_markov_blanket_is_lit_and_named(show):
    page = show(bn.NetworkView(ASIA))
    button(page, "Markov blanket").click()
    node(page, "lung").click()
    assert drawn_nodes(page, ":not([opacity])") == {"lung", "smoke", "either", "tub"}
    expect(node(page, "tub")).to_contain_text("co-parent")


def test_the_keyboard_reaches_nodes_and_arcs(show):
    page = show(bn.NetworkView(ASIA))
    button(page, "Full screen").focus()
    for key in ["Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".panel h3")).to_have_text("tub")
    for key in ["]", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".panel h3")).to_have_text("asia – tub")
    page.keyboard.press("Escape")
    expect(page.locator(".panel h3")).to_have_count(0)


def test_stronger_arcs_are_wider(show):
    strength = pd.DataFrame(
        [("smoke", "lung", 1.0, 0.9, 700), ("tub", "asia", 0.4, 0.75, 650)],
        columns=["source", "target", "presence", "direction", "rows_seen"],
    )
    page = show(bn.NetworkView(ASIA, strength=strength, selected_arc=("asia", "tub")))

    def width(arc):
        line = page.locator(f".arc:has(title:has-text('{arc}')) path").last
        return float(line.get_attribute("stroke-width"))

    assert width("smoke → lung") > width("asia → tub") > width("either → xray")
    expect(page.locator(".panel")).to_contain_text("40% of resamples, pointing this way in 25%")


@pytest.mark.chromium
def test_the_view_downloads_as_svg_and_png(show):
    page = show(bn.NetworkView(ASIA, evidence={"smoke": "yes"}))
    with page.expect_download() as svg:
        button(page, "SVG").click()
    assert {"lung", "10.0%"} <= set(ElementTree.parse(svg.value.path()).getroot().itertext())
    with page.expect_download() as png:
        button(page, "PNG").click()
    image = Image.open(png.value.path()).convert("L")
    darkest, lightest = image.getextrema()
    assert image.width > 2000
    assert darkest < 60 < 250 < lightest


@pytest.mark.chromium
def test_a_download_has_the_legend_and_beliefs_that_were_listed_beside_the_graph(show):
    view = bn.NetworkView(ALARM, evidence={"BP": "LOW"}, groups={"Heart": ["HR", "CO"]})
    page = show(view)
    with page.expect_download() as svg:
        button(page, "SVG").click()
    words = set(ElementTree.parse(svg.value.path()).getroot().itertext())
    assert {
        "Heart",
        "direction fixed by the graph",
        f"{view.marginals()['TPR']['LOW']:.1%}",
    } <= words


def test_a_long_table_s_rows_can_be_picked_by_their_parents(show):
    page = show(bn.NetworkView(ALARM, selected="CATECHOL"))
    page.get_by_label("Rows where TPR is").select_option("TPR: HIGH")
    rows = page.locator("tbody tr td:last-child").all_inner_texts()
    high = ALARM.cpt("CATECHOL").xs("HIGH", level="TPR").iloc[:, -1]
    assert rows == [f"{value:.1%}" for value in high]


def test_a_question_s_wording_shows_and_can_be_searched(show):
    asked = [
        replace(v, wording="Do you <i>ever</i> light up?" * (v.name == "smoke"))
        for v in ASIA.variables.values()
    ]
    page = show(bn.NetworkView(bn.Network(asked, ASIA.parents, ASIA.tables)))
    page.get_by_role("searchbox").fill("light up")
    page.keyboard.press("Enter")
    expect(page.locator(".panel header")).to_have_text("smokeDo you <i>ever</i> light up?")


def test_an_intervention_on_an_end_of_an_undecided_arc_says_so(show):
    page = show(bn.NetworkView(ASIA, do={"lung": "yes"}))
    expect(page.locator(".guess")).to_contain_text("The direction of smoke – lung is undecided")
    expect(show(bn.NetworkView(ASIA, do={"xray": "yes"})).locator(".guess")).to_have_count(0)


def test_the_states_that_a_node_has_no_room_for_show_their_share(show):
    shares = dict(zip("abcdefghij", [0.05] * 8 + [0.1, 0.5], strict=True))
    view = bn.NetworkView(bn.Network.from_tables([], {"x": shares}), beliefs=True)
    expect(show(view).locator(".rest text")).to_have_text(["2 more", "60.0%"])
    assert ">60.0%<" in view.to_svg()
