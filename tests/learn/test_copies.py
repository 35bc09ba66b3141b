import numpy as np
import pandas as pd
import pytest

import bnwidget as bn

PENGUINS = bn.datasets.table("penguins")
TWINS = {"gender": "sex", "grams_weighed": "body_mass_g", "species_again": "species"}
DF = PENGUINS.assign(**{copy: PENGUINS[original] for copy, original in TWINS.items()})


def touching(arcs, node):
    return {arc for arc in arcs if node in arc}


@pytest.fixture(scope="module")
def fit():
    return bn.BNGS(random_state=0).fit(DF)


@pytest.mark.parametrize("learner", [bn.BNGS(), bn.BNGS.as_printed(), bn.StructuralEM()])
def test_a_copy_is_a_sure_child_of_its_original_alone(learner):
    fit = learner.clone(random_state=0).fit(DF)
    net = fit.network_
    for copy, original in TWINS.items():
        assert touching(net.arcs, copy) == {(original, copy)}
        assert net.states[copy] == net.states[original]
        assert np.diag(net.tables[copy]).min() > 0.95
        assert f"a copy of {original!r}" in fit.summary()


def test_a_copy_can_be_asked_about_and_given(fit):
    net = fit.network_
    by_copy = net.predict_proba(PENGUINS.rename(columns={"sex": "gender"}), "species")
    assert np.allclose(by_copy, net.predict_proba(PENGUINS, "species"), atol=0.02)
    assert np.allclose(net.query("gender"), net.query("sex"), atol=0.01)


def test_filled_twins_agree_also_where_only_one_was_given(fit):
    rows = bn.hide(DF, 0.3, random_state=0)
    for filled in (fit.impute(), *fit.imputations(2), fit.impute(rows)):
        for copy, original in TWINS.items():
            assert filled[copy].notna().all()
            assert filled[copy].tolist() == filled[original].tolist()


def test_knowledge_may_give_a_copy_an_arc():
    fit = bn.BNGS(knowledge=bn.Knowledge([("gender", "island")]), random_state=0).fit(DF)
    assert touching(fit.network_.arcs, "gender") == {("sex", "gender"), ("gender", "island")}


def test_twins_change_places_if_the_copy_comes_first():
    fit = bn.BNGS(knowledge=bn.Knowledge(roots=["gender"]), random_state=0).fit(DF)
    assert touching(fit.network_.arcs, "sex") == {("gender", "sex")}
    assert len(fit.network_.children["gender"]) > 1


def test_a_copy_is_skipped_with_its_original_and_is_no_gate():
    rng = np.random.default_rng(0)
    smokes = rng.choice(["yes", "no"], 600)
    brand = pd.Series(rng.choice(["x", "y"], 600)).where(smokes == "yes")
    df = pd.DataFrame({"smokes": smokes, "any_smoking": smokes, "brand": brand, "brand2": brand})
    fit = bn.BNGS(random_state=0).fit(df)
    arcs = {("smokes", "any_smoking"), ("smokes", "brand"), ("brand", "brand2")}
    assert set(fit.network_.arcs) == arcs
    assert fit.network_.query("brand2", {"any_smoking": "no"})["not applicable"] > 0.99
    assert fit.impute().equals(df)


@pytest.mark.parametrize("structure", ["search", "entropy"])
def test_a_copy_makes_no_classes_in_a_dynamic_network(structure):
    df = pd.DataFrame(np.random.default_rng(0).choice([*"xyz"], (900, 3)), columns=[*"abc"])
    df = df.assign(again=df["a"], year=np.arange(900) % 2)
    dbn = bn.TransferDBN(structure=structure, max_states=3, random_state=0).fit(df, "year")
    assert [own.arcs for own in dbn.slices_] == [(("a", "again"),)] * 2
    assert len(dbn.transfers_[0].classes) == 1


@pytest.mark.parametrize("first", [[], ["cause", "one"]])
def test_twins_with_different_gaps_share_their_links_unless_knowledge_parts_them(first):
    rng = np.random.default_rng(0)
    cause = rng.random(2000) < 0.5
    one = cause ^ (rng.random(2000) < 0.2)
    effects = {name: one ^ (rng.random(2000) < 0.2) for name in "xy"}
    df = pd.DataFrame({"cause": cause, "one": one, "other": ~one, **effects})
    learner = bn.BNGS(knowledge=bn.Knowledge(first=first), random_state=0)
    links = learner.fit(bn.hide(df, 0.1, random_state=0)).links()
    presence = {
        frozenset(row[:2]): row[2] for row in links[["source", "target", "presence"]].values
    }
    assert presence[frozenset(["one", "other"])] == 1
    for name in ["cause"] if first else ["cause", "x", "y"]:
        shares = [presence.get(frozenset([name, twin]), 0) for twin in ("one", "other")]
        assert shares == pytest.approx([1, 0] if first else [0.5, 0.5], abs=0.25)
