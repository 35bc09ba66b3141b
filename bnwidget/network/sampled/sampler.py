"""Runs the sampling kernels on a network: sizes the work, seeds each row, pools the islands."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.data.variable import Codes
from bnwidget.network.sampled.guide import BOUND, FREE, IDLE, NONE, Factors, Guide, look_ahead
from bnwidget.network.sampled.particles import Scratch, run_islands

if TYPE_CHECKING:
    from bnwidget.network.network import Network

# On loops, belief propagation can be sure and wrong, and islands that all believe it agree on a
# wrong answer. So half of them doubt it. The others find causes too rare for the doubters.
_TRUST = (1.0, 0.6)
_FEWEST_PARTICLES = 16
# The states that all particles hold together: 256 MiB.
_MOST_CELLS = 2**27
# What is rarer than one particle is mostly drawn by none, and then shows in no spread.
_UNSEEN = 1.0
# No probability has a larger standard error.
_WIDEST = 0.5


class Stage(NamedTuple):
    """One attempt at a row: its islands, its table look-ups, and the cells of its forecasts.

    It is the last if it gives the log probability of the evidence with an error within `enough`.
    """

    islands: int
    work: int
    room: int
    enough: float = math.inf


class Islands(NamedTuple):
    """What `run_islands` fills in.

    Errors are the jackknife's, which grow as they should when one island outweighs the rest.
    """

    codes: Codes
    logs: Floats
    shares: Floats

    def log_probability(self) -> tuple[float, float]:
        """Of the evidence, and its standard error. That is infinite unless two islands lived."""
        sums = np.logaddexp.reduce(_leaving_one_out(self.logs), axis=1)
        error = float(self._error(sums[:-1])) if sums.min() > -math.inf else math.inf
        return sums[-1] - math.log(len(self.logs)), error

    def pooled(self, estimates: Floats) -> tuple[Floats, Floats]:
        """The mean of islands x answers x probabilities, and each answer's largest error."""
        living = self.logs > -math.inf
        if living.sum() < 2:
            return estimates[living][0], np.full(estimates.shape[1], _WIDEST)
        logs = _leaving_one_out(self.logs[living])
        weights = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
        means = np.einsum("ij,j...->i...", weights, estimates[living])
        errors = self._error(means[:-1]).max(axis=1)
        return means[-1] / means[-1].sum(axis=1, keepdims=True), np.minimum(errors, _WIDEST)

    def _error(self, estimates: Floats) -> Floats:
        spread = estimates.std(axis=0) * math.sqrt(len(estimates) - 1)
        return np.asarray(spread + _UNSEEN / self.codes[:, 0].size)


def _leaving_one_out(logs: Floats) -> Floats:
    """A row without each island in turn, and a last row with all."""
    return np.where(np.eye(len(logs) + 1, len(logs)), -math.inf, logs)


