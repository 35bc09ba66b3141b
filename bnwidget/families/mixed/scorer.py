"""The score of a family as the better of a table and a regression."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints, Singles
from bnwidget.families.chain import Chain
from bnwidget.families.regressions.design import Design
from bnwidget.families.regressions.scores import Desk, regression_fit, regression_scan
from bnwidget.families.scorer import REGRESSION, ROUGH, TABLE, Scorer, blank_gains, listed
from bnwidget.families.tables.scores import BROAD
from bnwidget.linking import Closure

_LEAST_SHARE = 0.3
_FIRST_ROWS, _BEYOND_DOUBT = 50_000, 30.0  # Past so many nats there, the other rows are not read.


class MixedScorer(Scorer):
    regressions: Closure

    def __init__(self, chain: Chain, design: Design) -> None:
        super().__init__(chain, counted=~design.measured)
        self.design, self.measured, self.continuous = design, design.measured, design.continuous
        self._take_desk()
        self.ways[:, 0], self.ways[:, 1] = np.where(design.continuous, ROUGH, TABLE), REGRESSION

    def _take_desk(self) -> None:
        self.desk = Desk.of(self.design)
        self.regressions = Closure(regression_fit, self.desk, 0, listed(()), True)

    def _fork(self) -> Self:
        twin = super()._fork()
        twin._take_desk()
        return twin

    def regression_terms(self, child: int, parents: Iterable[int]) -> Ints | None:
        """The terms of the family's regression, or None if a table serves better."""
        family = listed(parents)

        def scored(way: int) -> float:
            return float(self._scan(BROAD, child, family, family[:0], np.array([way]))[0])

        if not self.measured[[child, *family]].any() and (
            not len(family) or scored(TABLE) > scored(REGRESSION)
        ):
            return None
        scored(ROUGH)
        return self.desk.chosen[: np.argmax(self.desk.chosen < 0)].copy()

    def observed_gains(self, child: int, given: Iterable[int], wanted: Flags) -> Floats:
        gains, parents = blank_gains(wanted, given)
        weights = self.design.weights[self.design.audiences[child]] * self.seen[child]
        for other in np.flatnonzero(gains == 0).tolist():
            both = weights * self.seen[other]
            for rows in [_FIRST_ROWS, len(both)][len(both) < 2 * _FIRST_ROWS :]:
                gain, cost = self._last(child, parents % len(gains), [other], both[:rows])
                gains[other] = gain[0] - cost[0]
                if gains[other] > _BEYOND_DOUBT:
                    break
        return self._or_tables(gains, child, parents)

    def prospects(self, child: int, given: Iterable[int], wanted: Flags, shares: Floats) -> Floats:
        """Repairs that ignore an arc thin its gain, by about the share of rows seen together."""
        gains, parents = blank_gains(wanted, given)
        others = np.flatnonzero(gains == 0)
        gain, cost = self._last(child, parents, others, np.empty(0, dtype=np.float32))
        gains[others] = gain / np.maximum(shares[others], _LEAST_SHARE) - cost
        return self._or_tables(gains, child, parents)

    def _last(self, child: int, parents: Ints, others: Iterable[int], weights: Singles) -> Floats:
        """What each of `others` gains, and costs, as one more parent.

        Without `weights`, every row counts in which the child was asked.
        """
        others = listed(others)
        found = np.empty((2, len(others)))
        audience = -1 if len(weights) else int(self.design.audiences[child])
        weights = weights if len(weights) else self.design.weights[audience]
        handle, family = (
            (self.desk.least_squares, self.regressions.handle[1]),
            np.append(parents, 0),
        )
        regression_scan(handle, self.desk.found, child, family, others, weights, audience, found)
        return found

    def _or_tables(self, gains: Floats, child: int, parents: Ints) -> Floats:
        measured = self.design.measured
        if self.design.continuous[child] or measured[parents % len(gains)].any():
            return gains
        tables = super().observed_gains(child, parents, (gains > -np.inf) & ~measured)
        return np.maximum(gains, tables)
