import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import bnwidget as bn
from tests.dynamic.planted import LATE, planted, quick, skeleton, true_skeleton


def assert_recovers(dbn, truth, classes):
    assert {len(transfer.classes) for transfer in dbn.transfers_} == {classes}
    assert adjusted_rand_score(truth, dbn.class_probabilities().idxmax(axis=1)) >= 0.9
    assert [skeleton(own.arcs) for own in dbn.slices_] == list(map(true_skeleton, range(4)))
    assert [(c.time, c.kind, set(c.arc)) for c in dbn.changes_] == [(2002, "appears", set(LATE))]


def test_finds_the_classes_and_arcs_of_a_hidden_chain(chain):
    _, truth, dbn = chain
    assert_recovers(dbn, truth, 3)


@pytest.mark.parametrize(("classes", "purity", "gaps"), [(2, 0.98, 0), (5, 0.9, 0), (3, 0.9, 0.15)])
def test_finds_other_chains(classes, purity, gaps):
    rows, truth = planted(classes, classes, rows=400, purity=purity)
    rows = bn.hide(rows.drop(columns="year"), gaps, random_state=0).assign(year=rows["year"])
    assert_recovers(quick(states="held-out", max_states=7).fit(rows, "year"), truth, classes)


@pytest.mark.parametrize("classes", [2, 5])
def test_a_heavy_table_finds_its_classes_without_trying_every_number(classes):
    rows, truth = planted(classes, classes, rows=1700, purity=0.9)
    dbn = quick(states="held-out", max_states=16).fit(rows, "year")
    assert_recovers(dbn, truth, classes)
    assert len(dbn.transfers_[0].scores) <= 7


def test_a_dense_questionnaire_fits_and_keeps_its_shares():
    rng = np.random.default_rng(0)
    scores = rng.normal(rng.normal(size=(900, 4)) @ rng.normal(0, 0.6, (4, 30)))
    rows = pd.DataFrame(np.digitize(scores, [-1.3, -0.4, 0.4, 1.3])).assign(t=np.arange(900) % 2)
    dbn = quick(states=6, starts=1).fit(rows, "t")
    assert "no room in its tables" in dbn.summary()
    forecast = dbn.forecast(rows[rows["t"] == 0], 0)["7"]
    seen = rows[7][rows["t"] == 1].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(forecast.mean(), seen, atol=0.02)


def test_one_continuous_cause_is_not_taken_for_groups():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(rng.normal(size=(1500, 1)), size=(1500, 5)))
    dbn = quick(states="held-out", max_states=6).fit(rows.assign(t=rows.index % 3), "t")
    assert "No distinct groups were found" in dbn.summary()


def test_measurements_that_are_too_weakly_tied_for_bins_still_carry_over():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(0.6 * rng.normal(size=(600, 1)), size=(600, 4)))
    dbn = quick(states="held-out", max_states=6).fit(rows.assign(t=rows.index % 2), "t")
    low, high = dbn.forecast(pd.DataFrame([[-2] * 4, [2] * 4]), 0)["0"].iloc[:, 4:].sum(axis=1)
    assert high > low + 0.25


def test_a_shut_gate_stays_shut_in_nearly_empty_classes():
    rows = planted(0, rows=150, slices=3)[0]
    rows["e"] = rows["e"].where((rows["m0"] == 0) & (rows.index % 7 > 0))
    rows["m0"] = rows["m0"].mask(rows.index % 5 == 0)
    columns = {"e": bn.Column(skip={"m0": [1, 2]})}
    dbn = quick(states=24, starts=1, columns=columns).fit(rows, "year")
    for own in dbn.slices_:
        table = own.network.tables["e"].take([1, 2], own.network.parents["e"].index("m0"))
        assert table[..., -1].min() > 0.999


def test_class_sizes_and_flows_follow_the_chain(chain):
    rows, truth, dbn = chain
    found = dbn.class_probabilities().idxmax(axis=1)
    number = pd.crosstab(truth, found).idxmax(axis=1)
    true_sizes = pd.crosstab(rows["year"], number[truth].to_numpy(), normalize="index")
    np.testing.assert_allclose(dbn.class_sizes(), true_sizes, atol=0.03)
    sizes, step = dbn.class_sizes().to_numpy(), dbn.transition(2000).to_numpy()
    np.testing.assert_allclose(sizes[0] @ step, sizes[1])
    assert dbn.transition(2000).loc[number[0], number[1]] > 0.1
    assert dbn.transition(2000).loc[number[1], number[1]] == pytest.approx(1)
    profile = dbn.profile(2001)[number[2]]["m0"]
    own = rows["m0"][(truth == 2) & (rows["year"] == 2001)]
    np.testing.assert_allclose(profile, np.bincount(own, minlength=3) / len(own), atol=0.07)


