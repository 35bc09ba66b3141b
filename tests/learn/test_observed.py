"""Each rule by which the observed cells overrule the repaired ones, on a table made to need it."""

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn
from bnwidget.families.tables.scores import BROAD
from bnwidget.learn.draft import Draft
from bnwidget.learn.problem import Problem
from bnwidget.learn.search.observed import ObservedEvidence

A, B, C, D = range(4)


def setting(observed, repaired=None, knowledge=None):
    """The problem of a table with NaN for its gaps, and the evidence once those are `repaired`."""
    df, rng = (
        pd.DataFrame(observed, columns=[*"abcd"[: observed.shape[1]]]),
        np.random.default_rng(0),
    )
    columns = {name: bn.Column(states=[0, 1], skip=False) for name in df}
    problem = Problem.of(bn.prepare(df, columns=columns).encode(df), knowledge, rng)
    chain = problem.families.fill(problem.table, 0, rng)
    if repaired is not None:
        chain.codes[:] = repaired[problem.rows].T
    return problem, ObservedEvidence(problem.families.score(chain), problem.pairs.seen_together)


def kept(structure, *table, final=True, **settings):
    problem, evidence = setting(*table, **settings)
    draft = Draft(problem, structure)
    evidence.delete_unsupported(draft, final)
    return draft.structure


def pair(agreeing, rows, together=200):
    """a and b agree so often where both are seen, and always once repaired. c follows a."""
    a = np.arange(rows) % 2
    b = np.where((agreeing <= np.arange(rows)) & (np.arange(rows) < together), 1 - a, a)
    repaired = np.column_stack([a, b, a ^ (np.arange(rows) % 7 == 0)])
    observed = repaired.astype(float)
    observed[together:, B] = np.nan
    return observed, repaired


WITH, WITHOUT = ((), (A,), (A,)), ((), (), (A,))


@pytest.mark.parametrize("final", [False, True])
def test_an_arc_that_only_its_own_repairs_support_is_deleted(final):
    assert kept(WITH, *pair(100, 1000), final=final) == WITHOUT
    assert kept(WITH, *pair(150, 1000), final=final) == WITH


def test_a_required_arc_is_not_judged():
    knowledge = bn.Knowledge(required=[("a", "b")])
    assert kept(WITH, *pair(100, 1000), knowledge=knowledge) == WITH


def test_the_same_rows_count_for_less_among_more_repaired_ones():
    assert kept(WITH, *pair(122, 400)) == WITH
    assert kept(WITH, *pair(122, 10_000)) == WITHOUT
    assert kept(WITH, *pair(122, 10_000), final=False) == WITH


def test_where_nearly_every_row_has_both_ends_the_search_is_believed():
    assert kept(WITH, *pair(100, 220)) == WITH


def test_two_nodes_with_no_other_arc_need_more_evidence():
    assert kept(((), (A,), ()), *pair(122, 400)) == ((), (), ())
    assert kept(((), (A,), ()), *pair(140, 400)) == ((), (A,), ())


@pytest.mark.parametrize("real", [False, True])
def test_parents_that_tell_nothing_apart_cannot_vouch_for_each_other_through_repairs(real):
    """Each gap is repaired to make c = a xor b. Whether complete rows agree decides."""
    rng = np.random.default_rng(0)
    repaired = rng.integers(2, size=(1500, 3))
    lost = np.arange(1500) % 3  # a, b or nothing
    obeys = (lost < 2) | real
    repaired[obeys, C] = repaired[obeys, A] ^ repaired[obeys, B]
    observed = np.where(lost[:, None] == [0, 1, -1], np.nan, repaired)
    assert kept(((), (), (A, B)), observed, repaired) == ((), (), (A, B) if real else ())


def tried(df, earlier=(True, True, True, False)):
    problem, evidence = setting(df)
    draft = Draft(problem, ((),) * 4)
    factors = evidence.prospects(draft, ~np.eye(4, dtype=bool))[D]
    evidence.add_trials(draft, D, factors, np.array(earlier))
    return draft.structure[D], draft.adjustment("search").changes


def three_causes(effects, missing):
    rng = np.random.default_rng(0)
    causes = rng.integers(2, size=(3000, 3))
    outcome = rng.random(3000) < 0.1 + causes @ effects
    return np.column_stack([causes, np.where(rng.random(3000) < missing, np.nan, outcome)])


def test_the_two_best_supported_parents_go_on_trial_though_repairs_hide_them():
    parents, changes = tried(three_causes([0.3, 0.15, 0.3], missing=0.7))
    assert parents == (A, C)
    assert all("On trial" in c.reason and c.statistic > c.threshold for c in changes)


def test_no_trial_for_a_later_node_an_unrelated_one_or_where_nothing_is_missing():
    df = three_causes([0.4, 0, 0.4], missing=0.5)
    assert tried(df, earlier=(False, True, True, False))[0] == (C,)
    assert tried(three_causes([0.4, 0, 0.4], missing=0))[0] == ()


def test_an_arc_is_turned_back_only_if_that_changes_no_independence():
    problem, observed = setting(pair(150, 200)[0])
    equivalent, collider = Draft(problem, ((), (A,), (B,))), Draft(problem, ((), (A,), (B,)))
    equivalent.become(((B,), (C,), ()))
    collider.become(((), (A, C), ()))
    for draft in (equivalent, collider):
        draft.keep_directions(observed.scorer, BROAD)
    assert equivalent.structure == ((), (A,), (B,))
    assert collider.structure == ((), (A, C), ())
