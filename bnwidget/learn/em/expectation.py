"""Parametric EM for one structure, and the completions of the table that its network expects."""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Floats
from bnwidget.data.variable import MISSING, Codes
from bnwidget.errors import TooLargeError
from bnwidget.families.chain import Chain, Pool
from bnwidget.families.model import Fitted
from bnwidget.families.tables.counts import count
from bnwidget.families.tables.gibbs import sweep
from bnwidget.families.tables.priors import fitted_priors, probabilities
from bnwidget.learn.problem import Problem
from bnwidget.network import batch
from bnwidget.network.network import Network
from bnwidget.network.ordering import elimination_order
from bnwidget.network.structure import Structure

# Exact inference is used while the rows with the most gaps need no more cells than this each.
CHEAP_CELLS = 50_000
_HARDEST_ROWS = 4
_SETTLED_NATS, _SETTLED_NATS_A_ROW = 0.01, 2e-6
_MAX_SWEEPS = 50
_PRIOR_EVERY = 10


class Expectation:
    """Tables fitted to a table with gaps. Where exact inference is dear, `chain` samples instead.

    `counts` holds each family's expected counts, and `exact` says how they were found.
    """

    def __init__(
        self,
        problem: Problem,
        chain: Chain,
        structure: Structure,
        rng: np.random.Generator,
        pool: Pool | None = None,
    ) -> None:
        """Begin with the counts of `pool`, or of the rows in which each family was seen whole."""
        self.problem, self.chain, self.structure, self.rng = problem, chain, structure, rng
        self._rows = problem.table.codes[:, problem.given_order]
        self._back = np.argsort(problem.given_order)
        self._log_ways = np.zeros(len(self._rows))  # in which a row's gaps can be filled
        for gaps, size in zip(chain.gaps, problem.table.sizes, strict=True):
            self._log_ways[gaps] += math.log(size)
        self._hardest = np.argsort(self._log_ways, kind="stable")[-_HARDEST_ROWS:]
        codes, weights = pool[:2] if pool else (chain.observed, chain.weights)
        self.counts = [
            count(codes, weights, self.problem.table.sizes, (*parents, node))
            for node, parents in enumerate(structure)
        ]

    def maximise(self, steps: int) -> None:
        """Alternate E and M steps until the likelihood stands still, or `steps` times."""
        self.exact = False
        if self._is_cheap():
            with suppress(TooLargeError):
                self._maximise_exactly(steps)
                self.exact = True
        if not self.exact:
            self.priors = fitted_priors(self.counts)
            sweep(self.chain, self.structure, self.priors, steps // 10 + 1, self.rng)
            self.counts = sweep(
                self.chain, self.structure, self.priors, min(steps, _MAX_SWEEPS), self.rng
            )

    def tables(self) -> list[Floats]:
        return list(map(probabilities, self.counts, self.priors))

    def redraw(self) -> None:
        """Put a fresh draw in the chain's gaps. A sweep also notes the watched cells' chances."""
        if self.exact:
            self.chain.codes[:] = self._drawn(self._network(), self._rows, self.rng)
        sweep(self.chain, self.structure, self.priors, 1, self.rng)

    def completions(
        self,
        draws: int,
    ) -> Pool:
        """Complete rows, as [column, row], whose weighted counts are any family's expected counts.

        A row that can be completed in at most `draws` ways appears once for each, weighted by its
        exact probability. Any other is drawn `draws` times, and its weight shared among them.
        """
        problem, network = self.problem, self._network()
        few = self._log_ways <= math.log(draws + 0.5)
        listed, chances, origins = every_completion(network, self._rows[few])
        parts = [listed.T[self._back]]
        for _ in range(draws):
            if self.exact:
                parts.append(self._drawn(network, self._rows[~few], self.rng))
            else:
                sweep(self.chain, self.structure, self.priors, 1, self.rng)
                parts.append(self.chain.codes[:, ~few])
        shared = np.tile(problem.table.weights[~few] / draws, draws)
        weights = np.concatenate([problem.table.weights[few][origins] * chances, shared])
        origins = np.concatenate(
            [np.flatnonzero(few)[origins], np.tile(np.flatnonzero(~few), draws)]
        )
        return Pool(np.ascontiguousarray(np.concatenate(parts, axis=1)), weights, origins)

    def _drawn(self, network: Network, rows: Codes, rng: np.random.Generator) -> Codes:
        return batch.draw_gaps(network, rows, rng).T[self._back]

    def _network(self) -> Network:
        return self.problem.network(
            self.structure, Fitted(self.problem.table.variables, self.tables())
        )

    def _maximise_exactly(self, steps: int) -> None:
        before = -math.inf
        for step in range(steps):
            if step < 2 or not step % _PRIOR_EVERY:
                self.priors = fitted_priors(self.counts)
            counts, now = batch.expected_counts(
                self._network(), self._rows, self.problem.table.weights
            )
            self.counts = [counts[name] for name in self.problem.names]
            if abs(now - before) < max(_SETTLED_NATS, _SETTLED_NATS_A_ROW * len(self._rows)):
                break
            before = now

    def _is_cheap(self) -> bool:
        families = [(*parents, node) for node, parents in enumerate(self.structure)]
        for gap in (self.chain.observed[:, self._hardest].T == MISSING).tolist():
            scopes = [[node for node in family if gap[node]] for family in families]
            if elimination_order(scopes, self.problem.table.sizes.tolist()).cells > CHEAP_CELLS:
                return False
        return True


def every_completion(network: Network, rows: Codes) -> tuple[Codes, Floats, NDArray[np.intp]]:
    """Each way to fill each row, its probability given that row, and the row's position."""
    sizes = np.array([len(network.states[node]) for node in network.nodes], dtype=np.int16)
    ways = np.where(rows == MISSING, sizes, 1).prod(axis=1)
    origins, starts = np.repeat(np.arange(len(rows)), ways), np.cumsum(ways) - ways
    filled, number = rows[origins], np.arange(len(origins)) - starts[origins]
    for column in map(network.nodes.index, network.order):
        gaps = np.flatnonzero(filled[:, column] == MISSING)
        number[gaps], filled[gaps, column] = np.divmod(number[gaps], sizes[column])
    logs = batch.log_likelihoods(network, filled)
    return filled, np.exp(logs - np.logaddexp.reduceat(logs, starts)[origins]), origins
