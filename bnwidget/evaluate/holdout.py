"""Scores on rows that a network was not learned from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import xlogy

from bnwidget.arrays import Floats
from bnwidget.data.skip_rules import mark_skipped, not_asked
from bnwidget.data.table import CodedTable, encode_rows
from bnwidget.data.variable import MISSING, Codes
from bnwidget.errors import DataError
from bnwidget.network.estimates import log_likelihoods, posteriors
from bnwidget.network.network import Network
from bnwidget.threads import in_threads

# Each answer is hidden in one of this many passes, so a fifth of them at a time.
PASSES = 5
# Cells are hidden in at most this many rows of a fold, which bounds the time and the memory.
MAX_QUIZ_ROWS = 5_000
_TRACE = 0.01  # of a row
_POSTERIOR_CELLS_AT_ONCE = 10_000_000


def split(
    weights: Floats, folds: int, seed: int, clusters: NDArray[np.intp] | None = None
) -> list[NDArray[np.intp]]:
    """Each fold's test rows, in random order. A row of weight 0 is in none.

    A cluster stays whole, since a person's other rows would give the held-out ones away.
    """
    rows = np.flatnonzero(weights)
    if len(rows) < 2 * folds:
        raise DataError(f"{folds} folds need {2 * folds} rows or more, but there are {len(rows)}")
    # A stream of its own, in case the table was sampled with the same seed.
    rng = np.random.default_rng([seed, 0, folds])
    rows = rng.permutation(rows)
    if clusters is None:
        return np.array_split(rows, folds)
    units = rng.permutation(np.unique(clusters[rows]))
    if len(units) < folds:
        raise DataError(f"{folds} folds need as many clusters, but there are {len(units)}")
    return [rows[np.isin(clusters[rows], part)] for part in np.array_split(units, folds)]


@dataclass(frozen=True, eq=False)
class Exam:
    """Test rows, and the pass in which each cell is hidden (-1 for never), for all learners.

    A network with other bins sees the rows as `codes` in its own. It is still marked on `answers`,
    through `overlaps[place]`: the training rows in each of its bins and each of the exam's.
    """

    table: CodedTable
    codes: Codes
    hidden_in: NDArray[np.int8]
    answers: Codes
    overlaps: Mapping[int, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, table: CodedTable, rng: np.random.Generator) -> "Exam":
        codes = table.codes.copy()
        columns = dict(zip(table.names, codes.T, strict=True))
        given = dict(zip(table.names, table.columns, strict=True))
        hidden_in = np.full(codes[:MAX_QUIZ_ROWS].shape, -1, dtype=np.int8)
        # By name, so that the order of the columns changes nothing.
        for place, variable in sorted(enumerate(table.variables), key=lambda pair: pair[1].name):
            own = columns[variable.name]
            # An answer behind a closed gate is as new to the training rows as an unseen value.
            own[not_asked(variable, given) & (own != variable.skip_code)] = MISSING
            answered = variable.answered(own[:MAX_QUIZ_ROWS])
            hidden_in[:, place] = np.where(answered, rng.integers(PASSES, size=len(answered)), -1)
        return cls(table, codes, hidden_in, codes)

    def in_bins_of(self, net: Network, train: pd.DataFrame, test: pd.DataFrame) -> "Exam":
        """The same exam for a network whose measurements are cut otherwise."""
        variables = tuple(net.variables[name] for name in self.table.names)
        pairs = list(zip(variables, self.table.variables, strict=True))
        if not (places := [k for k, (a, b) in enumerate(pairs) if a.states != b.states]):
            return self
        own, shared = (encode_rows(each, train) for each in (variables, self.table.variables))
        overlaps = {}
        for place in places:
            overlaps[place] = np.full([len(v.states) for v in pairs[place]], _TRACE)
            seen = own[:, place] != MISSING
            np.add.at(overlaps[place], (own[seen, place], shared[seen, place]), 1)
        codes = np.where(self.codes == MISSING, self.codes, encode_rows(variables, test, "missing"))
        table = replace(self.table, variables=variables)
        return replace(self, table=table, codes=codes, overlaps=overlaps)

    def _narrowing(self) -> Floats:
        """What turns a row's log probability in the network's bins into that in the exam's."""
        logs = np.zeros(len(self.codes))
        for place, rows in self.overlaps.items():
            own, shared = self.codes[:, place], self.answers[:, place]
            logs += np.log(rows.sum(axis=0)[shared] / rows.sum(axis=1)[own]) * (own != MISSING)
        return logs

    def scores(self, net: Network) -> dict[str, float]:
        """Weighted means. Rows that exact inference would take long over are sampled."""
        logs = log_likelihoods(net, self.codes).values
        accuracy, log_loss = self._quiz(net, np.isinf(logs[:MAX_QUIZ_ROWS]))
        log_likelihood = float(np.average(logs + self._narrowing(), weights=self.table.weights))
        return {"log_likelihood": log_likelihood, "accuracy": accuracy, "log_loss": log_loss}

    def shown(self, number: int) -> Codes:
        """The rows as a network sees them in one pass."""
        codes = self.codes[:MAX_QUIZ_ROWS].copy()
        codes[self.hidden_in == number] = MISSING
        columns = dict(zip(self.table.names, codes.T, strict=True))
        # "Not applicable" was read off the gate, and would give a hidden gate away.
        for variable in self.table.variables:
            own = columns[variable.name]
            own[own == variable.skip_code] = variable.gap_code
        mark_skipped(self.table.variables, columns)
        return codes

    def _quiz(self, net: Network, ruled_out: NDArray[np.bool_]) -> tuple[float, float]:
        """The accuracy and log-loss of each hidden cell's posterior."""
        marks = in_threads(partial(self._marks, net, ruled_out), range(PASSES))
        right, loss = map(sum, zip(*marks, strict=True))
        total = float(
            (self.table.weights[:MAX_QUIZ_ROWS] * (self.hidden_in >= 0).sum(axis=1)).sum()
        )
        return (right / total, loss / total) if total else (math.nan, math.nan)

    def _marks(
        self, net: Network, ruled_out: NDArray[np.bool_], number: int
    ) -> tuple[float, float]:
        """One pass's weight of right answers, and its loss."""
        right = loss = 0.0
        weights = self.table.weights[:MAX_QUIZ_ROWS]
        step = max(1, _POSTERIOR_CELLS_AT_ONCE // int(self.table.sizes.sum()))
        shown, hidden = self.shown(number), self.hidden_in == number
        possible = ~ruled_out
        if ruled_out.any():
            possible[ruled_out] = np.isfinite(log_likelihoods(net, shown[ruled_out]).values)
        if hidden[~possible].any():
            loss = math.inf
        asked = np.flatnonzero(possible & hidden.any(axis=1))
        for start in range(0, len(asked), step):
            rows = asked[start : start + step]
            for node, found in posteriors(net, shown[rows], net.order).items():
                place = net.nodes.index(node)
                here = hidden[rows, place]
                beliefs, answers = found.values[here], self.answers[rows[here], place]
                if (overlap := self.overlaps.get(place)) is not None:
                    beliefs = beliefs @ (overlap / overlap.sum(axis=1, keepdims=True))
                chances = beliefs[np.arange(len(answers)), answers]
                right += float((weights[rows[here]] * (beliefs.argmax(1) == answers)).sum())
                loss -= float(xlogy(weights[rows[here]], chances).sum())
        return right, loss
