import pickle
import time
from dataclasses import dataclass
from typing import ClassVar

import numba
import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget.evaluate import truth

ASIA = bn.datasets.network("asia")


@dataclass(kw_only=True, eq=False, repr=False)
class Spy(bn.BNGS):
    """Keeps the fits that it makes of a table with an `x`."""

    fits: ClassVar[list] = []

    def fit(self, df, **options):
        if "x" in df:
            self.fits.append(self)
        return super().fit(df, **options)


@pytest.fixture
def spied():
    Spy.fits.clear()
    return Spy.fits


@pytest.fixture(scope="module")
def df():
    return bn.hide(ASIA.sample(600, random_state=1), 0.2, random_state=2)


@pytest.fixture(scope="module")
def held_out(df):
    return bn.compare(df, folds=3)


def measured(rows=300):
    rng = np.random.default_rng(5)
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": np.where(x + rng.normal(size=rows) > 0, "up", "down")})


def untimed(comparison):
    return comparison.scores.drop(columns="seconds")


def test_by_default_bngs_meets_structural_em_on_every_fold(held_out, df):
    assert held_out.scores[["fold", "learner"]].to_numpy().tolist() == [
        [fold, name] for fold in (1, 2, 3) for name in ("BN-GS", "Structural EM")
    ]
    assert held_out.fits["BN-GS"].network_ == bn.BNGS(random_state=0).fit(df).network_
    best_possible = ASIA.log_likelihood(df).mean()
    for mean in held_out.scores.groupby("learner")["log_likelihood"].mean():
        assert best_possible - 0.1 < mean < best_possible + 0.01


def test_tidy_tables_describe_the_fits(held_out):
    for name, fit in held_out.fits.items():
        arcs = held_out.arcs[held_out.arcs["learner"] == name]
        assert set(zip(arcs["source"], arcs["target"], strict=True)) == set(fit.network_.arcs)
        history = held_out.history.query("learner == @name")
        assert history["arcs"].tolist() == [len(step.arcs) for step in fit.history_]
    assert pickle.loads(pickle.dumps(held_out)).summary() == held_out.summary()


def test_arcs_are_shared_reversed_or_differing(df):
    def exactly(*arcs):
        others = [(a, b) for a in df for b in df if a != b and (a, b) not in arcs]
        return bn.BNGS(knowledge=bn.Knowledge(required=arcs, forbidden=others), max_iter=1)

    one = exactly(("smoke", "lung"), ("tub", "either"), ("asia", "xray"))
    other = exactly(("smoke", "lung"), ("either", "tub"))
    arcs = bn.compare(df, learners={1: one, 2: other}, folds=2).arcs
    assert arcs[["learner", "source", "agreement"]].to_numpy().tolist() == [
        ["1", "asia", "differing"],
        ["1", "smoke", "shared"],
        ["1", "tub", "reversed"],
        ["2", "either", "reversed"],
        ["2", "smoke", "shared"],
    ]


def test_the_summary_gives_the_paired_distance_the_seed_and_the_disputed_arcs(df):
    bare = bn.BNGS(knowledge=bn.Knowledge(max_parents=0))
    result = bn.compare(df, learners={"full": bn.BNGS(random_state=7), "bare": bare}, folds=3)
    runs = result.scores.pivot(index="fold", columns="learner", values="log_likelihood")
    said = result.summary()
    assert f"bare, behind by {(runs['full'] - runs['bare']).mean():.3f} (" in said
    assert "±" not in said
    assert "(seed 7, " in said
    assert result.disputed["bare"].tolist() == ["no arc"] * len(result.fits["full"].network_.arcs)
    assert f"full: {result.disputed['full'][0]}; bare: no arc" in said


def test_a_learner_ties_with_itself_and_beats_one_without_arcs(df):
    no_arcs = bn.BNGS(knowledge=bn.Knowledge(max_parents=0))
    learners = {"one": bn.BNGS(), "other": bn.BNGS(random_state=99), "none": no_arcs}
    result = bn.compare(df, learners=learners)
    verdicts = result.verdicts.query("metric == 'log_likelihood'")["verdict"]
    assert verdicts.tolist() == ["tie", "tie", "worse"]
    assert result.headline() == "Held-out log-likelihood: one and other tie"
    assert not hasattr(no_arcs, "network_")


