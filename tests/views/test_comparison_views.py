import json
from base64 import b64decode
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest

import bnwidget as bn
from bnwidget.evaluate.differences import wrong_arcs
from bnwidget.views.display import picture
from bnwidget.views.figures.style import plain_text

ASIA = bn.datasets.network("asia")
NAME = "<b>$x$ & %{y}</b>"


@pytest.fixture(scope="module")
def result():
    df = bn.hide(ASIA.sample(300, random_state=1), 0.2, random_state=2)
    return bn.compare(df, ASIA, learners={NAME: bn.BNGS()}, printed=True, seeds=3)


def test_the_static_display_pictures_each_learner_and_its_mistakes(result):
    html = result._repr_mimebundle_()["text/html"]
    assert NAME not in html
    svg = fromstring(b64decode(html.split("base64,")[1].split('"')[0]))
    texts = ["".join(text.itertext()) for text in svg.findall(".//{*}text")]
    assert texts.count(NAME) == 1
    assert texts.count("smoke") == 2
    wrong = [wrong_arcs(fit.network_, ASIA) for fit in result.fits.values()]
    for kind, badge in {
        "extra": "!",
        "missing": "−",
        "reversed": "≠",
        "undecided": "?",
        "overdecided": "»",
    }.items():
        assert texts.count(badge) == sum(len(each[kind]) for each in wrong)


def test_there_is_a_figure_of_convergence_and_of_each_metric(result):
    figures = result.figures()
    assert list(figures) == ["convergence", "shd", "precision", "recall", "kl", "seconds"]
    score, _, shd = figures["convergence"].data[:3]
    history = result.fits[NAME].history_
    assert score.y == pytest.approx([step.score for step in history], abs=1e-4)
    assert list(shd.y) == [bn.shd(step.arcs, ASIA) for step in history]

    runs, *means = figures["kl"].data
    for place, name in enumerate(result.fits):
        own = result.scores[result.scores["learner"] == name]["kl"]
        drawn = [x for x, y in zip(runs.x, runs.y, strict=True) if y == place]
        assert drawn == pytest.approx(own.tolist(), rel=1e-5)
        assert (means[place].x[0], means[place].name) == (own.mean(), plain_text(name))


def test_the_grid_figure_has_a_line_for_each_learner_and_share():
    grid = bn.grid(ASIA, rows=[200, 100], missing=[0.1, 0.2], seeds=2, test_rows=10)
    lines = grid.plot("shd").data
    assert [line.name for line in lines] == ["BN-GS"] * 2 + ["Structural EM"] * 2
    own = grid.scores.query("learner == 'Structural EM' and missing == 0.2")
    assert dict(zip(lines[3].x, lines[3].y, strict=True)) == dict(own.groupby("rows")["shd"].mean())


def test_the_widget_opens_on_the_finished_graphs_with_strict_json(result):
    view = result.widget()
    assert (view.pair, view.mode) == ((NAME, "BN-GS as printed"), "errors")
    assert view.step == result.history["iteration"].max()
    assert json.loads(json.dumps(view.scene, allow_nan=False)) == view.scene


def test_one_learner_is_shown_beside_the_truth():
    alone = bn.compare(ASIA.sample(100, random_state=0), ASIA, learners=bn.BNGS(), seeds=1)
    assert alone.widget().pair == ("BN-GS", "True network")


@pytest.mark.parametrize(
    "traits",
    [{"pair": ("BN-GS", NAME)}, {"pair": NAME}, {"mode": "both"}, {"step": -1}, {"selected": "x"}],
)
def test_a_wrong_trait_is_refused(result, traits):
    with pytest.raises(bn.BNWidgetError):
        bn.ComparisonView(result, **traits)


def test_a_direction_is_disputed_only_if_both_fits_links_decide_it():
    df = ASIA.sample(600, random_state=0)[["bronc", "dysp"]]
    ways = {"on": ("bronc", "dysp"), "back": ("dysp", "bronc")}
    learners = {n: bn.BNGS(knowledge=bn.Knowledge(required=[arc])) for n, arc in ways.items()}
    # A lone arc is never compelled by its graph: here the rules decide it.
    opposed = bn.compare(df, learners=learners, folds=2)
    assert opposed.disputed.to_numpy().tolist() == [["bronc → dysp", "dysp → bronc"]]
    assert opposed.arcs[["compelled", "decided"]].to_numpy().tolist() == [[False, True]] * 2
    assert picture(opposed).count("1 reversed") == 2

    free = bn.BNGS(random_state=0).fit(df)
    other = opposed.fits["on" if free.network_.arcs == (ways["back"],) else "back"]
    unsure = replace(opposed, fits={"on": free, "back": other})
    assert unsure.disputed.empty
    assert "1 reversed" not in picture(unsure)
