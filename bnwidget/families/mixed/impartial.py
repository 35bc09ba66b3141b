"""Repairs that take no side between graphs.

Cells drawn from a graph fit that graph better than its rivals, by tens of nats on a survey, so a
search on them returns to wherever chance first led it. Here each gap is drawn from a regression on
the columns around it, whichever way their arcs point.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Flags, Ints
from bnwidget.data.skip_rules import follow_ups, gate_arcs
from bnwidget.data.variable import MISSING, Variable
from bnwidget.families.chain import Pool, shared_out
from bnwidget.families.mixed.chain import MixedChain
from bnwidget.families.mixed.gibbs import Gibbs
from bnwidget.families.model import Model
from bnwidget.families.regressions.family import Regression, fit_regression
from bnwidget.network.structure import Structure, adjacency, from_pairs
from bnwidget.threads import in_threads_if_slow

_POOLED_CELLS, _MOST_GROWTH = 800_000, 16  # the latter in times the table's rows
_SWEEPS = 6
_THIN_ROWS, _THIN_GROWTH = 6000, 2
_FEW_GAPS = 0.125  # of the cells. A family then has most rows whole, and scores each once.
_MOST_TERMS, _ROWS_A_TERM = 80, 10  # for every column to be a predictor


def impartial(
    variables: Sequence[Variable],
    chain: MixedChain,
    structure: Structure,
    most: int,
    rng: Generator,
) -> MixedChain:
    """The chain with a pool, in which each row that has gaps comes up to `most` times."""
    gappy = (chain.observed == MISSING).any(axis=0)
    room = min(_POOLED_CELLS // len(variables), _MOST_GROWTH * len(gappy))
    copies = min(max(room // int(gappy.sum()), 1), most)
    origins = np.arange(len(gappy)).repeat(np.where(gappy, copies, 1))
    wide = chain.take(origins, shared_out(chain.weights, origins))
    number = {variable.name: node for node, variable in enumerate(variables)}
    gates = from_pairs(len(variables), {(number[a], number[b]) for a, b in gate_arcs(variables)})
    near = _predictors(chain, structure)
    for gate, below in follow_ups(variables).items():  # They would repeat its present value.
        near[number[gate], [number[name] for name in below]] = False
    owners = np.arange(len(variables)).repeat(np.diff(chain.bases.starts))

    def family(source: MixedChain, node: int) -> Regression:
        used = len(chain.gaps[node]) or gates[node]
        columns: Ints = 1 + np.flatnonzero(near[node, owners] & bool(used))
        # A tilt leads from everyone to the blanks, and not from those who answered.
        counted = (source.observed[node] != MISSING) | (node in chain.tilts)
        weights = source.weights * counted
        return fit_regression(source.cells, variables[node], node, columns, weights)

    for source in (chain, wide)[:copies]:
        model = Model(
            variables,
            gates,
            in_threads_if_slow(partial(family, source), range(len(variables))),
        )
        Gibbs(wide, model, copies).sweep(_SWEEPS, rng)
    if copies == 1:
        return wide
    return replace(chain, pool=Pool(wide.codes, wide.weights, origins, wide.terms))


def thinned(chain: MixedChain) -> MixedChain | None:
    """With only the first few copies of each row, unless its pool is quick to score as it is."""
    rows = len(chain.weights)
    room = max(_THIN_ROWS, _THIN_GROWTH * rows)
    if (pool := chain.pool) is None or pool.terms is None or len(pool.origins) < 2 * room:
        return None
    if sum(map(len, chain.gaps)) < _FEW_GAPS * chain.codes.size:
        return None
    places = np.arange(len(pool.origins)) - np.searchsorted(pool.origins, pool.origins)
    kept = np.flatnonzero(places <= (room - rows) // np.count_nonzero(places == 1))
    codes, terms = pool.codes.take(kept, axis=1), pool.terms.take(kept, axis=1)
    return replace(chain, pool=Pool.of_copies(chain.weights, pool.origins[kept], codes, terms))


def _predictors(chain: MixedChain, structure: Structure) -> Flags:
    """[column, other]: all where that is affordable, and else those within two arcs."""
    arcs = adjacency(structure)
    joined = (arcs | arcs.T).astype(np.float32)
    few = chain.bases.starts[-1] <= min(_MOST_TERMS, chain.weights.sum() / _ROWS_A_TERM)
    return np.asarray(((joined + joined @ joined > 0) | few) & ~np.eye(len(arcs), dtype=np.bool_))