class Sampler:
    """Takes rows whose columns follow `net.order`, so that no result depends on that of `nodes`.

    With a `power`, it draws from the probabilities raised to that, which favours the likeliest.
    """

    def __init__(self, net: Network, seed: int, effort: float, power: float = 1) -> None:
        self.seed, self.effort = seed, effort
        # Raised to a power, a table no longer sums to 1, and so bears on the node's parents.
        self.role = FREE if power == 1 else BOUND
        number = {node: k for k, node in enumerate(net.order)}
        tables, slots = [], []
        for node in net.order:
            family = [number[member] for member in (*net.parents[node], node)]
            # With the earliest member fastest, as in a forecast, cutting reads straight through.
            table = net.tables[node].transpose(np.argsort(family)[::-1])
            steps = np.cumprod([1, *table.shape[:0:-1]])
            slots += [(number[node], *pair) for pair in zip(sorted(family), steps, strict=True)]
            tables.append(table)
        owners, members, strides = np.array(slots, dtype=np.int64).T.copy()
        sizes = np.array([table.shape[0] for table in tables], dtype=np.int64)
        begins = np.searchsorted(owners, np.arange(len(sizes) + 1))
        offsets = np.cumsum([0, *(table.size for table in tables)])
        flat = np.concatenate(tables, axis=None)
        with np.errstate(divide="ignore"):
            logs = np.log(flat)
        if power != 1:
            np.exp(np.multiply(logs, power, out=logs), out=flat)
        self.factors = Factors(sizes, begins, owners, members, strides, offsets, flat, logs)
        self._spaces: dict[int, tuple[Floats, Ints, Floats]] = {}

    def run(self, row: Codes, wanted: Flags, stages: Sequence[Stage]) -> Islands:
        digest = hashlib.blake2b(row.astype("<i2").tobytes(), digest_size=8).digest()
        rng = np.random.default_rng([self.seed, int.from_bytes(digest)])
        for stage in stages:
            halves = [self._attempt(row, wanted & (row < 0), stage, trust, rng) for trust in _TRUST]
            islands = Islands(*map(np.concatenate, zip(*halves, strict=True)))
            if islands.log_probability()[1] <= stage.enough:
                break
        return islands

    def _attempt(
        self, row: Codes, wanted: Flags, stage: Stage, trust: float, rng: np.random.Generator
    ) -> Islands:
        f, guide = self.factors, self._guide(wanted, stage.room)
        fixed = look_ahead(f, guide, row, trust)
        drawn = guide.roles != IDLE
        nodes, states = guide.local.shape
        # Drawing a state takes about as long as four look-ups.
        tables = np.bincount(f.members[drawn[f.owners] | (row[f.owners] >= 0)], minlength=nodes)
        cost = (f.sizes * (4 + tables) * (1 + (wanted & (guide.roles == BOUND))))[drawn].sum()
        # Each particle is also stored whole.
        particles = min(self.effort * stage.work / (cost + 4 * nodes), _MOST_CELLS / nodes)
        count = max(_FEWEST_PARTICLES, int(particles / stage.islands))
        scratch = Scratch(
            np.empty((states, count)),
            np.empty(count),
            np.empty(count),
            np.empty(count),
            np.empty(count, dtype=np.int64),
            np.empty(count, dtype=np.int16),
            rng.integers(2**64, size=1, dtype=np.uint64),
        )
        codes = np.empty((stage.islands // len(_TRUST), nodes, count), dtype=np.int16)
        codes[:] = row[:, None]
        islands = Islands(codes, np.empty(len(codes)), np.zeros((len(codes), nodes, states)))
        run_islands(f, guide, scratch, wanted, *islands)
        islands.logs[:] += fixed
        islands.shares[:, row >= 0, row[row >= 0]] = 1
        return islands

    def _guide(self, wanted: Flags, room: int) -> Guide:
        f = self.factors
        nodes, slots, states = len(f.sizes), len(f.members), f.sizes.max()
        room = int(min(room * max(1, self.effort), 2 * len(f.tables)))
        if room not in self._spaces:
            largest = min(room, np.diff(f.offsets).max())
            self._spaces[room] = np.empty(room), np.empty(largest, np.int64), np.empty(largest)
        forecasts, cells, outer = self._spaces[room]
        return Guide(
            roles=np.where(wanted, self.role, IDLE),
            ends=np.zeros(nodes, dtype=np.int64),
            bases=np.zeros(nodes, dtype=np.int64),
            heads=np.full(nodes, NONE),
            local=np.zeros((nodes, states)),
            beliefs=np.zeros((nodes, states)),
            gaps=np.zeros(slots, dtype=np.int64),
            strides=np.zeros(slots, dtype=np.int64),
            links=np.zeros(slots, dtype=np.int64),
            spans=np.zeros(slots, dtype=np.int64),
            places=np.zeros(slots, dtype=np.int64),
            messages=np.zeros((slots, states)),
            cavities=np.zeros((slots, states)),
            forecasts=forecasts,
            cells=cells,
            outer=outer,
        )
