"""The Gibbs sampler for any families. Given the model, blocks of rows are drawn independently."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from bnwidget.arrays import Floats, Ints, Rows, Singles
from bnwidget.data.variable import MISSING
from bnwidget.families.mixed.blanket import DEVIATION, LOGS, MEAN, MOST_SCORES
from bnwidget.families.mixed.chain import MixedChain, density_steps
from bnwidget.families.mixed.drawing import GRID, NOT_ZERO, Visitor
from bnwidget.families.mixed.layout import blankets
from bnwidget.families.model import Model, normalised
from bnwidget.network.structure import ordering
from bnwidget.threads import in_threads

_BLOCK_ROWS = 1500  # with gaps, at most. Their terms then stay in the processor's cache.


class Gibbs:
    """Redraws a chain's gaps in place. Each row with gaps comes `copies` times running."""

    def __init__(self, chain: MixedChain, model: Model, copies: int = 1) -> None:
        self.chain, self.model, self.copies = chain, model, copies
        tilts = {
            n: own._replace(leanings=own.leanings[chain.gaps[n]]) for n, own in chain.tilts.items()
        }
        self.layout = blankets(model, chain.bases, model.children, chain.evidence, tilts)
        self.order, self.observed = (
            ordering(model.structure),
            np.ascontiguousarray(chain.observed),
        )
        self.gappy = np.flatnonzero((chain.observed == MISSING).any(axis=0))
        # A power of two, so that they share out evenly. Each has its own luck, on any machine.
        count = 1 << (len(self.gappy) // _BLOCK_ROWS).bit_length()
        firsts = self.gappy[np.arange(1, count) * (len(self.gappy) // copies) // count * copies]
        edges = np.array([0, *firsts, len(chain.weights)], dtype=np.int32)
        gaps = [chain.gaps[node] for node in self.order]
        self.rows, self.starts = np.concatenate(gaps), np.cumsum([0, *map(len, gaps[:-1])])
        self.blocks = list(pairwise(np.array([own.searchsorted(edges) for own in gaps]).T))

    def sweep(self, times: int, rng: Generator, noted: bool = False) -> None:
        """If `noted`, keep the watched gaps' distributions in the last sweep."""
        lucks = rng.spawn(len(self.blocks))
        in_threads(lambda k: self._sweep(k, times, lucks[k], noted and not k), range(len(lucks)))

    def _sweep(self, block: int, times: int, rng: Generator, noted: bool) -> None:
        """The watched rows are few, and so are all in the first block."""
        chain, (first, end) = self.chain, self.blocks[block]
        steps = np.column_stack(
            [self.order, self.starts + first, self.starts + end, first, 0 * end]
        )
        nodes = self.layout.nodes[self.order]
        measured, exact = nodes["bins"] > 0, nodes["exact"] > 0
        normals = np.flatnonzero((measured & exact).repeat((end - first) << (measured & ~exact)))
        count = int(((end - first) << (measured & ~exact)).sum())
        visit, notes = (
            Visitor(self.layout, chain.cells, self.observed),
            np.empty((0, 0), np.float32),
        )
        for left in reversed(range(times)):
            if noted and not left:
                chain.begin_sweep(self.order)
                watched = chain.observed[self.order, : chain.before.shape[1]] == MISSING
                steps[:, 4] = watched.sum(axis=1)
                height = LOGS + max(MOST_SCORES, chain.sizes.max())
                notes = np.empty((height, watched.sum()), np.float32)
            luck = _spread(self.copies, rng, count)
            luck[normals] = ndtri(luck[normals] + NOT_ZERO)
            visit(steps, self.rows, luck, notes)
        self._keep(steps, notes)

    def _keep(self, steps: Ints, notes: Singles) -> None:
        chain = self.chain
        for node, *_, count in steps[steps[:, 4] > 0].tolist():
            rows, own, notes = chain.gaps[node][:count], notes[:, :count], notes[:, count:]
            if chain.bases[node].ruler is None:
                chances = normalised(own[LOGS:][: chain.sizes[node]], self.model.variables[node])
                chain.drawn_from[node, rows, : len(chances)] = chances.T
            else:
                grid = own[MEAN] + own[DEVIATION] * GRID[:, None]
                _keep_densities(chain, node, rows, grid, own[LOGS:][:MOST_SCORES])


def _keep_densities(chain: MixedChain, node: int, rows: Rows, grid: Floats, logs: Singles) -> None:
    """The numbers drawn, and their densities as worked out between the points [point, row]."""
    basis = chain.bases[node]
    assert basis.ruler is not None
    below = np.zeros(grid.shape)
    np.exp(logs - logs.max(axis=0)).cumsum(axis=0, out=below[1:])
    chain.numbers[node, rows] = basis.ruler.number(chain.terms[chain.bases.starts[node], rows])
    bounds = np.concatenate([(-np.inf,), basis.bounds, (np.inf,)])
    for row, scores, shares in zip(rows, grid.T, (below / below[-1]).T, strict=True):
        chain.drawn_from[node, row, : len(bounds) - 1] = np.diff(np.interp(bounds, scores, shares))
        chain.densities[node, row] = density_steps(basis.ruler, scores, shares)


def _spread(copies: int, rng: Generator, count: int) -> Floats:
    """Luck that covers its range evenly over each gap's copies, so that little noise is left."""
    if copies == 1:
        return rng.random(count)
    strata = rng.permuted(np.tile(np.arange(copies), (count // copies, 1)), axis=1)
    return np.asarray((strata.ravel() + rng.random(count)) / copies)
