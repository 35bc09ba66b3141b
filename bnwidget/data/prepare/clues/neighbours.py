"""What the other columns of a table say about one of them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bnwidget.data.labels import Values, cell_numbers, factorize
from bnwidget.errors import DataError

_ROWS_COMPARED = 20_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    columns: Mapping[str, Values]

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """Columns x rows: each cell's position among its column's values, and -1 for a gap."""
        codes = np.full((len(self.columns), self._rows), -1, dtype=np.int32)
        for own, values in zip(codes, self.columns.values(), strict=True):
            with suppress(DataError):
                own[:] = factorize(values)[0]
        return codes

    @cached_property
    def levels(self) -> NDArray[np.int32]:
        return np.asarray(self.codes.max(axis=1) + 1)

    def follow(self, name: str) -> bool:
        """Whether other numbers rise or fall with this column's, as air time does with distance."""
        own = self._ranks[name] if name in self._ranks else self._ranked([name])[name]
        return bool(((self._ranks.T @ own).drop(name, errors="ignore").abs() > 0.5).any())

    @cached_property
    def usual_gaps(self) -> float:
        """The median share of blanks, among the columns with more answers than one."""
        shares = []
        for values in self.columns.values():
            with suppress(DataError):
                positions, distinct = factorize(values)
                shares += [np.mean(positions < 0)] * (len(distinct) > 1)
        return float(np.median(shares or 0))

    @property
    def _rows(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def _ranks(self) -> pd.DataFrame:
        return self._ranked([n for n, values in self.columns.items() if values.dtype.kind in "iuf"])

    def _ranked(self, names: list[str]) -> pd.DataFrame:
        """Ranks, scaled so that the product of two columns is their correlation."""
        some = slice(None, None, self._rows // _ROWS_COMPARED + 1)
        numbers = {name: cell_numbers(self.columns[name].iloc[some]) for name in names}
        ranks = pd.DataFrame(numbers, index=range(self._rows)[some]).rank()
        ranks -= ranks.mean()
        return (ranks / (ranks**2).sum() ** 0.5).fillna(0)
