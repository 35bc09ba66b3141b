"""Each of the workbench's interactions in a real JupyterLab, and its exported page."""

import math
import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import bnwidget as bn
from tests.awkward import CHINESE, MARKUP, awkward_table
from tests.browser.parts import button, centre, drawn_arcs, drawn_nodes, node

pytestmark = pytest.mark.slow

SETUP = f"""
import sys, threading
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
import bnwidget as bn
from tests.awkward import awkward_table, run
from tests.widgets.test_questions import clinic
df = awkward_table()
"""
SAME_NETWORK = "run(bench.code, df=df)['fit'].network_ == bench.fit_.network_"
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.type)"


def press(output, name):
    output.get_by_role("button", name=name, exact=True).click()


def open_tab(output, name):
    output.get_by_role("tab", name=name).click()


def fill(output, label, text):
    field = output.get_by_role("textbox", name=label)
    field.fill(text)
    field.press("Enter")


def status(output):
    return output.locator(".tabs").get_by_role("status")


def finished(output):
    expect(status(output)).to_have_attribute("data-state", "done")


def learned(lab, arguments="df"):
    source = f"bench = bn.Workbench({arguments}); bench.learn(); bench.wait(); bench"
    output = lab.run(SETUP + source)
    finished(output)
    return output


def test_an_upload_past_the_message_limit_and_then_an_example(lab, tmp_path):
    output = lab.run(SETUP + "bench = bn.Workbench(); bench")
    (tmp_path / "empty.csv").touch()
    with lab.page.expect_file_chooser() as chooser:
        button(output, "Upload a table").click()
    chooser.value.set_files(tmp_path / "empty.csv")
    expect(output.get_by_role("alert")).to_contain_text("empty.csv")

    table = pd.DataFrame({"answer": ["yes", "no"] * 6_000, "essay": "x" * 1_000})
    table.to_csv(tmp_path / "large.csv", index=False)
    output.get_by_label("A table", exact=True).set_input_files(tmp_path / "large.csv")
    expect(output).to_contain_text("12,000 rows, 2 columns")
    expect(output.get_by_role("alert")).to_have_count(0)

    press(output, "Another table")
    button(output, "penguins").click()
    expect(output).to_contain_text("344 rows")
    assert "bn.datasets.table('penguins')" in lab.value("bench.code")


def test_roles_and_settings_reach_the_fit_and_typing_stays_out_of_the_notebook(lab):
    output = lab.run(SETUP + "bench = bn.Workbench(df); bench")
    cells = lab.page.evaluate(CELLS)
    output.get_by_label(f"Role of {CHINESE}").select_option("binned")
    expect(output.get_by_role("alert")).to_contain_text("cannot be binned")
    expect(output.get_by_label(f"Role of {CHINESE}")).to_have_value("states")
    output.get_by_label("Role of mass").select_option("weight")
    output.get_by_label("Role of wave").select_option("left out")
    press(output, "More settings of height")
    fill(output, "Bins", "2")
    expect(output.locator("[data-column=height] .states span")).to_have_count(2)
    output.get_by_label("A gap is a state").click()
    expect(output.locator("[data-column=height] .states span")).to_have_count(3)
    output.get_by_label("Read as missing").press_sequentially("dd; ab m")
    press(output, "First rows")
    expect(output.locator("td.empty")).to_have_count(int(awkward_table()[:12].isna().sum().sum()))
    assert lab.page.evaluate(CELLS) == cells

    output.get_by_label("Method", exact=True).select_option("Structural EM")
    fill(output, "Effort", "lots")
    press(output, "Learn")
    expect(output.get_by_role("alert")).to_contain_text("effort must be a whole number")
    fill(output, "Effort", "")
    fill(output, "Seed", "7")
    press(output, "Learn")
    finished(output)
    expect(output.get_by_role("alert")).to_have_count(0)
    assert lab.value("bench.fit_.title, bench.fit_.seed_") == "('Structural EM', 7)"
    assert lab.value("bench.fit_.columns['height'].missing") == "('dd', 'ab m')"
    assert lab.value(SAME_NETWORK) == "True"
    assert len(drawn_nodes(output)) == 5
    fill(output, "Seed", "8")
    expect(status(output)).to_contain_text("learn again")


