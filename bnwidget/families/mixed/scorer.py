"""The score of a family as the better of a table and a regression."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.families.chain import Chain
from bnwidget.families.regressions.design import Design
from bnwidget.families.regressions.family import Summary
from bnwidget.families.regressions.scores import (
    Desk,
    cross_products,
    regression_fit,
    regression_scan,
)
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

    def summary(self, child: int, terms: Ints) -> Summary:
        """For a fit of the child on these terms. A search has worked out most of it already."""
        d, audience = self.design, int(self.design.audiences[child])
        columns = np.concatenate([[0], terms, d.starts[child] + np.arange(d.responses[child])])
        sums, weights = np.zeros((len(columns), len(columns))), d.weights[audience]
        cross_products(
            d.terms, columns, 1 + len(terms), weights, audience, d.products, self.desk.dot, sums
        )
        means = sums[0, 1:] / (rows := max(sums[0, 0], 1e-9))
        products = sums[1:, 1:] - means[:, None] * sums[0, 1:]
        return Summary(rows, means, products, d.shares[child, : d.sizes[child]])

    def observed_gains(self, child: int, given: Iterable[int], wanted: Flags) -> Floats:
        gains, parents = blank_gains(wanted, given)
        others, every = (gains == 0).nonzero()[0], self.seen.shape[1]
        for rows in [_FIRST_ROWS, every][every < 2 * _FIRST_ROWS :]:
            gain, cost = self._last(child, parents % len(gains), others, rows)
            gains[others] = gain - cost
            others = others[gains[others] <= _BEYOND_DOUBT]
        return self._or_tables(gains, child, parents)

    def prospects(self, child: int, given: Iterable[int], wanted: Flags, shares: Floats) -> Floats:
        """Repairs that ignore an arc thin its gain, by about the share of rows seen together."""
        gains, parents = blank_gains(wanted, given)
        others = (gains == 0).nonzero()[0]
        gain, cost = self._last(child, parents, others)
        gains[others] = gain / np.maximum(shares[others], _LEAST_SHARE) - cost
        return self._or_tables(gains, child, parents)

    def _last(self, child: int, parents: Ints, others: Ints, rows: int = 0) -> Floats:
        """What each of `others` gains, and costs, as one more parent.

        Of so many first `rows`, those count in which both ends were seen. By default, all do.
        """
        found, audience = np.empty((2, len(others))), int(self.design.audiences[child])
        regression_scan(
            (self.desk.least_squares, self.regressions.handle[1]),
            self.desk.found,
            child,
            np.concatenate([parents, [0]]),
            others,
            self.design.weights[audience],
            -1 if rows else audience,
            self.seen,
            np.empty(rows, np.float32),
            found,
        )
        return found

    def _or_tables(self, gains: Floats, child: int, parents: Ints) -> Floats:
        measured = self.design.measured
        if self.design.continuous[child] or measured[parents % len(gains)].any():
            return gains
        if not (wanted := (gains > -np.inf) & ~measured).any():
            return gains
        return np.maximum(gains, super().observed_gains(child, parents, wanted))
