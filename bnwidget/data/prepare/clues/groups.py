"""Whether the rows that share a column's value behave as one person's do, in any order of rows."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bnwidget.arrays import Ints
from bnwidget.data.labels import cell_numbers, factorize
from bnwidget.data.prepare.clues.neighbours import Neighbours
from bnwidget.data.prepare.profile import Profile

# What never happens is no accident once chance would have it happen this often.
_OFTEN = 12
# A panel's people are seen in at least one wave of this many.
_SPARSEST = 3
_PAIRS_SCREENED = 200


class Groups:
    """A group for each value of a column, numbered in the order of the values."""

    def __init__(self, profile: Profile, others: Neighbours) -> None:
        self.profile, self.others = profile, others
        positions, distinct = factorize(others.columns[profile.name])
        order = np.argsort(profile.numbers if profile.numeric else profile.distinct.astype(str))
        groups = np.append(pd.Index(profile.distinct[order]).get_indexer(pd.Index(distinct)), -1)[
            positions
        ]
        self.rows = np.flatnonzero(groups >= 0)
        self.groups = groups[self.rows]

    @property
    def are_sorted(self) -> bool:
        return bool((np.diff(self.groups) >= 0).all())

    @cached_property
    def have_waves(self) -> bool:
        """Whether a column with few values, such as the year, never repeats within a group."""
        levels = self.others.levels
        few = levels <= min(self.profile.levels, _SPARSEST * self.profile.counts.mean())
        for column in np.flatnonzero(few & ~self._screened[0]).tolist():
            groups, codes = self._beside(column)
            by_chance = _pairs(groups) * _pairs(codes) / max(1, _pairs(np.zeros_like(codes)))
            if by_chance >= _OFTEN and not _pairs(groups * levels[column] + codes):
                return True
        return False

    @cached_property
    def have_traits(self) -> bool:
        """Whether a column, such as sex, often changes from a group to the next, and never within.

        A measurement's classes or its logarithm never return to a value, and a weekday never stays.
        """
        for column in np.flatnonzero(self._screened[0] & ~self._screened[1]).tolist():
            groups, codes = self._beside(column)
            order = np.argsort(groups)
            between, changes = np.diff(groups[order]) != 0, np.diff(codes[order]) != 0
            if not changes[~between].any() and 0 < len(np.unique(codes)) <= changes.sum():
                share = changes[between].mean()
                if 0.2 < share < 1 and share * min(between.sum(), (~between).sum()) >= _OFTEN:
                    return True
        return False

    @property
    def are_steps(self) -> bool:
        """Whether a measurement moves smoothly from group to group, as along a clock or a rank."""
        for values in self.others.columns.values():
            if values.dtype.kind in "iuf" and values.name != self.profile.name:
                ranks = values.iloc[self.rows].rank().groupby(self.groups)
                if (ranks.std() > 0).any() and _is_smooth(
                    ranks.mean().dropna().to_numpy(np.float64)
                ):
                    return True
        return False

    @property
    def are_named_otherwise(self) -> bool:
        """Whether another column of labels or whole numbers makes the same groups, or finer."""
        for column, (name, values) in enumerate(self.others.columns.items()):
            groups, codes = self._beside(column)
            together = _pairs(codes)
            if name == self.profile.name or 2 * together < max(1, _pairs(groups)):
                continue
            same = together == _pairs(codes * self.profile.levels + groups)
            if same and not (cell_numbers(values) % 1 > 0).any():
                return True
        return False

    @cached_property
    def _screened(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether each column ever agrees, and ever differs, in a few pairs of one group's rows.

        This rules out most columns of a wide table at once.
        """
        partners = np.zeros(self.profile.levels, dtype=np.intp)
        partners[self.groups] = self.rows
        some = np.flatnonzero(partners[self.groups] != self.rows)
        some = some[:: len(some) // _PAIRS_SCREENED + 1]
        first = self.others.codes[:, self.rows[some]]
        second = self.others.codes[:, partners[self.groups[some]]]
        seen = (first >= 0) & (second >= 0)
        return (seen & (first == second)).any(axis=1), (seen & (first != second)).any(axis=1)

    def _beside(self, column: int) -> tuple[Ints, Ints]:
        """The group and the code of each row that has both."""
        codes = self.others.codes[column, self.rows].astype(np.int64)
        return self.groups[codes >= 0], codes[codes >= 0]


def _pairs(codes: Ints) -> float:
    """How many pairs of rows agree."""
    counts = np.unique(codes, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def _is_smooth(means: NDArray[np.floating]) -> bool:
    """Whether each correlates with the next by over a half."""
    return len(means) > _OFTEN and bool(np.mean(np.diff(means) ** 2) < means.var())
