"""Numbers that are no measurements, columns that repeat others, and columns that count rows."""

import numpy as np
import pandas as pd
import pytest

import bnwidget as bn

ROWS = 4000


def draw(seed=0):
    return np.random.default_rng(seed)


def decided(**columns):
    return {decision.name: decision for decision in bn.prepare(pd.DataFrame(columns)).decisions}


def panel():
    people = np.sort(draw().choice(12_000, 500, replace=False))
    return pd.DataFrame(
        {
            "nr": people.repeat(8),
            "year": np.tile(np.arange(1980, 1988), 500),
            "sex": draw(1).choice(["f", "m"], 500).repeat(8),
            "height": draw(2).normal(170, 9, 500).round().repeat(8),
            "income": draw(3).lognormal(10, 1, 500).round().repeat(8),
        }
    )


@pytest.mark.parametrize(
    "df",
    [
        panel(),
        panel().sample(frac=1, random_state=0),
        panel().sample(2500, random_state=0).sort_index(),
        panel().sample(2500, random_state=0),
        panel().sample(frac=1, random_state=0).mask(draw(4).random((ROWS, 5)) < 0.2),
        panel().sample(2500, random_state=0).eval("nr = nr**2 + 1_000_000"),
        panel()
        .sample(2500, random_state=0)
        .pipe(lambda df: df.assign(nr=df["nr"].map("P{}".format))),
    ],
    ids=["balanced", "shuffled", "unbalanced", "both", "gaps", "sparse", "text"],
)
def test_a_repeated_id_is_known_by_its_values(df):
    kinds = {decision.name: decision.kind for decision in bn.prepare(df).decisions}
    assert kinds == {"nr": "repeated id", "year": "", "sex": "", "height": "", "income": ""}


@pytest.mark.parametrize("clue", ["year", "sex"])
def test_waves_or_a_trait_alone_show_an_id(clue):
    df = panel().sample(2500, random_state=0)[["nr", clue]]
    assert bn.prepare(df).cluster == ("nr",)
    assert not bn.prepare(df.assign(**{clue: draw().permutation(df[clue])})).cluster


def test_a_measurement_of_each_person_is_no_id_though_it_has_no_ties():
    df = panel().assign(land=draw(5).choice(10**7, 500, replace=False).repeat(8))
    assert decided(**df.sample(2500, random_state=0))["land"].role == "measurement"


def test_a_clock_is_no_id():
    walks = draw().normal(size=(5, 200)).cumsum(axis=1)
    ticks = np.tile(np.arange(200), 5)
    found = decided(tick=ticks, series=np.arange(5).repeat(200), x=walks.ravel(), phase=ticks % 7)
    assert found["tick"].role == "measurement"


def test_a_measurement_by_which_the_rows_are_sorted_is_no_id():
    ages = np.sort(draw().integers(18, 90, 2000))
    found = decided(alter=ages, old=ages > 65, sex=draw(1).choice(["f", "m"], 2000))
    assert found["alter"].role == "measurement"


def test_why_a_column_is_left_out_is_recorded():
    found = decided(
        id=np.arange(ROWS),
        household_id=draw().integers(0, 900, ROWS),
        psu=draw(1).integers(1, 4, ROWS),
        stratum=draw(2).integers(1, 40, ROWS),
        sex=draw(3).choice(["f", "m"], ROWS),
    )
    assert [d.kind for d in found.values()] == ["id", "repeated id", "unit", "stratum", ""]


def uneven(values):
    return draw().choice(values, ROWS, p=draw(1).dirichlet(np.full(len(values), 0.7)))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", uneven(np.arange(1, 57))),
        ("x", draw().choice(draw(1).choice(np.arange(1000, 9999), 40), ROWS)),
        ("x", [f"{code:03}" for code in draw().integers(1, 60, ROWS)]),
        ("birthplace", draw().integers(1, 52, ROWS)),
        ("party id", uneven(np.arange(1, 16))),
        ("party id", uneven([f"{letter} party" for letter in "ABCDEFGHIJKLMNOP"])),
    ],
)
def test_codes_are_categories(name, values):
    assert decided(**{name: values})[name].role == "states"