def test_bins_and_networks_come_from_the_training_rows_alone(spied):
    table = measured()
    result = bn.compare(table, learners=Spy(), folds=3)
    held = [table.drop(fit.data_.index) for fit in spied[1:]]
    assert sorted(pd.concat(held).index) == list(table.index)
    bins = [fit.network_.variables["x"] for fit in spied]
    assert bins == [bn.prepare(fit.data_).variables[0] for fit in spied] != [bins[0]] * 4
    expected = [
        f.network_.log_likelihood(rows).mean() for f, rows in zip(spied[1:], held, strict=True)
    ]
    assert result.scores["log_likelihood"].tolist() == pytest.approx(expected)


def test_weights_and_overrides_reach_every_fit_and_the_scores(spied):
    table = measured().assign(w=np.tile([1.0, 5.0, 0.0], 100))
    columns = {"x": bn.Column(edges=[0.0])}
    result = bn.compare(table, learners=Spy(), weights="w", columns=columns, folds=2)
    for fit in spied:
        assert fit.network_.nodes == ("x", "y")
        assert fit.network_.variables["x"].edges == (0.0,)
        assert len(set(fit.table_.weights)) == 3
    held = table.drop(spied[1].data_.index)
    expected = np.average(spied[1].network_.log_likelihood(held), weights=held["w"])
    assert result.scores["log_likelihood"][0] == pytest.approx(expected)

    table.index = [7] * len(table)
    by_array = bn.compare(
        table[["x", "y"]], learners=Spy(columns=columns), weights=table["w"] * 1000, folds=2
    )
    pd.testing.assert_frame_equal(untimed(by_array), untimed(result), rtol=1e-6)


def test_a_value_seen_only_in_the_test_rows_is_a_gap():
    table = measured()
    table.loc[0, "y"] = "sideways"
    assert np.isfinite(bn.compare(table, folds=2).scores["log_likelihood"]).all()


def test_the_order_of_columns_changes_nothing(df, held_out):
    turned = bn.compare(df[df.columns[::-1]], folds=3)
    pd.testing.assert_frame_equal(untimed(turned), untimed(held_out))


@pytest.mark.slow
def test_the_number_of_processes_changes_nothing(df, held_out):
    parallel = bn.compare(df, folds=3, n_jobs=2)
    pd.testing.assert_frame_equal(untimed(parallel), untimed(held_out), check_exact=True)


def test_a_truth_scores_right_in_any_order_of_states_and_columns(df):
    turned = df.apply(lambda column: column.cat.reorder_categories(["no", "yes"])).iloc[:, ::-1]
    result = bn.compare(turned.assign(noise=np.arange(600) % 3), ASIA, printed=True, seeds=2)
    assert list(result.fits) == ["BN-GS", "Structural EM", "BN-GS as printed"]
    fresh = ASIA.sample(200_000, random_state=3)
    for row in result.scores.query("seed == 0")[:2].itertuples():
        net = result.fits[row.learner].network_
        assert net.states["lung"] == ("no", "yes") != ASIA.states["lung"]
        lost = ASIA.log_likelihood(fresh) - net.log_likelihood(fresh)
        assert row.kl == pytest.approx(lost.mean(), abs=0.005)
        assert row.shd == bn.shd(net, ASIA)
        assert row.shd == result.history.query("learner == @row.learner")["shd"].iloc[-1]


def test_a_true_state_that_the_table_lacks_keeps_its_place(df):
    table = df.astype(object).assign(asia="no").fillna(-99)
    columns = {name: bn.Column(missing=[-99]) for name in table}
    result = bn.compare(table, ASIA, columns=columns, seeds=1)
    assert result.fits["BN-GS"].network_.states["asia"] == ("yes", "no")
    assert (result.scores["kl"] < 0.2).all()
    assert result.headline() == "KL divergence: no verdict"


def test_measurements_are_binned_as_the_truth_bins_them():
    learned = bn.BNGS(columns={"x": bn.Column(edges=[-1, 0.5])}, random_state=0).fit(measured())
    result = bn.compare(measured(), learned.network_, learners=bn.BNGS(), seeds=1)
    assert result.scores["kl"][0] == pytest.approx(0, abs=1e-9)


def test_a_divergence_that_was_sampled_is_marked(df, monkeypatch):
    def refuse(*_):
        raise bn.TooLargeError

    exact = bn.compare(df, ASIA, learners=bn.BNGS(), seeds=1)
    monkeypatch.setattr("bnwidget.evaluate.metrics.joint_posteriors", refuse)
    sampled = bn.compare(df, ASIA, learners=bn.BNGS(), seeds=1)
    assert f"from {truth.KL_SAMPLES:,} sampled rows" in sampled.summary()
    assert sampled.scores["kl"][0] == pytest.approx(exact.scores["kl"][0], abs=0.005)


