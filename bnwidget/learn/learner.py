"""A learner of one network from one table: preparation, progress, interrupts and resamples."""

import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from bnwidget import upward
from bnwidget.data.prepare.clusters import Cluster
from bnwidget.data.prepare.preparation import Preparation, as_cases, prepare
from bnwidget.data.prepare.weights import Weights
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING, Codes
from bnwidget.errors import SettingError, TooLargeError
from bnwidget.learn.estimator import FromResult, Rows
from bnwidget.learn.history import Iteration
from bnwidget.learn.loop import Adjust, Repair, iterate
from bnwidget.learn.problem import Problem
from bnwidget.learn.questions import Questions
from bnwidget.learn.result import Learned, Link, links_table
from bnwidget.progress import progress_bar

OnIteration = Callable[[Iteration], bool | None]
MAX_NODES = 2000
MAX_STATES_IN_ALL = 10_000


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(Questions):
    """A learner of one network from one table.

    Attributes:
        network_: The learned network.
        history_: One record an iteration, from the first fill and tree on.
        preparation_: What was done to each column.
        data_: The table as it was given.
        table_: The same as codes and weights.
        n_rows_: How many rows it has.
        n_gaps_: How many of its modelled cells are gaps.
        watched_: The positions of the rows whose cells the history keeps.
        watched_codes_: Those rows of `table_`, gaps and all.
        partial_: Whether the fit was stopped early.
        seed_: The `random_state` that repeats this fit.
        seconds_: How long it took.
    """

    title: ClassVar[str]

    history_ = FromResult[tuple[Iteration, ...]]()
    n_rows_ = FromResult[int]()
    n_gaps_ = FromResult[int]()
    watched_ = FromResult[tuple[int, ...]]()
    watched_codes_ = FromResult[Codes]()

    @property
    def _discrete(self) -> bool:
        """Whether the method knows only tables, and so bins every measurement."""
        return False

    @abstractmethod
    def _steps(self, problem: Problem) -> tuple[Repair, Adjust]: ...

    @abstractmethod
    def _check_settings(self) -> None: ...

    def fit(
        self,
        df: pd.DataFrame,
        y: None = None,
        *,
        weights: Weights = None,
        cluster: Cluster = None,
        on_iteration: OnIteration | None = None,
    ) -> Self:
        """Learn a network from a table, gaps and all.

        An interrupt keeps the last finished iteration, and sets `partial_`.

        Args:
            df: The table, which is not changed.
            y: Refused. It is here only so that `fit(X, y)` is not taken for weights.
            weights: A column's name, or one number a row. Only their ratios matter.
            cluster: The column that names each row's person, school or other cluster, so that
                arcs, links and intervals count clusters and not rows. By default a repeated ID or
                a survey's sampling unit is used; False takes the rows for independent.
            on_iteration: Called with each iteration's record; it may return True to stop.
        """
        if y is not None:
            raise SettingError(
                "fit takes one table. To predict an outcome, use bn.NetworkClassifier().fit(X, y), "
                "or make it a column. Survey weights are given by name: fit(df, weights=...)"
            )
        started = time.perf_counter()
        df = as_cases(df, self.columns, weights)
        preparation = prepare(
            df, columns=self.columns, weights=weights, cluster=cluster, discrete=self._discrete
        )
        table = preparation.encode(df, weights=weights)
        return self._fitted(
            self._learn(table, preparation, on_iteration, started), Rows(df.copy(), table)
        )

    def fit_coded(self, table: CodedTable, *, on_iteration: OnIteration | None = None) -> Self:
        """Learn from a table that is already prepared, such as a resample of `table_`."""
        table = table.as_categories() if self._discrete else table
        result = self._learn(table, Preparation(table.variables), on_iteration, time.perf_counter())
        return self._fitted(result, Rows(None, table))

    def _learn(
        self,
        table: CodedTable,
        preparation: Preparation,
        on_iteration: OnIteration | None,
        started: float,
    ) -> Learned:
        self._check_settings()
        if len(table.variables) > MAX_NODES or table.sizes.sum() > MAX_STATES_IN_ALL:
            raise TooLargeError(
                f"The table has {len(table.variables):,} columns with {table.sizes.sum():,} states "
                f"in all; learning takes at most {MAX_NODES:,} and {MAX_STATES_IN_ALL:,}"
            )
        seed = self._seed()
        rng = np.random.default_rng(seed)
        problem = Problem.of(table, self.knowledge, rng)
        repair, adjust = self._steps(problem)
        history: tuple[Iteration, ...] = ()
        with progress_bar(self.title, self.progress) as advance:
            try:
                for state, iteration in iterate(problem, repair, adjust, rng):
                    last, history = state, (*history, iteration)
                    advance(f"{len(iteration.arcs)} arcs")
                    if stopped := bool(on_iteration and on_iteration(iteration)):
                        break
                fitted = repair.finish(last, rng)
            except KeyboardInterrupt:
                if not history:
                    raise
                stopped, fitted = True, repair.finish(last, rng)
        watched = problem.rows[: problem.watched]
        return Learned(
            network=problem.network(last.structure, fitted),
            preparation=preparation,
            seed=seed,
            partial=stopped,
            seconds=time.perf_counter() - started,
            bases=fitted.bases,
            regressions=fitted.regressions,
            history=history,
            n_rows=len(table.codes),
            n_gaps=int(np.count_nonzero(table.codes == MISSING)),
            watched=tuple(watched.tolist()),
            watched_codes=table.codes[watched],
        )

    def summary(self) -> str:
        """What was learned, and what was done to each column."""
        network = self.network_
        missing = self.n_gaps_ / (self.n_rows_ * len(network.nodes))
        lines = [
            f"{self.title}: {len(network.nodes)} nodes and {len(network.arcs)} arcs from "
            f"{self.n_rows_:,} rows with {missing:.1%} of cells missing, "
            f"in {len(self.history_) - 1} iterations (seed {self.seed_})."
        ]
        if self.partial_:
            lines.append("Partial: it was stopped before it had settled.")
        return "\n".join([*lines, "", repr(self.preparation_)])

    def links(self, *, n_jobs: int | None = None) -> pd.DataFrame:
        """How sure each link is, which way it points, and how strong it is.

        The search is run again on resamples of the repaired rows. That is done once, and saved.

        Args:
            n_jobs: As in `arc_strength`.

        Returns:
            A row for each pair that the network or any resample joins, the surest first.
            `presence` is the share of resamples that join them, and `direction` the share of those
            that point from `source` to `target`; an arc that could point either way counts half.
            `decided` says whether that direction holds up, or follows from knowledge. Into a corner
            of a triangle of links, only knowledge decides it. `size` runs from 0 to 1, like a
            correlation given the target's other parents. `sign` is 1 if the later states of the two
            go together, -1 if not, and 0 if there is no order or no steady trend. `rule` names what
            forced the arc or its direction. `in_network` marks the arcs of `network_`, which are
            given as they point there.
        """
        return links_table(self._links(n_jobs))

    def arc_strength(
        self, resamples: int = 100, *, n_jobs: int | None = None, random_state: int | None = None
    ) -> pd.DataFrame:
        """Learn again from resamples of the rows, and count how often each arc comes back.

        Each resample repeats the whole fit, with its repair, weights and knowledge, on 63% of the
        rows: those that a bootstrap would draw, less the repeats, which would invent arcs.

        Args:
            resamples: How many fits to make. An interrupt keeps those that have finished, and
                `attrs["resamples"]` of the result counts them.
            n_jobs: The number of processes, or -1 for one a core; the result is the same for any.
                By default it follows `joblib.parallel_config`, such as a Dask cluster.
            random_state: By default `seed_`.

        Returns:
            One row for each pair of nodes that any fit joined, the surest first. `presence` is the
            share of resamples that join them. `direction` is the share of those that point from
            `source` to `target`, where an arc that could point either way counts half each way.
            `rows_seen` counts the rows in which both ends were observed.
        """
        return upward.arc_strength(self, resamples, n_jobs, self._seed_after(random_state))

    def _links(self, n_jobs: int | None = None) -> tuple[Link, ...]:
        kept = self.result_.links
        return self._keep(links=upward.find_links(self, n_jobs)) if kept is None else kept

    def _to_save(self, watched: bool) -> Learned:
        links = self._links() if self._rows else self.result_.links
        result = replace(super()._to_save(watched), corrections=self._corrections(), links=links)
        return result if watched else result.without_rows()
