"""How a network's arcs are drawn, and the legend that says so. Every picture and widget uses it."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from bnwidget.dynamic import directions
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.dynamic.unrolling import node_at
from bnwidget.errors import DataError
from bnwidget.learn.result import Link
from bnwidget.network.graph import Arc
from bnwidget.network.network import Network
from bnwidget.views.draw.labels import counted
from bnwidget.views.draw.svg import ArcMark
from bnwidget.views.links import FIRM_PRESENCE, described, is_doubtful, is_forced, links_of
from bnwidget.views.results import Fit

_STRENGTH_COLUMNS = ["source", "target", "presence", "direction", "rows_seen"]
_DECIDED = "It points this way in every network with the same independences."
_UNDECIDED = "The data cannot decide its direction: a network with it turned can fit as well."
_DECIDED_KEY = ArcMark(note="direction decided")
_FIXED_KEY = ArcMark(note="direction fixed by the graph")
_UNDECIDED_KEY = ArcMark(dashed=True, hollow=True, note="direction undecided")
_DOUBTFUL_KEY = ArcMark(
    dotted=True, hollow=True, note=f"doubtful: in under {FIRM_PRESENCE:.0%} of resamples"
)
_SIZE_KEY = ArcMark(width=3.2, note="wider: stronger")
_FORCED_KEY = ArcMark(tone="accent", badge="R", note="forced by a rule")


class Marks(NamedTuple):
    """Each of the `keys` is a sample arc for the legend, with its meaning as its note."""

    arcs: list[ArcMark]
    keys: list[ArcMark]

    def to_json(self) -> dict[str, Any]:
        return {part: [mark.to_json() for mark in marks] for part, marks in self._asdict().items()}


def arc_marks(subject: Network | Fit, strength: pd.DataFrame | None = None) -> Marks:
    """A fit's arcs show its links. With `strength`, width shows that table's presence instead."""
    if isinstance(subject, Network):
        arcs, keys = _by_equivalence(subject, _FIXED_KEY)
    elif isinstance(subject, TransferDBN):
        arcs, keys = _unrolled(subject)
    elif (links := links_of(subject)) is None:
        untested = ArcMark(note=f"{_FIXED_KEY.note}, not resampled")
        arcs, keys = _by_equivalence(subject.network_, untested)
    else:
        arcs, keys = _by_links(subject.network_, links)
    if strength is not None:
        found = _strength_by_arc(strength)
        arcs = [_with_strength(mark, found.get((mark.source, mark.target))) for mark in arcs]
        keys = [key for key in keys if key is not _SIZE_KEY]
        keys.append(ArcMark(width=3.4, note="wider: in more resamples"))
    return Marks(arcs, keys)


def slice_keys(dbn: TransferDBN) -> tuple[ArcMark, ArcMark]:
    """How an arc within a slice looks if its direction is decided, and if it is not."""
    untested = replace(_UNDECIDED_KEY, note="direction not resampled")
    return _DECIDED_KEY, _UNDECIDED_KEY if dbn._resampled() else untested


def slice_mark(dbn: TransferDBN, arc: Arc, decided: bool) -> ArcMark:
    return replace(slice_keys(dbn)[not decided], source=arc[0], target=arc[1])


def _unrolled(dbn: TransferDBN) -> Marks:
    """Time, or the model, directs every arc but those between the variables of one slice."""
    decided = directions.decided(dbn)
    undecided = {
        (node_at(source, own.time), node_at(target, own.time))
        for own in dbn.slices_
        for source, target in set(own.arcs) - decided[own.time]
    }
    arcs = [slice_mark(dbn, arc, arc not in undecided) for arc in dbn.network_.arcs]
    return Marks(arcs, list(slice_keys(dbn)))


def _by_equivalence(net: Network, fixed: ArcMark) -> Marks:
    arcs = [
        ArcMark(*arc, dashed=True, hollow=True, note=_UNDECIDED)
        if arc in net.cpdag.reversible
        else ArcMark(*arc, note=_DECIDED)
        for arc in net.arcs
    ]
    return Marks(arcs, [fixed, _UNDECIDED_KEY])


def _by_links(net: Network, links: list[Link]) -> Marks:
    """The legend has only the kinds of arc that occur."""
    own = {(link.source, link.target): link for link in links if link.in_network}
    arcs = [_link_mark(own[arc], net) for arc in net.arcs]
    occurs = {
        _DECIDED_KEY: any(not arc.hollow for arc in arcs),
        _UNDECIDED_KEY: any(arc.hollow for arc in arcs),
        _DOUBTFUL_KEY: any(arc.dotted for arc in arcs),
        _SIZE_KEY: bool(arcs),
        ArcMark(sign=1, note="rise together"): any(arc.sign > 0 for arc in arcs),
        ArcMark(sign=-1, note="one rises, one falls"): any(arc.sign < 0 for arc in arcs),
        _FORCED_KEY: any(arc.badge for arc in arcs),
    }
    return Marks(arcs, [key for key, shown in occurs.items() if shown])


def _link_mark(link: Link, net: Network) -> ArcMark:
    return replace(
        _FORCED_KEY if is_forced(link) else ArcMark(),
        source=link.source,
        target=link.target,
        width=round(0.8 + 4 * link.size, 2),
        dashed=not link.decided,
        hollow=not link.decided,
        dotted=is_doubtful(link),
        sign=link.sign,
        note=described(link, net.variables),
    )


def _strength_by_arc(strength: pd.DataFrame) -> dict[Arc, tuple[float, float, float]]:
    columns = strength.columns if isinstance(strength, pd.DataFrame) else ()
    if any(column not in columns for column in _STRENGTH_COLUMNS):
        raise DataError(
            "strength must be a DataFrame such as arc_strength() returns, with the columns "
            + ", ".join(_STRENGTH_COLUMNS)
        )
    if not pd.to_numeric(strength["presence"], errors="coerce").between(0, 1).all():
        raise DataError("each presence in strength must be a share from 0 to 1")
    found = {}
    for source, target, presence, direction, seen in strength[_STRENGTH_COLUMNS].to_numpy(object):
        found[str(source), str(target)] = (presence, direction, seen)
        found.setdefault((str(target), str(source)), (presence, 1 - direction, seen))
    return found


def _with_strength(mark: ArcMark, found: tuple[float, float, float] | None) -> ArcMark:
    presence, direction, seen = found or (0, math.nan, 0)
    note = f"In the table of strengths: found in {presence:.0%} of resamples"
    if presence:
        note += f", pointing this way in {direction:.0%} of those"
        note += f". Both ends were seen in {counted(round(seen), 'row')}"
    return replace(mark, width=round(0.6 + 2.8 * float(presence), 2), note=f"{mark.note} {note}.")
