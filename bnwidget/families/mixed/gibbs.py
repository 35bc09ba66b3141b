"""The Gibbs sampler for any families. It draws all of a column's gaps at once."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_expit, logit, ndtri

from bnwidget.arrays import Floats, Rows, Singles
from bnwidget.data.skip_rules import gates
from bnwidget.families.chain import Tilt
from bnwidget.families.mixed.chain import MixedChain, density_steps, put
from bnwidget.families.model import Blanket, Model, normalised, quantile_states
from bnwidget.families.regressions.basis import Basis
from bnwidget.families.regressions.family import Density
from bnwidget.network.structure import ordering

Luck = Callable[[int], Floats]  # so many numbers between 0 and 1
_NOT_ZERO = 1e-17
_GRID = np.linspace(-6, 6, 49, dtype=np.float32)[:, None]  # in deviations


def sweep(chain: MixedChain, model: Model, luck: Luck, noted: bool) -> None:
    """Redraw every gap in place. If `noted`, keep the watched gaps' distributions."""
    chain.begin_sweep(order := ordering(model.structure))
    cells = chain.cells
    for node in order:
        if not len(rows := chain.gaps[node]):
            continue
        basis, blanket = cells.bases[node], _blanket(chain, model, rows, node)
        watched = rows[: np.searchsorted(rows, chain.before.shape[1]) if noted else 0]
        if basis.ruler is None:
            chances = normalised(blanket(basis.by_state[:, :, None]), model.variables[node])
            chain.drawn_from[node, watched, : len(chances)] = chances[:, : len(watched)].T
            put(cells, model.variables, node, rows, quantile_states(chances, luck(len(rows))))
            continue
        mean, deviation = model.normal(cells, rows, node, blanket)
        if model.is_linear(cells, node) and node not in {*chain.evidence, *chain.tilts}:
            new: Singles = mean + deviation * ndtri(luck(len(rows)) + _NOT_ZERO).astype(np.float32)
        else:
            old = cells.terms[cells.bases.starts[node]].take(rows)
            new = _metropolis(basis, blanket, old, mean, deviation, luck)
        if count := len(watched):
            _note(
                chain, model, node, watched, mean[:count] + deviation[:count] * _GRID, new[:count]
            )
        put(cells, model.variables, node, rows, new)


def _blanket(chain: MixedChain, model: Model, rows: Rows, node: int) -> Blanket:
    """Of a node's first gaps. A blank follow-up is drawn after its gate, so it has no say."""
    name, basis = model.variables[node].name, chain.bases[node]
    heard = {
        child: (chain.observed if name in gates(model.variables[child]) else chain.codes)[child]
        for child in model.children[node]
    }
    blanket = model.blanket(chain.cells, rows, node, heard)
    if (tilt := chain.tilts.get(node)) is not None:
        blanket = blanket._replace(densities=[*blanket.densities, _being_blank(tilt, basis, rows)])
    if node not in chain.evidence:
        return blanket
    logs = chain.evidence[node][:, : len(rows)]

    def follow_ups(terms: Singles) -> Singles:
        return logs if basis.ruler is None else np.take_along_axis(logs, basis.bins(terms[0]), 0)

    return blanket._replace(densities=[*blanket.densities, follow_ups])


def _being_blank(tilt: Tilt, basis: Basis, rows: Rows) -> Density:
    leanings = tilt.leanings.take(rows)

    def density(terms: Singles) -> Singles:
        effects = tilt.effects[:, None] if basis.ruler is None else tilt.effects[0] * terms[0]
        return np.asarray(log_expit(leanings + effects), dtype=np.float32)

    return density


def _metropolis(
    basis: Basis, blanket: Blanket, old: Singles, mean: Singles, deviation: Singles, luck: Luck
) -> Singles:
    """Propose from a logistic, whose long tails let a draw leave a place where it does not fit."""
    width = np.float32(0.6) * deviation
    steps = np.stack([(old - mean) / width, logit(luck(len(old)) + _NOT_ZERO)], dtype=np.float32)
    scores, far = mean + width * steps, np.abs(steps)
    logs = blanket(basis.at(scores)) + far + 2 * np.log1p(np.exp(-far))
    return np.where(logs[0] - logs[1] < -np.log1p(-luck(len(old))), scores[1], old)


def _note(
    chain: MixedChain, model: Model, node: int, rows: Rows, grid: Singles, drawn: Singles
) -> None:
    """Keep the numbers drawn, and their densities as worked out on a grid [point, row]."""
    basis = chain.bases[node]
    assert basis.ruler is not None
    logs = _blanket(chain, model, rows, node)(basis.at((grid[1:] + grid[:-1]) / 2))
    below = np.zeros(grid.shape)
    np.exp(logs - logs.max(axis=0)).cumsum(axis=0, out=below[1:])
    chain.numbers[node, rows] = basis.ruler.number(drawn)
    bounds = np.concatenate([(-np.inf,), basis.bounds, (np.inf,)])
    for row, scores, shares in zip(rows, grid.T, (below / below[-1]).T, strict=True):
        chain.drawn_from[node, row, : len(bounds) - 1] = np.diff(np.interp(bounds, scores, shares))
        chain.densities[node, row] = density_steps(basis.ruler, scores, shares)
