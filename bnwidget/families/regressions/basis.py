"""The terms by which a column enters a regression.

An ordered column is put on a hidden scale of normal scores, so that neither its unit nor its skew
matters. Its terms are that score and a few curves of it. A category's terms are contrasts.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from bnwidget.arrays import Floats, Ints, Singles
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import Codes, Variable

_KNOTS = 512
_CURVE_SPREAD = 0.5
SHAPES, SQUASH = 4, 0.85  # see `_shapes`


@dataclass(frozen=True, eq=False)
class Ruler:
    """Between a measurement's numbers and its hidden scale.

    `knots` are observed numbers, and `scores` their places. A draw between two `cuts` stands for
    the knot between them, so it is always a number that occurs, and as often as it does.
    """

    knots: Floats
    scores: Floats
    cuts: Floats

    @classmethod
    def of(cls, numbers: Floats, counts: Floats) -> Self:
        """From the distinct numbers in rising order."""
        scores, below = _normal_scores(counts), counts.cumsum() / counts.sum()
        kept = np.arange(len(numbers))
        if len(kept) > _KNOTS:
            steps = np.linspace(scores[0], scores[-1], _KNOTS)
            kept = np.unique(np.searchsorted(scores, steps).clip(max=len(kept) - 1))
        return cls(numbers[kept], scores[kept], ndtri(below[(kept[:-1] + kept[1:] - 1) // 2]))

    @cached_property
    def heap(self) -> float:
        """The share of the commonest number."""
        return float(np.diff(ndtr(self.cuts), prepend=0, append=1).max())

    def score(self, numbers: Floats) -> Floats:
        """A number beyond those observed counts as the furthest of them."""
        return np.asarray(np.interp(numbers, self.knots, self.scores))

    def number(self, scores: Floats | Singles) -> Floats:
        return np.asarray(self.knots[np.searchsorted(self.cuts, scores)])

    def cut(self, edges: Floats | tuple[float, ...]) -> Floats:
        """The scores at which drawn numbers reach these edges."""
        return np.asarray(np.r_[-np.inf, self.cuts, np.inf][np.searchsorted(self.knots, edges)])


@dataclass(frozen=True, eq=False)
class Basis:
    """Terms have mean 0 and variance 1 among those who were asked, and are 0 for the others.

    Attributes:
        by_state: [term, state]. For a measurement, the terms of each bin's middle.
        spreads: How much of an effect each term is expected to have. A rare state has little.
        responses: How many of the first terms a regression of this column explains.
        straight: How many of the first terms enter together. Each of the rest must earn its place.
        ruler: For a measurement.
        mixing: For a measurement: [term, shape], to make its terms of `_shapes`.
        bounds: For a measurement: the scores at the edges of its bins.
    """

    by_state: Singles
    spreads: Floats
    responses: int
    straight: int
    ruler: Ruler | None = None
    mixing: Singles = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    bounds: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, variable: Variable, codes: Codes, numbers: Floats | None) -> Self:
        """From the cells of the rows that count."""
        asked = np.arange(len(variable.states)) != variable.skip_code
        counts = np.bincount(codes[codes >= 0], minlength=len(asked)).astype(np.float64)
        shares = (counts[asked] + 1 / asked.sum()) / (counts[asked].sum() + 1)
        ruler, mixing = None, np.zeros((0, 0))
        known = np.empty(0) if numbers is None else numbers[np.isfinite(numbers)]
        distinct, times = np.unique(known, return_counts=True)
        if len(distinct) > 1:
            ruler = Ruler.of(distinct, times.astype(np.float64))
            mixing = _orthonormal(_shapes(ruler.score(distinct)), times / times.sum())
            terms = mixing @ _shapes(_normal_scores(shares))
        elif variable.scale != "category":
            shapes = _shapes(_normal_scores(shares))
            terms = _orthonormal(shapes, shares) @ shapes
        if variable.scale == "category":
            terms, spreads = _contrasts(shares)
            responses = len(terms)
        else:
            responses = min(len(terms), 1)
            spreads = np.where(np.arange(len(terms)), _CURVE_SPREAD, 1.0)
        by_state = np.zeros((len(terms), len(asked)))
        by_state[:, asked] = terms
        if not asked.all():
            share = (counts[~asked].sum() + 0.5) / (counts.sum() + 1)
            variance = share * (1 - share)
            by_state = np.insert(by_state, responses, ~asked / np.sqrt(variance), axis=0)
            spreads = np.insert(spreads, responses, 4 * variance)
            mixing = mixing if ruler is None else np.insert(mixing, responses, 0, axis=0)
        straight = responses + (not asked.all())
        single, bounds = np.float32, ruler.cut(variable.edges or ()) if ruler else np.empty(0)
        return cls(
            by_state.astype(single),
            spreads,
            responses,
            straight,
            ruler,
            mixing.astype(single),
            bounds,
        )

    def at(self, scores: Floats) -> Floats:
        """A measurement's terms [term, score], precise enough not to vary with their company."""
        return np.asarray(self.mixing @ _shapes(scores))

    def terms(self, codes: Codes, numbers: Floats | None, dtype: Any = np.float32) -> Singles:
        """[term, row]. A measurement that is known only by its bin takes the bin's middle."""
        terms: Singles = self.by_state.astype(dtype).take(codes, axis=1)
        if self.ruler is not None and numbers is not None:
            rows = np.flatnonzero(~np.isnan(numbers))
            terms[:, rows] = self.at(self.ruler.score(numbers[rows]))
        return terms


