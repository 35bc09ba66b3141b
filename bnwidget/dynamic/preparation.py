"""What a dynamic fit does with each column but the time, in all slices alike."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from bnwidget.data.labels import listing
from bnwidget.data.prepare.clusters import FEWEST_CLUSTERS, Cluster
from bnwidget.data.prepare.columns import Column
from bnwidget.data.prepare.preparation import Preparation, checked_overrides, prepare
from bnwidget.data.prepare.weights import Weights
from bnwidget.data.table import named_columns
from bnwidget.errors import SettingError


def prepare_answers(
    frame: pd.DataFrame,
    time: str,
    *,
    columns: Mapping[Any, Column] | None,
    weights: Weights,
    person: Hashable | None,
    cluster: Cluster,
    discrete: bool,
) -> tuple[pd.DataFrame, Preparation]:
    """The table without its time, and its preparation. By default, people are the clusters."""
    named = named_columns(frame)
    overrides = checked_overrides(columns, named)
    del overrides[time]
    if person is not None and person is not False:
        if not isinstance(person, Hashable) or str(person) not in overrides:
            raise SettingError(
                f"id must name the column that holds each row's person, not {person!r}; "
                f"the columns besides the time are {listing(list(overrides), 40)}"
            )
        overrides[str(person)] = Column(role="left out")
        if cluster is None and named[str(person)].nunique() >= FEWEST_CLUSTERS:
            cluster = str(person)
    if cluster is None and discrete:
        cluster = False
    answers = frame.drop(columns=[named[time].name])
    return answers, prepare(
        answers, columns=overrides, weights=weights, cluster=cluster, discrete=discrete
    )
