"""The stepper in a real JupyterLab, and how widgets get on with the notebook and each other."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.parts import button, centre, drawn_arcs, node

pytestmark = pytest.mark.slow

FIT = """
import bnwidget as bn
asia = bn.datasets.network("asia")
table = bn.hide(asia.sample(1000, random_state=0), 0.2, random_state=1)
fit = bn.BNGS(random_state=0, max_iter=4, progress=False).fit(table)
"""
NOTEBOOK = "jupyterapp.shell.currentWidget.content"


def test_the_stepper_follows_keys_clicks_and_python(lab):
    output = lab.run(FIT + "stepper = bn.RepairStepper(fit, truth=asia); stepper")
    expect(output.locator("h3")).to_have_text("Fill the gaps at random")
    button(output, "Next step").click()
    lab.page.keyboard.press("ArrowRight")
    expect(output.locator("h3")).to_have_text("Iteration 1: repair the gaps")
    lab.wait_until("stepper.step == 2")
    output.locator("button.gap").first.click()
    expect(output.locator(".draw")).to_contain_text("Drawn given its Markov blanket")

    lab.run("stepper.step = -1")
    expect(output.locator("h3")).to_have_text("The learned network")
    button(output, "Wrong arcs").click()
    assert repr(sorted(drawn_arcs(output))) == lab.value("str(sorted(fit.network_.arcs))")[1:-1]


def test_a_fit_alone_is_a_picture_with_a_summary(lab):
    output = lab.run(FIT + "fit")
    expect(output).to_contain_text("8 nodes")
    assert output.locator("img").bounding_box()["height"] > 100


def test_widgets_pictures_and_plots_follow_the_theme(lab):
    output = lab.run(FIT + "display(bn.RepairStepper(fit), bn.missingness(table), fit)")
    widget, plot = output.locator(".widget"), output.locator(".js-plotly-plot")
    for name in ["Dark", "Light"]:
        lab.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(widget).to_have_attribute("data-theme", name.lower())
        for fixed in [plot, output.get_by_alt_text("8 nodes")]:
            expect(fixed).to_have_css("filter", re.compile("invert" if name == "Dark" else "none"))
    expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)


def test_two_views_of_one_widget_agree_and_outlive_each_other(lab):
    first = lab.run(FIT + "stepper = bn.RepairStepper(fit, grid=False); stepper")
    second = lab.run("stepper")
    button(second, "Next step").click()
    expect(first.get_by_role("slider")).to_have_value("1")
    lab.command("notebook:clear-cell-output")
    expect(second.locator(".widget")).to_have_count(0)
    button(first, "Next step").click()
    expect(first.get_by_role("slider")).to_have_value("2")


def test_ten_widgets_keep_to_themselves(lab):
    output = lab.run(FIT + "ten = [bn.RepairStepper(fit) for _ in range(10)]; display(*ten)")
    sliders = output.get_by_role("slider")
    expect(sliders).to_have_count(10)
    sliders.nth(6).press("ArrowRight")
    lab.wait_until("[w.step for w in ten] == [0, 0, 0, 0, 0, 0, 1, 0, 0, 0]")


def test_typing_and_arrow_keys_in_a_widget_are_no_commands_to_the_notebook(lab):
    output = lab.run(FIT + "bn.NetworkView(asia)")
    cells = f"[{NOTEBOOK}.activeCellIndex, {NOTEBOOK}.widgets.map(cell => cell.model.type)]"
    before = lab.page.evaluate(cells)
    output.get_by_role("searchbox").click()
    lab.page.keyboard.type("dd ab xm")
    expect(output.get_by_role("searchbox")).to_have_value("dd ab xm")
    lab.page.keyboard.press("Escape")
    button(output, "Markov blanket").press("Enter")
    expect(button(output, "Markov blanket")).to_have_attribute("aria-pressed", "true")
    node(output, "lung").click()
    lab.page.keyboard.press("ArrowUp")
    expect(node(output, "smoke")).to_be_focused()
    assert lab.page.evaluate(cells) == before


def test_zero_never_asks_to_restart_and_a_closed_cell_keeps_the_focus(lab):
    output = lab.run(FIT + "bn.RepairStepper(fit)")
    cell = output.locator("button.gap").first
    cell.click()
    button(output, "Close").click()
    expect(cell).to_be_focused()
    for part in [cell, output.locator("h3"), button(output, "Next step")]:
        part.click()
        lab.page.keyboard.type("00")
    lab.page.keyboard.press("ArrowRight")
    expect(output.get_by_role("slider")).to_have_value("2")
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def test_the_notebook_s_own_keys_work_from_inside_a_widget(lab):
    output = lab.run(FIT + "bn.NetworkView(asia)")
    node(output, "lung").click()
    lab.page.keyboard.press("b")
    expect(lab.page.locator(".jp-Cell")).to_have_count(3)


def test_the_wheel_over_a_graph_scrolls_the_notebook(lab):
    output = lab.run(FIT + "display(*[bn.NetworkView(asia) for _ in range(4)])")
    expect(output.locator(".canvas")).to_have_count(4)
    lung = node(output, "lung").first
    lung.hover()
    camera = output.locator(".camera").first.get_attribute("transform")
    _, top = centre(lung)
    lab.page.mouse.wheel(0, 200)
    lab.page.wait_for_function(
        "([node, top]) => node.getBoundingClientRect().y < top - 100",
        arg=[lung.element_handle(), top],
    )
    expect(output.locator(".camera").first).to_have_attribute("transform", camera)