def test_the_graph_grows_live_and_stop_keeps_it(lab):
    # Each iteration waits for the test, since a real fit is over before a click can land.
    gated = """
from unittest.mock import patch
from bnwidget.plan.plan import Plan
gate, real = threading.Semaphore(0), Plan.fit
def slow(plan, on_step):
    return real(plan, lambda step: gate.acquire(timeout=90) and on_step(step))
bench = bn.Workbench(df)
slowed = patch.object(Plan, "fit", slow); slowed.start()
bench"""
    output = lab.run(SETUP + gated)
    learn = centre(button(output, "Learn"))
    lab.page.mouse.click(*learn)
    expect(status(output)).to_have_text("Learning…")
    lab.page.mouse.click(*learn)  # The second half of a slow double click.
    lab.value("slowed.stop(), gate.release()")
    expect(status(output)).to_contain_text("iteration 0")
    tree = drawn_arcs(output, "[data-tone=added]")
    assert len(tree) >= 3
    lab.value("gate.release()")
    expect(status(output)).to_contain_text("iteration 1")
    assert not tree & drawn_arcs(output, "[data-tone=added]")
    press(output, "Stop")
    expect(status(output)).to_have_text("Stopping…")
    lab.value("gate.release()")
    expect(status(output)).to_contain_text("Stopped early")
    assert lab.value("bench.fit_.partial_, len(bench.fit_.history_)") == "(True, 3)"
    assert lab.value(SAME_NETWORK) == "True"

    lab.value("bench.learn(), bench.close()")
    expect(output.locator(".widget")).to_have_count(0)
    assert "bnwidget workbench" not in lab.value(
        "[thread.name for thread in threading.enumerate()]"
    )


def test_rules_on_arcs_with_a_refused_cycle_and_undo(lab):
    output = learned(lab)
    open_tab(output, "Graph")
    first = drawn_arcs(output)
    source, target = next(arc for arc in first if set(arc) == {CHINESE, "7"})

    def edit(action, rules):
        press(output, action)
        expect(output.locator(".chip")).to_have_count(rules)
        lab.wait_until("bench.wait() is None")
        finished(output)

    button(output, f"{source} → {target}").press("Enter")
    edit("Reverse", 1)
    assert lab.value(f"{target, source} in bench.fit_.network_.arcs") == "True"
    node(output, source).click()
    node(output, "height").click()
    edit("Require", 2)
    assert drawn_arcs(output, "[data-tone=accent]") == {(target, source), (source, "height")}

    output.get_by_label("Arc from").select_option("height")
    output.get_by_label("Arc to").select_option(target)
    press(output, "Require")
    expect(output.get_by_role("tabpanel").get_by_role("alert")).to_contain_text("form a cycle")
    edit("Forbid", 3)
    expect(output.get_by_role("alert")).to_have_count(0)
    assert lab.value(SAME_NETWORK) == "True"
    edit(f"Release the required arc {source} → height", 2)
    for rules in [3, 2, 1, 0]:
        edit("Undo", rules)
    assert drawn_arcs(output) == first
    expect(button(output, "Undo")).to_be_disabled()


def test_variables_can_be_put_first_or_last(lab):
    output = learned(lab)
    open_tab(output, "Graph")
    for prompt, name in [("Put first", "7"), ("Put first", CHINESE), ("Put last", "7")]:
        output.get_by_label(prompt).select_option(name)
    expect(output.locator(".chip")).to_have_text([f"first{CHINESE}×", "last7×"])
    lab.wait_until("bench.wait() is None")
    net = "bench.fit_.network_"
    assert lab.value(f"{net}.parents[{CHINESE!r}], {net}.children['7']") == "((), ())"
    assert lab.value(SAME_NETWORK) == "True"
    press(output, "Release 7 from being last")
    expect(output.locator(".chip")).to_have_count(1)


def test_a_forbidden_arc_is_drawn_beside_its_opposite_and_tiers_show(show):
    knowledge = bn.Knowledge([("height", 7)], [(7, "height")], tiers=[["wave"], ["height", 7]])
    bench = bn.Workbench(awkward_table(), knowledge=knowledge)
    bench.learn()
    bench.wait()
    bench.tab = "graph"
    page = show(bench)
    arcs = page.locator(""".arc[data-arc='["7","height"]'], .arc[data-arc='["height","7"]']""")
    first, second = (centre(arc.locator("circle[r='7']")) for arc in arcs.all())
    assert math.dist(first, second) > 13
    expect(page.locator(".state")).to_have_text(["tier 1 wave", "tier 2 height, 7"])