@pytest.mark.parametrize(("drift", "gaps"), [(0, 0), (0.2, 0), (0, 0.3)])
def test_noise_has_no_arcs_and_forecasts_its_marginals(drift, gaps):
    rng = np.random.default_rng(3)
    waves = [
        pd.DataFrame(rng.random((300, 6)) < 0.2 + drift * t, columns=list("abcdef"))
        for t in range(3)
    ]
    waves = [bn.hide(wave, gaps, random_state=t) for t, wave in enumerate(waves)]
    dbn = quick(states="held-out", max_states=5).fit(waves)
    assert [own.network.arcs for own in dbn.slices_] == [()] * 3
    assert dbn.transfers_[0].classes == (1,)
    for name, forecast in dbn.forecast(waves[0], time=0).items():
        assert np.ptp(forecast[True]) < 1e-12
        assert forecast[True].iloc[0] == pytest.approx(waves[1][name].mean(), abs=0.02)


def test_an_unchanging_network_does_not_flicker():
    asia = bn.datasets.network("asia")
    dbn = quick(states="held-out", max_states=6).fit(
        bn.drifting_slices(asia, 6, 800, drift=0, random_state=2), "time"
    )
    assert dbn.changes_ == ()
    assert len(skeleton(dbn.slices_[0].arcs) ^ skeleton(asia.arcs)) <= 2


def test_the_unrolled_network_matches_each_wave(small):
    rows, dbn = small
    for time, wave in rows.groupby("year"):
        for pair in (["m0", "m1"], ["m2", "m3"], ["a", "b"]):
            joint = dbn.network_.query([f"{name}[{time}]" for name in pair]).unstack()
            seen = pd.crosstab(*(wave[name] for name in pair), normalize=True)
            np.testing.assert_allclose(joint.sum(axis=1), seen.sum(axis=1), atol=0.003)
            # The paper's chain has no node for the last slice's own mix of classes.
            if dbn.transfer == "pooled" or time != dbn.times_[-1]:
                np.testing.assert_allclose(joint, seen, atol=0.035)
            np.testing.assert_allclose(joint, dbn.slice(time).network.query(pair).unstack())


def test_forecasts_are_what_pyagrum_gets_from_the_unrolled_network(small):
    gum = pytest.importorskip("pyagrum")
    rows, dbn = small
    new = rows.drop(columns=["year", "m3"]).iloc[[5, 3, 900]].astype(float).set_axis([7, 7, 2])
    new.iloc[0, 1] = np.nan
    model = dbn.network_.to_pyagrum()
    for time in dbn.times_[:-1]:
        forecasts = dbn.forecast(new, time=time)
        assert list(forecasts) == ["m0", "m1", "m2", "m3", "a", "b"]
        for k in range(len(new)):
            engine = gum.LazyPropagation(model)
            engine.setEvidence({f"{n}[{time}]": int(v) for n, v in new.iloc[k].dropna().items()})
            for name, table in forecasts.items():
                expected = engine.posterior(f"{name}[{time + 1}]").toarray()
                np.testing.assert_allclose(table.iloc[k], expected, atol=1e-6)
                assert table.index.equals(new.index)


def test_the_unrolled_network_samples_and_saves(small, tmp_path):
    network = small[1].network_
    network.save(tmp_path / "unrolled.bif")
    assert bn.read_network(tmp_path / "unrolled.bif") == network
    drawn = network.sample(2000, random_state=0)
    assert (drawn["m0[2000]"].astype(int) == drawn["m0[2001]"].astype(int)).mean() > 0.55


def test_gaps_do_not_blunt_a_trend():
    gss = bn.datasets.table("gss")
    # Whole ballots skip the abortion questions, at random within a wave.
    seen = pd.crosstab(gss["year"], gss["abortion_any_reason"], normalize="index")
    fits = (quick(states=4, starts=1).clone(random_state=k).fit(gss, "year") for k in range(3))
    trend = np.mean([dbn.trend("abortion_any_reason") for dbn in fits], axis=0)
    np.testing.assert_allclose(trend, seen, atol=0.015)


