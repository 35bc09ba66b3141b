"""Several graphs in one picture, each under a heading."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

from markupsafe import Markup

from bnwidget.views.draw.labels import FONT_FAMILY, printable, shorten, text_width
from bnwidget.views.draw.palette import LIGHT
from bnwidget.views.html.page import TEMPLATES

_HEADING_HEIGHT, _HEADING_SIZE, _LONGEST_HEADING, _GUTTER = 52, 16, 360, 16
# A notebook shrinks a wider picture, so its headings grow to make up for that.
_CELL_WIDTH = 1000


class Panel(NamedTuple):
    """`key` is the line under the heading, as phrases and their colours. `graph` is SVG."""

    heading: str
    key: Sequence[tuple[str, str]]
    graph: str


def panels_svg(panels: Sequence[Panel], title: str, most_to_pair: float = math.inf) -> str:
    """Two abreast, unless each is wider than `most_to_pair`."""
    sizes = [fromstring(panel.graph).attrib for panel in panels]
    drawn, tallest = (max(float(size[side]) for size in sizes) for side in ("width", "height"))
    longest = max(map(_room_for_words, panels))
    width = max(drawn, longest)
    abreast = 2 if len(panels) > 1 and width <= most_to_pair else 1
    scale = max(1, min(abreast * width / _CELL_WIDTH, width / longest))
    height = tallest + _HEADING_HEIGHT * scale
    return TEMPLATES.get_template("panels.svg").render(
        title=printable(title),
        width=abreast * (width + _GUTTER) - _GUTTER,
        height=math.ceil(len(panels) / abreast) * height,
        panels=[
            {
                "x": k % abreast * (width + _GUTTER),
                "y": k // abreast * height,
                "name": shorten(printable(heading), width / scale - 2 * _GUTTER, _HEADING_SIZE),
                "key": key,
                "graph": Markup(graph),
            }
            for k, (heading, key, graph) in enumerate(panels)
        ],
        middle=width / 2,
        corner=((width - drawn) / 2, _HEADING_HEIGHT * scale),
        scale=scale,
        colours=LIGHT,
        font=FONT_FAMILY,
    )


def _room_for_words(panel: Panel) -> int:
    heading = min(text_width(printable(panel.heading), _HEADING_SIZE), _LONGEST_HEADING)
    key = text_width(", ".join(words for words, _ in panel.key))
    return math.ceil(max(heading + 2 * _GUTTER + 1, key + _GUTTER))
