"""Answers that always come soon: exact where that is quick, and otherwise sampled.

Codes are those of `batch`. Whether a row is sampled, and with which random numbers, depends on
that row alone.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnwidget.arrays import Flags, Floats, Ints
from bnwidget.checks import check_positive
from bnwidget.data.variable import MISSING, Codes
from bnwidget.errors import ImpossibleEvidenceError, TooLargeError
from bnwidget.network import batch
from bnwidget.network.elimination import MAX_CELLS, Elimination, Outcome, in_order
from bnwidget.network.kernel import LIKELIHOOD, ROW_POSTERIORS
from bnwidget.network.sampled.sampler import Islands, Sampler, Stage
from bnwidget.network.sampling import RandomState, generator

if TYPE_CHECKING:
    from bnwidget.network.network import Network

# Exact inference may take about twice as long as sampling would, which for a row of a table
# follows its gaps.
QUERY_CELLS = 2**24
ROW_CELLS, CELLS_A_GAP = 2**16, 2**12
_QUERY = (Stage(32, work=10**8, room=2**24, enough=0.01), Stage(32, work=4 * 10**8, room=2**24))
_ROW = (Stage(16, work=400_000, room=2**18, enough=0.2), Stage(16, work=1_600_000, room=2**20))
# Sampling would leave most cells of a larger joint answer empty.
MAX_SAMPLED_JOINT = 2**16
# The likeliest combination is sought among draws from the probabilities raised to these powers.
_POWERS = (3, 8)


class Sampling(NamedTuple):
    """`effort` multiplies the time that an answer may take."""

    seed: int = 0
    effort: float = 1

    @classmethod
    def of(cls, random_state: RandomState, effort: float) -> Sampling:
        check_positive("effort", effort)
        return cls(int(generator(random_state).integers(2**63)), float(effort))

    @property
    def query_cells(self) -> int:
        return math.ceil(min(self.effort * QUERY_CELLS, MAX_CELLS))

    def row_cells(self, codes: Codes) -> Ints:
        cells = np.maximum(ROW_CELLS, CELLS_A_GAP * np.count_nonzero(codes == MISSING, axis=1))
        return np.asarray(np.ceil(np.minimum(self.effort * cells, MAX_CELLS)), dtype=np.int64)


DEFAULT = Sampling()


class Estimate(NamedTuple):
    """For each row: its answer, the largest standard error in that, and whether it was sampled."""

    values: NDArray[Any]
    errors: Floats
    sampled: Flags

    @classmethod
    def exact(cls, values: NDArray[Any]) -> Estimate:
        return cls(values, np.zeros(len(values)), np.zeros(len(values), dtype=np.bool_))

    def note(self, rows: list[int], values: Any, error: float) -> None:
        self.values[rows], self.errors[rows], self.sampled[rows] = values, error, True


def log_likelihoods(net: Network, codes: Codes, sampling: Sampling = DEFAULT) -> Estimate:
    """The log probability of each row's observed cells: -inf for a row that is impossible."""
    logs = Elimination(net, LIKELIHOOD).run(codes, budgets=sampling.row_cells(codes)).logs
    _rule_out(net, codes, logs, sampling)
    found = Estimate.exact(logs)
    for rows, islands in _sampled(net, codes, logs, (), sampling, _ROW):
        found.note(rows, *islands.log_probability())
    return found


def posteriors(
    net: Network, codes: Codes, nodes: Sequence[str], sampling: Sampling = DEFAULT
) -> dict[str, Estimate]:
    """For each node, P(node | the row's observed cells) as rows x states."""
    elimination = Elimination(net, ROW_POSTERIORS, [[node] for node in nodes])
    outcome = elimination.run(codes, budgets=sampling.row_cells(codes))
    return _completed(net, codes, nodes, outcome, sampling, _ROW)


def marginals(
    net: Network, row: Codes, nodes: Sequence[str], sampling: Sampling = DEFAULT
) -> dict[str, Estimate]:
    """`posteriors` for a table of one row, which may take far longer than a row among many."""
    try:
        exact = batch.posteriors(net, row, nodes, sampling.query_cells)
    except TooLargeError:
        empty = [np.zeros((1, len(net.states[node]))) for node in nodes]
        return _completed(net, row, nodes, Outcome(_unknown(), empty, row), sampling, _QUERY)
    return {node: Estimate.exact(values) for node, values in exact.items()}


def joint(net: Network, row: Codes, nodes: Sequence[str], sampling: Sampling = DEFAULT) -> Estimate:
    """P(nodes | a table of one row), with one axis for the row and one for each node."""
    if len(nodes) == 1:
        return marginals(net, row, nodes, sampling)[nodes[0]]
    shape = [len(net.states[node]) for node in nodes]
    if (cells := math.prod(shape)) > MAX_SAMPLED_JOINT:
        return Estimate.exact(batch.joint_posteriors(net, row, nodes))
    try:
        return Estimate.exact(batch.joint_posteriors(net, row, nodes, sampling.query_cells))
    except TooLargeError:
        _, islands = next(_living(net, row, _unknown(), nodes, sampling, _QUERY))
    # An island that died has left gaps, and counts for nothing.
    drawn = [islands.codes[:, net.order.index(node)].clip(0) for node in nodes]
    counts = [np.bincount(own, minlength=cells) for own in np.ravel_multi_index(drawn, shape)]
    shares, errors = islands.pooled(np.divide(counts, drawn[0].shape[1])[:, None])
    return Estimate(shares.reshape(1, *shape), errors, np.array([True]))


