"""From regressions to the tables of a discrete network."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from bnwidget.arrays import Floats, Ints, to_bits
from bnwidget.data.prepare.bins import bin_labels
from bnwidget.data.skip_rules import excluded_cells, gate_arcs
from bnwidget.data.variable import Variable
from bnwidget.families.regressions.basis import Bases, Basis, Cells
from bnwidget.families.regressions.family import Regression, fit_regression
from bnwidget.families.tables.counts import count
from bnwidget.families.tables.priors import probabilities, rising, smoothed
from bnwidget.network.structure import Structure
from bnwidget.threads import in_threads_if_slow

MAX_CELLS = 2**18  # of a regression's table, with its measurements at their coarsest
_EASY_CELLS = 2**16  # past which they lose bins
_FEWEST_BINS = 3
_RAKINGS = 6
_KEPT_BITS = 12
_STRENGTHS = np.geomspace(1, 4096, 7)


def fewest_states(variables: Sequence[Variable], bases: Bases) -> Ints:
    """How few states each column can have in a network. A gate keeps its bins."""
    gates = {gate for gate, _ in gate_arcs(variables)}
    sizes = np.array([len(variable.states) for variable in variables], dtype=np.int64)
    for node, variable in enumerate(variables):
        if bases[node].ruler is not None and variable.name not in gates:
            sizes[node] -= max(variable.answers - _FEWEST_BINS, 0)
    return sizes


def tabulated(
    variables: Sequence[Variable],
    structure: Structure,
    regressions: Sequence[Regression],
    cells: Cells,
    weights: Floats,
) -> tuple[list[Variable], list[Floats]]:
    """Each table is its counts, drawn towards its regression as far as they agree with it."""
    sizes = _sizes(variables, structure, cells.bases)
    codes, merged, bases = cells.codes.copy(), list(variables), list(cells.bases.columns)
    terms = cells.terms.copy()
    for node, variable in enumerate(variables):
        if bases[node].ruler is not None:
            merged[node], recoded = _merged(variable, sizes[node])
            codes[node], span = recoded[codes[node]], cells.bases.span(node)
            bases[node] = _by_bin(bases[node], recoded, codes[node], terms[span], weights)
            terms[span] = bases[node].by_state.take(codes[node], axis=1)
    binned = Cells(Bases(tuple(bases)), codes, terms)
    columns = {family.child: family.columns for family in regressions}

    def table(child: int) -> Floats:
        parents = structure[child]
        counts = count(codes, weights, sizes, (*parents, child))
        if child not in columns or not parents:
            return smoothed(counts)
        family = fit_regression(binned, merged[child], child, columns[child], weights)
        guess = _table(family, binned.bases, parents, counts)
        if (skipped := merged[child].skip_code) is not None:
            share = (counts[..., skipped].sum() + 0.5) / (counts.sum() + 1)
            guess *= 1 - share
            guess[..., skipped] = share
            names = [merged[member].name for member in (*parents, child)]
            guess *= np.where(excluded_cells(merged[child], names, guess.shape), 1e-9, 1)
            guess = probabilities(guess, np.array(0.0))
        guess = _raked(guess, counts)
        return _rounded(probabilities(counts, _strength(counts, guess) * guess))

    return merged, in_threads_if_slow(table, range(len(structure)))


def _rounded(table: Floats) -> Floats:
    """To about four digits, so that it packs small. Each row's largest takes up the difference."""
    short = to_bits(table, _KEPT_BITS)
    largest = np.arange(table.shape[-1]) == table.argmax(axis=-1, keepdims=True)
    return np.asarray(short + largest * (1 - short.sum(axis=-1, keepdims=True)))


def _sizes(variables: Sequence[Variable], structure: Structure, bases: Bases) -> Ints:
    """Take a bin from the finest member of the largest table, until every table is of easy size."""
    fewest = fewest_states(variables, bases)
    sizes = np.array([len(variable.states) for variable in variables], dtype=np.int64)
    families = [[child, *parents] for child, parents in enumerate(structure)]
    while families := [
        f for f in families if _cells(sizes[f]) > max(_EASY_CELLS, _cells(fewest[f]))
    ]:
        largest = max(families, key=lambda family: _cells(sizes[family]))
        sizes[max(largest, key=lambda node: sizes[node] - fewest[node])] -= 1
    return sizes


