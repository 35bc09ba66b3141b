"""A dynamic network as the timeline draws it. The scene holds none of the user's rows."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from bnwidget.dynamic import directions, forecasting, reading
from bnwidget.dynamic.groups import Groups, flows
from bnwidget.dynamic.results import Slice
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.network.graph import Arc
from bnwidget.views.draw.arcs import slice_keys, slice_mark
from bnwidget.views.draw.labels import printable
from bnwidget.views.draw.palette import Tone
from bnwidget.views.draw.svg import ArcMark
from bnwidget.views.draw.timeline_layout import TimelineLayout, group_colour
from bnwidget.views.scenes.timeline_forecasts import by_one_answer

# A profile shows a class's most telling answers, and a figure of a trend the states that move most.
MAX_TRAITS, MAX_LINES, MAX_STATES = 10, 6, 24

CHANGE_MARKS: dict[str, tuple[Tone, str]] = {
    "appears": ("added", "+"),
    "vanishes": ("removed", "−"),
    "reverses": ("reversed", "↕"),
}
_LAGGED = ArcMark(tone="accent", width=1.6, badge="L", note="lagged: from the slice before")


def slice_arcs(dbn: TransferDBN) -> list[list[ArcMark]]:
    """Each slice's arcs, those from the slice before, and the ghosts of those it has just lost.

    A variable's arc from its own last value is not among them. Changes are drawn last.
    """
    decided = directions.decided(dbn)
    return [_marks(dbn, own, decided[own.time]) for own in dbn.slices_]


def _marks(dbn: TransferDBN, own: Slice, decided: set[Arc]) -> list[ArcMark]:
    changes = {change.arc: change.kind for change in dbn.changes_ if change.time == own.time}
    marks = {arc: slice_mark(dbn, arc, arc in decided) for arc in own.arcs if arc not in changes}
    for source, target in own.lagged:
        if source != target:
            note = _LAGGED.note + ", and within the slice too" * ((source, target) in marks)
            marks[source, target] = replace(_LAGGED, source=source, target=target, note=note)
    for arc, kind in changes.items():
        tone, badge = CHANGE_MARKS[kind]
        hollow = arc not in decided
        marks[arc] = ArcMark(*arc, tone, 2.0, hollow, hollow, kind == "vanishes", badge, note=kind)
    return list(marks.values())


def arc_keys(dbn: TransferDBN, marks: Iterable[ArcMark]) -> dict[str, ArcMark]:
    """A legend of the kinds of arc that occur, by their badge or their line."""
    kinds = {mark.badge or ("dashed" if mark.hollow else "solid") for mark in marks}
    solid, dashed = slice_keys(dbn)
    keys = {"solid": solid, "dashed": dashed, _LAGGED.badge: _LAGGED} | {
        badge: ArcMark(tone=tone, width=2.0, dotted=kind == "vanishes", badge=badge, note=kind)
        for kind, (tone, badge) in CHANGE_MARKS.items()
    }
    return {sign: key for sign, key in keys.items() if sign in kinds}


def shown_states(shift: reading.Shift, most: int = MAX_LINES) -> list[int]:
    """The positions of the states that a chart of this trend has room for."""
    ranges = (shift.trend.max() - shift.trend.min()).to_numpy()
    moving = [shift.state, *np.argsort(-ranges, kind="stable").tolist()]
    return sorted(list(dict.fromkeys(moving))[:most])


def timeline_state(dbn: TransferDBN, layout: TimelineLayout) -> dict[str, Any]:
    """The view's traits at the first slice. The scene is the `Scene` of js/timeline/scene.ts."""
    groups, marks = layout.groups, slice_arcs(dbn)
    scene = {
        "headline": printable(reading.headline(dbn)),
        "notices": reading.notices(dbn, groups),
        "caveat": reading.caveat(dbn),
        "layout": layout.full.to_json(),
        "small": layout.small.to_json(),
        "strip": layout.strip,
        "keys": [key.to_json() for key in arc_keys(dbn, chain(*marks)).values()],
        "panel": dbn.id_ is not None,
        "noun": groups.noun,
        "groups": [
            {
                "label": group.label,
                "classes": list(group.classes),
                "name": printable(group.name),
                "colour": group_colour(k),
            }
            for k, group in enumerate(groups.groups)
        ],
        "flows": [joint.round(3).tolist() for joint in flows(dbn, groups)],
        "slices": [_slice(dbn, groups, t, own) for t, own in enumerate(marks)],
        "trends": [_trend(dbn, shift) for shift in reading.shifts(dbn)],
        "forecasts": by_one_answer(dbn),
    }
    unset = dict.fromkeys(["since", "selected", "selected_class", "person", "_forecast"])
    return {"scene": scene, "time": 0, **unset}


def _slice(dbn: TransferDBN, groups: Groups, t: int, marks: list[ArcMark]) -> dict[str, Any]:
    own, transfer = dbn.slices_[t], groups.transfers[t]
    ahead = {}
    if t + 1 < len(dbn.slices_):
        found = forecasting.ahead(dbn, t, forecasting.each_class(own, transfer.name))
        ahead = {n: p.to_numpy() for n, p in found.items() if n not in dbn.slices_[t + 1].absent}
    classes = []
    for group, members in zip(groups.groups, groups.members(transfer), strict=True):
        if size := (mix := members * np.array(transfer.sizes)).sum():
            traits = []
            for name, answer, states, *shares in groups.traits(t, group)[:MAX_TRAITS]:
                if name in ahead:
                    shares.append(float(mix @ ahead[name] @ states / size))
                traits.append([name, printable(answer), *map(_rounded, shares)])
            classes.append({"number": group.classes[0], "size": round(size, 4), "traits": traits})
    drawn = {(mark.source, mark.target) for mark in marks}
    return {
        "time": printable(own.time),
        "arcs": [
            mark.to_json() | ({"aside": True} if _is_aside(mark, drawn) else {}) for mark in marks
        ],
        "lasting": [source for source, target in own.lagged if source == target],
        "absent": list(own.absent),
        "classes": classes,
    }


def _rounded(share: float) -> float:
    """It stays clear of 0 and 1, unless it is certain."""
    return round(share if min(share, 1 - share) < 1e-9 else min(max(share, 0.001), 0.999), 3)


def _is_aside(mark: ArcMark, drawn: set[tuple[str, str]]) -> bool:
    """Whether a lagged arc runs against another arc."""
    return mark.badge == _LAGGED.badge and (mark.target, mark.source) in drawn


def _trend(dbn: TransferDBN, shift: reading.Shift) -> dict[str, Any]:
    shown = shown_states(shift, MAX_STATES)
    columns = [shift.trend.iloc[:, state] for state in shown]
    return {
        "name": shift.name,
        "states": [printable(column.name) for column in columns],
        "shares": [[None if np.isnan(p) else round(p, 3) for p in column] for column in columns],
        "answers": [round((own.answers or {}).get(shift.name, own.rows)) for own in dbn.slices_],
        "hidden": shift.trend.shape[1] - len(shown),
    }
