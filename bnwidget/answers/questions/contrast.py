"""The mean change in an outcome, were everyone moved from one value of an exposure to another.

A regression is fitted to a sample of all the imputations, and each row is predicted at both values
(standardisation). One step of Newton's method then carries that fit to each imputation, so that
the effect is a plain mean over rows, and its variance follows as any mean's does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from bnwidget.answers.questions.averages import average
from bnwidget.answers.questions.columns import Column, Values
from bnwidget.answers.questions.completions import Completions, Picks
from bnwidget.answers.questions.regression import CONSTANT_SPREAD, Outcome, regress
from bnwidget.arrays import Floats
from bnwidget.errors import TooLargeError

_MAIN_SPREAD = 2.0
# The variance of a change in the exposure's slope with another column, or in a combination of them.
_INTERACTION_SPREAD, _CELL_SPREAD = 0.25, 0.25
_MOST_CELLS, _MOST_TERMS = 32, 1000
_BLOCK = 20_000  # rows


class Exposure(NamedTuple):
    column: Column
    first: Values
    second: Values

    def terms(self, values: Values) -> tuple[Floats, Floats]:
        """Its own, and the levers: those whose slopes may differ with the other columns."""
        own = self.column.terms(values)
        if self.column.measured:
            return own, own[-1:]
        codes = np.r_[self.first.codes, self.second.codes]
        return own, np.asarray(values.codes == codes[:, None], dtype=np.float64)


class Change(NamedTuple):
    """One number for each of the outcome's quantities, in its own unit."""

    estimate: Floats
    low: Floats
    high: Floats
    first: Floats
    second: Floats


