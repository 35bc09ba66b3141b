"""A slice's arcs as printed: an order by entropy, then greedy MDL (section 3 of the paper)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from bnwidget.data.table import CodedTable
from bnwidget.dynamic.arcs.steady import acyclic
from bnwidget.dynamic.columns import Parents, extra_names, numbered, only_observed, tabulate
from bnwidget.families.chain import Chain
from bnwidget.families.tables.gibbs import sweep
from bnwidget.families.tables.priors import fitted_priors
from bnwidget.families.tables.scores import bic, log_likelihood
from bnwidget.learn.greedy import choose_parents
from bnwidget.learn.knowledge import Constraints
from bnwidget.network.structure import pairs

_REPAIR_SWEEPS = 5


def entropy_arcs(table: CodedTable, limits: Constraints, rng: np.random.Generator) -> Parents:
    """Each variable's parents: the slice's transfer variables, and some earlier variables."""
    table = _repaired(table, rng)
    order = entropy_order(table, limits)
    return {name: greedy_parents(table, name, order[:k], limits) for k, name in enumerate(order)}


def relative_entropy(table: CodedTable, source: str, target: str) -> float:
    """R(source -> target | H), eq. 5: CE(target | source, H) / (CE(target | H) * |target|)."""
    counts = tabulate(table, [source, *extra_names(table), target])
    before = -log_likelihood(counts.sum(axis=0))
    return -log_likelihood(counts) / (before * counts.shape[-1]) if before > 1e-9 else 0.0


def entropy_order(table: CodedTable, limits: Constraints) -> list[str]:
    """Direct every pair as eq. 5 says, and put first the variables with most arcs out.

    Without a cycle that is the paper's order. With one, it is the rule that breaks it, and ties go
    by name. The expert's knowledge comes before either.
    """
    names = only_observed(table).names
    wins = dict.fromkeys(names, 0)
    for a, b in combinations(names, 2):
        wins[b if relative_entropy(table, b, a) > relative_entropy(table, a, b) else a] += 1
    one_way = limits.allowed & ~limits.allowed.T
    arcs = [*np.argwhere(limits.required), *pairs(limits.start or ()), *np.argwhere(one_way)]
    known = [(names[a], names[b]) for a, b in arcs]
    graph = acyclic(names, known, limits)
    return list(nx.lexicographical_topological_sort(graph, lambda name: (-wins[name], name)))


def greedy_parents(
    table: CodedTable, child: str, earlier: Sequence[str], limits: Constraints
) -> tuple[str, ...]:
    """Keep adding the earlier variable that shortens the description most (section 3.1.2).

    Parents from the expert's starting graph are there at first, and may be dropped.
    """
    number = {name: k for k, name in enumerate(only_observed(table).names)}
    start = limits.start[number[child]] if limits.start else ()
    required = [name for name in earlier if limits.required[number[name], number[child]]]
    proposed = [name for name in earlier if number[name] in start and name not in required]

    def score(parents: frozenset[str]) -> float:
        if not limits.admits(number[child], [number[name] for name in parents]):
            return -np.inf
        return bic(tabulate(table, [*extra_names(table), *sorted(parents), child]))

    free = [name for name in earlier if name not in required]
    chosen = choose_parents(score, frozenset(required + proposed), free, keep_added=True)
    return tuple(sorted([*extra_names(table), *chosen]))


def _repaired(table: CodedTable, rng: np.random.Generator) -> CodedTable:
    """The table with its gaps drawn under the star, since MDL must compare the same rows."""
    structure = numbered(table, dict.fromkeys(only_observed(table).names, extra_names(table)))
    chain = Chain.filled(table.columns, table.weights, table.sizes, rng)
    sweep(
        chain,
        structure,
        fitted_priors(chain.family_counts(structure)),
        _REPAIR_SWEEPS,
        rng,
    )
    return replace(table, codes=chain.codes.T)
