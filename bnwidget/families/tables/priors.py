"""From counts to probability tables. Every array's last axis is the child.

No one prior suits every table: some rows are certain, some are nearly so, and some look like the
rows beside them. So each row of a table is explained by a mixture of Dirichlet priors, in shares
that are fitted to the whole table. A small table leans on the shares of the network's other tables.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from bnwidget.arrays import Floats, Ints

# Imaginary rows behind each kind of guess at a table's row.
_EVEN, _TYPICAL, _ADDITIVE, _NEIGHBOUR = (
    (0.5, 3.0),
    (2.0, 8.0, 64.0),
    (2.0, 32.0, 512.0),
    (4.0, 200.0),
)
# Imaginary rows for one dominant state, and for each of the others.
_PEAK, _LEAK = np.array([[8, 40, 200, 100, 30], [0.7, 3, 3, 0.3, 0.003]])[..., None, None]
_BORROWED = 8.0  # The network's shares count for at most so many rows of a table.
_ROUNDS = 3


def even_prior(shape: tuple[int, ...], strength: float) -> Floats:
    """`strength` imaginary rows, spread evenly over a table: the BDeu prior."""
    return np.full(shape, strength / math.prod(shape))


def probabilities(counts: Floats, prior: Floats) -> Floats:
    """The posterior mean of a table."""
    return _normalised(counts + prior)


def smoothed(counts: Floats) -> Floats:
    """A family's table, under the prior that fits its counts."""
    return smoothed_together([counts])[0]


def smoothed_together(counts: Sequence[Floats]) -> list[Floats]:
    """The same for the families of one network."""
    return list(map(probabilities, counts, fitted_priors(counts)))


def rising(start: Floats, steps: Floats) -> Floats:
    """The log of the rising factorial. Every Dirichlet's evidence is a ratio of these."""
    return np.asarray(gammaln(start + steps) - gammaln(start))


def fitted_priors(counts: Sequence[Floats]) -> list[Floats]:
    """The pseudo-counts that give each table its posterior mean under the mixture of priors."""
    mixtures = list(map(_Mixture.of, counts))
    found = map(_Mixture.prior, mixtures, _shares(mixtures))
    return [prior.reshape(own.shape) for prior, own in zip(found, counts, strict=True)]


class _Mixture(NamedTuple):
    """The priors of one table: the peaked ones, and then the guesses."""

    kinds: Ints  # [prior] -> a number that it shares with its like in other tables
    evidence: Floats  # [prior, row], up to a factor for each row
    pseudo_counts: Floats  # [prior, row, state]
    totals: Floats  # [row]

    @classmethod
    def of(cls, counts: Floats) -> "_Mixture":
        states = counts.shape[-1]
        rows = counts.reshape(-1, states)
        totals = rows.sum(axis=1)
        guesses, strengths, expected = _guesses(counts)
        smooth = guesses * strengths[:, :, None]

        # Log evidence: [prior, row], and for the peaked ones [prior, row, dominant state].
        by_guess = rising(smooth, rows).sum(axis=2) - rising(strengths, totals)
        leaking = rising(_LEAK, rows)
        by_peak = rising(_PEAK, rows) - leaking + leaking.sum(axis=2, keepdims=True)
        by_peak -= rising(_PEAK + _LEAK * (states - 1), totals[:, None])
        by_peak += np.log(_normalised(np.sqrt(expected)))
        top = np.maximum(by_guess.max(axis=0), by_peak.max(axis=(0, 2)))
        peaks = np.exp(by_peak - top[:, None]) + 1e-300
        return cls(
            # Tables differ in which guesses their parents allow, so those are all of one kind.
            np.arange(len(peaks) + len(smooth)).clip(max=len(peaks) + len(_EVEN)),
            np.concatenate([peaks.sum(axis=2), np.exp(by_guess - top)]),
            np.concatenate([_LEAK + (_PEAK - _LEAK) * _normalised(peaks), smooth]),
            totals,
        )

    def prior(self, shares: Floats) -> Floats:
        pull = self.evidence * shares[:, None] / (self.pseudo_counts.sum(axis=2) + self.totals)
        return np.asarray(((pull / pull.sum(axis=0))[:, :, None] * self.pseudo_counts).sum(axis=0))


