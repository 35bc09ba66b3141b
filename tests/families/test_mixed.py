"""The sampler of mixed families against numerical integration, and tables against their model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, log_softmax, softmax

import bnwidget as bn
from bnwidget.data.table import encode_rows
from bnwidget.families.chain import Tilt
from bnwidget.families.mixed import tabulation
from bnwidget.families.mixed.coarseness import _correlations, rounding_errors
from bnwidget.families.mixed.drawing import told
from bnwidget.families.mixed.families import Mixed
from bnwidget.families.mixed.gibbs import Gibbs
from bnwidget.families.mixed.layout import blankets
from bnwidget.families.model import Model, Table
from bnwidget.families.regressions.basis import Bases

# kind -> x, x -> line, x -> bent, x -> flag
KIND, X, LINE, BENT, FLAG = range(5)
STRUCTURE = ((), (KIND,), (X,), (X,), (X,))
LEARNED, COPIES = 2000, 6000
ROW = {"kind": "b", "x": 0.3, "line": 1.0, "bent": 1.2, "flag": True}


def simulate(rows, seed=0):
    rng = np.random.default_rng(seed)
    kind, noise = rng.integers(3, size=rows), rng.standard_normal((3, rows))
    x = 0.8 * (kind - 1) + noise[0]
    return pd.DataFrame(
        {
            "kind": np.array([*"abc"])[kind],
            "x": x,
            "line": x + noise[1],
            "bent": np.abs(x) + 0.6 * noise[2],
            "flag": rng.random(rows) < expit(1.5 * x),
        }
    )


def swept(hidden, structure=STRUCTURE, **blanks):
    """Copies of one row, of weight 0 and so with no say in the model, after many sweeps."""
    df, rng = simulate(LEARNED), np.random.default_rng(1)
    copies = pd.DataFrame([{k: v for k, v in ROW.items() if k not in hidden}] * COPIES)
    weights = np.repeat([0.0, 1.0], [COPIES, LEARNED])
    table = bn.prepare(df).encode(pd.concat([copies, df], ignore_index=True), weights=weights)
    families = Mixed(table)
    chain = replace(families.fill(table, 1, rng), **blanks)
    model = families.model(chain, structure)
    Gibbs(chain, model).sweep(25, rng, noted=True)
    return chain, model


def log_joint(chain, model, kind, scores):
    """Of the first row, with this kind and each of these scores of x, from the parameters alone."""
    bases, codes = chain.bases, chain.codes[:, 0]
    terms = np.tile(chain.terms[:, :1].astype(float), len(scores))
    terms[bases.span(KIND)] = bases[KIND].by_state[:, [kind]]
    terms[bases.span(X)] = bases[X].at(scores)
    total = model.families[KIND].logs[kind]
    for family in (model.families[node] for node in (X, *model.children[X])):
        effects, own = family.slopes @ terms[family.columns], bases[family.child]
        if own.ruler is None:
            logits = family.intercepts[:, None] + own.by_state.T @ effects
            total = total + log_softmax(logits, axis=0)[codes[family.child]]
        else:
            value, mean = terms[bases.starts[family.child]], family.intercepts + effects[0]
            total = total + stats.norm.logpdf(value, mean, family.spread)
    return total


GRID = np.linspace(-5, 5, 2001)


@pytest.mark.parametrize(
    "structure", [((), (KIND,), (X,), (), ()), STRUCTURE], ids=["linear", "curved and logistic"]
)
def test_a_measurement_is_drawn_from_its_conditional_density(structure):
    chain, model = swept({"x"}, structure)
    assert Gibbs(chain, model).layout.nodes[X]["exact"] == (structure != STRUCTURE)
    below = softmax(log_joint(chain, model, chain.codes[KIND, 0], GRID)).cumsum()
    draws = chain.terms[chain.bases.starts[X], :COPIES]
    assert stats.kstest(draws, lambda at: np.interp(at, GRID, below)).statistic < 0.025

    by_bin = np.diff(np.interp(chain.bases[X].bounds, GRID, below), prepend=0, append=1)
    assert chain.drawn_from[X, 0, : len(by_bin)] == pytest.approx(by_bin, abs=0.015)
    assert chain.numbers[X, 0] == chain.bases[X].ruler.number(draws[:1])


def test_a_category_is_drawn_from_its_conditional_chances():
    chain, model = swept({"kind"})
    score = chain.terms[[chain.bases.starts[X]], 0]
    chances = softmax([log_joint(chain, model, kind, score)[0] for kind in range(3)])
    assert chain.drawn_from[KIND, 0, :3] == pytest.approx(chances, abs=1e-4)
    assert np.bincount(chain.codes[KIND, :COPIES]) / COPIES == pytest.approx(chances, abs=0.02)


LEANINGS = np.full(COPIES + LEARNED, -0.5, dtype=np.float32)


def test_a_measurement_heeds_its_tilt_and_its_follow_ups():
    bounds = swept({"x"})[0].bases[X].bounds
    logs = np.cos(2 * np.arange(len(bounds) + 1, dtype=np.float32))
    tilts, evidence = {X: Tilt(np.array([2.0]), LEANINGS)}, {X: np.tile(logs[:, None], COPIES)}
    chain, model = swept({"x"}, tilts=tilts, evidence=evidence)
    Gibbs(chain, model).sweep(400, np.random.default_rng(2))  # So jagged a density mixes slowly.
    blank = np.log(expit(2 * GRID - 0.5)) + logs[np.searchsorted(bounds, GRID)]
    below = softmax(log_joint(chain, model, chain.codes[KIND, 0], GRID) + blank).cumsum()
    draws = chain.terms[chain.bases.starts[X], :COPIES]
    assert stats.kstest(draws, lambda at: np.interp(at, GRID, below)).statistic < 0.025
    level, slope, *_ = chain.bases[X].mixing[0]
    scores, terms = (draws - level) / slope, chain.terms[chain.bases.span(X), :COPIES]
    assert (chain.codes[X, :COPIES] == np.searchsorted(bounds, scores)).all()
    assert terms == pytest.approx(chain.bases[X].at(scores), abs=1e-4)


def test_each_gap_of_a_category_heeds_its_own_tilt_and_follow_ups():
    logs = np.zeros((3, COPIES), dtype=np.float32)
    logs[np.arange(COPIES) % 3, np.arange(COPIES)] = -60
    effects = np.array([1.0, -1.0, 0.5])
    chain, model = swept({"kind"}, tilts={KIND: Tilt(effects, LEANINGS)}, evidence={KIND: logs})
    score = chain.terms[[chain.bases.starts[X]], 0]
    plain = [log_joint(chain, model, kind, score)[0] for kind in range(3)]
    chances = softmax(plain + np.log(expit(effects - 0.5)) + logs[:, 0])
    assert chain.drawn_from[KIND, 0, :3] == pytest.approx(chances, abs=1e-4)
    assert (chain.codes[KIND, :COPIES] != np.arange(COPIES) % 3).all()


def with_flag_in_a_table():
    chain, model = swept({"x"}, ((), (KIND,), (X,), (X,), ()))
    flags = np.array([[0.2, 0.8], [0.5, 0.5], [0.9, 0.1]])
    families = [*model.families[:FLAG], Table.of(FLAG, (KIND,), flags)]
    return chain, Model(model.variables, (*model.structure[:FLAG], (KIND,)), families), flags


def test_what_is_told_of_a_row_follows_the_parameters_in_any_company():
    chain, model, flags = with_flag_in_a_table()
    layout = blankets(model, chain.bases, model.children)
    rows = np.arange(COPIES, COPIES + 131, dtype=np.int32)
    own, scores = model.families[X], chain.terms[chain.bases.starts[X], rows]
    terms = np.vstack([[1, 1, 1], chain.bases[KIND].by_state])[own.columns]
    logs = stats.norm.logpdf(scores, (own.intercepts + own.slopes @ terms).T, own.spread)
    logs += model.families[KIND].logs[:, None] + np.log(flags[:, chain.codes[FLAG, rows]])
    found = told(layout, chain.cells, KIND, rows)
    assert softmax(found, axis=0) == pytest.approx(softmax(logs, axis=0), abs=1e-5)
    for node in (KIND, X):
        among, alone = (told(layout, chain.cells, node, some) for some in (rows, rows[77:78]))
        assert (among[:, 77:78] == alone).all()


def test_a_family_that_does_not_match_the_columns_never_reaches_the_kernels():
    chain, model, flags = with_flag_in_a_table()
    line = model.families[LINE]
    for node, family in [
        (LINE, replace(line, columns=line.columns + len(chain.terms))),
        (LINE, replace(line, slopes=np.tile(line.slopes, 2))),
        (FLAG, Table.of(FLAG, (KIND,), flags[:2])),
    ]:
        families = [family if k == node else own for k, own in enumerate(model.families)]
        with pytest.raises(bn.DataError, match="damaged"):
            blankets(Model(model.variables, model.structure, families), chain.bases, model.children)


def test_two_gaps_of_a_row_follow_their_joint_distribution():
    chain, model = swept({"kind", "x"})
    joint = softmax([log_joint(chain, model, kind, GRID) for kind in range(3)])
    kinds, draws = chain.codes[KIND, :COPIES], chain.terms[chain.bases.starts[X], :COPIES]
    for kind, density in enumerate(joint):
        assert (kinds == kind).mean() == pytest.approx(density.sum(), abs=0.02)
        mean = np.average(GRID, weights=density)
        assert draws[kinds == kind].mean() == pytest.approx(mean, abs=0.08)


def test_the_discrete_network_is_nearer_the_truth_than_the_tables_own_counts():
    arcs = [("kind", "x"), ("x", "line"), ("x", "bent"), ("x", "flag")]
    df, truth = bn.hide(simulate(1500), 0.2, random_state=0), simulate(300_000, seed=1)
    net = bn.fit_tables(df, arcs)

    def shares(rows, asked, given):
        codes = encode_rows([net.variables[given], net.variables[asked]], rows)
        return pd.crosstab(*codes[(codes >= 0).all(axis=1)].T, normalize="index").to_numpy()

    for asked, given in [("line", "x"), ("bent", "x"), ("flag", "line"), ("kind", "bent")]:
        found = np.array([net.query(asked, {given: state}) for state in net.states[given]])
        expected = shares(truth, asked, given)
        ours, counted = (np.abs(p - expected).mean() for p in (found, shares(df, asked, given)))
        assert ours < min(counted, 0.03), (asked, given)


@pytest.fixture(scope="module")
def many_parents():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.standard_normal((1500, 7)), columns=[*"abcdefg"])
    df["high"] = rng.random(1500) < expit(0.7 * df.sum(axis=1))
    return bn.fit_tables(df, [(parent, "high") for parent in "abcdefg"])


def test_a_node_with_many_measured_parents_has_a_table_of_easy_size(many_parents):
    assert many_parents.tables["high"].size <= tabulation._EASY_CELLS
    assert min(len(many_parents.states[parent]) for parent in "abcdefg") >= 3


def test_a_large_table_is_saved_exactly_in_a_few_bytes_a_cell(many_parents, tmp_path):
    many_parents.save(path := tmp_path / "net.json")
    assert bn.read_network(path) == many_parents
    assert path.stat().st_size < 5 * many_parents.tables["high"].size


def test_cells_that_no_row_reached_follow_the_regression(many_parents):
    """Most of the table's rows were never seen, so counts alone would predict nothing."""
    new = pd.DataFrame(np.random.default_rng(1).standard_normal((2000, 7)), columns=[*"abcdefg"])
    found, truth = many_parents.predict_proba(new, "high")[True], expit(0.7 * new.sum(axis=1))
    assert np.corrcoef(found, truth)[0, 1] > 0.85
    assert np.polyfit(found, truth, 1)[0] == pytest.approx(1, abs=0.12)


