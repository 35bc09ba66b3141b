"""A comparison as a static picture: each learner's graph, on the same node positions."""

from bnwidget.evaluate.comparison import Comparison
from bnwidget.evaluate.differences import Agreement, Join, agreement, decided_joins, wrong_arcs
from bnwidget.network.graph import Arc
from bnwidget.views.draw.arcs import arc_marks
from bnwidget.views.draw.labels import counted
from bnwidget.views.draw.layout import Layout
from bnwidget.views.draw.palette import LIGHT
from bnwidget.views.draw.panels import Panel, panels_svg
from bnwidget.views.draw.svg import ArcMark, graph_svg
from bnwidget.views.scenes.differences import AGREEMENTS, MISTAKES, Kind

_MOST_TO_PAIR = 560
_DISPUTES: tuple[Agreement, ...] = ("differing", "reversed")


def comparison_svg(comparison: Comparison, layout: Layout) -> str:
    """Small graphs go in pairs. Marks show mistakes, or else where learners differ."""
    panels = []
    # Routed together, so that every panel has the same size.
    networks = [fit.network_ for fit in comparison.fits.values()] + [comparison.truth]
    layout = layout.routed(arc for net in networks if net for arc in net.arcs)
    graphs = {name: decided_joins(fit) for name, fit in comparison.fits.items()}
    for name, fit in comparison.fits.items():
        own = arc_marks(fit)
        marks = {(mark.source, mark.target): mark for mark in own.arcs}
        key = [(f"seed {fit.seed_}, {counted(len(marks), 'arc')}", LIGHT["muted"])]
        for kind, arcs in _notable_arcs(comparison, graphs, name).items():
            for arc in arcs:
                marks[arc] = mark = kind.mark(marks.pop(arc, ArcMark(*arc)), len(arcs))
            if arcs:
                badge = mark.badge and f" ({mark.badge})"
                key.append((f"{len(arcs)} {kind.label}{badge}", LIGHT[kind.tone]))
        graph = graph_svg(layout, marks.values(), title=name, keys=own.keys)
        panels.append(Panel(name, key, graph))
    return panels_svg(panels, comparison.headline(), _MOST_TO_PAIR)


def _notable_arcs(
    comparison: Comparison, graphs: dict[str, dict[frozenset[str], Join]], name: str
) -> dict[Kind, list[Arc]]:
    if comparison.truth is not None:
        wrong = wrong_arcs(comparison.fits[name].network_, comparison.truth)
        return {MISTAKES[kind]: arcs for kind, arcs in wrong.items()}
    found: dict[Kind, list[Arc]] = {}
    for pair, join in graphs[name].items():
        said = {agreement(join, graph.get(pair)) for graph in graphs.values()}
        if word := next((word for word in _DISPUTES if word in said), None):
            found.setdefault(AGREEMENTS[word], []).append(join.arc)
    return found
