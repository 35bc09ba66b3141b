"""A dynamic Bayesian network from a panel, or from unpaired slices (Wang, Wang and Xu 2010)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from time import perf_counter
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from bnwidget import upward
from bnwidget.checks import check_choice, check_positive, check_whole
from bnwidget.data.labels import Label, listing
from bnwidget.data.prepare.clusters import Cluster
from bnwidget.data.prepare.preparation import Preparation, as_cases, checked_overrides
from bnwidget.data.prepare.weights import Weights
from bnwidget.data.table import CodedTable, named_columns
from bnwidget.data.variable import Unknown
from bnwidget.dynamic import directions, forecasting, reading
from bnwidget.dynamic.classes.sampler import StopRule
from bnwidget.dynamic.classes.sizes import Criterion, Rules
from bnwidget.dynamic.explanation import explanation
from bnwidget.dynamic.fixed import checked_traits, drift_notes
from bnwidget.dynamic.learning import Learning, limits_of
from bnwidget.dynamic.monitor import Monitor, OnStep
from bnwidget.dynamic.panel.people import followed
from bnwidget.dynamic.panel.steps import rebinned
from bnwidget.dynamic.preparation import prepare_answers
from bnwidget.dynamic.results import ArcChange, Dynamic, Slice, Step, Transfer, arc_changes
from bnwidget.dynamic.waves import Tables, Waves, one_table, ordered_times, slice_number, slice_rows
from bnwidget.errors import DataError, SettingError, TooLargeError
from bnwidget.learn.estimator import Estimator, FromResult, Rows
from bnwidget.learn.knowledge import Knowledge
from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc
from bnwidget.progress import progress_bar

MAX_VARIABLES = 300
MAX_CLASSES = 64


@dataclass(kw_only=True, eq=False, repr=False)
class TransferDBN(Estimator[Dynamic]):
    """Learn how a population changes from waves of the same or of different people.

    In a panel, arcs are learned from one wave to the next. Where no row can be followed, a hidden
    class stands in for it. The model then assumes that the class carries over from one slice to
    the next; unpaired data cannot confirm that.

    Args:
        transfer: "pooled" learns one set of classes from all slices. "staged" learns each transfer
            variable from its two slices, in the paper's two stages.
        states: The number of classes, or the rule that finds it: "held-out", "bic" or "oea".
        max_states: The most classes to try: by default 32, and 10 when staged or in a panel.
        stop: When the sampler stops: at a "plateau" of the likelihood, or by the paper's
            "agreement" rule, once at most a share `delta` of the rows change class in a sweep.
        starts: How many times to run the sampler for each number of classes.
        structure: "search" changes an arc only on clear evidence. "entropy" is the paper's order
            by entropy and greedy MDL, in each slice alone.
        fixed: The columns that a person keeps from one slice to the next, such as sex.
        knowledge: Limits on the arcs, by column name. They hold within every slice, and
            `max_parents` does not count transfer variables.
        columns: Overrides by column name. `Column(states=[...])` gives the times an order.

    Attributes:
        network_: The unrolled network, with nodes such as "party[1988]" and "H[1988,1998]".
        times_: The slices' times, earliest first.
        slices_: Each slice's own network.
        transfers_: The chain of transfer variables.
        changes_: The arcs that appear or vanish.
        id_: The column by which rows were paired, or None.
        fixed_: The fixed traits, with their copies.
        notes_: Sentences on what was decided.
        preparation_: What was done to each column, in all slices alike.
        data_: Every row, with its time in the column `time_`.
        table_: The same as codes and weights.
        partial_: Whether the fit was stopped early.
        seed_: The `random_state` that repeats this fit.
        seconds_: How long it took.
    """

    title: ClassVar[str] = "Dynamic network"

    transfer: Literal["pooled", "staged"] = "pooled"
    states: Criterion | int = "held-out"
    max_states: int | None = None
    stop: Literal["plateau", "agreement"] = "plateau"
    delta: float = 0.05
    starts: int = 3
    structure: Literal["search", "entropy"] = "search"
    fixed: Sequence[Hashable] = ()
    _searches: tuple[Learner, ...] = field(default=(), init=False)
    _by_class: dict[tuple[Label, str], dict[str, pd.DataFrame]] = field(
        default_factory=dict, init=False
    )

    time_ = FromResult[str]()
    times_ = FromResult[tuple[Label, ...]]()
    slices_ = FromResult[tuple[Slice, ...]]()
    transfers_ = FromResult[tuple[Transfer, ...]]()
    changes_ = FromResult[tuple[ArcChange, ...]]()
    notes_ = FromResult[tuple[str, ...]]()
    id_ = FromResult[str | None]()
    fixed_ = FromResult[tuple[str, ...]]()

    @classmethod
    def as_printed(cls, **settings: Any) -> Self:
        """The paper's method, with any `settings` changed."""
        printed = cls(transfer="staged", states="oea", stop="agreement", structure="entropy")
        return printed.set_params(**{"starts": 1} | settings)

    def fit(
        self,
        df: Tables,
        time: Hashable | None = None,
        weights: Weights = None,
        *,
        id: Hashable | Literal[False] | None = None,
        cluster: Cluster = None,
        on_iteration: OnStep | None = None,
    ) -> Self:
        """Learn from one table with a time column, or from a list or dict of tables, one a slice.

        Args:
            df: The rows, which are not changed.
            time: The name of the time column.
            weights: A column's name, or one number a row. Only ratios within a slice matter.
            id: The column that names each row's person. By default one is looked for, and False
                takes the slices as unpaired.
            cluster: As in `BNGS.fit`. By default a panel's people, or a sampling unit.
            on_iteration: Called after each step. If it returns True, the fit ends as soon as it
                can with what it has, and sets `partial_`.
        """
        started, seed = perf_counter(), self._seed()
        self._check_settings(id)
        frame, time = one_table(df, time)
        frame = as_cases(frame, self.columns, weights)
        preparation, table, waves = self._prepared(frame, time, weights, id, cluster)
        knowledge = self.knowledge or Knowledge()
        limits_of(waves.tables[0], knowledge)
        fixed = checked_traits(self.fixed, table.variables, knowledge)
        pairs, doubts = None, tuple[str, ...]()
        if id is not False and not self._discrete:
            pairs, doubts = followed(waves, frame, preparation, None if id is None else str(id))
        with progress_bar(self.title, self.progress) as advance:

            def on_step(step: Step) -> bool | None:
                advance(step.description)
                return on_iteration and on_iteration(step)

            monitor = Monitor(np.random.default_rng(seed), on_step)
            learning = self._learning(table.names, fixed, monitor, pairs is not None)
            found = learning.panel(waves, pairs) if pairs else learning.unpaired(waves)
        # A panel's measurements may have lost some bins.
        variables = {name: found.slices[0].network.variables[name] for name in table.names}
        compared = () if pairs else pairwise(found.slices)
        result = Dynamic(
            network=found.network,
            preparation=replace(preparation, variables=tuple(variables.values())),
            seed=seed,
            partial=monitor.stopped,
            seconds=perf_counter() - started,
            time=time,
            slices=found.slices,
            transfers=found.transfers,
            changes=tuple(change for pair in compared for change in arc_changes(*pair)),
            notes=(*doubts, *found.notes, *drift_notes(waves, fixed), *waves.notes),
            id=pairs.id if pairs else None,
            fixed=fixed,
        )
        self._by_class = {}
        # Whoever stops a fit does not want to wait for resamples.
        self._searches = () if monitor.stopped else found.searches
        return self._fitted(result, Rows(frame, rebinned(table, variables)))

    @property
    def _discrete(self) -> bool:
        """Whether a printed part is chosen, which knows only tables and unpaired rows."""
        return (self.transfer, self.structure) != ("pooled", "search")

    def _prepared(
        self,
        frame: pd.DataFrame,
        time: str,
        weights: Weights,
        person: Hashable | None,
        cluster: Cluster,
    ) -> tuple[Preparation, CodedTable, Waves]:
        columns = named_columns(frame)
        override = checked_overrides(self.columns, columns)[time]
        times, notes = ordered_times(columns[time], override)
        rows = slice_rows(times, columns[time])
        answers, preparation = prepare_answers(
            frame,
            time,
            columns=self.columns,
            weights=weights,
            person=person,
            cluster=cluster,
            discrete=self._discrete,
        )
        table = preparation.encode(answers, weights=weights)
        if len(table.variables) > MAX_VARIABLES:
            raise TooLargeError(
                f"There are {len(table.variables):,} variables; "
                f"a dynamic network takes at most {MAX_VARIABLES} a slice"
            )
        waves = Waves.of(table, times, rows)
        return preparation, table, replace(waves, notes=(*notes, *waves.notes))

    def _learning(
        self, names: Sequence[str], fixed: Sequence[str], monitor: Monitor, panel: bool
    ) -> Learning:
        # A panel's classes describe its rows and carry no forecast, so a few will do.
        most = self.max_states or (10 if self.transfer == "staged" or panel else 32)
        rules = Rules(self.states, most, StopRule(self.stop, self.delta), self.starts)
        knowledge = self.knowledge or Knowledge()
        return Learning(self.transfer, self.structure, rules, knowledge, names, fixed, monitor)

    def _check_settings(self, person: Hashable | None) -> None:
        check_choice("transfer", self.transfer, ["pooled", "staged"])
        check_choice("stop", self.stop, ["plateau", "agreement"])
        check_choice("structure", self.structure, ["search", "entropy"])
        check_whole("starts", self.starts, 1)
        check_positive("delta", self.delta)
        if self.delta >= 1:
            raise SettingError(f"delta is a share of the rows, below 1, not {self.delta!r}")
        most = MAX_CLASSES if self.max_states is None else self.max_states
        check_whole("max_states", most, 2)
        if isinstance(self.states, str):
            check_choice("states, unless a number,", self.states, ["held-out", "bic", "oea"])
        else:
            check_whole("states", most := self.states, 1)
        if most > MAX_CLASSES:
            raise TooLargeError(f"A transfer variable has at most {MAX_CLASSES} states, not {most}")
        named = person is not None and person is not False
        if self._discrete and (named or not np.iterable(self.fixed) or len(self.fixed)):
            raise SettingError(
                "The printed method knows neither id= nor fixed=; "
                "they need transfer='pooled' and structure='search'"
            )

    def slice(self, time: Label) -> Slice:
        """The slice at a time."""
        return self.slices_[slice_number(self.times_, time)]

    def class_probabilities(
        self, rows: pd.DataFrame | None = None, *, time: Label = None, unknown: Unknown = "error"
    ) -> pd.DataFrame:
        """Each row's chance of each class, in the last transfer variable of its slice.

        `rows` are by default those that were fitted. They are taken to be observed at `time`, or
        else at the times in their own time column.
        """
        rows = self.data_ if rows is None else rows
        columns = named_columns(rows)
        forecasting.check_columns(self, rows)
        if time is not None:
            groups = [(self.slice(time), np.arange(len(rows)))]
        elif self.time_ in columns:
            positions = slice_rows(self.times_, columns[self.time_])
            groups = list(zip(self.slices_, positions, strict=True))
        else:
            raise SettingError(f"Say when the rows were observed: time={self.times_[0]!r}, say")
        numbers = sorted({k for s, _ in groups for k in self._transfer(s).classes})
        chances = np.zeros((len(rows), len(numbers)))
        for own, places in groups:
            transfer, codes = (
                self._transfer(own),
                forecasting.encoded(own, rows.iloc[places], unknown),
            )
            found = forecasting.chances(own.network, codes, [transfer.name])[transfer.name]
            chances[np.ix_(places, np.searchsorted(numbers, transfer.classes))] = found
        return pd.DataFrame(chances, index=rows.index, columns=pd.Index(numbers, name="class"))

    def forecast(
        self, rows: pd.DataFrame, time: Label, *, unknown: Unknown = "error"
    ) -> dict[str, pd.DataFrame]:
        """For rows observed at `time`, each variable's distribution in the next slice.

        It is what `network_` gives with a row as evidence. Rows may have gaps or lack columns,
        which the slice's own network then fills in. Each table has one row for each of `rows`,
        and one column a state. A dense network's are sampled, and say so in `attrs`.
        """
        number = slice_number(self.times_, time)
        if number == len(self.times_) - 1:
            raise DataError(
                f"{time!r} is the last slice, so there is no next one to forecast; "
                f"forecasts start from {listing(self.times_[:-1], 40)}"
            )
        forecasting.check_columns(self, rows)
        codes = forecasting.encoded(self.slices_[number], rows, unknown)
        found = forecasting.ahead(self, number, codes)
        return {name: table.set_axis(rows.index) for name, table in found.items()}

    def profile(self, time: Label) -> pd.DataFrame:
        """What each class is like at a time: one row a variable's state, one column a class."""
        own = self.slice(time)
        tables = forecasting.given_class(self, self._transfer(own), own)
        return pd.concat({name: t.T for name, t in tables.items()}, names=["variable", "state"])

    @property
    def groups_(self) -> pd.DataFrame:
        """A few groups to read: each one's `name`, its `classes`, and its share at each time.

        Many classes that only summarise the rows are joined into five. Any others are a group each.
        """
        return reading.group_table(self)

    def class_sizes(self) -> pd.DataFrame:
        """Each class's share: one row a transfer variable, one column a class."""
        sizes = {t.name: pd.Series(t.sizes, t.classes) for t in self.transfers_}
        return pd.DataFrame(sizes).T.fillna(0.0).rename_axis(index="transfer", columns="class")

    def transition(self, time: Label) -> pd.DataFrame:
        """P(next transfer variable | the one that leaves `time`). Only a panel observes it."""
        number = slice_number(self.times_, time)
        if number + 1 >= len(self.transfers_):
            starts = listing(self.times_[: len(self.transfers_) - 1], 40) or "no slice"
            raise DataError(f"No transition follows {time!r}; transitions start from {starts}")
        earlier, later = self.transfers_[number : number + 2]
        if not later.observed:
            return self.network_.cpt(later.name)
        index, columns = (pd.Index(own.classes, name=own.name) for own in (earlier, later))
        return pd.DataFrame(list(later.observed), index, columns)

    def trend(self, variable: Hashable) -> pd.DataFrame:
        """A variable's shares through time: one row a slice, one column a state.

        They are among those who were asked, and NaN in a slice that never observed the variable.
        """
        return reading.trend(self, self.slices_[0].network.node(variable))

    def explanation(self, held_out: Tables | None = None) -> pd.DataFrame:
        """The paper's Tables 1 and 2: how well each slice's variables explain each other.

        One row a slice. "oea without" is the mean over rows and variables of the largest
        probability of a variable given all the others, when the same method has no classes.
        "oea with" also gives a drawn class, as in the paper, and "gain %" compares the two.
        That class was drawn from the very answers that it explains, so "oea class hidden" sums it
        out. With `held_out` rows of the same slices, their mean log-likelihoods are added.
        """
        rows = slice_rows(self.times_, named_columns(self.data_)[self.time_])
        waves, classless = Waves.of(self.table_, self.times_, rows), self.clone(states=1)
        monitor = Monitor(np.random.default_rng(self.seed_))
        learning = classless._learning(self.table_.names, self.fixed_, monitor, panel=False)
        return explanation(self, waves, learning.unpaired(waves).slices, held_out)

    def figures(self) -> dict[str, Any]:
        """Plotly figures by name: "flows", "trends", "convergence" and "states"."""
        return upward.figures(self)

    def summary(self) -> str:
        """What was learned, what changed over time, and what was done to each column."""
        return reading.summary(self)

    def _resampled(self) -> tuple[tuple[Arc, ...], ...] | None:
        if self._searches:
            self._keep(resampled=directions.resampled(self.slices_, self._searches, self.progress))
            self._searches = ()
        return self.result_.resampled

    def _to_save(self, watched: bool) -> Dynamic:
        return replace(super()._to_save(watched), resampled=self._resampled())

    def _transfer(self, own: Slice) -> Transfer:
        return next(t for t in self.transfers_ if t.name == own.transfers[-1])
