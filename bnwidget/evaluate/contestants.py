"""The learners in a comparison: their names, and fits that are timed fairly."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from numba.core.event import install_timer

from bnwidget.checks import check_whole
from bnwidget.data.prepare.clusters import Cluster
from bnwidget.data.prepare.columns import Column
from bnwidget.data.prepare.weights import Weights
from bnwidget.errors import SettingError
from bnwidget.learn.bngs import BNGS, PRINTED_SETTINGS
from bnwidget.learn.em.structural_em import StructuralEM
from bnwidget.learn.learner import Learner, OnIteration

Learners = Learner | Iterable[Learner] | Mapping[Any, Learner] | None

PRINTED = "BN-GS as printed"


def named_learners(learners: Learners, printed: bool) -> dict[str, Learner]:
    """Unfitted, silent copies of the learners, each under a name of its own."""
    if learners is None:
        learners = [BNGS(), StructuralEM()]
    given: list[Any] = [learners]
    if isinstance(learners, Iterable) and not isinstance(learners, str):
        given = list(learners.values() if isinstance(learners, Mapping) else learners)
    for learner in given:
        if not isinstance(learner, Learner):
            raise SettingError(
                "learners must be a list such as [bn.BNGS(), bn.StructuralEM()], or a dict of "
                f"them by name, but it holds {learner!r}"
            )
    names = list(map(str, learners)) if isinstance(learners, Mapping) else _names(given)
    if printed and PRINTED not in names:
        # It takes the table as the first learner does, so that only the method differs.
        shared = {"knowledge": given[0].knowledge, "columns": given[0].columns} if given else {}
        names, given = [*names, PRINTED], [*given, BNGS.as_printed(**shared)]
    if not given:
        raise SettingError("learners is empty")
    if len(set(names)) < len(names):
        raise SettingError(f"two learners have the name {Counter(names).most_common(1)[0][0]!r}")
    return {n: learner.clone(progress=False) for n, learner in zip(names, given, strict=True)}


def shared_columns(
    learners: Mapping[str, Learner], columns: Mapping[Any, Column] | None
) -> Mapping[Any, Column] | None:
    """Likelihoods over different bins or states cannot be compared, so all learners use one set."""
    columns = next(filter(None, [columns, *(each.columns for each in learners.values())]), None)
    for name, learner in learners.items():
        if learner.columns and learner.columns != columns:
            raise SettingError(
                f"{name!r} has column overrides of its own, and scores on different states cannot "
                "be compared; give them once, as compare(df, columns=...)"
            )
    return columns


def timed_fit(
    learner: Learner,
    df: pd.DataFrame,
    weights: Weights,
    seed: int,
    run: int,
    on_iteration: OnIteration | None = None,
    cluster: Cluster = None,
) -> Learner:
    """A fitted copy. Its seed is `run` above the learner's own, or above `seed` if it has none."""
    first = seed if learner.random_state is None else learner.random_state
    check_whole("random_state", first, 0)
    fit, loading = learner.clone(random_state=first + run), list[float]()
    # Whoever runs first would otherwise be charged for compiling or loading the kernels.
    with install_timer("numba:compiler_lock", loading.append):
        fit.fit(df, weights=weights, cluster=cluster, on_iteration=on_iteration)
    fit._keep(seconds=max(fit.seconds_ - sum(loading), 0.0))
    return finished(fit)


def finished(fit: Learner) -> Learner:
    """A fit swallows an interrupt, but half a fit must not be scored."""
    if fit.partial_:
        raise KeyboardInterrupt
    return fit


def _names(learners: list[Learner]) -> list[str]:
    """Titles; where two are alike, the settings that differ; and then numbers."""
    titles = [_title(learner) for learner in learners]
    names = []
    for title, learner in zip(titles, learners, strict=True):
        alike = [
            other.get_params() for t, other in zip(titles, learners, strict=True) if t == title
        ]
        differing = [
            name if name in ("knowledge", "columns") else f"{name}={value!r}"
            for name, value in learner.get_params().items()
            if value is not None and any(other.get(name) != value for other in alike)
        ]
        names.append(f"{title} ({', '.join(differing)})" if differing else title)
    return [
        f"{name} {names[: k + 1].count(name)}" if names.count(name) > 1 else name
        for k, name in enumerate(names)
    ]


def _title(learner: Learner) -> str:
    settings = learner.get_params()
    printed = all(settings.get(name) == value for name, value in PRINTED_SETTINGS.items())
    return PRINTED if printed else learner.title[:1].upper() + learner.title[1:]