def _shares(mixtures: Sequence[_Mixture]) -> list[Floats]:
    """Each table's weights for its priors, by a few steps of EM."""
    used = [own.evidence[:, own.totals > 0] for own in mixtures]
    claims = [np.zeros(len(own.kinds)) for own in mixtures]
    usual = np.zeros(len(_PEAK) + len(_EVEN) + 1)
    for _ in range(7):
        shares, votes = [], np.zeros(len(usual))
        for k, (own, evidence) in enumerate(zip(mixtures, used, strict=True)):
            borrowed = usual[own.kinds] / np.bincount(own.kinds)[own.kinds]
            shares.append(claims[k] + borrowed + 2 / len(own.kinds))
            claims[k] = shares[k] * (evidence @ (1 / (shares[k] @ evidence)))
            rows = max(evidence.shape[1], 1)
            votes += np.bincount(own.kinds, claims[k], len(usual)) / math.sqrt(rows)
        usual = _BORROWED * votes / (votes.sum() + _BORROWED)
    return shares


def _guesses(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Guesses at each row that do not use its own counts, their strengths, and their mean."""
    states, parents = counts.shape[-1], tuple(range(counts.ndim - 1))
    even = np.full(counts.shape, 1 / states)
    kinds: list[tuple[Floats, tuple[float, ...]]] = [(even, _EVEN)]
    expected = even
    if parents:
        votes = counts / (counts.sum(axis=-1, keepdims=True) + 2)
        expected = typical = _normalised(_others(votes, parents) + even)
        kinds.append((typical, _TYPICAL))
    if len(parents) > 1:
        expected = typical.copy()
        for parent in parents:
            neighbour = _normalised(_others(counts, (parent,)) + typical / 2)
            kinds.append((neighbour, _NEIGHBOUR))
            expected += neighbour * (2 / len(parents))
        kinds.append((0.999 * _additive(counts) + 0.001 * even, _ADDITIVE))
        expected += kinds[-1][0]
    guesses = np.array([guess for guess, strengths in kinds for _ in strengths])
    strengths = np.array([[strength] for _, strengths in kinds for strength in strengths])
    return guesses.reshape(len(guesses), -1, states), strengths, expected.reshape(-1, states)


def _additive(counts: Floats) -> Floats:
    """Each row as the others predict it, if each parent multiplies the odds by its own factors."""
    parents, totals = tuple(range(counts.ndim - 1)), counts.sum(axis=-1, keepdims=True)
    rests = [parents[:parent] + parents[parent + 1 :] for parent in parents]
    margins = [counts.sum(axis=rest, keepdims=True) + 0.5 for rest in rests]
    fitted = _normalised(counts.sum(axis=parents, keepdims=True) + 0.5)
    imagined = [np.full(margin.shape, 0.5) for margin in margins]
    for _ in range(_ROUNDS):
        for rest, margin, own in zip(rests, margins, imagined, strict=True):
            step = margin / ((fitted * totals).sum(axis=rest, keepdims=True) + own)
            own *= step
            fitted = _normalised(fitted * step)
    # One more step, without a row's own counts, takes out most of their pull.
    expected = fitted * totals
    for rest, own in zip(rests, imagined, strict=True):
        fitted = _normalised(
            fitted * (_others(counts, rest) + 0.5) / (_others(expected, rest) + own)
        )
    return fitted


def _others(counts: Floats, axes: tuple[int, ...]) -> Floats:
    """For each row, the sum of the other rows that differ from it only along `axes`."""
    rest: Floats = counts.sum(axis=axes, keepdims=True) - counts
    return np.maximum(rest, 0)


def _normalised(table: Floats) -> Floats:
    shares: Floats = table / table.sum(axis=-1, keepdims=True)
    return shares
