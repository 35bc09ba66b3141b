"""What each gap is likely to be, given the observed cells of its row alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from bnwidget.answers.imputation.completion import Belief, Completion
from bnwidget.answers.imputation.exact import exact_answers
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Floats, Ints, Rows
from bnwidget.data.gates import Gates
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.families.mixed.chain import follow_up_evidence
from bnwidget.learn.result import Correction
from bnwidget.threads import in_threads

_CELLS_AT_ONCE, _ROWS_AT_ONCE = 8_000_000, 32_000


class Effort(NamedTuple):
    chains: int
    burn_in: int
    kept: int
    settled: float = np.inf  # nats that a guess may be expected to lose by having so few chains


_ONCE, _RISING = Effort(1, 0, 1), (Effort(4, 1, 1, 0.01), Effort(8, 4, 3, 0.02), Effort(128, 2, 4))


class Guess(NamedTuple):
    """For a column's gaps, had it been asked: chances [state, gap], and a measurement's scores."""

    chances: Floats
    scores: Floats


def guesses(
    model: WholeModel,
    corrections: Sequence[Correction],
    table: CodedTable,
    wanted: Sequence[int],
) -> dict[int, Guess]:
    """Brief chains settle most gaps. Only those on which they disagree get more."""
    gaps = table.columns == MISSING
    found = {
        n: Guess(np.zeros((table.sizes[n], gaps[n].sum())), np.zeros(gaps[n].sum())) for n in wanted
    }
    exact = model.is_exact_on(table)
    evidence = {} if exact else follow_up_evidence(table)
    places = {node: gaps[node].cumsum() - 1 for node in {*wanted, *evidence}}
    unsettled = gaps & np.isin(np.arange(len(gaps)), wanted)[:, None]
    several = (gaps.sum(axis=0) > 1) & (not exact)

    def settle(effort: Effort, rows: Ints) -> None:
        """It touches these rows' gaps alone."""
        copies = rows.repeat(effort.chains)
        own = {n: logs[:, places[n][copies[gaps[n, copies]]]] for n, logs in evidence.items()}
        completion = Completion(model, table.take(copies), own)
        beliefs: dict[int, list[Belief]] = {node: [] for node in wanted}
        for node, belief in (_summed if exact else _sampled)(
            completion, corrections, effort, wanted
        ):
            beliefs[node].append(belief)
        for node in filter(beliefs.get, wanted):
            blank = rows[gaps[node, rows]]
            guess, loss = _averaged(beliefs[node], len(blank))
            new = unsettled[node, blank]
            for kept, values in zip(found[node], guess, strict=True):
                kept[..., places[node][blank[new]]] = values[..., new]
            unsettled[node, blank] &= loss > effort.settled

    for chosen, effort in ((~several, _ONCE), *((several, effort) for effort in _RISING)):
        step = min(_CELLS_AT_ONCE // model.bases.starts[-1], _ROWS_AT_ONCE) // effort.chains + 1
        chosen = np.flatnonzero(chosen & unsettled.any(axis=0))
        parts = (chosen[start : start + step] for start in range(0, len(chosen), step))
        list((map if exact else in_threads)(partial(settle, effort), parts))
    gates = Gates(table.variables, table.columns)
    for node in wanted if exact else ():
        chances = found[node].chances
        chances[:] = gates.weigh(model.names[node], np.flatnonzero(gaps[node]), chances.T).T
    return found


def _sampled(
    completion: Completion, corrections: Sequence[Correction], effort: Effort, wanted: Sequence[int]
) -> Iterator[tuple[int, Belief]]:
    """Every row has the same luck, spread evenly over its chains, so it needs no company."""
    rng, (chains, burn, kept, _) = np.random.default_rng(0), effort

    def luck(rows: Rows) -> Floats:
        return np.asarray(((rng.permutation(chains) + 0.5) / chains)[rows % chains])

    completion.start(luck)
    for sweep in range(burn + kept):
        for node in completion.model.order:
            shares = luck(completion.gaps[node])
            if len(shares):
                belief = completion.belief(node, corrections[node])
                completion.put(node, belief.quantile(shares))
                if sweep >= burn and node in wanted:
                    yield node, belief


def _summed(
    completion: Completion, corrections: Sequence[Correction], _: Effort, wanted: Sequence[int]
) -> Iterator[tuple[int, Belief]]:
    model, chosen = completion.model, completion.table.columns == MISSING
    chosen[np.setdiff1d(np.arange(len(chosen)), wanted)] = False
    for node, rows, answer in exact_answers(completion, chosen):
        expected = model.corrected(corrections[node], answer, completion.cells.terms, rows)
        yield node, Belief(model, node, completion.tilted(node, expected, 0), 0, None)


def _averaged(beliefs: Sequence[Belief], rows: int) -> tuple[Guess, Floats]:
    """And the loss that the differences between a row's chains imply."""
    each = np.array([belief.chances for belief in beliefs], dtype=np.float64).mean(axis=0)
    each = np.moveaxis(each.reshape(len(each), rows, -1), 2, 0).copy()
    chances = each.mean(axis=0)
    loss = (each.var(axis=0) / (chances + 1e-9)).sum(axis=0) / (2 * len(each))
    if not (spread := beliefs[0].spread):
        return Guess(chances / chances.sum(axis=0), np.zeros(rows)), loss
    half = np.full(beliefs[0].expected.shape[1], 0.5)
    middles = np.vstack([belief.quantile(half).reshape(rows, -1).T for belief in beliefs])
    low, high = middles.min(axis=0), middles.max(axis=0)
    for _ in range(10):  # The median of the mixture, by halving.
        trial = (low + high) / 2
        above = ndtr((trial - middles) / spread).mean(axis=0) > 0.5
        low, high = np.where(above, low, trial), np.where(above, trial, high)
    return Guess(chances, (low + high) / 2), loss