def chain_of_ratings(through_hidden_values):
    rng, columns = np.random.default_rng(0), {}
    acting = rng.standard_normal(4000)
    for name in "abcdef":
        hidden = 0.8 * stats.zscore(acting) + 0.6 * rng.standard_normal(4000)
        columns[name] = np.digitize(hidden, [-0.6, 0.6])
        acting = hidden if through_hidden_values else columns[name]
    return pd.DataFrame(columns)


@pytest.mark.parametrize("hidden", [False, True])
def test_rounding_error_is_found_only_where_ratings_act_through_hidden_values(hidden):
    df = chain_of_ratings(hidden)
    table = bn.prepare(df).encode(df)
    errors = rounding_errors(table, Bases.of(table))
    assert (errors > 0).tolist() == [hidden] * 6
    # Three such levels keep 81% of a normal's variance.
    assert errors.max() < 0.19


@pytest.mark.parametrize("hidden", [False, True])
def test_a_chain_of_ratings_gains_no_arc_that_skips_a_link(hidden):
    arcs = bn.BNGS(random_state=0).fit(chain_of_ratings(hidden)).network_.arcs
    assert sorted("".join(sorted(arc)) for arc in arcs) == ["ab", "bc", "cd", "de", "ef"]


def test_columns_are_correlated_on_the_rows_that_have_both():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(5, 200)).cumsum(axis=0) + 1
    scores[rng.random(scores.shape) < 0.3] = np.nan
    scores[0, :100] = scores[1, 100:] = np.nan
    expected = pd.DataFrame(scores.T).corr().fillna(0).to_numpy()
    assert _correlations(scores)[0] == pytest.approx(expected, abs=1e-9)
