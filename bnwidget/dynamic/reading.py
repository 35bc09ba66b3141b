"""Reads profiles, shifts and a summary off a fitted dynamic network."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bnwidget.arrays import Floats
from bnwidget.data.labels import listing
from bnwidget.dynamic import directions
from bnwidget.dynamic.columns import slices_differ
from bnwidget.dynamic.groups import Groups
from bnwidget.dynamic.results import NOT_DISTINCT, ArcChange, Slice

if TYPE_CHECKING:
    from bnwidget.dynamic.transfer_dbn import TransferDBN

NO_SHIFT = "No share shifts by clearly more than chance."
_PARTIAL = "Partial: it was stopped before it had tried everything."
_MOST_SHIFTS, _MOST_CHANGES = 5, 20


def trend(dbn: TransferDBN, name: str) -> pd.DataFrame:
    """See `TransferDBN.trend`."""
    states = dbn.slices_[0].network.state_index(name)
    shares = [
        np.full(len(states), np.nan) if name in own.absent else _shares(own, name)
        for own in dbn.slices_
    ]
    table = pd.DataFrame(shares, pd.Index(dbn.times_, name=dbn.time_), states)
    if (skipped := dbn.slices_[0].network.variables[name].skip_code) is not None:
        table = table.drop(columns=table.columns[skipped])
        table = table.div(table.sum(axis=1), axis=0)
    return table


def _shares(own: Slice, name: str) -> Floats:
    # A file of the first format has only the network.
    return np.array(own.network.query(name) if own.shares is None else own.shares[name])


class Shift(NamedTuple):
    """A variable's trend, and the position of the state that tells most of it."""

    name: str
    trend: pd.DataFrame
    state: int
    size: float


def shifts(dbn: TransferDBN) -> list[Shift]:
    """Every variable's trend, the one that moves most first."""
    found = []
    for name in sorted(variable.name for variable in dbn.preparation_.variables):
        table = trend(dbn, name)
        ranges = (table.max() - table.min()).fillna(0).to_numpy()
        # A state that fades is mirrored by one that grows, which is usually the news.
        rising = (table.ffill().iloc[-1] >= table.bfill().iloc[0]).to_numpy()
        state = int(np.argmax(ranges * np.where(rising, 1, 0.5)))
        found.append(Shift(name, table, state, float(ranges.max())))
    return sorted(found, key=lambda shift: -shift.size)


def largest_moves(dbn: TransferDBN) -> list[tuple[str, str]]:
    """Such as ("smoker = no", "60% in 1990 to 75% in 2010"), of shifts that chance cannot explain.

    The lowest and highest of several shares always differ, so the whole trend is tested first.
    """
    found = []
    for name, table, state, _ in shifts(dbn):
        answers = [(own.answers or {}).get(name, own.rows) for own in dbn.slices_]
        if slices_differ(table.fillna(0).mul(answers, axis=0).to_numpy()):
            shares = table.iloc[:, state].dropna()
            ends = sorted({int(shares.argmin()), int(shares.argmax())})
            move = " to ".join(f"{shares.iloc[k]:.0%} in {shares.index[k]}" for k in ends)
            found.append((f"{name} = {shares.name}", move))
    return found[:_MOST_SHIFTS]


def headline(dbn: TransferDBN) -> str:
    sizes = sorted({len(transfer.classes) for transfer in dbn.transfers_})
    classes = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else str(sizes[0])
    link = f"{classes} class{'es' * (sizes != [1])}"
    lagged = len(dbn.slices_[1].lagged)
    if dbn.id_ is not None:
        link = f"{lagged} lagged arc{'s' * (lagged != 1)}"
    elif lagged:
        link += f" and {lagged} fixed trait{'s' * (lagged != 1)}"
    return (
        f"A dynamic network of {len(dbn.preparation_.variables)} variables in {len(dbn.times_)} "
        f"slices, {dbn.times_[0]} to {dbn.times_[-1]}, linked by {link}"
    )