class Contrast:
    """`rough` is the change in the sample alone, and `error` its standard error."""

    def __init__(
        self, data: Completions, outcome: Outcome, exposure: Exposure, adjusted: Sequence[Column]
    ) -> None:
        self.data, self.outcome, self.exposure, self.adjusted = data, outcome, exposure, adjusted
        self.columns = [outcome.column, exposure.column, *adjusted]
        self.origin, self.unit = outcome.scale
        picks, weights = data.sample(self.columns)
        self.discrete = [column for column in adjusted if not column.measured]
        self.cells = self._common_cells(picks)
        spreads = self._spreads()
        if len(spreads) > _MOST_TERMS:
            raise TooLargeError(
                f"Adjusting for {len(adjusted)} columns takes {len(spreads):,} terms, and the "
                f"limit is {_MOST_TERMS:,}; name fewer with adjust="
            )
        others, values, found, counted = self._read(picks)
        weights = weights * counted
        self.weight = max(float(weights.sum()), 1e-9)
        self.fitted = regress(outcome, self._design(others, values), spreads, found, weights)
        levels, gradients = [], []
        for value in (exposure.first, exposure.second):
            design = self._design(others, value)
            expected = outcome.expected(self.fitted.slopes @ design)
            levels.append(expected @ weights / self.weight)
            gradients.append((outcome.slope(expected) * weights) @ design.T / self.weight)
        self.levels, gradient = np.array(levels), gradients[1] - gradients[0]
        self.level_errors = np.sqrt(
            np.einsum("vqs,qst,vqt->vq", gradients, self.fitted.covariances, gradients)
        )
        self.rough = self.unit * (levels[1] - levels[0])
        self.direction = np.einsum("qst,qt->qs", self.fitted.covariances, gradient)
        variance = (self.direction * gradient).sum(axis=1)
        # What the rows cannot tell, such as the outcome of a kind of row at a value it never has.
        self.from_prior = np.square(self.direction) @ (1 / spreads)
        self.from_rows = variance - self.from_prior
        self.error = self.unit * np.sqrt(variance)

    def change(self, confidence: float) -> Change:
        """From all the rows, under each imputation."""
        pooled = average(self.data, self.data.rows, self._draws(), self.columns)
        count = len(self.rough)
        # Rare outcomes make the rows' own scatter too small, so the model's is a floor under it.
        floor = np.tile(self.from_rows * self.weight / pooled.weight, 2)
        within = np.maximum(pooled.within, floor) + np.tile(self.from_prior, 2)
        variance, dof = (own[:count] for own in pooled.pooled(within, max(pooled.units - 1, 1)))
        reach: Floats = np.sqrt(variance) * stdtrit(dof.clip(1), (1 + confidence) / 2).astype(float)
        change, first = pooled.mean[:count], pooled.mean[count:]
        down, up = self._skewed(reach) if self.outcome.states else (reach, reach)
        ends = np.array([change, change - down, change + up])
        levels = np.array([first, first + change])
        if self.outcome.states:
            ends, levels = ends.clip(-1, 1), levels.clip(0, 1)
        return Change(*(self.unit * ends), *(self.origin + self.unit * levels))

    def _skewed(self, reach: Floats) -> Floats:
        """The reach down and up, if each share's own error is even in logits (Newcombe 1998).

        A share near 0 that rests on few rows may be far higher, and hardly any lower.
        """
        levels, even = self.levels.clip(1e-9, 1 - 1e-9), self.level_errors * reach / self.error
        logits = even / (levels * (1 - levels)) * np.array([[1], [-1]])
        moves = [expit(logit(levels) + sign * logits) - levels for sign in (1, -1)]
        return np.asarray(reach * np.linalg.norm(moves, axis=1) / np.linalg.norm(even, axis=0))

    def _draws(self) -> Iterator[tuple[Floats, Floats]]:
        """A row with no gap is worked out only once."""
        rows = self.data.rows
        weights, values = np.empty(len(rows)), np.empty((2 * len(self.rough), len(rows)))
        gappy = np.flatnonzero(~self.data.steady(self.columns, rows))
        for draw in range(self.data.count if len(gappy) else 1):
            changing = gappy if draw else np.arange(len(rows))
            for start in range(0, len(changing), _BLOCK):
                at = changing[start : start + _BLOCK]
                weights[at], values[:, at] = self._by_row(Picks(rows[at], draw))
            yield weights, values

    def _by_row(self, picks: Picks) -> tuple[Floats, Floats]:
        """Weights; and each row's part in the change, and then its outcome at the first value."""
        others, values, found, counted = self._read(picks)
        slopes, expected, exposure = self.fitted.slopes, self.outcome.expected, self.exposure
        terms = [exposure.terms(at) for at in (exposure.first, exposure.second, values)]
        first, second, own = (expected(self._times(slopes, others, *at)) for at in terms)
        pull = self._times(self.direction, others, *terms[2]) * self.weight / self.fitted.noise
        return self.data.weights(picks) * counted, np.vstack(
            [second - first + pull * (found - own), first]
        )

    def _read(self, picks: Picks) -> tuple[Floats, Values, Floats, Floats]:
        """The terms of the adjusted columns, the exposure, the outcome, and which rows count."""
        data, exposure = self.data, self.exposure
        others = [column.terms(data.values(column, picks)) for column in self.adjusted]
        cells = self._cell_keys(picks) == self.cells[:, None]
        values = data.values(exposure.column, picks)
        found, counted = self.outcome.of(data.values(self.outcome.column, picks))
        if exposure.column.answered(exposure.first) & exposure.column.answered(exposure.second):
            counted = counted * exposure.column.answered(values)
        return np.vstack([np.ones(len(picks.rows)), *others, cells]), values, found, counted

    def _design(self, others: Floats, values: Values) -> Floats:
        own, levers = self.exposure.terms(values)
        crossed = [lever * others[self.crossed] for lever in levers]
        return np.vstack([others, np.broadcast_to(own, (len(own), others.shape[1])), *crossed])

    def _times(self, slopes: Floats, others: Floats, own: Floats, levers: Floats) -> Floats:
        """The slopes times the design, without making the design."""
        main, direct, crossed = np.split(slopes, [len(others), len(others) + len(own)], axis=1)
        by_lever = np.zeros((len(slopes), len(levers), len(others)))
        by_lever[:, :, self.crossed] = crossed.reshape(len(slopes), len(levers), -1)
        return np.asarray(main @ others + direct @ own + (by_lever @ others * levers).sum(axis=1))

    def _spreads(self) -> Floats:
        main, crossed = [np.array([CONSTANT_SPREAD])], [np.zeros(1)]
        for column in self.adjusted:
            straight = np.arange(len(column.spreads)) < column.basis.straight
            main.append(_MAIN_SPREAD * column.spreads)
            crossed.append(_INTERACTION_SPREAD * column.spreads * straight)
        cells = np.full(len(self.cells), _CELL_SPREAD)
        interactions = np.concatenate([*crossed, cells])
        self.crossed = np.flatnonzero(interactions)
        levers = len(self.exposure.terms(self.exposure.first)[1])
        own = _MAIN_SPREAD * self.exposure.column.spreads
        return np.concatenate([*main, cells, own, np.tile(interactions[self.crossed], levers)])

    def _cell_keys(self, picks: Picks) -> np.ndarray:
        keys = np.zeros(len(picks.rows), dtype=np.int64)
        for column in self.discrete:  # An overflow only wraps around.
            keys = (
                keys * (2 * len(column.variable.states) + 1) + self.data.values(column, picks).codes
            )
        return keys

    def _common_cells(self, picks: Picks) -> np.ndarray:
        """Combinations of the discrete columns, which may each have an outcome of their own."""
        keys, counts = np.unique(self._cell_keys(picks), return_counts=True)
        return keys[np.argsort(-counts, kind="stable")[: _MOST_CELLS * (len(self.discrete) > 1)]]
