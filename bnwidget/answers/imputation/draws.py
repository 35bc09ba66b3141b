"""Proper multiple imputation: each completed table comes from its own plausible model.

Drawing from the network alone would treat its families as known, and every arc that it lacks as
truly absent: intervals would be too narrow, and weak associations pulled towards nothing. So each
imputation reweights the rows (the Bayesian bootstrap), and refits the corrections to them with
hardly any shrinkage of their straight terms. It starts from corrections that all imputations share.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from bnwidget.answers.imputation.completion import Completion
from bnwidget.answers.imputation.corrections import MAX_ROWS, Lesson, begun, restart
from bnwidget.answers.imputation.design import design
from bnwidget.answers.imputation.shrinkage import Plan
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Floats, Ints, Singles
from bnwidget.data.table import CodedTable
from bnwidget.families.mixed.chain import follow_up_evidence
from bnwidget.families.regressions.basis import Ruler
from bnwidget.families.regressions.family import Sample, regress
from bnwidget.families.regressions.scores import RIDGE
from bnwidget.learn.result import Correction

# A column is refitted once, and once more for each of these that its share of gaps exceeds. A
# round keeps about that share of the error of the one before.
_HARDER = (0.17, 0.27, 0.35)
_ENOUGH_ROWS, _EARLIER_SHARE = 100_000, 0.2
_DONORS = 5  # on each side
_WORTHWHILE = 0.9  # of the error on normal scores


class Sampler:
    """Completes the fit's own rows, or else the `new` ones, which teach the model nothing."""

    def __init__(
        self, model: WholeModel, training: CodedTable, new: CodedTable | None, rng: Generator
    ) -> None:
        self.model, self.wanted = model, slice(0 if new is None else len(training.codes), None)
        self.table, self.evidence = training, follow_up_evidence(training)
        if new is not None:
            self.table = training.stacked(replace(new, weights=np.zeros(len(new.codes))))
            # Apart, since new rows may have lost their cells in another way.
            for node, logs in follow_up_evidence(new).items():
                self.evidence[node] = np.hstack([self.evidence.get(node, logs[:, :0]), logs])
        self.blank = Completion(model, self.table, self.evidence)
        counted = self.table.weights > 0
        cells = zip(training.variables, self.table.columns[:, counted], strict=True)
        self.answers = [variable.answered(codes).sum() for variable, codes in cells]
        self.rounds = 1 + np.searchsorted(_HARDER, (self.table.codes[counted] < 0).mean(axis=0))
        part = training.take(
            np.flatnonzero(rng.random(len(training.codes)) * counted.sum() < MAX_ROWS)
        )
        completion = begun(model, part, follow_up_evidence(part), rng)
        self.plans: dict[int, Plan] = {}
        self.first: dict[int, Correction] = {}
        for node in model.order:
            if len(self.blank.gaps[node]):
                lesson = Lesson.of(completion, node, part.weights)
                self.plans[node] = lesson.settled_plan().light()
                self.first[node] = lesson.correction(self.plans[node])

    def draw(self, rng: Generator) -> CodedTable:
        """One completed table."""
        completion, rows = self.blank.copy(), len(self.table.weights)
        completion.tilts = {node: own.drawn(rng) for node, own in self.model.selections.items()}
        restart(completion, self.first, rng)
        luck = rng.random(rows), rng.exponential(size=rows)
        numbers = {name: values.copy() for name, values in self.table.numbers.items()}
        for left in reversed(range(self.rounds.max())):
            for node in (node for node in self.plans if left < self.rounds[node]):
                lesson = Lesson.of(completion, node, self._weights(node, left, *luck))
                plan = self.plans[node]
                correction = lesson.correction(plan, self.first[node].regression)
                _redraw(lesson, plan, correction, None if left else numbers, rng)
        return replace(self.table, codes=completion.cells.codes.T, numbers=numbers).take(
            self.wanted
        )

    def _weights(self, node: int, rounds_left: int, places: Floats, factors: Floats) -> Floats:
        """The Bayesian bootstrap's. In a long table, a random part of the rows takes its place.

        A part that is as large as the gaps adds no more noise than the gaps' own draws do. Half of
        the rows stray from all of them as far as a bootstrap, so more than half need some of both.
        """
        wanted = max(len(self.blank.gaps[node]), _ENOUGH_ROWS) * _EARLIER_SHARE**rounds_left
        share = min(max(wanted, _ENOUGH_ROWS * _EARLIER_SHARE) / max(self.answers[node], 1), 1)
        weights = self.table.weights * (places < share)
        return weights * (1 + np.sqrt(2 * share - 1) * (factors - 1)) if share > 0.5 else weights