def caveat(dbn: TransferDBN) -> str:
    """What the flows and forecasts rest on."""
    if dbn.id_ is not None:
        return (
            "Flows and forecasts are learned from the people who were seen in two slices running."
        )
    return (
        "Flows rest on the class carrying over between slices; they are not observed transitions."
    )


def notices(dbn: TransferDBN, groups: Groups) -> list[str]:
    """What a reader must know before trusting a picture of the fit."""
    found = [_PARTIAL] * dbn.partial_
    if NOT_DISTINCT in dbn.notes_:
        classes = len(dbn.transfers_[0].classes)
        shown = f"{classes} classes are joined into {len(groups.groups)} groups, which"
        found.append(
            f"No distinct groups were found. The {shown if groups.joined else 'classes'} "
            "only summarise the rows."
        )
    return found


def spelt_changes(dbn: TransferDBN, arrow: str) -> list[tuple[ArcChange, str]]:
    """Each change with its arc in words, which have the arrow only if its direction is decided."""
    decided = directions.decided(dbn) if dbn.changes_ else {}
    return [
        (c, f" {arrow if c.arc in decided[c.time] else '–'} ".join(c.arc)) for c in dbn.changes_
    ]


def group_table(dbn: TransferDBN) -> pd.DataFrame:
    """See `TransferDBN.groups_`."""
    groups = Groups.of(dbn)
    sizes = {
        own.time: groups.sizes(t) for own, t in zip(dbn.slices_, groups.transfers, strict=True)
    }
    described = pd.DataFrame(groups.groups).set_index("label").rename_axis("group")
    return described[["name", "classes"]].join(pd.DataFrame(sizes, index=described.index))


def summary(dbn: TransferDBN) -> str:
    rows = sum(own.rows for own in dbn.slices_)
    lines = [f"{headline(dbn)}, from {rows:,} rows (seed {dbn.seed_})."]
    if dbn.partial_:
        lines.append(_PARTIAL)
    lines += [*dbn.notes_, caveat(dbn), ""]
    if len(table := group_table(dbn)) > 1:
        lines.append(f"Groups, with their shares in {dbn.times_[0]} and {dbn.times_[-1]}:")
        for label, name, _, first, *_, last in table.itertuples():
            lines.append(f"  {label}  {first:4.0%} {last:4.0%}  {name}")
    moves = largest_moves(dbn)
    lines.append("Largest shifts:" if moves else NO_SHIFT)
    lines += [f"  {answer}: {move}" for answer, move in moves]
    return "\n".join([*lines, *change_lines(dbn), "", repr(dbn.preparation_)])


def change_lines(dbn: TransferDBN) -> list[str]:
    if dbn.id_ is not None:
        return _lagged_lines(dbn)
    lines = ["Arcs that change:" if dbn.changes_ else "No arc appears or vanishes."]
    lines += [f"  {c.time}: {arc} {c.kind}" for c, arc in spelt_changes(dbn, "->")[:_MOST_CHANGES]]
    if len(dbn.changes_) > _MOST_CHANGES:
        lines.append(f"  and {len(dbn.changes_) - _MOST_CHANGES} more, in changes_")
    return lines


def _lagged_lines(dbn: TransferDBN) -> list[str]:
    lagged = dbn.slices_[1].lagged
    lines = ["From one slice to the next:" if lagged else "No arc joins one slice to the next."]
    if lasting := [source for source, target in lagged if source == target]:
        lines.append(f"  Each on its own last value: {listing(lasting, 40)}")
    crossing = [f"  {source} -> {target}" for source, target in lagged if source != target]
    if len(crossing) > _MOST_CHANGES:
        crossing[_MOST_CHANGES:] = [f"  and {len(crossing) - _MOST_CHANGES} more, in slices_"]
    return lines + crossing
