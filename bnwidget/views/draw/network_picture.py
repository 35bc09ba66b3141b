"""A network as the explorer and its static picture draw it."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from bnwidget.errors import BNWidgetError, SettingError
from bnwidget.network.network import Network, Nodes
from bnwidget.network.queries import Answers
from bnwidget.views.draw.arcs import arc_marks
from bnwidget.views.draw.labels import counted, printable, shorten, text_width
from bnwidget.views.draw.layout import Box, Layout, Point, label_boxes, lay_out
from bnwidget.views.draw.palette import CATEGORIES
from bnwidget.views.draw.svg import BAR_HEIGHT, Bar, NodeMark, graph_svg
from bnwidget.views.results import Fit

Groups = Mapping[Any, Nodes]

# A node shows this many belief bars at most; the explorer's panel lists every state.
MAX_BARS = 8
# With more nodes, bars would leave the graph too large to take in, so the explorer lists them.
MAX_NODES_WITH_BARS = 12
_MAX_BAR_LABEL_WIDTH, _BAR_FIGURE_WIDTH = 130, 72


def headline(net: Network) -> str:
    nodes, arcs = counted(len(net.nodes), "node"), counted(len(net.arcs), "arc")
    return f"A Bayesian network of {nodes} and {arcs}"


def caveat(marginals: Answers[Any]) -> str:
    """What to say beside beliefs that were sampled. It is empty for exact ones."""
    if not marginals.attrs["approximate"]:
        return ""
    error = marginals.attrs["error"]
    if math.isnan(error):
        return "Approximate, with an unknown error: sampled, as exact inference is too slow here."
    # Two standard errors, as the margins that the browser works out are.
    margin = max(196 * error, 0.1)
    return (
        f"Approximate, to within about {margin:.1f} points: "
        "sampled, as exact inference is too slow here."
    )


class NetworkDrawing:
    """The marks and layouts of a network, or of a fit's. `groups` are lists of nodes to colour."""

    def __init__(
        self,
        subject: Network | Fit,
        strength: pd.DataFrame | None = None,
        groups: Groups | None = None,
    ) -> None:
        self.net = net = subject if isinstance(subject, Network) else subject.network_
        self.marks = arc_marks(subject, strength)
        self._made_from = copy(subject), strength  # A fit may be fitted again.
        self.groups, colours = _coloured(net, {} if groups is None else groups)
        boxes = label_boxes(net.variables.values())
        self.boxes = [replace(box, colour=colours.get(box.name, "")) for box in boxes]
        self.bars_in_nodes = len(boxes) <= MAX_NODES_WITH_BARS

    @cached_property
    def plain(self) -> Layout:
        return lay_out(self.boxes, self.net.arcs)

    @cached_property
    def with_bars(self) -> Layout:
        return lay_out(self.cards, self.net.arcs)

    @cached_property
    def cards(self) -> list[Box]:
        """The boxes, with room for belief bars."""
        return list(map(self._card, self.boxes))

    def layout(self, beliefs: bool) -> Layout:
        """The one that the explorer shows."""
        return self.with_bars if beliefs and self.bars_in_nodes else self.plain

    def regrouped(self, groups: Groups) -> "NetworkDrawing":
        return NetworkDrawing(*self._made_from, groups)

    def bar_labels(self, node: str) -> list[str]:
        shown = map(printable, self.net.states[node][:MAX_BARS])
        return [shorten(state, _MAX_BAR_LABEL_WIDTH) for state in shown]

    def svg(
        self,
        *,
        legend: bool = False,
        beliefs: bool = False,
        evidence: Mapping[str, Any] | None = None,
        do: Mapping[str, Any] | None = None,
        positions: Mapping[str, Point] | None = None,
    ) -> str:
        evidence, do, shown = evidence or {}, do or {}, self.layout(beliefs)
        layout = shown.moved(positions or {})
        if beliefs and not self.bars_in_nodes:
            layout = self.with_bars if layout.boxes == shown.boxes else layout.resized(self.cards)
        nodes = {node: NodeMark("accent", "observed") for node in evidence}
        nodes |= {node: NodeMark("warm", "set") for node in do}
        bars, doubt = self._bars(evidence, do) if beliefs else ({}, "")
        for node, own in bars.items():
            nodes[node] = nodes.get(node, NodeMark())._replace(bars=own)
        arcs = [
            replace(arc, tone="outline", badge="×", sign=0) if arc.target in do else arc
            for arc in self.marks.arcs
        ]
        return graph_svg(
            layout,
            arcs,
            title=headline(self.net),
            nodes=nodes,
            keys=self.marks.keys if legend else (),
            groups=self.groups,
            note=doubt,
        )

    def _bars(
        self, evidence: Mapping[str, Any], do: Mapping[str, Any]
    ) -> tuple[dict[str, list[Bar]], str]:
        """Each node's bars, and any caveat on them."""
        try:
            marginals = self.net.marginals(evidence, do=do)
        except BNWidgetError:
            marginals = Answers({}, {"approximate": False})
        bars = {}
        for node, states in self.net.states.items():
            shares = marginals[node].tolist() if marginals else [None] * len(states)
            bars[node] = list(map(Bar, self.bar_labels(node), shares))
            if len(states) > MAX_BARS:
                rest = marginals[node].iloc[MAX_BARS:].sum() if marginals else None
                bars[node].append(Bar(f"{len(states) - MAX_BARS} more", rest))
        return bars, caveat(marginals)

    def _card(self, box: Box) -> Box:
        rows = min(len(self.net.states[box.name]), MAX_BARS + 1)
        rest = [f"{len(self.net.states[box.name]) - MAX_BARS} more"] * (rows > MAX_BARS)
        widest = max(map(text_width, [*self.bar_labels(box.name), *rest]))
        width = max(box.width, 120, round(widest) + _BAR_FIGURE_WIDTH)
        return replace(box, width=width, height=box.height + rows * BAR_HEIGHT + 1)


def _coloured(net: Network, groups: Groups) -> tuple[dict[str, str], dict[str, str]]:
    """The colour of each group, and of each of their nodes."""
    if not isinstance(groups, Mapping) or len(groups) > len(CATEGORIES):
        raise SettingError(f"groups must be a dict of at most {len(CATEGORIES)} lists of nodes")
    by_group, by_node = {}, dict[str, str]()
    for (name, nodes), colour in zip(groups.items(), CATEGORIES, strict=False):
        by_group[printable(name)] = colour
        for node in net.select(nodes):
            if by_node.setdefault(node, colour) != colour:
                raise SettingError(f"{node!r} is in two groups")
    return by_group, by_node
