import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest

import bnwidget as bn
from bnwidget.views.display import picture

ASIA = bn.datasets.network("asia")


def picture_in(bundle):
    return ElementTree.fromstring(b64decode(re.search('base64,([^"]*)', bundle["text/html"])[1]))


def test_a_network_shows_as_a_picture_with_undecided_arcs_dashed():
    bundle = ASIA._repr_mimebundle_()
    svg = picture_in(bundle)
    legend = {"direction fixed by the graph", "direction undecided"}
    assert {text.text for text in svg.findall(".//{*}text")} == {*ASIA.nodes, *legend}
    dashes = [path.get("stroke-dasharray") != "none" for path in svg.findall(".//{*}path")]
    assert (len(dashes), sum(dashes)) == (8 + 2, 3 + 1)
    assert "8 nodes and 8 arcs" in bundle["text/plain"]


def test_a_fit_shows_its_summary_and_markup_stays_text():
    table = ASIA.sample(200, random_state=0).rename(columns={"smoke": "<script>\x01&"})
    fit = bn.BNGS(random_state=0, progress=False).fit(table)
    bundle = fit._repr_mimebundle_()
    assert bundle["text/plain"].startswith(fit.summary())
    assert "<script>" not in bundle["text/html"]
    assert "<script> &" in picture_in(bundle).itertext()


def test_a_large_network_shows_only_its_summary_unless_asked():
    pigs = bn.datasets.network("pigs")
    html = pigs._repr_mimebundle_()["text/html"]
    assert "<img" not in html
    assert "441 nodes" in html
    assert picture(pigs).count("<polygon") == len(pigs.arcs)


def test_an_unknown_type_has_no_picture():
    with pytest.raises(bn.SettingError, match="a list has no picture"):
        picture([])
