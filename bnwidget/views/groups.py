"""`compare_groups`, and its result as tables, words and a picture."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from bnwidget.data.prepare.clusters import Cluster
from bnwidget.data.prepare.columns import Column
from bnwidget.data.prepare.weights import Weights
from bnwidget.errors import SettingError
from bnwidget.evaluate.groups.differences import LEVEL, Tested, fit_and_test
from bnwidget.evaluate.groups.split import Split, split, without
from bnwidget.learn.bngs import BNGS
from bnwidget.learn.knowledge import Knowledge
from bnwidget.learn.result import Link
from bnwidget.views.display import MAX_PICTURED_ARCS, MAX_PICTURED_NODES
from bnwidget.views.draw.groups_picture import group_panels
from bnwidget.views.draw.labels import counted
from bnwidget.views.draw.panels import Panel, panels_svg
from bnwidget.views.html.page import card
from bnwidget.views.links import trend

_MOST_WORDED = 15
_ALIKE = 0.05  # Sizes this close are not called stronger and weaker,
_SLIGHT = 0.05  # and one this small has no direction to speak of.


class GroupComparison:
    """Two groups' networks, and the links that differ between them. See `compare_groups`.

    Attributes:
        by: The column that names the groups.
        groups: Its two values.
        fits: Each group's fit, by its value.
        preparation: What was done to each column, in both groups alike.
    """

    def __init__(self, groups: Split, fits: Sequence[BNGS], tested: Sequence[Tested]) -> None:
        self.by, self.groups, self.preparation = groups.by, groups.labels, groups.preparation
        self.fits = dict(zip(groups.labels, fits, strict=True))
        self._tested, self._left_out = tested, groups.left_out
        self._differing = [link for link in tested if link.differs]
        self._headings = [f"{self.by} = {label}" for label in self.groups]

    @property
    def links(self) -> pd.DataFrame:
        """Every link that was tested, the surest difference first.

        `in_first` and `in_second` say which group's network has it. `p_value` already allows for
        the number of tests, and is NaN for a link that could not be compared.
        """
        joined = [set(map(frozenset, fit.network_.arcs)) for fit in self.fits.values()]
        kinds = {"source": str, "target": str, "given": object, "rows": int, "p_value": float}
        flags = dict.fromkeys(["differs", "in_first", "in_second"], bool)
        rows = [
            (*link[:5], link.differs, *(frozenset(link[:2]) in own for own in joined))
            for link in self._tested
        ]
        return pd.DataFrame(rows, columns=[*kinds, *flags]).astype(kinds | flags)

    @property
    def differences(self) -> pd.DataFrame:
        """The links that differ beyond chance, with their sign and size in each group."""
        kinds = {"source": str, "target": str, "p_value": float}
        kinds |= {"sign_first": int, "sign_second": int, "size_first": float, "size_second": float}
        rows = [
            (link.source, link.target, link.p_value, *link.signs, *link.sizes, self._words(link))
            for link in self._differing
        ]
        return pd.DataFrame(rows, columns=[*kinds, "in_words"]).astype(kinds)

    def headline(self) -> str:
        found, tested = len(self._differing), sum(not math.isnan(t.p_value) for t in self._tested)
        between = " and ".join(self._headings)
        if not tested:
            return f"There is no link to compare between {between}."
        verb = "differ" if found > 1 else "differs"
        links = counted(tested, "link")
        return f"Of {links}, {found or 'none'} {verb} beyond chance between {between}."

    def summary(self) -> str:
        """The differences in words, and what could not be compared."""
        lines = [self.headline(), *(f"- {self._words(t)}" for t in self._differing[:_MOST_WORDED])]
        if (more := len(self._differing) - _MOST_WORDED) > 0:
            lines.append(f"- And {more} more, in .differences.")
        lines.append(
            f"If the groups were alike, at most {LEVEL:.0%} of tables would show any difference. "
            "An arc that only one network has is no difference in itself, and a small group can "
            "hide a real one."
        )
        if untested := sum(math.isnan(link.p_value) for link in self._tested):
            lines.append(
                f"{counted(untested, 'further link')} could not be compared, for too few rows or "
                "only one answer in a group, or for too many states."
            )
        if self._left_out:
            lines.append(f"Left out: {counted(self._left_out, 'row')} in neither group.")
        return "\n".join([*lines, *self.preparation.notes])

    def to_svg(self, *, legend: bool = True, groups: None = None) -> str:
        """The two networks side by side, always with their legend. `bn.save_figure` saves it."""
        if groups is not None:
            raise SettingError("groups colour a network or a fit, not a GroupComparison")
        return panels_svg(self._panels(), self.headline())

    def __repr__(self) -> str:
        return self.summary()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        nodes, text = len(self.preparation.variables), self.summary()
        small = nodes <= MAX_PICTURED_NODES and len(self._tested) <= MAX_PICTURED_ARCS
        apart = [panels_svg([panel], panel.heading) for panel in self._panels()] if small else None
        return {"text/plain": text, "text/html": str(card(apart, text))}

    def _panels(self) -> list[Panel]:
        fits = list(zip(self._headings, self.fits.values(), strict=True))
        return group_panels(fits, [link[:2] for link in self._differing])

    def _words(self, link: Tested) -> str:
        where = [
            f"where {heading} (size {size:.2f})"
            for heading, size in zip(self._headings, link.sizes, strict=True)
        ]
        strong = int(link.sizes[1] > link.sizes[0])
        variables = {variable.name: variable for variable in self.preparation.variables}
        stronger = Link(*link[:2], 1, 1, False, link.signs[strong], link.sizes[strong], "", True)
        said = trend(stronger, variables)
        if link.signs[0] * link.signs[1] < 0 and min(link.sizes) >= _SLIGHT:
            return f"{said} {where[strong]}, but the reverse holds {where[1 - strong]}."
        if abs(link.sizes[0] - link.sizes[1]) < _ALIKE:
            return (
                f"{link.source} is linked with {link.target} in one way {where[0]}, "
                f"and in another {where[1]}."
            )
        return f"{said} more strongly {where[strong]} than {where[1 - strong]}."


def compare_groups(
    df: pd.DataFrame,
    by: Hashable,
    *,
    groups: Sequence[Any] | None = None,
    weights: Weights = None,
    cluster: Cluster = None,
    knowledge: Knowledge | None = None,
    columns: Mapping[Any, Column] | None = None,
    gaps: Literal["random", "informative"] = "random",
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> GroupComparison:
    """Learn a network for each of two groups, and find the links that differ beyond chance.

    Two networks always differ somewhat. So each link is tested on the rows themselves, and if the
    groups are alike, at most 5% of tables show any difference. A group that merely has more of
    something has the same links.

    Args:
        df: The table, which is not changed.
        by: The column that names each row's group. Rows in neither group are left out.
        groups: The two values to compare, in order. Needed if `by` has more than two.
        weights: A column's name, or one number a row.
        cluster: As in `BNGS.fit`.
        knowledge: For both networks. What it says of `by` is passed over.
        columns: Overrides of how columns are prepared, by name.
        gaps: As in `BNGS`.
        random_state: The seed of the fits.
        n_jobs: The number of processes. It changes nothing but the seconds.
        progress: Whether a bar shows.
    """
    parts = split(df, by, groups, columns, weights, cluster)
    learner = BNGS(
        gaps=gaps,
        knowledge=without(knowledge, parts.by),
        random_state=random_state,
        progress=progress,
    )
    return GroupComparison(parts, *fit_and_test(learner, parts, n_jobs))