def test_learners_are_named_by_what_sets_them_apart():
    learners = [bn.BNGS(sweeps=2), bn.BNGS(sweeps=3), bn.StructuralEM(), bn.StructuralEM()]
    assert list(bn.compare(measured(), learners=learners, folds=2).fits) == [
        "BN-GS (sweeps=2)",
        "BN-GS (sweeps=3)",
        "Structural EM 1",
        "Structural EM 2",
    ]


def test_an_interrupted_fit_is_never_scored(df):
    starts = []

    def stop_the_third_fit(iteration):
        starts.append(iteration.number == 0)
        return sum(starts) == 3

    with pytest.raises(KeyboardInterrupt):
        bn.compare(df, learners=bn.BNGS(), folds=2, on_iteration=stop_the_third_fit)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 1}, "folds must be"),
        ({"folds": 400}, "400 folds need 800 rows"),
        ({"seeds": 10**9}, "at most 1,000"),
        ({"random_state": -1}, "random_state"),
        ({"learners": []}, "empty"),
        ({"learners": [bn.BNGS]}, "must be a list such as"),
        ({"learners": "bngs"}, "must be a list such as"),
        ({"learners": bn.BNGS(random_state="one")}, "random_state"),
        ({"learners": {1: bn.BNGS(), "1": bn.BNGS()}}, "two learners have the name"),
        ({"truth": "asia"}, "truth must be a Network"),
        ({"truth": bn.datasets.network("cancer")}, "no column for .* 'Pollution'"),
        ({"truth": ASIA, "columns": {"tub": bn.Column(role="left out")}}, "'tub' other states"),
        (
            {
                "learners": bn.BNGS(columns={"tub": bn.Column(missing_as_state=True)}),
                "columns": {"tub": bn.Column(role="left out")},
            },
            "overrides of its own",
        ),
    ],
)
def test_bad_settings_are_refused_by_name(df, settings, message):
    with pytest.raises(bn.BNWidgetError, match=message):
        bn.compare(df, **settings)


def test_labels_that_the_truth_lacks_are_refused_by_name(df):
    renamed = df.assign(tub=df["tub"].cat.rename_categories(["Y", "N"]))
    with pytest.raises(bn.DataError, match=r"'tub' holds .*'N'.* are 'yes', 'no'"):
        bn.compare(renamed, ASIA)


def test_learners_with_other_bins_are_scored_on_the_same_ones():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    unrelated = pd.DataFrame({"x": x, "y": rng.normal(size=3000)})
    means = {}
    for name, table in {
        "none": unrelated,
        "close": unrelated.assign(y=x + unrelated["y"] / 5),
    }.items():
        scores = bn.compare(table, learners=bn.BNGS(), printed=True, folds=2).scores
        means[name] = scores.groupby("learner")[["log_likelihood", "log_loss"]].mean()
    # Eight bins of about equal shares in each column, whichever learner cut it into four.
    np.testing.assert_allclose(means["none"] / [-2, 1], np.log(8), atol=0.03)
    fine, coarse = means["close"]["log_likelihood"]
    assert fine > coarse + 0.2


def test_a_cluster_is_held_out_whole():
    """Each team has its own two traits, so only its other rows could predict one from the other."""
    rng = np.random.default_rng(0)
    teams = pd.DataFrame(rng.choice([*"abcdefgh"], (30, 2)), columns=["x", "y"])
    df = teams.assign(team=[f"t{k}" for k in range(30)]).loc[np.arange(900) % 30]
    learner = bn.BNGS(knowledge=bn.Knowledge(required=[("x", "y")]))
    by_team = bn.compare(df, learners=learner, cluster="team", folds=3)
    by_row = bn.compare(df.drop(columns="team"), learners=learner, folds=3)
    assert by_team.fits["BN-GS"].preparation_.cluster == ("team",)
    assert by_team.scores["accuracy"].mean() < by_row.scores["accuracy"].mean() - 0.15
    with pytest.raises(bn.DataError, match="40 folds need as many clusters, but there are 30"):
        bn.compare(df, cluster="team", folds=40)


def test_no_learner_is_charged_for_compiling(monkeypatch):
    """The clock stands still, but for an hour that passes under numba's lock."""
    now = [0.0]
    for module, clock in ((time, "perf_counter"), (numba.core.event, "timer")):
        monkeypatch.setattr(module, clock, lambda: now[0])

    def compile_slowly(_):
        with numba.core.compiler_lock.global_compiler_lock:
            now[0] += 3600

    df = bn.datasets.network("asia").sample(100, random_state=0)
    found = bn.compare(df, learners=[bn.BNGS()], folds=2, on_iteration=compile_slowly)
    assert now[0] > 0
    assert not found.scores["seconds"].any()