def test_gaps_that_follow_another_answer_are_made_up_for(chain):
    rows, rng = chain[0], np.random.default_rng(0)
    gappy = rows.assign(b=rows["b"].mask((rows["a"] == 0) & (rng.random(len(rows)) < 0.7)))
    whole, seen = (pd.crosstab(own["year"], own["b"], normalize="index") for own in (rows, gappy))
    assert (whole[0] - seen[0]).min() > 0.08
    np.testing.assert_allclose(quick().fit(gappy, "year").trend("b"), whole, atol=0.045)


def test_slices_may_lack_a_column_or_a_state(chain):
    rows = chain[0]
    waves = {year: wave.drop(columns="year") for year, wave in rows.groupby("year")}
    waves[2001] = waves[2001].drop(columns="b")
    waves[2002] = waves[2002][waves[2002]["d"] != 2].iloc[:60]
    dbn = quick().fit(waves)
    assert [own.absent for own in dbn.slices_] == [(), ("b",), (), ()]
    assert "Slice 2001 never observes 'b'" in dbn.summary()
    assert "Slice 2002 counts as only 60 rows" in dbn.summary()
    assert dbn.trend("b").loc[2001].isna().all()
    assert 0 < dbn.trend("d").loc[2002, 2] < 0.03
    assert not any("b" in change.arc for change in dbn.changes_)
    assert dbn.slice(2001).network.query("b", {"a": 1})[1] > 0.6


@pytest.mark.parametrize("printed", [False, True])
def test_weights_count_within_each_slice(chain, printed):
    rows = chain[0].assign(w=np.where(chain[0]["d"] == 0, 4.0, 1.0))
    rows.loc[:9, "w"] = 0
    learner = bn.TransferDBN.as_printed(random_state=0, states=3) if printed else quick()
    dbn = learner.fit(rows, "year", "w")
    expected = rows["w"].where(rows["d"] == 0, 0).groupby(rows["year"]).sum()
    expected /= rows.groupby("year")["w"].sum()
    np.testing.assert_allclose(dbn.trend("d")[0], expected, atol=0.005)
    rescaled = rows.assign(w=rows["w"] * 1024.0 ** (rows["year"] - 2000))
    np.testing.assert_allclose(
        dbn.clone().fit(rescaled, "year", "w").trend("m0"), dbn.trend("m0"), atol=1e-3
    )


@pytest.mark.parametrize("structure", ["search", "entropy"])
@pytest.mark.parametrize("transfer", ["pooled", "staged"])
def test_knowledge_holds_in_every_slice(chain, structure, transfer):
    knowledge = bn.Knowledge(
        required=[("m0", "d")],
        forbidden=[("d", "e"), ("e", "d")],
        tiers=[["c"], ["b"], ["a"]],
        max_parents=1,
        start=[("m1", "m2")],
    )
    rows = chain[0][chain[0]["year"] > 2000]
    dbn = quick(structure=structure, transfer=transfer, knowledge=knowledge).fit(rows, "year")
    for own in dbn.slices_:
        assert {("m0", "d"), ("b", "a")} <= set(own.arcs)
        assert skeleton(own.arcs).isdisjoint(skeleton([LATE, ("m1", "m2")]))
        assert ("b", "c") not in own.arcs
        assert len({child for _, child in own.arcs}) == len(own.arcs)


@pytest.mark.parametrize("structure", ["search", "entropy"])
def test_what_comes_first_may_still_follow_the_class(chain, structure):
    knowledge = bn.Knowledge(first=["b"], last=["a"], roots=["m0"])
    rows = chain[0][chain[0]["year"] > 2000]
    for own in quick(structure=structure, knowledge=knowledge).fit(rows, "year").slices_:
        assert ("b", "a") in own.arcs
        assert not any(child in ("b", "m0") or parent == "a" for parent, child in own.arcs)
        assert own.network.parents["m0"] == own.transfers


def test_contradictory_knowledge_is_refused_by_name(chain):
    knowledge = bn.Knowledge(required=[("a", "b")], forbidden=[("a", "b")])
    with pytest.raises(bn.SettingError, match="'a' -> 'b' is also forbidden"):
        quick(knowledge=knowledge).fit(chain[0], "year")


