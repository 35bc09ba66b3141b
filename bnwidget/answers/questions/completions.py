"""The imputations behind all of a fit's answers. They are drawn once, when a gap first matters."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from bnwidget.answers.imputation.draws import Sampler
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.answers.questions.columns import Column, Positions, Values
from bnwidget.arrays import Flags, Floats
from bnwidget.data.table import CodedTable
from bnwidget.families.regressions.basis import Bases
from bnwidget.learn.result import Learned
from bnwidget.parallel import run_jobs

MOST_DRAWS, FEWEST_DRAWS = 20, 5
_CELLS_IN_ALL = 4_000_000
_FITTED_ROWS = 8_000


class Picks(NamedTuple):
    """Some rows, each as one imputation has it."""

    rows: Positions
    draws: Positions | int


class Completions:
    """`tilts[draw, row]`, if there are any, multiply the rows' weights."""

    def __init__(self, result: Learned, table: CodedTable, progress: bool) -> None:
        self.result, self.table, self.progress = result, table, progress
        self.count = int(np.clip(_CELLS_IN_ALL // table.codes.size, FEWEST_DRAWS, MOST_DRAWS))
        self.rows = np.flatnonzero(table.weights)
        # Survey weights are scaled to have the sum of their squares. Counts of cases have less.
        self.counted = bool(np.square(table.weights).sum() > 1.001 * table.weights.sum())
        self.tilts: Floats | None = None
        self._columns: dict[str, Column] = {}
        self._filled: dict[str, Values] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.table, self.result.network.variables[name])
        return self._columns[name]

    def tilted(self, tilts: Floats) -> Self:
        other = copy(self)
        other.tilts = tilts
        return other

    def values(self, column: Column, picks: Picks) -> Values:
        codes, numbers = column.seen.at(picks.rows)
        if len(gaps := np.flatnonzero(codes < 0)):
            draws = picks.draws if isinstance(picks.draws, int) else picks.draws[gaps]
            places, filled = np.searchsorted(column.gaps, picks.rows[gaps]), self.filled(column)
            codes[gaps], numbers[gaps] = filled.at((draws, places))
        return Values(codes, numbers)

    def weights(self, picks: Picks) -> Floats:
        weights = self.table.weights[picks.rows]
        return weights if self.tilts is None else weights * self.tilts[picks.draws, picks.rows]

    def whole(self, columns: Iterable[Column], rows: Positions) -> Flags:
        """Which of the rows have all these columns."""
        return np.asarray(np.all([column.seen.codes[rows] >= 0 for column in columns], axis=0))

    def cases(self, rows: Positions) -> int:
        return round(self.table.weights[rows].sum()) if self.counted else len(rows)

    def each(self, columns: Iterable[Column], rows: Positions) -> Iterator[Picks]:
        """The rows under each imputation, or only once if they have no gap in these columns."""
        draws = 1 if self.steady(columns, rows).all() else self.count
        return (Picks(rows, draw) for draw in range(draws))

    def sample(self, columns: Iterable[Column]) -> tuple[Picks, Floats]:
        """Enough rows to fit a regression, from all the imputations, and their weights."""
        rows, rng = self.rows, np.random.default_rng(0)
        if len(rows) > _FITTED_ROWS:
            rows = np.sort(rng.choice(rows, _FITTED_ROWS, replace=False))
        whole = self.steady(columns, rows)
        most = np.clip(_FITTED_ROWS // 2 // (int((~whole).sum()) or 1), 1, self.count)
        copies = np.where(whole, 1, most)
        picks = Picks(rows.repeat(copies), np.arange(copies.sum()) % self.count)
        return picks, self.weights(picks) / copies.repeat(copies)

    def filled(self, column: Column) -> Values:
        """[draw, gap]"""
        if not self._filled:
            self._filled.update(self._impute())
        return self._filled[column.name]

    def steady(self, columns: Iterable[Column], rows: Positions) -> Flags:
        """Which of the rows are the same in every imputation, weights and all."""
        whole = self.whole(columns, rows)
        return whole if self.tilts is None else whole & (self.tilts[:, rows] == 1).all(axis=0)

    def _impute(self) -> dict[str, Values]:
        table, seed = self.table.by_name(), self.result.seed
        model = WholeModel(self.result, self.result.bases or Bases.of(table))
        sampler = Sampler(model, table, None, np.random.default_rng(seed).spawn(1)[0])
        gappy = [self[name] for name in table.names if len(self[name].gaps)]
        draws = run_jobs(
            partial(_draw, sampler, gappy),
            range(self.count),
            random_state=seed,
            title="Imputations",
            progress=self.progress,
            threads=True,
        )
        if len(draws) < self.count:
            raise KeyboardInterrupt
        return {
            column.name: Values(*map(np.array, zip(*own, strict=True)))
            for column, *own in zip(gappy, *draws, strict=True)
        }


def _draw(sampler: Sampler, columns: list[Column], _: int, seed: int) -> list[Values]:
    table = sampler.draw(np.random.default_rng(seed))
    return [column.read(table, column.gaps) for column in columns]