@pytest.mark.parametrize(
    "values",
    [
        draw().normal(120, 15, ROWS).round(),
        draw().geometric(0.05, ROWS),
        np.where(draw().random(ROWS) < 0.6, 5, 1) * draw(1).integers(4, 16, ROWS),
        draw().lognormal(10, 0.6, ROWS).round(-3),
    ],
)
def test_whole_measurements_are_no_codes(values):
    assert decided(x=values)["x"].role == "measurement"


def test_uneven_numbers_that_another_column_follows_are_a_measurement():
    miles = uneven(draw(2).choice(np.arange(100, 3000), 150))
    assert decided(x=miles, y=miles / 8 + draw(3).normal(0, 9, ROWS))["x"].role == "measurement"


def test_a_copy_is_found_whatever_the_order_of_the_columns():
    df = bn.datasets.table("penguins")
    df = df.assign(species_again=df["species"], mass=df["body_mass_g"], one=1, uno=1)
    for table in (df, df.iloc[:, ::-1]):
        prepared = bn.prepare(table)
        copies = {v.name: v.copy_of for v in prepared.variables if v.copy_of}
        assert copies == {"species_again": "species", "body_mass_g": "mass"}
        assert {d.name for d in prepared.decisions if d.kind == "copy"} == copies.keys()
    own = bn.prepare(df, columns={"species_again": bn.Column("states")})
    assert [v.name for v in own.variables if v.copy_of] == ["body_mass_g"]


def counts(name="Freq", **more):
    labels = {"treated": ["yes", "yes", "no", "no"], "recovered": ["yes", "no"] * 2}
    return pd.DataFrame({**labels, name: [180, 20, 90, 110], **more})


@pytest.mark.parametrize(
    ("df", "columns", "weights"),
    [
        (counts(), None, None),
        (counts("n"), None, "n"),
        (counts("Anzahl"), None, None),
        (counts("k"), {"k": bn.Column("count")}, None),
        (counts(**{"Unnamed: 0": [1, 2, 3, 4], "percent": [45, 5, 22.5, 27.5]}), None, None),
    ],
)
def test_a_table_of_counts_is_its_cases(df, columns, weights, tmp_path):
    fit = bn.BNGS(columns=columns, random_state=0).fit(df, weights=weights)
    assert fit.network_.nodes == ("treated", "recovered")
    assert fit.table_.weights.tolist() == [1] * 400
    assert fit.network_.query("recovered", {"treated": "yes"})["yes"] == pytest.approx(
        0.9, abs=0.01
    )
    fit.save(tmp_path / "fit.json")
    assert len(bn.load(tmp_path / "fit.json", data=df).data_) == 400


def test_too_many_cases_for_rows_are_weights(monkeypatch):
    monkeypatch.setattr("bnwidget.data.prepare.preparation.MAX_CASES", 100)
    assert bn.BNGS(random_state=0).fit(counts()).table_.weights.tolist() == [180, 20, 90, 110]


def test_counts_by_wave():
    df = pd.concat([counts(wave=1), counts(wave=2)])
    assert len(bn.TransferDBN(random_state=0).fit(df, time="wave").table_.codes) == 800


def test_a_column_that_may_be_counts_must_be_settled():
    with pytest.raises(bn.DataError, match=r"'k' may count cases.*role='count'"):
        bn.prepare(counts("k"))
    with pytest.raises(bn.DataError, match="must be whole"):
        bn.prepare(counts(k=0.5), columns={"k": bn.Column("count")})


def test_a_count_that_was_measured_is_a_variable():
    found = decided(spray=list("abc") * 20, plot=list("xy") * 30, count=draw().poisson(30, 60))
    assert found["count"].role == "measurement"


@pytest.mark.parametrize(("form", "kind"), [("2:{}:1", "repeated id"), ("2:{}:01", "")])
def test_an_id_in_parts_is_no_time_of_day(form, kind):
    cases = [form.format(case) for case in range(5, 60)] * 3
    assert decided(caseid=cases, x=draw().normal(size=len(cases)))["caseid"].kind == kind