def _cells(sizes: Ints) -> int:
    return math.prod(sizes.tolist())


def _merged(variable: Variable, states: int) -> tuple[Variable, Ints]:
    """The measurement with only so many states, and the new code of each old one."""
    old, lost = variable.answers, len(variable.states) - states
    if not lost:
        return variable, np.arange(states)
    firsts = np.rint(np.arange(1, old - lost) * old / (old - lost)).astype(int)
    edges = tuple((variable.edges or ())[first - 1] for first in firsts)
    recoded = np.r_[np.searchsorted(firsts, np.arange(old), side="right"), old - lost : states]
    skips = tuple(replace(skip, code=skip.code - lost) for skip in variable.skips)
    labels = (*bin_labels(edges), *variable.states[old:])
    return replace(variable, states=labels, edges=edges, skips=skips), recoded


def _by_bin(
    basis: Basis, recoded: Ints, codes: np.ndarray, terms: np.ndarray, weights: Floats
) -> Basis:
    """A measurement as a rating, in which each bin has the mean terms of its rows."""
    middles = basis.by_state[:, np.unique(recoded, return_index=True)[1]]
    sums = np.array([np.bincount(codes, weights * own, middles.shape[1]) for own in terms])
    means = (sums + 1e-3 * middles) / (np.bincount(codes, weights, middles.shape[1]) + 1e-3)
    return replace(basis, by_state=means.astype(np.float32), ruler=None)


def _table(family: Regression, bases: Bases, parents: Sequence[int], counts: Floats) -> Floats:
    """The regression's chances in every cell, with one row's worth of doubt."""
    effects = np.zeros((len(family.slopes), *counts.shape[:-1]), dtype=np.float32)
    for axis, parent in enumerate(parents, 1):
        own = family.slopes_on(bases, parent) @ bases[parent].by_state
        effects += np.expand_dims(own, [k for k in range(1, effects.ndim) if k != axis])
    logits = family.expected(bases, effects.reshape(len(effects), -1)).T.reshape(counts.shape)
    chances = softmax(logits.astype(np.float64), axis=-1)
    return probabilities(chances * (counts.sum() + 1), np.array(1 / counts.shape[-1]))


def _raked(guess: Floats, counts: Floats) -> Floats:
    """The guess, fitted to the child's counts by each parent where they stray more than by chance.

    A regression gives a rating one score, and so misses those who favour both ends of a scale.
    """
    met, states = np.nonzero(counts.sum(axis=-1)), counts.shape[-1]
    # Only the combinations of parents that have rows matter, and most have none.
    found, chances = counts[met].T.copy(), guess[met].T.copy()
    cells, totals = [own * states + np.arange(states)[:, None] for own in met], found.sum(axis=0)

    def by_parent(parent: int, values: Floats) -> Floats:
        size = counts.shape[parent] * states
        return np.asarray(np.bincount(cells[parent].ravel(), values.ravel(), size), np.float64)

    margins = [by_parent(parent, found) for parent in range(len(met))]
    factors: dict[int, Floats] = {}
    for parent, seen in [*enumerate(margins)] * _RAKINGS:
        expected = by_parent(parent, totals * chances)
        freedom = max(seen.reshape(-1, states).any(axis=1).sum() - 1, 1) * max(states - 1, 1)
        if parent in factors or (np.square(seen - expected) / (expected + 1)).sum() > freedom:
            before = factors.get(parent, 1.0)
            factors[parent] = (1 + seen) / (1 + expected / before)
            chances *= (factors[parent] / before).take(cells[parent])
            chances /= chances.sum(axis=0)
    for parent, factor in factors.items():
        guess = guess * factor.reshape(-1, *[1] * (len(met) - parent - 1), states)
    return probabilities(guess, np.array(0.0))


def _strength(counts: Floats, guess: Floats) -> float:
    """The number of imaginary rows of `guess` that makes the counts likeliest."""
    seen, totals = counts > 0, counts.sum(axis=-1)
    shares, found, totals = guess[seen], counts[seen], totals[totals > 0]
    return float(
        max(_STRENGTHS, key=lambda s: rising(s * shares, found).sum() - rising(s, totals).sum())
    )