@dataclass(frozen=True, eq=False)
class Bases:
    """All the columns' terms, numbered one after another. Term 0 is the constant."""

    columns: tuple[Basis, ...]

    @classmethod
    def of(cls, table: CodedTable) -> Self:
        table = table.take(np.flatnonzero(table.weights))
        cells = zip(table.variables, table.columns, strict=True)
        return cls(tuple(Basis.of(v, codes, table.numbers.get(v.name)) for v, codes in cells))

    def __getitem__(self, column: int) -> Basis:
        return self.columns[column]

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum([1, *(len(basis.spreads) for basis in self.columns)], dtype=np.int64)

    @cached_property
    def spreads(self) -> Floats:
        return np.concatenate([[np.inf], *(basis.spreads for basis in self.columns)])

    def span(self, column: int) -> slice:
        return self._spans[column]

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    def terms(self, table: CodedTable, codes: Codes) -> Singles:
        """[term, row] for a table whose gaps are filled by `codes`."""
        terms: Singles = np.ones((self.starts[-1], codes.shape[1]), np.float32)
        for column, name in enumerate(table.names):
            terms[self.span(column)] = self[column].terms(codes[column], table.numbers.get(name))
        return terms


class Cells(NamedTuple):
    """A complete table, both as codes [column, row] and as terms [term, row]."""

    bases: Bases
    codes: Codes
    terms: Singles


def _normal_scores(counts: Floats) -> Floats:
    """The mean of a standard normal over each level's share of it, scaled to variance 1."""
    shares = counts / counts.sum()
    heights = np.exp(-np.square(ndtri(shares.cumsum()[:-1])) / 2)
    scores = -np.diff(heights, prepend=0, append=0) / shares
    return np.asarray(scores / max(np.sqrt(np.square(scores) @ shares), 1e-12))


def _shapes(scores: Floats | Singles) -> Floats:
    """A constant, the score, a U and an S. Curves are bounded, so that no outlier rules them."""
    squashed = np.tanh(scores * SQUASH)
    return np.array([np.ones_like(scores), scores, squashed * squashed, squashed])


def _orthonormal(shapes: Floats, shares: Floats) -> Floats:
    """The mixtures of the shapes that Gram and Schmidt give, less any that adds nothing."""
    gram, found = (shapes * shares) @ shapes.T, np.zeros((0, len(shapes)))
    for shape in np.eye(len(shapes)):
        rest = shape - (found @ gram @ shape) @ found
        if (variance := rest @ gram @ rest) > 1e-6:
            found = np.vstack([found, rest / np.sqrt(variance)])
    return found[1:]


def _contrasts(shares: Floats) -> tuple[Floats, Floats]:
    """Uncorrelated contrasts of the states, and their variance were each a step of 1 or so."""
    contrasts = np.zeros((len(shares) - 1, len(shares)))
    spreads = np.empty(len(contrasts))
    order = np.argsort(-shares, kind="stable")
    for k, state in enumerate(order[1:]):  # Each state against all commoner ones.
        commoner = order[: k + 1]
        own, others = shares[state], shares[commoner].sum()
        variance = own * others / (own + others)
        contrasts[k, state] = np.sqrt(variance) / own
        contrasts[k, commoner] = -np.sqrt(variance) / others
        spreads[k] = 4 * variance
    return contrasts, spreads
