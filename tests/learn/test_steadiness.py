"""What must not change a graph: the seed, the order of the rows, the cores and the compiler."""

import os
import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget import threads
from bnwidget.families.tables.scores import BROAD
from bnwidget.learn.problem import Problem


@pytest.mark.parametrize("name", ["gss", "acs12"])
def test_seed_and_row_order_hardly_change_the_graph_of_a_survey(name):
    df = bn.datasets.table(name)
    networks = [
        bn.BNGS(random_state=seed).fit(df.sample(frac=1, random_state=seed)).network_
        for seed in range(4)
    ]
    apart = np.mean([bn.shd(a, b) for a, b in combinations(networks, 2)])
    assert apart <= 0.1 * len(networks[0].arcs)


@pytest.fixture(scope="module")
def triangle():
    """Three measurements, of which the first two are weakly linked given the third."""
    rng = np.random.default_rng(0)
    a, first, second = rng.standard_normal((3, 2000))
    full = pd.DataFrame({"a": a, "b": 0.3 * a + first, "c": a + first + second})
    return full, full.assign(b=full["b"].mask(rng.random(2000) < 0.5))


def repaired(df, structure, seed):
    rng = np.random.default_rng(seed)
    problem = Problem.of(bn.prepare(df).encode(df), None, rng)
    chain = problem.families.fill(problem.table, 0, rng)
    for _ in range(10):
        chain = problem.families.draw(chain, structure, 2, rng)
    return problem.families, chain, rng


def gain(scorer):
    return scorer.family(BROAD, 1, [0, 2]) - scorer.family(BROAD, 1, [2])


def test_impartial_repairs_keep_a_link_that_the_graph_lacks(triangle):
    full, gappy = triangle
    without = ((), (2,), (0,))
    families, chain, _ = repaired(full, without, 0)
    truth, own, impartial = gain(families.score(chain)), [], []
    for seed in range(4):
        families, chain, rng = repaired(gappy, without, seed)
        own.append(gain(families.score(chain)))
        impartial.append(gain(families.score_impartially(chain, without, 32, rng)))
    assert max(own) < truth / 2
    assert impartial == pytest.approx([truth] * 4, rel=0.4)
    assert np.ptp(impartial) < np.ptp(own) / 3


def test_a_scored_chain_goes_to_another_process_without_its_addresses(triangle):
    families, chain, _ = repaired(triangle[1], ((), (0,), (0, 1)), 0)
    scorer = families.score(chain)
    assert gain(families.score(pickle.loads(pickle.dumps(chain)))) == gain(scorer)
    with pytest.raises(TypeError, match="another process"):
        pickle.dumps(scorer)


@pytest.mark.parametrize("mixed", [False, True])
def test_any_number_of_cores_gives_the_same_network(mixed, monkeypatch):
    alarm = bn.hide(bn.datasets.network("alarm").sample(1000, random_state=0), 0.2, random_state=0)
    df = bn.datasets.table("yrbss").head(4500) if mixed else alarm
    found = []
    for cores in (1, 2, 5):
        monkeypatch.setattr(threads, "cpu_count", lambda cores=cores: cores)
        net = bn.BNGS(random_state=0).fit(df).network_
        found.append((net.arcs, [table.tobytes() for table in net.tables.values()]))
    assert found[0] == found[1] == found[2]


@pytest.mark.slow
def test_the_process_that_compiles_gives_the_same_numbers_as_later_ones(tmp_path):
    program = (
        "import bnwidget as bn; fit = bn.BNGS(random_state=0).fit(bn.datasets.table('gss'));"
        "print([own.slopes.tobytes() for own in fit.result_.regressions], fit.history_[-1].score)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, later = (
        subprocess.check_output([sys.executable, "-c", program], env=environment) for _ in range(2)
    )
    assert first == later
