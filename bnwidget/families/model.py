"""A structure's fitted families, and drawing from their chances."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bnwidget.arrays import Floats, Ints, Singles
from bnwidget.data.variable import Variable
from bnwidget.families.regressions.basis import Bases
from bnwidget.families.regressions.family import Regression
from bnwidget.network.structure import Structure, children


class Fitted(NamedTuple):
    """A discrete network's variables and tables, and the regressions that some tables stand for."""

    variables: Sequence[Variable]
    tables: Sequence[Floats]
    bases: Bases | None = None
    regressions: tuple[Regression, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """`logs` has an axis for each of `members`: the parents, and then the child."""

    members: tuple[int, ...]
    logs: Singles

    @classmethod
    def of(cls, child: int, parents: Sequence[int], table: Floats) -> "Table":
        # With a floor, a row that the table rules out can still be filled.
        return cls((*parents, child), np.log(table + 1e-9).astype(np.float32))


Family = Regression | Table


class Model:
    """One family a node."""

    def __init__(
        self, variables: Sequence[Variable], structure: Structure, families: Sequence[Family]
    ) -> None:
        self.variables, self.structure, self.families = variables, structure, families
        self.children = children(structure)


def normalised(logs: Singles, variable: Variable) -> Singles:
    """Chances [state, row] from their logs, for those who were asked."""
    if variable.skip_code is not None:
        logs[variable.skip_code] = -np.inf
    chances: Singles = np.exp(logs - logs.max(axis=0))
    chances /= chances.sum(axis=0)
    return chances


def quantile_states(chances: Singles, shares: Floats) -> Ints:
    """The state in which each row's chances reach its share: a draw, if that is random."""
    below = list(accumulate(chances))  # Several times as fast as `cumsum` down the states.
    reach, states = shares * below[-1], np.zeros(len(shares), dtype=np.int64)
    for own in below[:-1]:
        states += own <= reach
    return states
