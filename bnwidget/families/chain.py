"""A table whose gaps hold draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from bnwidget.arrays import Floats, Ints, Rows, Singles
from bnwidget.data.variable import MISSING, Codes
from bnwidget.families.tables.counts import count
from bnwidget.network.structure import Structure


class Pool(NamedTuple):
    """Several completions of a table as one, whose weighted counts are the expected ones."""

    codes: Codes
    weights: Floats
    origins: Ints  # each row's position in the table
    terms: Singles | None = None

    @classmethod
    def of_copies(cls, weights: Floats, origins: Ints, codes: Codes, terms: Singles) -> "Pool":
        return cls(codes, shared_out(weights, origins), origins, terms)


def shared_out(weights: Floats, origins: Ints) -> Floats:
    """Each row's weight, divided evenly among its copies."""
    return np.asarray((weights / np.bincount(origins))[origins])


class Tilt(NamedTuple):
    """How a column's own answer makes a blank likelier: the log odds are a leaning plus an effect.

    `effects` has one for each state, or else a measurement's slope on its score.
    """

    effects: Floats
    leanings: Singles  # [row]


@dataclass(eq=False)
class Chain:
    """`codes[column, row]` is complete; `gaps[column]` lists the rows whose value is a draw.

    The first few rows are watched. For those, the last sweep drew the columns in `order`, starting
    from the codes `before`, and each gap from the distribution `drawn_from[column, row]`.
    Where there are measurements, `numbers` and `densities` have the same for them.
    In a column with one of the `tilts`, being blank is itself evidence of the answer.
    """

    observed: Codes
    weights: Floats
    sizes: Ints
    codes: Codes
    gaps: list[Rows]
    drawn_from: Singles
    before: Codes
    order: Sequence[int] = ()
    pool: Pool | None = None
    numbers: Floats = field(default_factory=lambda: np.empty((0, 0)))
    densities: Floats = field(default_factory=lambda: np.empty((0, 0, 0)))
    tilts: Mapping[int, Tilt] = field(default_factory=dict)

    @staticmethod
    def filled(
        observed: Codes,
        weights: Floats,
        sizes: Ints,
        rng: np.random.Generator,
        *,
        watched: int = 0,
        uniform: bool = False,
    ) -> "Chain":
        """Fill each gap from its column's observed values, or from all states alike."""
        codes = observed.copy()
        gaps = [np.flatnonzero(column == MISSING).astype(np.int32) for column in observed]
        drawn_from = np.zeros((len(sizes), watched, sizes.max()), dtype=np.float32)
        for column, rows in enumerate(gaps):
            seen = count(observed, weights, sizes, [column])
            if uniform or not seen.any():
                seen[:] = 1
            drawn_from[column, :, : len(seen)] = chances = seen / seen.sum()
            codes[column, rows] = np.searchsorted(chances.cumsum()[:-1], rng.random(len(rows)))
        return Chain(observed, weights, sizes, codes, gaps, drawn_from, codes[:, :watched].copy())

    @property
    def complete(self) -> bool:
        return not any(map(len, self.gaps))

    def copy(self) -> Self:
        """One to draw in, which leaves this one as it is."""
        own = {
            name: getattr(self, name).copy()
            for name in ("codes", "drawn_from", "numbers", "densities")
        }
        return replace(self, **own, pool=None)

    def take(self, rows: Ints, weights: Floats) -> Self:
        """Some of the rows, in rising order and under new weights. None is watched."""
        observed = self.observed.take(rows, axis=1)
        return replace(
            self,
            observed=observed,
            weights=weights,
            codes=self.codes.take(rows, axis=1),
            gaps=[np.flatnonzero(column == MISSING).astype(np.int32) for column in observed],
            drawn_from=self.drawn_from[:, :0],
            before=self.before[:, :0],
            tilts={n: Tilt(own.effects, own.leanings[rows]) for n, own in self.tilts.items()},
            pool=None,
        )

    def adopt(self, head: Self) -> None:
        """Take the draws of a chain over this one's first rows."""
        self.codes[:, : len(head.weights)] = head.codes

    def begin_sweep(self, order: Sequence[int]) -> None:
        self.before, self.order = self.codes[:, : self.before.shape[1]].copy(), order

    def count(self, columns: Sequence[int]) -> Floats:
        """The table of `columns` in the repaired data, one axis each."""
        return count(self.codes, self.weights, self.sizes, columns)

    def family_counts(self, structure: Structure) -> list[Floats]:
        """Each node's counts in the repaired data, with axes (*parents, node)."""
        return [self.count((*parents, node)) for node, parents in enumerate(structure)]
