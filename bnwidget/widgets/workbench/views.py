"""The other widgets, as the states that the workbench's tabs draw them from.

They are no widgets of their own, since marimo lets only a running cell make one.
"""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.evaluate.comparison import Comparison
from bnwidget.views.draw.network_picture import NetworkDrawing
from bnwidget.views.draw.timeline_layout import TimelineLayout
from bnwidget.views.results import Fit
from bnwidget.views.scenes.comparison import comparison_state, shared_layout
from bnwidget.views.scenes.network import network_state
from bnwidget.views.scenes.stepper import stepper_state
from bnwidget.views.scenes.timeline import timeline_state


@dataclass(frozen=True, eq=False)
class View:
    """The `View` type of js/workbench/scene.ts. `serial` tells it from an earlier result's."""

    state: dict[str, Any]
    serial: int = field(default_factory=count().__next__)


def fit_views(fit: Fit) -> dict[str, View]:
    if isinstance(fit, TransferDBN):
        story = {"timeline": View(timeline_state(fit, TimelineLayout.of(fit)))}
    else:
        steps = stepper_state(fit, grid=False)
        steps["scene"]["kernelHasGrid"] = bool(fit.watched_)
        story = {"steps": View(steps)}
    return {**story, "explore": View(network_state(NetworkDrawing(fit), beliefs=True))}


def comparison_view(comparison: Comparison) -> View:
    return View(comparison_state(comparison, shared_layout(comparison)))
