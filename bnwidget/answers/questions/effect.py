"""An exposure's effect on an outcome, as far as the decided links settle it."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnwidget.answers.pooling import check_confidence
from bnwidget.answers.questions.adjustment import Orientations
from bnwidget.answers.questions.answer import Answer, capital, figure, joined, points, share, span
from bnwidget.answers.questions.columns import Column, Values
from bnwidget.answers.questions.completions import Completions
from bnwidget.answers.questions.contrast import Change, Contrast, Exposure
from bnwidget.answers.questions.query import footnotes
from bnwidget.answers.questions.regression import Outcome
from bnwidget.data.labels import listing, plain, spelling
from bnwidget.errors import SettingError
from bnwidget.learn.questions import Questions
from bnwidget.network.network import Nodes

Chosen = frozenset[str]


class Question(NamedTuple):
    outcome: Outcome
    exposure: Exposure
    between: tuple[Any, Any]

    @classmethod
    def of(
        cls, data: Completions, outcome: Hashable, exposure: Hashable, between: Sequence[Any] | None
    ) -> "Question":
        after, before = (data[data.result.network.node(name)] for name in (outcome, exposure))
        if after is before:
            raise SettingError(f"{after.name!r} cannot be both the outcome and the exposure")
        between = _usual_values(before) if between is None else between
        if not isinstance(between, tuple | list | np.ndarray) or len(between) != 2:
            raise SettingError(f"between takes two values of {before.name!r}, not {between!r}")
        first, second = (_cell(before, value) for value in between)
        if first.codes == second.codes and not (abs(first.numbers - second.numbers) > 0):
            raise SettingError(
                f"between needs two values that differ, but {listing(between)} are both "
                f"{before.variable.states[first.codes[0]]!r} of {before.name!r}"
            )
        states = () if after.numeric else tuple(range(len(after.variable.states)))
        return cls(
            Outcome(after, states),
            Exposure(before, first, second),
            (plain(between[0]), plain(between[1])),
        )

    @property
    def title(self) -> str:
        first, second = map(spelling, self.between)
        exposure = self.exposure.column.name
        return f"Effect on {self.outcome.column.name} of moving {exposure} from {first} to {second}"

    def contrast(self, data: Completions, adjusted: Sequence[str]) -> Contrast:
        return Contrast(data, self.outcome, self.exposure, [data[name] for name in adjusted])


def effect(
    fit: Questions,
    outcome: Hashable,
    exposure: Hashable,
    between: Sequence[Any] | None,
    adjust: Nodes | None,
    confidence: float,
) -> Answer:
    """See `Questions.effect`."""
    check_confidence(confidence)
    data = fit._completions()
    question = Question.of(data, outcome, exposure, between)
    after, before = question.outcome.column.name, question.exposure.column.name
    if adjust is None:
        graph = Orientations(fit._links(), fit.knowledge, data.table, before, after)
        cases, settle, remarks = _Trial(data, question, graph, confidence).findings()
        if shaky := [
            f"{a} → {b}" for a, b in sorted(graph.shaky) if {a, b} - {*settle} == {before}
        ]:
            remarks.append(
                f"Resamples agree on {joined(shaky)}, but among columns so closely linked, one "
                "link that was missed could turn a direction."
            )
        return _answer(data, question, cases, settle, remarks, confidence)
    adjusted = sorted(set(data.result.network.select(adjust)))
    if both := {before, after}.intersection(adjusted):
        raise SettingError(f"{both.pop()!r} is in the question, and so cannot be adjusted for")
    change = question.contrast(data, adjusted).change(confidence)
    note = "That list was given, and is not checked against the network."
    return _answer(data, question, [Case("", adjusted, change)], [], [note], confidence)


class Case(NamedTuple):
    """The answer under one orientation."""

    supposing: str
    adjusted: list[str] | None  # None if the outcome then comes first
    change: Change


class _Trial:
    """Turns each open link alone, and then all together that move the answer the same way."""

    def __init__(
        self, data: Completions, question: Question, graph: Orientations, confidence: float
    ) -> None:
        self.data, self.question, self.graph, self.confidence = data, question, graph, confidence
        self.contrast = cache(lambda adjusted: question.contrast(data, adjusted))

    def findings(self) -> tuple[list[Case], list[str], list[str]]:
        """The cases that matter, the neighbours whose links they turn on, and any remarks."""
        graph, drawn = self.graph, self.graph.drawn
        before, after = graph.exposure, graph.outcome
        if graph.reversed(drawn) and not graph.reversed(()):
            drawn = Chosen(name for name in drawn if not graph.reversed([name]))
        if graph.reversed(drawn):
            why = "the knowledge given" if after in graph.earlier else "the decided arcs"
            return [self._case(drawn, [])], [], [f"By {why}, {before} cannot lead to {after}."]
        base = self.contrast(tuple(graph.adjusted(drawn)))
        moves = {
            name: (self._rough(drawn ^ {name}) - base.rough) / base.error for name in graph.open
        }
        lead = np.abs([*moves.values(), 0 * base.rough]).sum(axis=0).argmax()
        turned = [[name] for name in graph.open]
        for sign in (-1, 1):
            same = [name for name in graph.open if sign * moves[name][lead] > 0]
            turned.append([name for name in same if not graph.reversed(drawn ^ {name})])
        # A move of less than a standard error is not told apart from noise.
        matter = [
            list(names)
            for names in dict.fromkeys(map(tuple, turned))
            if (np.abs(self._rough(drawn ^ set(names)) - base.rough) > base.error).any()
        ]
        settle = [names[0] for names in matter if len(names) == 1] or [
            max(names, key=lambda name: abs(moves[name][lead])) for names in matter
        ]
        settle = list(dict.fromkeys(settle))
        cases = [self._case(drawn, settle)]
        for names in matter:
            case, known = self._case(drawn ^ set(names), names), [c.change.estimate for c in cases]
            beyond = (case.change.estimate < np.min(known, 0)) | (
                case.change.estimate > np.max(known, 0)
            )
            if len(names) == 1 or beyond.any():
                cases.append(case)
        if after in graph.affected(drawn):
            return cases, settle, []
        shows = ((cases[0].change.low > 0) | (cases[0].change.high < 0)).any()
        if shows and after not in graph.later:
            # A link that is too weak for an arc has no direction either.
            supposing = ", ".join(filter(None, [f"{before} → {after}", cases[0].supposing]))
            cases[0], settle = cases[0]._replace(supposing=supposing), [after, *settle]
            cases.append(Case(f"{after} → {before}", None, self._none()))
        return cases, settle, [f"The network has no path from {before} to {after}."]

    def _rough(self, chosen: Chosen) -> Any:
        reverse = self.graph.reversed(chosen)
        return 0.0 if reverse else self.contrast(tuple(self.graph.adjusted(chosen))).rough

    def _case(self, chosen: Chosen, named: Sequence[str]) -> Case:
        own, parents = self.graph.exposure, self.graph.parents(chosen)
        arcs = ", ".join(f"{n} → {own}" if n in parents else f"{own} → {n}" for n in named)
        if self.graph.reversed(chosen):
            return Case(arcs, None, self._none())
        adjusted = self.graph.adjusted(chosen)
        return Case(arcs, adjusted, self.contrast(tuple(adjusted)).change(self.confidence))

    def _none(self) -> Change:
        level = self.question.outcome.overall()
        zero = np.zeros(len(level))
        return Change(zero, zero, zero, level, level)


def _answer(
    data: Completions,
    question: Question,
    cases: list[Case],
    settle: list[str],
    remarks: list[str],
    confidence: float,
) -> Answer:
    outcome, before = question.outcome, question.exposure.column.name
    after, base = outcome.column.name, cases[0]
    index = data.result.network.state_index(after)
    index = index if outcome.states else pd.Index(["mean"], name=after)
    estimates, lows, highs = np.swapaxes([case.change[:3] for case in cases], 0, 1)
    table = pd.DataFrame(base.change._asdict(), index).assign(low=lows.min(0), high=highs.max(0))
    table.insert(3, "least", estimates.min(axis=0))
    table.insert(4, "most", estimates.max(axis=0))
    lead = _lead(np.abs(estimates).max(axis=0))
    sentences = [*_in_words(question, cases, settle, lead), *remarks]
    if base.adjusted is None:
        sentences.append("So nothing is adjusted for.")
    else:
        which = "The first of these is adjusted" if settle else "Adjusted"
        sentences += [
            f"{which} for {joined(base.adjusted or ['nothing'])}.",
            f"It is an effect only if the table has every common cause of {before} and {after}.",
            *footnotes(data, [data[name] for name in (before, after, *base.adjusted)], confidence),
        ]
    listed = [
        {"supposing": case.supposing, "adjusted_for": case.adjusted}
        | {name: getattr(case.change, name).tolist() for name in ("estimate", "low", "high")}
        for case in cases
    ]
    return Answer.of(
        table,
        question.title,
        sentences,
        between=list(question.between),
        adjusted_for=base.adjusted or [],
        decided=not settle,
        undecided=[[before, name] for name in settle],
        cases=listed,
        state=plain(index[lead]),
        confidence=confidence,
    )


def _in_words(question: Question, cases: list[Case], settle: list[str], lead: int) -> list[str]:
    """Of the quantity `lead`. A share changes by percentage points."""
    outcome, base = question.outcome, cases[0].change
    subject = outcome._replace(states=outcome.states[lead : lead + 1]).words
    times, unit, level = (100, " points", share) if outcome.states else (1, "", figure)
    width = base.high[lead] - base.low[lead]

    def amount(case: Case) -> str:
        found = np.array(case.change[:3])[:, lead]
        return "no change" if case.adjusted is None else (points if unit else span)(*found)

    if settle:
        estimates = [times * case.change.estimate[lead] for case in cases]
        least, most = (figure(end(estimates), times * width) for end in (min, max))
        links = joined([f"{question.exposure.column.name} – {name}" for name in settle])
        return [
            f"The change in {subject} lies between {least} and {most}{unit}. It turns on the "
            f"direction of {links}, which the data do not decide: settle that with bn.Knowledge.",
            *(f"If {case.supposing}: {amount(case)}." for case in cases),
        ]
    if cases[0].adjusted is None:
        return [f"{capital(subject)} does not change."]
    first, second = (level(own[lead], width) for own in (base.first, base.second))
    return [f"{capital(subject)} goes from {first} to {second}, a change of {amount(cases[0])}."]


def _lead(sizes: Any) -> int:
    """The quantity to put in words: the largest, and of two that mirror each other, the later."""
    return int(np.flatnonzero(sizes >= sizes.max() * (1 - 1e-6))[-1])


def _usual_values(column: Column) -> tuple[Any, ...]:
    """A measurement's quartiles, or the only two answers."""
    answers = column.variable.states[: column.variable.answers]
    if column.measured:
        first, second = np.quantile(column.ranked, [0.25, 0.75], method="nearest")
        if first < second:
            return float(first), float(second)
    if len(answers) != 2:
        raise SettingError(
            f"Say which two values of {column.name!r} to compare, with between=(first, second); "
            f"its states are {listing(answers)}"
        )
    return answers


def _cell(column: Column, value: Any) -> Values:
    if (point := column.point(value)) is not None:
        return point
    if (code := column.variable.code(value)) < 0:
        raise SettingError(f"between takes two values of {column.name!r}, but {value!r} is a gap")
    if not (column.seen.codes[column.table.weights > 0] == code).any():
        raise SettingError(f"No row has {value!r} for {column.name!r}, so its effect is unknown")
    return column.state(code)
