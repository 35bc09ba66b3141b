import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import bnwidget as bn
from bnwidget.families.chain import Chain
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.counts import count
from bnwidget.families.tables.scores import Score
from bnwidget.learn.knowledge import Knowledge, constraints
from bnwidget.learn.search.order_search import reoriented, search_orders


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_best_of_all_graphs_on_six_nodes(seed):
    df = bn.datasets.network("survey").sample(3000, random_state=seed)
    table = bn.prepare(df).encode(df)
    codes, sizes, nodes = table.codes.T.copy(), table.sizes, range(6)

    def family(node, parents):
        counts = count(codes, table.weights, sizes, [*parents, node])
        cell, row = 4 / counts.size, 4 / counts.size * sizes[node]
        fit = (gammaln(counts + cell) - gammaln(cell)).sum()
        return fit + (gammaln(row) - gammaln(counts.sum(axis=-1) + row)).sum() - len(parents)

    subsets = [frozenset(s) for k in range(6) for s in itertools.combinations(nodes, k)]
    best = {
        (node, earlier): max(family(node, sorted(s)) for s in subsets if s <= earlier)
        for node in nodes
        for earlier in subsets
        if node not in earlier
    }
    optimum = max(
        sum(best[node, frozenset(order[:k])] for k, node in enumerate(order))
        for order in itertools.permutations(nodes)
    )

    limits = constraints(Knowledge(), table.variables, sizes)
    found, ranks = search_orders(
        Scorer(Chain.filled(codes, table.weights, sizes, np.random.default_rng(0))),
        Score.of(1, a_table=[4]), limits, lambda _: limits.allowed,
        ((),) * 6, np.arange(6)[::-1], 4, 48, np.random.default_rng(seed),
    )  # fmt: skip
    assert sum(map(family, nodes, found)) == pytest.approx(optimum, abs=0.01)
    assert all(ranks[parent] < ranks[node] for node in nodes for parent in found[node])


@pytest.mark.parametrize("start", [((), (0,), (1,), (2,)), ((1,), (), (1, 3), ())])
@pytest.mark.parametrize("forbidden", [[], [("a", "b")]])
def test_reorienting_keeps_the_links_and_finds_the_one_collider(start, forbidden):
    rng = np.random.default_rng(0)
    a, c = rng.random((2, 3000)) < 0.5
    b, d = rng.random(3000) < 0.1 + 0.4 * a + 0.4 * c, c ^ (rng.random(3000) < 0.2)
    df = pd.DataFrame({"a": a, "b": b, "c": c, "d": d})
    table = bn.prepare(df).encode(df)
    limits = constraints(Knowledge(forbidden=forbidden), table.variables, table.sizes)
    scorer = Scorer(Chain.filled(table.columns, table.weights, table.sizes, rng))
    found = reoriented(scorer, limits, np.zeros((4, 4)), start, rng)
    links = {frozenset((parent, child)) for child in range(4) for parent in found[child]}
    assert links == {frozenset(pair) for pair in [(0, 1), (1, 2), (2, 3)]}
    assert found[0] == (1,) if forbidden else found[1] == (0, 2)