@pytest.mark.chromium
def test_a_sheet_cut_points_and_an_order_are_chosen_saved_and_restored(lab, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        awkward_table().to_excel(book, sheet_name="all", index=False)
        awkward_table()[[CHINESE, "height"]].dropna()[:200].to_excel(
            book, sheet_name="few", index=False
        )
    output = lab.run(SETUP + "bench = bn.Workbench(); bench")
    output.get_by_label("A table", exact=True).set_input_files(tmp_path / "book.xlsx")
    output.get_by_label("Sheet").select_option("few")
    expect(output).to_contain_text("200 rows")
    press(output, "More settings of height")
    fill(output, "cut points", "160, 175")
    states = output.locator("[data-column=height] .states span")
    expect(states).to_have_text(["<160", "160 to <175", "175+"])
    press(output, f"More settings of {CHINESE}")
    order = output.locator(".order .state")
    first, second, *rest = order.all_inner_texts()
    press(output, f"Move {second} earlier")
    expect(order).to_have_text([second, first, *rest])
    with lab.page.expect_download() as saved:
        press(output, "Save")
    press(output, "Undo")
    expect(order).to_have_text([first, second, *rest])
    output.get_by_label("Saved choices").set_input_files(saved.value.path())
    expect(order).to_have_text([second, first, *rest])
    assert lab.value(f"run(bench.code)['fit'].network_.states[{CHINESE!r}][0]") == repr(second)


def test_the_other_widgets_work_in_their_tabs(lab):
    output = learned(lab)
    open_tab(output, "Steps")
    button(output, "Next step").click()
    expect(output.get_by_role("slider")).to_have_value("1")
    press(output, "Learn")
    expect(output.get_by_role("slider")).to_have_value("0")
    output.get_by_role("tab", name="Steps").press("ArrowRight")
    node(output, CHINESE).locator(".bar").last.click()
    expect(output.locator(".chip")).to_contain_text("高")
    open_tab(output, "Compare")
    press(output, "Compare the methods")
    expect(output.locator(".view")).to_contain_text("Structural EM")


def test_questions_are_asked_by_clicking_and_a_direction_is_settled(lab):
    output = learned(lab, "clinic()")
    open_tab(output, "Links")
    button(output, "dose").first.click()
    expect(output).to_contain_text("link (size 0.")

    open_tab(output, "Answers")
    output.get_by_label("Column", exact=True).select_option("cured")
    output.get_by_label("among").select_option("dose")
    fill(output, "dose is", "plenty")
    expect(output.get_by_role("alert")).to_contain_text("takes a number, or a range")
    fill(output, "dose is", "10+")
    expect(output.locator(".answer h3")).to_have_text("cured where dose ≥ 10")
    shown = float(output.locator(".intervals tbody tr").last.locator("td").nth(1).inner_text()[:-1])
    asked = "bench.fit_.query('cured', {'dose': slice(10, None)})"
    assert shown == pytest.approx(
        float(lab.value(f"float({asked}.estimate['yes'])")) * 100, abs=0.05
    )

    open_tab(output, "Effects")
    output.get_by_label("Outcome").select_option("cured")
    output.get_by_label("Exposure").select_option("dose")
    press(output, "Ask")
    expect(output.locator(".answer")).to_contain_text("which the data do not decide")
    press(output, "dose → cured")
    expect(output.locator(".answer")).to_contain_text("a change of")

    open_tab(output, "Sensitivity")
    output.get_by_label("Outcome").select_option("dose")
    output.get_by_label("Gaps in").select_option("dose")
    press(output, "Ask")
    expect(output.locator(".curve .middle").first).to_be_visible()
    open_tab(output, "Answers")
    expect(output.get_by_role("textbox", name="dose is")).to_have_value("10+")
    open_tab(output, "Export")
    expect(output.locator("pre")).to_contain_text("sensitivity = fit.sensitivity('dose'")


def test_a_time_column_brings_the_timeline(lab):
    output = lab.run(SETUP + "bench = bn.Workbench(df); bench")
    output.get_by_label("Role of wave").select_option("time")
    fill(output, "Classes", "2")
    press(output, "Learn")
    open_tab(output, "Timeline")
    expect(output.locator(".view")).to_contain_text("2010")
    expect(output.get_by_role("tab", name="Steps")).to_have_count(0)
    assert lab.value(SAME_NETWORK) == "True"


@pytest.mark.chromium
def test_downloads(lab, tmp_path):
    output = learned(lab)
    open_tab(output, "Export")
    expect(output.locator("pre")).to_contain_text("bn.BNGS(random_state=0).fit(df)")
    for label in ["Report", "BIF", "PDF"]:
        with lab.page.expect_download() as download:
            button(output, label).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert "How to repeat it" in (tmp_path / "report.html").read_text("utf-8")
    assert CHINESE in bn.read_network(tmp_path / "network.bif").nodes
    assert (tmp_path / "network.pdf").read_bytes().startswith(b"%PDF")


def test_the_magics(lab):
    lab.run(SETUP + "%load_ext bnwidget")
    expect(lab.run("%bnwidget df")).to_contain_text("400 rows")
    for cell in ["%bngs df", "steps = %bngs df"]:
        expect(button(lab.run(cell), "Next step")).to_have_count(1)
    expect(lab.run("%bngs?")).to_contain_text("step through how it was found")


def test_an_export_keeps_text_as_text_names_its_controls_and_says_why_they_are_off(show):
    bench = bn.Workbench(awkward_table())
    bench.require(MARKUP, "height")
    bench.wait()
    page = show(bench, width=700)
    widget = page.locator(".widget").first
    expect(button(widget, "Learn").first).to_be_disabled()
    expect(widget).to_contain_text("no kernel")
    for tab in ["Data", "Graph", "Export"]:
        open_tab(widget, tab)
        expect(widget.get_by_role("tabpanel")).to_contain_text("</script><img src=x")
        tree = widget.aria_snapshot()
        controls = re.findall(r"- '?(?:button|combobox|textbox|checkbox|tab)\b(.*)", tree)
        assert len(controls) > 8
        assert [name for name in controls if not name.startswith(' "')] == []
        assert widget.evaluate("widget => widget.scrollWidth <= widget.clientWidth")
    open_tab(widget, "Steps")
    button(page, "Next step").click()
    expect(page.get_by_role("slider")).to_have_value("1")
    assert page.evaluate("window.hacked") is None
