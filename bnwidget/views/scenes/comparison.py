"""A comparison as the widget draws it."""

from collections import Counter
from itertools import cycle
from math import isfinite
from string import ascii_uppercase
from typing import Any

from bnwidget.data.prepare.roles import fresh_label
from bnwidget.evaluate.comparison import Comparison
from bnwidget.evaluate.differences import Join, decided_joins, joins
from bnwidget.evaluate.verdicts import METRICS
from bnwidget.views.draw.arcs import arc_marks
from bnwidget.views.draw.layout import Layout, label_boxes, lay_out
from bnwidget.views.figures.style import SERIES
from bnwidget.views.results import PHASES
from bnwidget.views.scenes.differences import join_code, rulings

# The room that one of two graphs has in a notebook cell.
_HALF_A_CELL = (500, 600)


def truth_name(comparison: Comparison) -> str:
    return fresh_label("True network", comparison.fits)


def shared_layout(comparison: Comparison) -> Layout:
    """One layout for every graph, shaped by the true arcs and those that half the learners have.

    Leaving the rest out keeps one learner's tangle from spoiling every picture.
    """
    networks = [fit.network_ for fit in comparison.fits.values()]
    arcs = [arc for net in networks for arc in sorted(net.arcs)]
    votes = Counter(map(frozenset, arcs))
    common = [arc for arc in arcs if 2 * votes[frozenset(arc)] >= len(networks)]
    true = sorted(comparison.truth.arcs) if comparison.truth else []
    return lay_out(
        label_boxes(networks[0].variables.values()), [*true, *common], frame=_HALF_A_CELL
    )


def comparison_state(comparison: Comparison, layout: Layout) -> dict[str, Any]:
    """The view's traits, opened on the finished graphs."""
    scene = _scene(comparison, layout)
    names = [
        *comparison.fits,
        truth_name(comparison) if comparison.truth else next(iter(comparison.fits)),
    ]
    return {
        "scene": scene,
        "pair": names[:2],
        "mode": "side" if comparison.truth is None else "errors",
        "step": max(len(fit.history_) for fit in comparison.fits.values()) - 1,
        "selected": None,
    }


def _scene(comparison: Comparison, layout: Layout) -> dict[str, Any]:
    """The `Scene` type of js/comparison/scene.ts."""
    place = {name: k for k, name in enumerate(layout.boxes)}
    pairs: dict[frozenset[str], int] = {}

    def step(graph: dict[frozenset[str], Join]) -> str:
        codes = {pairs.setdefault(p, len(pairs)): join_code(j) for p, j in graph.items()}
        return "".join(str(codes.get(pair, 0)) for pair in range(len(pairs)))

    histories = [
        {
            "name": name,
            "letter": letter,
            "tone": tone,
            "seed": fit.seed_,
            "phases": [PHASES.get(i.phase, "") for i in fit.history_],
            "steps": [step(joins(i.arcs)) for i in fit.history_],
            "decided": step(decided_joins(fit)),
            "result": arc_marks(fit).to_json(),
        }
        for (name, fit), letter, tone in zip(
            comparison.fits.items(), cycle(ascii_uppercase), cycle(SERIES), strict=False
        )
    ]
    truth = comparison.truth and {
        "name": truth_name(comparison),
        "letter": "T",
        "tone": "ink",
        "steps": [step(joins(comparison.truth))],
    }
    return {
        "layout": layout.to_json(),
        "pairs": [[place[name] for name in sorted(pair)] for pair in pairs],
        "rulings": rulings(),
        "learners": histories,
        "truth": truth,
        "headline": comparison.headline(),
        "metrics": [_metric(comparison, name) for name in comparison.verdicts["metric"].unique()],
        "notes": comparison.notes(),
    }


def _metric(comparison: Comparison, name: str) -> dict[str, Any]:
    metric, scores = METRICS[name], comparison.scores
    rows = comparison.verdicts[comparison.verdicts["metric"] == name]
    cells = [
        {
            "mean": metric.spell(row["mean"]),
            "distance": metric.distance(row["behind"], row["low"], row["high"]),
            "verdict": row["verdict"],
            "runs": [
                float(f"{value:.6g}")
                for value in scores[scores["learner"] == row["learner"]][name]
                if isfinite(value)
            ],
        }
        for row in rows.to_dict("records")
    ]
    return {"title": metric.title, "hint": metric.hint, "cells": cells}
