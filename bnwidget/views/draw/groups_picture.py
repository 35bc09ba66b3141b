"""Two groups' networks side by side, on the same node positions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc
from bnwidget.views.draw.arcs import Marks, arc_marks
from bnwidget.views.draw.labels import counted
from bnwidget.views.draw.layout import label_boxes, lay_out
from bnwidget.views.draw.palette import LIGHT
from bnwidget.views.draw.panels import Panel
from bnwidget.views.draw.svg import ArcMark, graph_svg

_FRAME = (440, 600)
_DIFFERS = ArcMark(tone="removed", badge="≠", note="differs beyond chance")
_ABSENT = ArcMark(
    tone="removed", badge="×", dotted=True, hollow=True, note="differs, and this network lacks it"
)


def group_panels(panels: Sequence[tuple[str, Learner]], differing: Sequence[Arc]) -> list[Panel]:
    """Each of the `panels` is a heading and a fit."""
    networks = [fit.network_ for _, fit in panels]
    arcs = [*(arc for net in networks for arc in sorted(net.arcs)), *differing]
    layout = lay_out(label_boxes(networks[0].variables.values()), arcs, frame=_FRAME)
    marks = [_marks(fit, {frozenset(arc): arc for arc in differing}) for _, fit in panels]
    keys = list(dict.fromkeys(key for own in marks for key in own.keys))
    return [
        Panel(
            heading,
            [(size, LIGHT["muted"]) for size in _sizes(fit)],
            graph_svg(layout, own.arcs, title=heading, keys=keys),
        )
        for own, (heading, fit) in zip(marks, panels, strict=True)
    ]


def _sizes(fit: Learner) -> tuple[str, str]:
    return counted(fit.n_rows_, "row"), counted(len(fit.network_.arcs), "arc")


def _marks(fit: Learner, differing: Mapping[frozenset[str], Arc]) -> Marks:
    own, keys = arc_marks(fit)
    arcs = {frozenset((mark.source, mark.target)): mark for mark in own}
    for pair, (source, target) in differing.items():
        keys.append(_DIFFERS if pair in arcs else _ABSENT)
        arcs[pair] = (
            replace(arcs.pop(pair), tone=_DIFFERS.tone, badge=_DIFFERS.badge)
            if pair in arcs
            else replace(_ABSENT, source=source, target=target)
        )
    return Marks(list(arcs.values()), keys)
