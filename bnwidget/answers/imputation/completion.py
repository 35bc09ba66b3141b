"""Rows whose gaps hold draws from the whole model, redrawn one column at a time."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Floats, Rows, Singles, Values
from bnwidget.data.table import CodedTable
from bnwidget.families.mixed.drawing import put, told
from bnwidget.families.model import normalised, quantile_states
from bnwidget.families.regressions.basis import Cells
from bnwidget.learn.result import Correction
from bnwidget.network.structure import ordering

Luck = Callable[[Rows], Floats]  # a number between 0 and 1 for each row


class Belief:
    """What is believed of one column in some rows: a normal on its hidden scale, or chances.

    `chances` is [state, row]. For a measurement it is of the bins, and is worked out when needed.
    """

    def __init__(
        self,
        model: WholeModel,
        node: int,
        expected: Singles,
        spread: float,
        evidence: Singles | None,
    ) -> None:
        self.variable, self.basis = model.variables[node], model.bases[node]
        self.expected, self.spread, self.evidence = expected, spread, evidence

    @property
    def chances(self) -> Singles:
        logs = self.expected.copy()
        if self.spread:
            logs = np.zeros((len(self.variable.states), logs.shape[1]))
            logs[: self.variable.answers] = np.log(np.diff(self._below(), axis=0) + 1e-12)
        return normalised(logs if self.evidence is None else logs + self.evidence, self.variable)

    def quantile(self, shares: Floats) -> Values:
        """The state or the score below which these shares of the belief lie."""
        if self.spread and self.evidence is None:
            return np.asarray(self.expected[0] + self.spread * ndtri(shares))
        chances, rows = self.chances, np.arange(len(shares))
        states = quantile_states(chances, shares)
        if not self.spread:
            return states
        inside = np.clip(
            (chances.cumsum(axis=0)[states, rows] - shares) / chances[states, rows], 1e-6, 1 - 1e-6
        )
        low, high = self._below()[[states, states + 1], rows]
        scores = self.expected[0] + self.spread * ndtri(high - inside * (high - low))
        bounds = np.r_[-9, self.basis.bounds, 9]
        return np.asarray(scores.clip(bounds[states] + 1e-4, bounds[states + 1] - 1e-4))

    def _below(self) -> Floats:
        bounds = np.r_[-np.inf, self.basis.bounds, np.inf][:, None]
        return np.asarray(ndtr((bounds - self.expected) / self.spread))


class Completion:
    """`evidence[gate]` is as in learning: the log of what follow-ups say, [state, gap]."""

    def __init__(
        self, model: WholeModel, table: CodedTable, evidence: Mapping[int, Singles]
    ) -> None:
        self.model, self.table, self.evidence, self.tilts = model, table, evidence, model.tilts
        self.gaps = [np.flatnonzero(column < 0).astype(np.int32) for column in table.columns]
        codes = np.maximum(table.columns, 0, order="C")
        self.cells = Cells(model.bases, codes, model.bases.terms(table, codes))

    def copy(self) -> Self:
        other, (bases, codes, terms) = copy(self), self.cells
        other.cells = Cells(bases, codes.copy(), terms.copy())
        return other

    def entangled(self) -> Self:
        """On the same cells, only those gaps that have another gap in their Markov blanket."""
        other, blank = copy(self), self.table.columns < 0
        kept = [
            blank[sorted(self.model.near(node) - {node})].take(rows, axis=1).sum(axis=0) > 0
            for node, rows in enumerate(self.gaps)
        ]
        other.gaps = [rows[own] for rows, own in zip(self.gaps, kept, strict=True)]
        other.evidence = {node: logs[:, kept[node]] for node, logs in self.evidence.items()}
        return other

    def start(self, luck: Luck) -> None:
        """Draw each gap from its parents, which is exact where nothing below it was observed."""
        model, cells = self.model, self.cells
        for node in ordering(model.structure):
            if len(rows := self.gaps[node]):
                expected, spread = told(model.alone, cells, node, rows), 0.0
                if model.bases[node].ruler is not None:
                    expected, spread = expected[:1], float(expected[1, 0])
                belief = Belief(model, node, expected, spread, self.evidence.get(node))
                self.put(node, belief.quantile(luck(rows)))

    def belief(self, node: int, correction: Correction | None) -> Belief:
        """Of the node's gaps, given all else in their rows as it now stands."""
        model, rows = self.model, self.gaps[node]
        answer, spread = model.network_answer(self.cells, rows, node)
        if correction is None:
            return Belief(model, node, answer, spread, self.evidence.get(node))
        expected = model.corrected(correction, answer, self.cells.terms, rows)
        spread = correction.regression.spread
        expected = self.tilted(node, expected, spread)
        return Belief(model, node, expected, spread, self.evidence.get(node))

    def tilted(self, node: int, expected: Singles, spread: float) -> Singles:
        """What is expected of a gap, from what is expected of a row like it that answered."""
        if node not in self.tilts:
            return expected
        return expected + (self.tilts[node][:, None] * (spread**2 or 1)).astype(expected.dtype)

    def redraw(self, corrections: Mapping[int, Correction], sweeps: int, rng: Generator) -> None:
        for node in [node for node in self.model.order if len(self.gaps[node])] * sweeps:
            belief = self.belief(node, corrections.get(node))
            self.put(node, belief.quantile(rng.random(len(self.gaps[node]))))

    def values(self, node: int, rows: Rows) -> Values:
        """States, or a measurement's scores."""
        if self.model.bases[node].ruler is None:
            return np.asarray(self.cells.codes[node, rows])
        return np.asarray(self.cells.terms[self.model.bases.starts[node], rows])

    def put(self, node: int, values: Values) -> None:
        """Fill the node's gaps, but for those behind a closed gate."""
        put(self.model.alone, self.cells, node, self.gaps[node], values)