def most_probable_gaps(net: Network, row: Codes, sampling: Sampling = DEFAULT) -> Estimate:
    """A table of one row, filled. If it is sampled it is the best found, and its error is NaN."""
    with suppress(TooLargeError):
        return Estimate.exact(batch.most_probable_gaps(net, row, sampling.query_cells))
    found, places = [], list(map(net.order.index, net.nodes))
    for power in _POWERS:
        _, islands = next(_living(net, row, _unknown(), net.nodes, sampling, _QUERY[:1], power))
        drawn = islands.codes[islands.logs > -math.inf][:, places]
        found.append(drawn.transpose(0, 2, 1).reshape(-1, len(places)))
    filled = np.concatenate(found)
    best = filled[batch.log_likelihoods(net, filled).argmax()]
    return Estimate(_climbed(net, best, row[0] == MISSING)[None], _unknown(), np.array([True]))


def _climbed(net: Network, filled: Codes, gaps: Flags) -> Codes:
    """Move one gap at a time to its likeliest state given the rest, until none gains."""
    cells: dict[str, Any] = dict(zip(net.nodes, filled.tolist(), strict=True))
    moved = True
    while moved:
        moved = False
        for node in sorted(compress(net.nodes, gaps)):
            now, cells[node] = cells[node], slice(None)
            chances = [
                net.tables[owner][tuple(cells[member] for member in (*net.parents[owner], owner))]
                for owner in (node, *net.children[node])
            ]
            with np.errstate(divide="ignore"):
                logs = np.log(chances).sum(axis=0)
            cells[node] = int(logs.argmax()) if logs.max() > logs[now] + 1e-9 else now
            moved |= cells[node] != now
    return np.array(list(cells.values()), dtype=np.int16)


def _unknown() -> Floats:
    return np.full(1, np.nan)


def _completed(
    net: Network,
    codes: Codes,
    nodes: Sequence[str],
    outcome: Outcome,
    sampling: Sampling,
    stages: Sequence[Stage],
) -> dict[str, Estimate]:
    """The posteriors of an exact pass, with those of the rows that it passed over sampled."""
    found = list(map(Estimate.exact, outcome.posteriors))
    places = list(map(net.order.index, nodes))
    for rows, islands in _living(net, codes, outcome.logs, nodes, sampling, stages):
        shares, errors = islands.pooled(islands.shares[:, places])
        for estimate, own, error in zip(found, shares, errors, strict=True):
            estimate.note(rows, own[: estimate.values.shape[1]], error)
    return dict(zip(nodes, found, strict=True))


def _living(
    net: Network,
    codes: Codes,
    logs: Floats,
    nodes: Sequence[str],
    sampling: Sampling,
    stages: Sequence[Stage],
    power: float = 1,
) -> Iterator[tuple[list[int], Islands]]:
    """`_sampled`, unless a row is impossible or no particle agrees with it."""
    _rule_out(net, codes, logs, sampling)
    batch.check_possible(net, codes, logs)
    for rows, islands in _sampled(net, codes, logs, nodes, sampling, stages, power):
        if islands.logs.max() == -math.inf:
            which = "the evidence" if len(codes) == 1 else f"the row at position {rows[0]}"
            raise ImpossibleEvidenceError(
                f"no sample agrees with {which}: it is impossible, or so unlikely that it takes "
                "a larger effort= to find one"
            )
        yield rows, islands


def _rule_out(net: Network, codes: Codes, logs: Floats, sampling: Sampling) -> None:
    """Turn a log of NaN into -inf where the zeros in the tables prove the row impossible."""
    waiting = np.flatnonzero(np.isnan(logs))
    if len(waiting) and not all(table.all() for table in net.tables.values()):
        budgets = sampling.row_cells(codes[waiting])
        proof = Elimination(batch.support(net), LIKELIHOOD).run(codes[waiting], budgets=budgets)
        logs[waiting[proof.logs == -math.inf]] = -math.inf


def _sampled(
    net: Network,
    codes: Codes,
    logs: Floats,
    nodes: Sequence[str],
    sampling: Sampling,
    stages: Sequence[Stage],
    power: float = 1,
) -> Iterator[tuple[list[int], Islands]]:
    """The positions of each distinct row whose log is NaN, and its islands."""
    if not len(waiting := np.flatnonzero(np.isnan(logs))):
        return
    sampler, wanted = Sampler(net, *sampling, power), np.isin(net.order, nodes)
    rows, alike = in_order(net, codes[waiting]), defaultdict(list)
    for k, row in enumerate(rows):
        alike[row.tobytes()].append(k)
    for same in alike.values():
        yield waiting[same].tolist(), sampler.run(rows[same[0]], wanted, stages)
