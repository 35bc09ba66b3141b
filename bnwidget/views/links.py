"""A fit's links in words, the same in every tooltip, table and report."""

from bisect import bisect_right
from collections.abc import Mapping

from bnwidget.answers.links import is_shaky
from bnwidget.data.variable import Variable
from bnwidget.errors import NotFittedError
from bnwidget.learn.learner import Learner
from bnwidget.learn.result import Link
from bnwidget.views.draw.labels import printable

# A link that fewer resamples find is doubtful.
FIRM_PRESENCE = 0.9
# Cohen's conventions for a correlation.
_SIZES, _SIZE_WORDS = (0.1, 0.3, 0.5), ("very weak", "weak", "moderate", "strong")
_FORCED_BY = {
    "required": "Forced: the rules require it.",
    "skip rule": "Forced by a skip rule: the first decides who is asked the second.",
    "copy": "Forced: one column is a copy of the other.",
}

Variables = Mapping[str, Variable]


def links_of(fit: Learner) -> list[Link] | None:
    """None for an old saved fit that was opened without its table.

    Nor are they worked out for a fit that was stopped early, whose user does not want to wait.
    """
    if fit.partial_ and fit.result_.links is None:
        return None
    try:
        return list(fit._links())
    except NotFittedError:
        return None


def is_forced(link: Link) -> bool:
    """Whether a rule, and not the data, put the arc there."""
    return link.rule in _FORCED_BY


def is_doubtful(link: Link) -> bool:
    return link.presence < FIRM_PRESENCE and not is_forced(link)


def trend(link: Link, variables: Variables) -> str:
    """Such as "Higher age goes with smoker = no"."""
    if not link.sign:
        return f"{link.source} is linked with {link.target}"
    one, other = variables[link.source], variables[link.target]
    return f"{_end(one, True, 'Higher')} goes with {_end(other, link.sign > 0)}"


def strength(link: Link) -> str:
    """Such as "a weak link (size 0.21), found in 94% of resamples"."""
    size = round(link.size, 2)
    words = f"a {_SIZE_WORDS[bisect_right(_SIZES, size)]} link (size {size:.2f})"
    if is_forced(link):
        return words
    if link.presence in (0, 1):
        return f"{words}, found in {'all' if link.presence else 'none of the'} resamples"
    return f"{words}, found in {'only ' * is_doubtful(link)}{link.presence:.0%} of resamples"


def heading(link: Link) -> str:
    """A sentence on its direction, or on the rule that forced it."""
    if link.rule:
        return _FORCED_BY.get(link.rule, "The rules allow it only in this direction.")
    if link.decided:
        share = "all" if link.direction == 1 else f"{link.direction:.0%}"
        return f"It points to {link.target} in {share} of them."
    if is_shaky(link):
        return (
            f"The data do not decide its direction: resamples point it to {link.target}, but among "
            "columns so closely linked, one link that was missed could turn it."
        )
    return "The data do not decide its direction."


def described(link: Link, variables: Variables) -> str:
    return printable(f"{trend(link, variables)}: {strength(link)}. {heading(link)}")


def _end(variable: Variable, later: bool, higher: str = "higher") -> str:
    if variable.scale == "category" and variable.edges is None:
        return f"{variable.name} = {variable.states[later]}"
    end = variable.states[variable.answers - 1 if later else 0]
    if variable.edges is None and isinstance(end, str):
        return f"{variable.name} nearer “{end}”"
    return f"{higher if later else 'lower'} {variable.name}"
