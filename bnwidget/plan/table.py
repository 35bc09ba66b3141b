"""A table, where it came from, and what the user has said about its columns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from bnwidget.checks import check_choice
from bnwidget.data.labels import Label, spelling
from bnwidget.data.prepare.clusters import Cluster, given_cluster
from bnwidget.data.prepare.columns import Column
from bnwidget.data.prepare.preparation import Preparation, as_cases, prepare
from bnwidget.data.read.reading import read_table
from bnwidget.data.table import named_columns
from bnwidget.dynamic.preparation import prepare_answers
from bnwidget.dynamic.waves import one_table, ordered_times
from bnwidget.errors import SettingError

# The columns that name the clusters; None for those that are found, and False for none.
Grouping = tuple[str, ...] | Literal[False] | None

# The fields of a `Column` that go with a role, and are kept on changing to it.
_SETTINGS_OF: dict[str | None, tuple[str, ...]] = {
    **dict.fromkeys(("states", "rating", "time"), ("states",)),
    **dict.fromkeys(("binned", "measurement"), ("edges", "bins", "binning")),
}
_ANY_ROLE = ("missing", "missing_as_state", "skip", "skip_if_all")


@dataclass(frozen=True)
class File:
    """A file and the options of `read_table`. Code names it as `shown`."""

    path: Path
    shown: str
    reading: Mapping[str, Any] = field(default_factory=dict)

    def read(self) -> "Table":
        given = [repr(self.shown), *(f"{name}={value!r}" for name, value in self.reading.items())]
        df = read_table(self.path, **self.reading)
        return Table(df, f"bn.read_table({', '.join(given)})", self.path.name, file=self)


@dataclass(frozen=True, eq=False)
class Table:
    """`source` is an expression that gives `df` again, and `title` its name on the screen."""

    df: pd.DataFrame
    source: str | None = None
    title: str = "Table"
    columns: Mapping[str, Column] = field(default_factory=dict)
    weights: str | None = None
    time: str | None = None
    file: File | None = None
    cluster: Grouping = None
    id: str | Literal[False] | None = None  # of a panel's people; it rests while there is no time
    discrete: bool = False  # whether the method that will learn from it bins every measurement

    @classmethod
    def of(
        cls,
        df: pd.DataFrame,
        source: str | None,
        *,
        columns: Mapping[Any, Column] | None,
        weights: Hashable | None,
        time: Hashable | None,
        cluster: Cluster,
        id: Hashable | None,
    ) -> Self:
        """From a user's arguments. The rows are copied, as another thread will read them."""
        named_columns(df)
        if pd.api.types.is_list_like(weights) or not isinstance(columns or {}, Mapping):
            raise SettingError("weights must name a column, and columns must be a dict by name")
        overrides = {str(name): column for name, column in (columns or {}).items()}
        weights, time = (None if name is None else str(name) for name in (weights, time))
        table = cls(df.copy(), source, source or cls.title, overrides, weights, time)
        return table.with_cluster(cluster).with_id(id)

    @cached_property
    def preparation(self) -> Preparation:
        """What a fit will do with each column but the time. It raises what that fit would."""
        settings: dict[str, Any] = {
            "columns": self.columns,
            "weights": self.weights,
            "cluster": self.cluster,
            "discrete": self.discrete,
        }
        if self.time is None:
            return prepare(self.df, **settings)
        cases = as_cases(self.df, self.columns, self.weights)
        self._times()
        return prepare_answers(cases, self.time, person=self.id, **settings)[1]

    @property
    def nodes(self) -> list[str]:
        return [variable.name for variable in self.preparation.variables]

    def with_cluster(self, cluster: Cluster) -> Self:
        if cluster is None or cluster is False:
            return replace(self, cluster=cluster)
        return replace(self, cluster=given_cluster(cluster, named_columns(self.df)) or None)

    def with_id(self, name: Hashable | None) -> Self:
        if name is None or name is False:
            return replace(self, id=name)
        if self.time is None:
            raise SettingError("an ID follows people through time, so it needs a time column")
        check_choice("id", str(name), [own for own in named_columns(self.df) if own != self.time])
        return replace(self, id=str(name))

    def with_role(self, name: str, role: Any) -> Self:
        """The role is "time", one of `Column`'s, or None to decide it from the data."""
        old = self.columns.get(name, Column())
        kept = {name: getattr(old, name) for name in _SETTINGS_OF.get(role, ())}
        if role not in ("time", "weight"):
            kept |= {name: getattr(old, name) for name in _ANY_ROLE}
            kept["role"] = role
        column = Column(**kept)

        def holder(of: str, now: str | None) -> str | None:
            return name if role == of else None if now == name else now

        roles = {"weights": holder("weight", self.weights), "time": holder("time", self.time)}
        return replace(self._with_override(name, column), **roles)  # type: ignore[arg-type]

    def with_details(self, name: str, details: Mapping[str, Any]) -> Self:
        """Change some of the fields of a column's override. Its role stays what it is."""
        old = self.columns.get(name, Column())
        role = next((d.role for d in self.preparation.decisions if d.name == name), None)
        if role in ("rating", "measurement") and any(map(details.get, _SETTINGS_OF[role])):
            old = replace(old, role=role)
        if "missing" in details and old.states is not None:
            # A new missing code leaves the ordered states, and a former one comes back last.
            free = replace(old, role="states", states=None, **details)
            place = {spelling(state): k for k, state in enumerate(old.states)}
            states = self._with_override(name, free).answers(name)
            old = replace(
                old,
                missing=(),
                states=sorted(states, key=lambda s: place.get(spelling(s), len(place))),
            )
        return self._with_override(name, replace(old, **details))

    def answers(self, name: str) -> tuple[Label, ...]:
        """A column's states, less "not applicable" and "missing"; or else its slices."""
        if name == self.time:
            return self._times()
        found = (v.states[: v.answers] for v in self.preparation.variables if v.name == name)
        return next(found, ())

    def _times(self) -> tuple[Label, ...]:
        stamps = named_columns(one_table(self.df, self.time)[0])[str(self.time)]
        return ordered_times(stamps, self.columns.get(str(self.time), Column()))[0]

    def _with_override(self, name: str, column: Column) -> Self:
        columns = {**self.columns, name: column}
        return replace(self, columns={key: own for key, own in columns.items() if own != Column()})
