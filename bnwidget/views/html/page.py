"""HTML that needs no network and no kernel: static cards, and components that still respond."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import fromstring

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bnwidget.disk import PathLike, write_atomically

# A picture scrolls before its text shrinks below 11 px, unless it is only an overview.
_READABLE, _WIDEST = 0.85, 1400
# Panels are compared at a glance, so their text may shrink to 9 px to keep them whole.
_READABLE_IN_A_PANEL = 0.7

TEMPLATES = Environment(
    loader=PackageLoader("bnwidget.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


@cache
def bundle(component: str) -> str:
    """The built JavaScript of js/<component>."""
    return (files("bnwidget.views") / "static" / f"{component}.js").read_text("utf-8")


def card(svg: str | Sequence[str] | None, summary: str) -> Markup:
    """A picture above its summary. As an <img>, it shows even in a notebook that is not trusted.

    Several panels stand abreast where there is room, and else one below another.
    """
    headline, _, details = summary.partition("\n")
    if svg and isinstance(svg, str):
        images = [_image(svg, _READABLE) | {"alt": headline}]
    else:
        images = [_image(panel, _READABLE_IN_A_PANEL) for panel in svg or ()]
    template = TEMPLATES.get_template("card.html")
    return Markup(template.render(images=images, headline=headline, details=details.strip("\n")))


def _image(svg: str, least_scale: float) -> dict[str, Any]:
    root = fromstring(svg)
    width = float(root.attrib["width"])
    return {
        "data": b64encode(svg.encode()).decode(),
        "alt": root.findtext("{*}title"),
        "least": round(min(least_scale * width, _WIDEST)),
        "most": round(width),
    }


def embed(component: str, state: Mapping[str, Any], fallback: Markup) -> Markup:
    """A component with its traits' values, for any page. Without scripts, `fallback` shows."""
    payload = {"source": bundle(component), "state": state}
    template = TEMPLATES.get_template("embed.html")
    return Markup(template.render(payload=payload, fallback=fallback, host=Markup(bundle("embed"))))


def page(title: str, body: Markup) -> str:
    """A whole document, which the browser forbids to load anything."""
    return TEMPLATES.get_template("page.html").render(title=title, body=body)


def export(title: str, body: Markup, path: PathLike | None) -> str | None:
    """Write a page or, with no path, return it."""
    if path is None:
        return page(title, body)
    write_atomically(path, page(title, body))
    return None
