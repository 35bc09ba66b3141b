"""A dynamic network as a static picture, in the manner of the paper's Fig. 3."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from markupsafe import Markup

from bnwidget.dynamic import reading
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.views.draw.labels import FONT_FAMILY, printable, shorten, text_width, wrap
from bnwidget.views.draw.palette import LIGHT
from bnwidget.views.draw.svg import ArcMark, graph_svg
from bnwidget.views.draw.timeline_layout import TimelineLayout, group_colour
from bnwidget.views.html.page import TEMPLATES
from bnwidget.views.scenes.timeline import arc_keys, slice_arcs

_LEAST_WIDTH, _MOST_WIDTH, _KEY_WIDTH, _KEY_LINE = 690, 1000, 230, 18
# A row starts with the transfer variable that ended the row above.
_OVERLAP = 36
_MOST_NAMED = 12


def timeline_svg(dbn: TransferDBN, layout: TimelineLayout) -> str:
    """The slices side by side, in as many rows as keep them readable, above a key."""
    strip, small, groups = layout.strip, layout.small, layout.groups
    marks = slice_arcs(dbn)
    graphs = [
        Markup(graph_svg(small, map(_thinned, arcs), title=printable(own.time)))
        for own, arcs in zip(dbn.slices_, marks, strict=True)
    ]
    rows = list(_rows(strip))
    width = max(_LEAST_WIDTH, *(row["width"] for row in rows))
    numbered = sorted((int(box.lines[0]), name) for name, box in small.boxes.items())
    lasting = {source for source, target in dbn.slices_[1].lagged if source == target}
    names = [(k, shorten(printable(n), _KEY_WIDTH) + " *" * (n in lasting)) for k, n in numbered]
    column = max(text_width(name) for _, name in names) + 44
    lines = math.ceil(len(names) / (width // column))
    key = [
        (k // lines * column, k % lines * _KEY_LINE, number, name)
        for k, (number, name) in enumerate(names)
    ]
    named = [
        (group_colour(k), shorten(f"{group.label}: {printable(group.name)}", width - 20))
        for k, group in enumerate(groups.groups[:_MOST_NAMED])
    ]
    notes = [
        line for note in _notes(dbn, layout, marks, bool(lasting)) for line in wrap(note, width)
    ]
    top = len(rows) * (strip["height"] + 10) + 16
    return TEMPLATES.get_template("timeline.svg").render(
        title=printable(reading.headline(dbn)),
        strip=strip,
        rows=rows,
        graphs=graphs,
        corner=small.bounds[:2],
        top=top,
        key=key,
        key_height=lines * _KEY_LINE,
        groups=named,
        notes=notes,
        line=_KEY_LINE,
        width=width,
        height=top + (lines + len(named) + len(notes)) * _KEY_LINE + 4,
        colours=LIGHT,
        font=FONT_FAMILY,
    )


def _thinned(mark: ArcMark) -> ArcMark:
    return mark if mark.badge else replace(mark, width=0.8)


def _rows(strip: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Stretches of the strip, each with the panels, hubs and arrows that lie in it."""
    panels = strip["panels"]
    step = panels[1]["x"]
    count = math.ceil(len(panels) / max((_MOST_WIDTH - _OVERLAP) // step, 1))
    each = math.ceil(len(panels) / count)
    for first in range(0, len(panels), each):
        left, right = first * step - _OVERLAP * (count > 1), (first + each) * step
        yield {
            "left": left,
            "width": min(right, strip["width"]) - left,
            "panels": list(enumerate(panels))[first : first + each],
            "hubs": [hub for hub in strip["hubs"] if left < hub["x"] < right],
            "arrows": [a for a in strip["arrows"] if all(left < x < right for x in a[::2])],
        }


def _notes(
    dbn: TransferDBN, layout: TimelineLayout, marks: list[list[ArcMark]], lasting: bool
) -> Iterator[str]:
    linked = "H is a transfer variable. " * (dbn.id_ is None)
    yield f"{linked}A bar shows the size of each {layout.groups.noun.lower()}."
    if lasting:
        yield "* Fixed." if dbn.id_ is None else "* Depends on its own last value."
    if dbn.id_ is not None:
        yield "L stands for the lagged arcs, from one slice to the next."
    if keys := arc_keys(dbn, chain(*marks)):
        yield "Arcs: " + "; ".join(f"({sign}) {key.note}" for sign, key in keys.items())
    for own in dbn.slices_:
        if own.absent:
            yield printable(f"Not asked in {own.time}: {', '.join(own.absent)}")
    yield from reading.notices(dbn, layout.groups)
    yield reading.caveat(dbn)