def test_bins_are_shared_and_skipped_questions_stay_skipped():
    rng = np.random.default_rng(0)
    year, voted = np.repeat([1, 2], 600), rng.random(1200) < 0.6
    by_mail = rng.random(1200) < np.where(year == 1, 0.1, 0.4)
    method = pd.Series(np.where(by_mail, "mail", "booth")).where(voted)
    age = rng.normal(40 + 10 * voted + 5 * year, 10)
    rows = pd.DataFrame({"year": year, "voted": voted, "method": method, "H": age})
    dbn = quick(columns={"H": bn.Column(edges=[45, 60])}).fit(rows, "year")
    assert dbn.network_.states["H[1]"] == dbn.network_.states["H[2]"] == ("<45", "45 to <60", "60+")
    assert (
        dbn.network_.query("method[2]", {"voted[2]": False, "H[1]": 31.5})["not applicable"]
        > 0.9999
    )
    expected = pd.Series(by_mail[voted]).groupby(year[voted]).mean()
    np.testing.assert_allclose(dbn.trend("method")["mail"], expected, atol=0.005)
    assert f"method = mail: {expected[1]:.0%} in 1 to" in dbn.summary()


def test_a_seed_repeats_whatever_the_column_order(small):
    rows, dbn = small
    before = rows.copy()
    again = clone(dbn).fit(rows[rows.columns[::-1]], "year")
    assert again.network_ == dbn.network_ == pickle.loads(pickle.dumps(dbn)).network_
    pd.testing.assert_frame_equal(rows, before)


@pytest.mark.parametrize("transfer", ["pooled", "staged"])
def test_stopping_keeps_a_usable_fit(chain, transfer):
    steps = []
    dbn = quick(states="held-out", transfer=transfer).fit(
        chain[0], "year", on_iteration=lambda step: steps.append(step) or step.number == 2
    )
    assert [step.number for step in steps] == [1, 2]
    assert dbn.partial_
    assert "Partial" in dbn.summary()
    assert [score.states for score in dbn.transfers_[0].scores] == [1, 2]
    np.testing.assert_allclose(dbn.forecast(chain[0][:3], time=2000)["a"].sum(axis=1), 1)


def test_explanation_gains_from_true_classes(chain):
    table = chain[2].explanation(planted(0, rows=700)[0])
    assert list(table.index) == [2000, 2001, 2002, 2003]
    assert table["gain %"].mean() > 0
    assert (table["held-out with"] > table["held-out without"]).all()


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"states": "aic"}, bn.SettingError, "states.*'held-out'"),
        ({"states": 0}, bn.SettingError, "states must be a whole number"),
        ({"states": 500}, bn.TooLargeError, "at most 64 states"),
        ({"max_states": 1}, bn.SettingError, "max_states"),
        ({"delta": 5}, bn.SettingError, "delta is a share"),
        ({"transfer": "paired"}, bn.SettingError, "transfer must be"),
        ({"columns": ["a"]}, bn.SettingError, "columns must map"),
    ],
)
def test_bad_settings_are_named(chain, settings, error, message):
    with pytest.raises(error, match=message):
        quick(**settings).fit(chain[0], "year")


def test_bad_forecasts_are_named(chain):
    rows, _, dbn = chain
    with pytest.raises(bn.DataError, match="2003 is the last slice"):
        dbn.forecast(rows, time=2003)
    with pytest.raises(bn.DataError, match="no slice at time 1999; the times are 2000, 2001"):
        dbn.forecast(rows, time=1999)
    with pytest.raises(bn.DataError, match="none of the network's columns"):
        dbn.forecast(rows.add_prefix("x"), time=2000)
    with pytest.raises(bn.UnknownStateError, match="'a' has no state 9"):
        dbn.forecast(rows.assign(a=9), time=2000)
    assert len(dbn.forecast(rows.assign(a=9)[:2], time=2000, unknown="missing")["a"]) == 2
    with pytest.raises(bn.NotFittedError):
        bn.TransferDBN().forecast(rows, time=2000)


def test_the_summary_names_only_shifts_that_chance_cannot_explain():
    year = np.arange(1200) % 3
    drawn = np.random.default_rng(0).random((3, len(year)))
    rows = pd.DataFrame({"a": drawn[0] < 0.5, "b": drawn[1] < 0.3, "year": year})
    assert "No share shifts" in quick(states=1).fit(rows, "year").summary()
    rows["c"] = np.where(drawn[2] < 0.2 + 0.2 * year, "yes", "no")
    first, _, last = (rows["c"] == "yes").groupby(year).mean()
    said = quick(states=1).fit(rows, "year").summary()
    assert f"Largest shifts:\n  c = yes: {first:.0%} in 0 to {last:.0%} in 2\nNo arc" in said