def _redraw(
    lesson: Lesson,
    plan: Plan,
    correction: Correction,
    numbers: dict[str, Floats] | None,
    rng: Generator,
) -> None:
    """Where `numbers` are wanted, each is that of a row that the model finds alike."""
    completion, node = lesson.completion, lesson.node
    gaps, belief = completion.gaps[node], completion.belief(node, correction)
    values = belief.quantile(rng.random(len(gaps)))
    if numbers is not None and (ruler := belief.basis.ruler) is not None:
        own = numbers[belief.variable.name]
        own[gaps] = ruler.number(values)
        # A donor's number might close a gate, and under a tilt no donor is like the gap.
        if belief.evidence is None and len(lesson.rows) and node not in completion.tilts:
            guesses = lesson.expected(correction)[0], belief.expected[0]
            expected, wanted = _on_better_scale(lesson, plan, ruler, *guesses)
            donors = _matched(expected, lesson.weights, wanted, rng)
            values, given = lesson.values[donors], own[lesson.rows[donors]]
            own[gaps] = np.where(np.isfinite(given), given, ruler.number(values))
    completion.put(node, values)


def _on_better_scale(
    lesson: Lesson, plan: Plan, ruler: Ruler, expected: Singles, wanted: Singles
) -> tuple[Singles, Singles]:
    """Guesses for the answered rows and for the gaps: as given, or fitted again to the numbers.

    Normal scores squeeze a stretch of the range that has few rows, and make light of a miss there.
    """
    completion, node, weights = lesson.completion, lesson.node, lesson.weights
    numbers = np.interp(np.r_[lesson.values, expected, wanted], ruler.scores, ruler.knots)
    numbers = ((numbers - numbers.mean()) / (numbers.std() or 1)).astype(np.float32)
    seen, guessed = np.split(numbers, [count := len(expected)])
    rows = np.r_[lesson.rows, completion.gaps[node]]
    terms = design(plan.terms, completion.cells.terms, rows, spare=1)
    terms[-1] = guessed
    ridges = np.c_[np.minimum(plan.precisions, 1), RIDGE]
    own = completion.model.variables[node], completion.model.bases[node], node
    fitted = regress(*own, np.arange(len(terms)), Sample(terms[:, :count], seen, weights), ridges)
    again = fitted.slopes[0] @ terms + fitted.intercepts
    before, after = (np.abs(seen - guess[:count]) @ weights for guess in (guessed, again))
    # What the terms would gain by chance alone does not count.
    if after < _WORTHWHILE * before * (1 - len(terms) / count):
        return again[:count], again[count:]
    return expected, wanted


def _matched(expected: Singles, weights: Singles, wanted: Singles, rng: Generator) -> Ints:
    """For each gap, one of the rows with the nearest expected values, drawn by its weight."""
    order = np.lexsort((rng.random(len(expected)), expected))
    ranked, below = expected[order], np.r_[0, weights[order].cumsum(dtype=np.float64)]
    rising = np.argsort(wanted)  # Searches in order are several times as fast.
    first = np.searchsorted(ranked, wanted[rising], "left") - _DONORS
    end = np.searchsorted(ranked, wanted[rising], "right") + _DONORS
    low, high = below[first.clip(0)], below[end.clip(max=len(order))]
    picks = np.empty_like(rising)
    picks[rising] = np.searchsorted(below, low + rng.random(len(low)) * (high - low), "right") - 1
    return np.asarray(order[picks.clip(max=len(order) - 1)])
