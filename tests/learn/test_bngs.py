import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget import progress
from bnwidget.learn import problem
from bnwidget.learn.repair.blanket import BlanketRepair


def gappy(name, rows, share, seed=0):
    net = bn.datasets.network(name)
    return net, bn.hide(net.sample(rows, random_state=seed), share, random_state=seed)


@pytest.mark.parametrize("share", [0, 0.2])
def test_it_recovers_alarm(share):
    net, df = gappy("alarm", 4000, share, seed=11)
    learned = bn.BNGS(random_state=0).fit(df).network_
    assert bn.shd(learned, net) <= 5
    assert bn.kl_divergence(net, learned) <= 0.1


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_noise_gets_no_arcs_even_where_columns_are_seldom_or_never_seen_together(share):
    with_arcs = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        df = pd.DataFrame(rng.integers(2 + seed % 3, size=(2000, 8)))
        df = df.mask(rng.random(df.shape) < [0.9, 0, 0, *[share] * 5])
        df.iloc[:1000, 1] = df.iloc[1000:, 2] = np.nan
        with_arcs += bool(bn.BNGS(random_state=seed).fit(df).network_.arcs)
    assert with_arcs <= 1


def test_a_node_may_have_more_children_than_a_mask_has_bits():
    rng = np.random.default_rng(0)
    cause = rng.integers(2, size=1500)
    df = pd.DataFrame({f"x{k}": cause ^ (rng.random(1500) < 0.2) for k in range(70)})
    fit = bn.BNGS(random_state=0).fit(bn.hide(df.assign(cause=cause), 0.1, random_state=0))
    assert sum("cause" in arc for arc in fit.network_.arcs) == 70


def test_a_large_table_is_explored_on_a_sample_and_finished_on_every_row(monkeypatch):
    monkeypatch.setattr(problem, "SAMPLE_ROWS", 300)
    net, df = gappy("child", 20_000, 0.2)
    fit = bn.BNGS(random_state=0).fit(df)
    assert fit.history_[1].cells_changed < 300 * 20 < fit.history_[-1].cells_changed
    assert bn.shd(fit.network_, net) <= 1
    assert bn.kl_divergence(net, fit.network_) < 0.015


def test_the_history_keeps_a_few_rows_and_never_alters_an_observed_cell():
    fit = bn.BNGS(random_state=0).fit(gappy("asia", 5000, 0.3)[1].iloc[:, ::-1])
    watched = fit.table_.codes[list(fit.watched_)]
    assert fit.history_[0].cells_changed == fit.n_gaps_
    for iteration in fit.history_:
        assert iteration.cells.shape == (14, 8)
        assert (iteration.cells[watched >= 0] == watched[watched >= 0]).all()
        drawn = iteration.cells[watched < 0]
        assert (iteration.drawn_from[np.arange(len(drawn)), drawn] > 0).all()


@pytest.mark.parametrize("most", [1, 2, 3, 7])
def test_max_iter_bounds_the_run(most):
    fit = bn.BNGS(max_iter=most, random_state=0).fit(gappy("sachs", 500, 0.3)[1])
    assert len(fit.history_) - 1 <= most
    assert not fit.partial_


def test_effort_searches_for_longer():
    df = gappy("sachs", 500, 0.3)[1]
    # When one search stops is a matter of chance.
    plain, more = (
        sum(len(bn.BNGS(effort=effort, random_state=seed).fit(df).history_) for seed in range(6))
        for effort in (1, 3)
    )
    assert more > plain


def test_an_interrupt_leaves_the_last_finished_iteration(monkeypatch):
    repairs = iter(range(3))
    repair = BlanketRepair.__call__

    def interrupted(*arguments):
        changed = repair(*arguments)
        if next(repairs) == 2:
            raise KeyboardInterrupt
        return changed

    monkeypatch.setattr(BlanketRepair, "__call__", interrupted)
    fit = bn.BNGS(random_state=0).fit(gappy("asia", 1000, 0.2)[1])
    assert fit.partial_
    assert "Partial" in fit.summary()
    assert len(fit.history_) == 3
    assert set(fit.network_.arcs) == set(fit.history_[-1].arcs)
    assert fit.network_.query("smoke").tolist() == pytest.approx([0.5, 0.5], abs=0.06)


def test_an_unseeded_fit_can_be_repeated_and_leaves_the_table_alone():
    df = gappy("asia", 300, 0.2)[1]
    before = df.copy()
    fit = bn.BNGS().fit(df)
    assert bn.BNGS(random_state=fit.seed_).fit(df).network_ == fit.network_
    pd.testing.assert_frame_equal(df, before)


@pytest.mark.parametrize(
    "setting",
    [
        {"repair": "children"}, {"adjust": None}, {"epsilon": -1}, {"delta": "big"}, {"sweeps": 0},
        {"max_iter": 2.5}, {"effort": True}, {"random_state": -1}, {"knowledge": {"tiers": []}},
    ],
)  # fmt: skip
def test_a_bad_setting_is_named(setting):
    with pytest.raises(bn.SettingError, match=next(iter(setting))):
        bn.BNGS(**setting).fit(pd.DataFrame({"a": [0, 1], "b": [1, 0]}))


@pytest.mark.parametrize(("table", "message"), [(pd.DataFrame(), "empty"), ([[1]], "not list")])
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(bn.DataError, match=message):
        bn.BNGS().fit(table)


def test_results_before_a_fit_say_what_to_do():
    with pytest.raises(bn.NotFittedError, match=r"call \.fit"):
        _ = bn.BNGS().network_


def test_the_progress_bar_says_when_it_is_compiling(monkeypatch, capsys):
    import numba

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.progress_bar("Fit", shown=True):
        numba.njit(lambda: 1)()
    assert "compiling" in capsys.readouterr().err


FIT = """
import bnwidget as bn
df = bn.hide(bn.datasets.network("{name}").sample({rows}, random_state=0), 0.2, random_state=0)
net = bn.BNGS(random_state=0, max_iter={most}).fit(df, weights=1 + df.index % 7 / 3).network_
print(net.arcs, [table.round(9).tolist() for table in net.tables.values()])
"""


def fit_elsewhere(name, rows, most, **environment):
    command = [sys.executable, "-c", FIT.format(name=name, rows=rows, most=most)]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


@pytest.mark.slow
def test_another_process_hash_seed_and_thread_count_give_the_same_network():
    first, second = (
        fit_elsewhere("child", 3000, None, PYTHONHASHSEED=k, OPENBLAS_NUM_THREADS=k) for k in "12"
    )
    assert first == second


@pytest.mark.slow
def test_the_kernels_give_the_same_network_as_plain_python():
    assert fit_elsewhere("cancer", 300, 4, NUMBA_DISABLE_JIT="1") == fit_elsewhere("cancer", 300, 4)
