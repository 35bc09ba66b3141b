"""A plan and its result as the types of js/workbench/scene.ts."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from python_calamine import CalamineError, CalamineWorkbook

from bnwidget.data.labels import is_blank, spelling
from bnwidget.data.prepare.columns import Column, Role
from bnwidget.data.read.reading import MAX_BYTES
from bnwidget.data.table import named_columns
from bnwidget.data.variable import Variable
from bnwidget.datasets.tables import TABLES
from bnwidget.dynamic import directions
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.plan.plan import Plan
from bnwidget.plan.rules import GROUPS
from bnwidget.plan.table import File, Table
from bnwidget.views.draw.arcs import Marks, arc_marks, slice_keys, slice_mark
from bnwidget.views.draw.labels import counted, printable
from bnwidget.views.draw.svg import ArcMark
from bnwidget.views.gaps import informative_gaps
from bnwidget.views.results import Fit
from bnwidget.views.scenes.columns import column_rows
from bnwidget.views.scenes.links import link_rows
from bnwidget.widgets.workbench.forms import READING, SETTINGS, as_text
from bnwidget.widgets.workbench.questions import askable_columns

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 12, 200, 60
_MOST_ORDERED = 40
UPLOADS = "uploads"


def start_scene() -> dict[str, Any]:
    examples = [{"name": name, "about": credit.description} for name, credit in TABLES.items()]
    return {"examples": examples, "maxBytes": MAX_BYTES, "uploads": UPLOADS}


def file_scene(file: File) -> dict[str, Any]:
    sheets: list[str] = []
    with suppress(CalamineError, OSError):
        sheets = CalamineWorkbook.from_path(file.path).sheet_names
    return {
        "name": printable(file.shown),
        "sheets": sheets,
        "fields": [
            {"name": name, "value": as_text(file.reading.get(name)), **field._asdict()}
            for name, field in READING.items()
        ],
    }


def table_scene(table: Table) -> dict[str, Any]:
    rows = {row["name"]: row for row in column_rows(table.preparation)}
    if table.time is not None:
        time = {
            "role": "time",
            "reason": "each value is a slice",
            "states": [],
            "more": 0,
            "wording": "",
        }
        rows[table.time] = {"name": table.time, "missing": 0, **time}
    unused = (
        {"rating", "measurement"} - {r["role"] for r in rows.values()} if table.discrete else ()
    )
    return {
        "title": printable(table.title),
        "rows": len(table.df),
        "columns": [rows[name] | _override(table, name) for name in named_columns(table.df)],
        "roles": [role for role in (*get_args(Role), "time") if role not in unused],
        "nodes": table.nodes,
        "notes": list(table.preparation.notes),
        "dynamic": table.time is not None,
        "cluster": table.cluster and list(table.cluster),
        "id": table.id,
        "clustered": list(table.preparation.cluster),
    }


def preview(table: Table) -> list[list[str | None]]:
    """The first rows as text, with None for an empty cell."""
    cells = table.df.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].astype(object).to_numpy()
    return [
        [None if is_blank(cell) else printable(spelling(cell))[:_PREVIEW_LETTERS] for cell in row]
        for row in cells
    ]


def plan_scene(plan: Plan) -> dict[str, Any]:
    knowledge = plan.active_knowledge
    own = plan.methods[plan.chosen].settings
    values = {**plan.settings, "max_parents": knowledge.max_parents}
    return {
        "method": plan.chosen,
        "methods": {name: method.title for name, method in plan.methods.items()},
        "fields": [
            {"name": name, "value": as_text(values.get(name)), **SETTINGS[name]._asdict()}
            for name in ("random_state", "max_parents", *own)
            if name in SETTINGS
        ],
        "required": list(map(list, knowledge.required)),
        "forbidden": list(map(list, knowledge.forbidden)),
        **{group: list(getattr(knowledge, group)) for group in GROUPS},
        "fixed": list(plan.fixed) if "fixed" in own else None,
        "tiers": [list(tier) for tier in knowledge.tiers if tier],
    }


def result_scene(fit: Fit) -> dict[str, Any]:
    size = counted(len(result_marks(fit).arcs), "arc")
    return {
        "text": f"{fit.title}: {size} in {fit.seconds_:.1f} s",
        "partial": fit.partial_,
        "dynamic": isinstance(fit, TransferDBN),
    }


def findings_scene(fit: Fit) -> dict[str, Any] | None:
    if isinstance(fit, TransferDBN):
        return None
    return {
        "links": link_rows(fit),
        "gaps": printable(informative_gaps(fit)),
        "columns": askable_columns(fit),
    }


def result_marks(fit: Fit) -> Marks:
    """A dynamic network shows every slice's arcs together, as rules hold in all of them."""
    if not isinstance(fit, TransferDBN):
        return arc_marks(fit)
    count = len(fit.slices_)
    found = Counter(arc for own in fit.slices_ for arc in own.arcs)
    decided = directions.decided(fit)
    undecided = {arc for own in fit.slices_ for arc in set(own.arcs) - decided[own.time]}
    arcs = [
        replace(
            slice_mark(fit, arc, arc not in undecided),
            width=1.6 if times == count else 0.7,
            note=f"in {times} of {count} slices",
        )
        for arc, times in sorted(found.items())
    ]
    return Marks(arcs, [*slice_keys(fit), ArcMark(width=0.7, note="in some slices only")])


def _override(table: Table, name: str) -> dict[str, Any]:
    column, answers = table.columns.get(name, Column()), table.answers(name)
    variable = next((v for v in table.preparation.variables if v.name == name), Variable(name, ()))
    skip: Any = column.skip
    if isinstance(skip, Mapping):
        gate, after = next(iter(skip.items()), ("", ()))
        spelt = set(map(spelling, after))
        skip = [
            gate,
            [k for k, state in enumerate(table.answers(gate)) if spelling(state) in spelt],
        ]
    return {
        "chosen": name in (table.time, table.weights) or column.chosen_role is not None,
        "answers": []
        if variable.pooled or len(answers) > _MOST_ORDERED
        else list(map(printable, answers)),
        "ordered": column.states is not None,
        **{field: as_text(getattr(column, field)) for field in ("bins", "binning", "edges")},
        # Typed codes replace those that were found, so the field starts with those.
        "codes": as_text(column.missing or variable.missing_values),
        "gapIsState": bool(column.missing_as_state),
        "skip": skip,
    }
