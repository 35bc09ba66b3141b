"""Which terms a correction has, and how far each kind is shrunk. The data choose both."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from bnwidget.answers.imputation.design import design
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Flags, Floats, Ints, Rows, Singles
from bnwidget.learn.result import Terms

MAX_PREDICTORS, _MOST_BENT = 50, 24
_STAIRCASES, _LEAST_SURPRISE = 4, 1.0
_STEPS = ndtri(np.arange(1, 32) / 32)
# Where the search for a precision starts, with one slope's worth of belief.
_FIRST_PRECISION, _ROUNDS = 30.0, 5
# Lightly shrunk, the straight slopes of all the predictors have this prior variance between them.
_LIGHT_VARIANCE = 3.0
# A fit that is sure and wrong has a gradient and no curvature, which would call for endless slopes.
_LEAST_PRECISION = 1e-3
_STRAIGHT, _CURVED, _STEP = 0, 2, 4  # The next number is the same kind, in the Markov blanket.


class Misfit(NamedTuple):
    """A log likelihood's gradient [response, row], and its curvature by row and by response."""

    pulls: Singles
    by_row: Singles
    by_response: Floats = np.ones(1)


class Plan(NamedTuple):
    """A correction's terms, and the precision [response, term] of each slope's prior."""

    terms: Terms
    precisions: Floats
    most_if_light: Floats

    def light(self) -> Self:
        return self._replace(precisions=np.minimum(self.precisions, self.most_if_light))


def planned(model: WholeModel, node: int, cells: Singles, rows: Rows, misfit: Misfit) -> Plan:
    """Every other column's terms, and a staircase of the few ordered ones that ask for it most."""
    bases, near, total = model.bases, model.near(node), max(float(misfit.by_row.sum()), 1e-9)
    pulls = misfit.pulls - np.outer(misfit.pulls.sum(axis=1) / total, misfit.by_row)
    scaled = pulls / np.sqrt(misfit.by_response)[:, None]
    others, bent = _predictors(model, node, cells, rows, scaled / np.sqrt(total))
    stairs = _staircases(model, bent, cells, rows, scaled, misfit.by_row)
    plain = [
        (other, term)
        for other in others
        for term in range(len(bases[other].spreads) if other in bent else bases[other].straight)
    ]
    terms = Terms(
        np.array([bases.starts[other] + term for other, term in plain], dtype=np.int64),
        np.array([bases.starts[other] for other in stairs for _ in stairs[other]], dtype=np.int64),
        np.concatenate([np.empty(0), *stairs.values()]),
    )
    listed = [
        (_STRAIGHT if term < bases[other].straight else _CURVED) + (other in near)
        for other, term in plain
    ] + [_STEP + (other in near) for other in stairs for _ in stairs[other]]
    kinds, spreads = np.array(listed, np.int64), np.r_[bases.spreads[terms.columns], terms.cuts**0]

    x, own = design(terms, cells, rows), bases[node].spreads[: len(pulls)]
    x -= (x @ misfit.by_row / total)[:, None]
    x *= np.sqrt(spreads, dtype=np.float32)[:, None]
    gradient = (x @ pulls.T) * np.sqrt(own)
    x *= np.sqrt(misfit.by_row)
    curves = np.arange(len(own)) >= bases[node].straight
    precisions = _mackay(x @ x.T, gradient, misfit.by_response * own, kinds, curves)
    most = np.where(np.outer(~curves, kinds < _CURVED), len(others) / _LIGHT_VARIANCE, np.inf)
    return Plan(terms, precisions / np.outer(own, spreads), most / np.outer(own, spreads))


def _predictors(
    model: WholeModel, node: int, cells: Singles, rows: Rows, pulls: Singles
) -> tuple[list[int], list[int]]:
    """The other columns, and those of them that may have curves and steps.

    In a wide table each list is the blanket, and then the columns that best explain the misfit.
    """
    bases, barred, near = model.bases, {node, *model.follow_ups[node]}, model.near(node)
    others = [other for other in range(len(model.names)) if other not in barred]
    if len(others) <= _MOST_BENT:
        return others, others
    padded = np.zeros((cells.shape[1], len(pulls)), dtype=np.float32)
    padded[rows] = pulls.T
    surprises = np.square(cells @ padded).sum(axis=1) - len(pulls)
    own = {other: surprises[bases.span(other)] for other in others}
    others = sorted(others, key=lambda n: (n not in near, -own[n].sum()))[:MAX_PREDICTORS]
    bendable = [other for other in others if len(own[other]) > bases[other].straight]
    bendable.sort(key=lambda n: (n not in near, -own[n][bases[n].straight :].sum()))
    return sorted(others), sorted(bendable[:_MOST_BENT])


def _staircases(
    model: WholeModel,
    others: list[int],
    cells: Singles,
    rows: Rows,
    pulls: Singles,
    weights: Singles,
) -> dict[int, Floats]:
    """The scores at which each chosen column steps. Steps can follow any shape, heaps included."""
    found = []
    for other in others:
        basis, variable = model.bases[other], model.variables[other]
        if variable.scale == "category" or not basis.responses:
            continue
        scores = basis.ruler.scores if basis.ruler else basis.by_state[0, : variable.answers]
        upper = np.unique(np.searchsorted(scores, _STEPS).clip(1, len(scores) - 1))
        cuts = (scores[upper - 1] + scores[upper]) / 2
        above = cells[model.bases.starts[other]].take(rows) > cuts[:, None].astype(np.float32)
        levels = above.sum(axis=0, dtype=np.uint8).astype(np.intp)
        sizes = np.bincount(levels, weights, 1)
        statistic = sum((np.bincount(levels, own, 1) ** 2 / (sizes + 1)).sum() for own in pulls)
        freedom = len(pulls) * (sizes / (sizes + 1)).sum()
        if (surprise := (statistic - freedom) / np.sqrt(2 * freedom + 1)) > _LEAST_SURPRISE:
            found.append((-surprise, other, cuts))
    return {other: cuts for _, other, cuts in sorted(found)[:_STAIRCASES]}


def _mackay(
    gram: Singles, gradient: Floats, sharpness: Floats, kinds: Ints, curves: Flags
) -> Floats:
    """For each kind, the slopes that the data determine over their sum of squares (MacKay 1992).

    The responses of a rating that are `curves` have one more factor in common.
    """
    precisions, factors = np.full(_STEP + 2, _FIRST_PRECISION), np.ones(len(sharpness))
    for _ in range(_ROUNDS if gradient.size else 0):
        scale = precisions[kinds, None] ** -0.5
        values, vectors = np.linalg.eigh(gram * scale * scale.T)
        shrink = 1 / (1 + np.outer(values.clip(0), sharpness / factors))
        slopes = scale * (vectors @ (shrink * (vectors.T @ (scale * gradient)))) / factors
        determined, squares = np.square(vectors) @ (1 - shrink), np.square(slopes) * factors
        factors[curves] *= (determined[:, curves].sum() + 1) / (
            (squares / scale**2)[:, curves].sum() + 1
        )
        factors = factors.clip(_LEAST_PRECISION)
        found, sums = (np.bincount(kinds, x.sum(axis=1), _STEP + 2) for x in (determined, squares))
        precisions = ((found + 1) / (sums + 1 / _FIRST_PRECISION)).clip(_LEAST_PRECISION)
    return np.outer(factors, precisions[kinds])
