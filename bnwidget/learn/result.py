"""What a fit found, as one frozen record. It holds no table, and it is what is saved."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from importlib.metadata import version
from typing import Any, Self

import pandas as pd

from bnwidget.arrays import Floats, Ints
from bnwidget.data.missingness import Overview
from bnwidget.data.prepare.preparation import Preparation
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import Codes
from bnwidget.families.regressions.basis import Bases
from bnwidget.families.regressions.family import Regression
from bnwidget.learn.history import Iteration
from bnwidget.learn.informative.selection import Selection
from bnwidget.network.network import Network


@cache
def installed_libraries() -> dict[str, str]:
    names = ("bnwidget", "numba", "numpy", "pandas", "scipy")
    return {"python": platform.python_version(), **{name: version(name) for name in names}}


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise a table: a hash of all its cells, and the sum of its weights."""

    rows: int
    digest: str
    effective_rows: float

    @classmethod
    def of(cls, table: CodedTable) -> Self:
        digest = hashlib.sha256(table.codes.astype("<i2").tobytes())
        for numbers in table.numbers.values():
            digest.update(numbers[numbers == numbers].astype("<f8").tobytes())
        return cls(len(table.codes), digest.hexdigest(), float(table.weights.sum()))


@dataclass(frozen=True, eq=False)
class Terms:
    """Some terms of the bases, and then steps: whether the term `stepped[k]` is above `cuts[k]`."""

    columns: Ints
    stepped: Ints
    cuts: Floats


@dataclass(frozen=True, eq=False)
class Correction:
    """A column's prediction is `trust` times the network's, plus the regression's."""

    terms: Terms
    regression: Regression
    trust: float


@dataclass(frozen=True, eq=False)
class Corrections:
    """One for each column, in order of name, and the terms that they are written in."""

    bases: Bases
    columns: tuple[Correction, ...]


@dataclass(frozen=True)
class Link:
    """A row of `Learner.links`."""

    source: str
    target: str
    presence: float
    direction: float
    decided: bool
    sign: int
    size: float
    rule: str
    in_network: bool


def links_table(links: tuple[Link, ...]) -> pd.DataFrame:
    kinds: dict[str, Any] = {column.name: column.type for column in fields(Link)}
    return pd.DataFrame(map(vars, links), columns=list(kinds)).astype(kinds)


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """A field that is None is worked out from the table when first needed, and before saving."""

    network: Network
    preparation: Preparation
    seed: int
    partial: bool
    seconds: float
    libraries: Mapping[str, str] = field(default_factory=lambda: dict(installed_libraries()))
    fingerprint: Fingerprint | None = None
    gaps: Overview | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Learned(Result):
    """Of one network from one table. See `Learner` for the fields."""

    history: tuple[Iteration, ...]
    n_rows: int
    n_gaps: int
    watched: tuple[int, ...]
    watched_codes: Codes
    bases: Bases | None = None
    regressions: tuple[Regression, ...] = ()
    corrections: Corrections | None = None
    links: tuple[Link, ...] | None = None
    selections: tuple[Selection, ...] | None = None

    def without_rows(self) -> Self:
        history = tuple(iteration.without_rows() for iteration in self.history)
        return replace(self, history=history, watched=(), watched_codes=self.watched_codes[:0])
