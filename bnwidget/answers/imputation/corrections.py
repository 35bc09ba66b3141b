"""Learning each column's correction to the network."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bnwidget.answers.imputation.completion import Completion
from bnwidget.answers.imputation.design import design
from bnwidget.answers.imputation.exact import exact_answers
from bnwidget.answers.imputation.shrinkage import Misfit, Plan, planned
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Flags, Floats, Rows, Singles, Values
from bnwidget.data.table import CodedTable
from bnwidget.families.mixed.chain import follow_up_evidence
from bnwidget.families.model import normalised
from bnwidget.families.regressions.family import Regression, Sample, regress
from bnwidget.learn.result import Correction
from bnwidget.network import batch

MAX_ROWS = 30_000
_COMPLETED_ROWS, _MOST_COPIES = 4_000, 4
_SWEEPS = 3
# The network has seen the rows that a correction learns from, and so seems too sure. A network of
# tables has no wrong shape to be sure of.
_TRUST, _TRUST_IN_TABLES = 0.6, 0.8
_TRUST_PRECISION = 10


def corrections(model: WholeModel, table: CodedTable) -> tuple[Correction, ...]:
    """From the table that the network was learned from, with its columns sorted by name.

    A first set completes the rows better than the network can, and the second learns from those.
    """
    rng, rows = np.random.default_rng(0), np.flatnonzero(table.weights)
    rows = rng.choice(rows, MAX_ROWS, replace=False) if len(rows) > MAX_ROWS else rows
    if model.is_exact_on(table):
        completion = Completion(model, table.take(rows), {})
        weights = completion.table.weights
        chosen = np.array(
            [_answered(completion, node, weights) for node in range(len(model.names))]
        )
        answers = {node: answer for node, _, answer in exact_answers(completion, chosen)}
        lessons = (
            Lesson.of(completion, node, weights, answers.get(node)) for node in range(len(chosen))
        )
        return tuple(own.correction(own.settled_plan()) for own in lessons)
    copies = min(_COMPLETED_ROWS // len(rows), _MOST_COPIES) * (table.codes < 0).any() or 1
    table = table.take(np.tile(rows, copies))
    completion = begun(model, table, follow_up_evidence(table), rng)
    found: dict[int, Correction] = {}
    for sweeps in (_SWEEPS, 0):
        for node in model.order:
            lesson = Lesson.of(completion, node, table.weights / copies)
            found[node] = lesson.correction(lesson.plan(found.get(node)))
        completion.redraw(found, sweeps, rng)
    return tuple(found[node] for node in range(len(found)))


def begun(
    model: WholeModel, table: CodedTable, evidence: Mapping[int, Singles], rng: Generator
) -> Completion:
    """The table with its gaps drawn from the network alone."""
    completion = Completion(model, table, evidence)
    restart(completion, {}, rng)
    return completion


def restart(completion: Completion, corrections: Mapping[int, Correction], rng: Generator) -> None:
    """Draw every gap with no regard to what it holds, and sweep until the draws have mixed."""
    model, table = completion.model, completion.table
    if model.is_exact_on(table):
        codes = batch.draw_gaps(model.tables, table.codes, rng).T
        for node in model.order:
            completion.put(node, codes[node, completion.gaps[node]])
        if not corrections:
            return
    else:
        completion.start(lambda rows: rng.random(len(rows)))
        completion.entangled().redraw(corrections, _SWEEPS - 1, rng)
    completion.redraw(corrections, 1, rng)


def _answered(completion: Completion, node: int, weights: Floats) -> Flags:
    codes, skipped = completion.table.columns[node], completion.model.variables[node].skip_code
    return np.asarray((codes >= 0) & (weights > 0) & (skipped is None or codes != skipped))


class Lesson(NamedTuple):
    """The rows that answered one column: their weights and values, and the network's answers."""

    completion: Completion
    node: int
    rows: Rows
    weights: Singles
    values: Values
    answer: Singles

    @classmethod
    def of(
        cls, completion: Completion, node: int, weights: Floats, answer: Singles | None = None
    ) -> "Lesson":
        rows = np.flatnonzero(_answered(completion, node, weights)).astype(np.int32)
        if answer is None:
            answer, _ = completion.model.network_answer(completion.cells, rows, node)
        values = completion.values(node, rows)
        return cls(completion, node, rows, weights[rows].astype(np.float32), values, answer)

    @property
    def trust(self) -> float:
        return _TRUST if self.completion.model.result.regressions else _TRUST_IN_TABLES

    def settled_plan(self) -> Plan:
        return self.plan(self.correction(self.plan()))

    def expected(self, correction: Correction) -> Singles:
        return self.completion.model.corrected(
            correction, self.answer, self.completion.cells.terms, self.rows
        )

    def plan(self, earlier: Correction | None = None) -> Plan:
        """A logistic fit is taken to be linear around the `earlier` one, or else the network's."""
        model, terms = self.completion.model, self.completion.cells.terms
        basis, total = model.bases[self.node], max(float(self.weights.sum()), 1e-9)
        if basis.ruler is not None:
            misses = self.values - self.answer
            left = misses if earlier is None else self.values - self.expected(earlier)
            misses /= np.sqrt(np.square(left[0]) @ self.weights / total + 1e-6)
            return planned(
                model, self.node, terms, self.rows, Misfit(misses * self.weights, self.weights)
            )
        logits = self.trust * self.answer if earlier is None else self.expected(earlier)
        chances = normalised(logits, model.variables[self.node])
        loadings = basis.by_state
        means = loadings @ chances
        variances = np.square(loadings) @ chances - np.square(means)
        misses = loadings.take(self.values, axis=1) - means
        if earlier is not None:
            effects = earlier.regression.slopes @ design(earlier.terms, terms, self.rows)
            misses += variances * effects
        overall = variances @ self.weights / total + 1e-9
        by_row = (variances / overall[:, None]).sum(axis=0).clip(0) / max(len(overall), 1)
        return planned(
            model,
            self.node,
            terms,
            self.rows,
            Misfit(misses * self.weights, by_row * self.weights, overall),
        )

    def correction(self, plan: Plan, near: Regression | None = None) -> Correction:
        """The fit begins from one that is `near` it, under the same plan."""
        model, node = self.completion.model, self.node
        variable, basis = model.variables[node], model.bases[node]
        measured, ridges = basis.ruler is not None, plan.precisions
        terms = design(plan.terms, self.completion.cells.terms, self.rows, spare=measured)
        columns = np.arange(ridges.shape[1])
        if not measured:
            sample = Sample(terms, self.values, self.weights, self.trust * self.answer)
            fitted = regress(variable, basis, node, columns, sample, ridges, near=near)
            return Correction(plan.terms, fitted, self.trust)
        # For a measurement, the trust is one more slope.
        terms[-1] = self.answer
        sample = Sample(terms, self.values - self.answer[0], self.weights)
        fitted = regress(variable, basis, node, columns, sample, np.c_[ridges, _TRUST_PRECISION])
        trust = 1 + float(fitted.slopes[0, -1])
        return Correction(plan.terms, replace(fitted, slopes=fitted.slopes[:, :-1]), trust)
