"""What can be asked of a fit: its gaps' values, shares with intervals, and effects."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bnwidget import upward
from bnwidget.checks import check_whole
from bnwidget.data.variable import Unknown
from bnwidget.learn.estimator import Estimator
from bnwidget.learn.result import Corrections, Learned, Link
from bnwidget.network.network import Evidence, Nodes


@dataclass(kw_only=True, eq=False, repr=False)
class Questions(Estimator[Learned], ABC):
    """The half of a `Learner` that is used once it has learned."""

    _completed: "upward.Completions | None" = field(default=None, init=False)

    @abstractmethod
    def _links(self) -> tuple[Link, ...]: ...

    def query(
        self, node: Hashable, evidence: Evidence | None = None, *, confidence: float = 0.95
    ) -> "upward.Answer":
        """The distribution of a column in a subgroup, with intervals.

        It counts the subgroup's rows, with their gaps imputed, and leans on the other rows as far
        as those are few. The imputations are drawn at the first question that needs them.

        Args:
            node: The column that is asked about.
            evidence: For each column a state, a number, a list of states, a range such as
                `slice(30, None)`, or `{state: likelihood}`.
            confidence: The share of intervals that should hold the truth.

        Returns:
            A DataFrame with a row for each state: the `estimate` of its share, the interval from
            `low` to `high`, the `rows` of the subgroup that have no gap in these columns, and the
            share `observed` among those. `attrs["mean"]` has the same five for a column of
            numbers, and `attrs["sentences"]` the words that are printed with the table.
        """
        return upward.query(self._completions(), node, evidence, confidence)

    def effect(
        self,
        outcome: Hashable,
        exposure: Hashable,
        between: Sequence[Any] | None = None,
        *,
        adjust: Nodes | None = None,
        confidence: float = 0.95,
    ) -> "upward.Answer":
        """The change in an outcome, were everyone's exposure moved from one value to another.

        The `links` say what to adjust for. That assumes that the table has every common cause.

        Args:
            outcome: The column that may change.
            exposure: The column that is set.
            between: Its first and second value. By default a measurement's quartiles, or the only
                two states.
            adjust: The columns to adjust for, in place of those that the links call for.
            confidence: The share of intervals that should hold the truth.

        Returns:
            A DataFrame with a row for each state's share, or one row for the "mean" of a number:
            the `estimate` of the change, and the outcome at the `first` and `second` value.
            Undecided links may leave a range of estimates, from `least` to `most`. The interval
            from `low` to `high` then spans all their intervals, and `attrs["undecided"]` lists the
            links that knowledge must settle. `attrs["adjusted_for"]` lists columns.
        """
        return upward.effect(self, outcome, exposure, between, adjust, confidence)

    def sensitivity(
        self,
        node: Hashable,
        evidence: Evidence | None = None,
        *,
        column: Hashable | None = None,
        state: Any = None,
        towards: Any = None,
        among: Evidence | None = None,
        threshold: float | None = None,
        exposure: Hashable | None = None,
        between: Sequence[Any] | None = None,
        confidence: float = 0.95,
    ) -> "upward.Sensitivity":
        """How a `query` or an `effect` moves, if a column's gaps are not as the fit expects.

        Args:
            node: The column that is asked about.
            evidence: As in `query`.
            column: The column whose gaps are in doubt; by default `node`.
            state: The state of `node` whose share is followed. By default a number's mean is
                followed, or else the last state.
            towards: The state of `column` whose share in the gaps is shifted. By default a number's
                mean is shifted, or the later of two states, or the state that matters most.
            among: Shift only the gaps of this subgroup, such as one arm of a trial.
            threshold: The tipping point is where the interval first reaches or leaves this value.
                By default that is 0 for an effect. A query tips where its estimate leaves the
                interval that it had.
            exposure: Follow its effect on `node`, in place of a query.
            between: As in `effect`.
            confidence: The share of intervals that should hold the truth.

        Returns:
            A DataFrame indexed by the `shift` of the gaps' mean or share, with the value that is
            then `assumed`, and the `estimate`, `low` and `high`. It has a `tipping_point`, which
            is a shift or None, and a `plot()`.
        """
        return upward.sensitivity(
            self,
            node,
            evidence,
            column,
            state,
            towards,
            among,
            threshold,
            exposure,
            between,
            confidence,
        )

    def impute(self, df: pd.DataFrame | None = None, *, unknown: Unknown = "error") -> pd.DataFrame:
        """A copy of the table, or of the new rows `df`, with each gap's likeliest value.

        A number gets its median, and a question that was not asked stays empty.
        The likeliest values are too alike for statistics: use `imputations` for those.
        """
        return self._imputation(df, unknown).likeliest()

    def impute_proba(
        self, df: pd.DataFrame | None = None, *, unknown: Unknown = "error"
    ) -> dict[str, pd.DataFrame]:
        """For each modelled column, the probability of each state in each row that has a gap."""
        return self._imputation(df, unknown).probabilities()

    def predict_proba(
        self, rows: pd.DataFrame, node: Hashable, *, unknown: Unknown = "error"
    ) -> pd.DataFrame:
        """P(node | each row's other cells), from the whole model. Its own column is never read.

        Unlike `network_.predict_proba`, it uses each number as it is, and the associations that
        are too weak for an arc.
        """
        name = self.network_.node(node)
        imputation = self._imputation(rows, unknown, hidden=name)
        return imputation.probabilities([imputation.model.names.index(name)])[name]

    def imputations(
        self,
        m: int = 20,
        df: pd.DataFrame | None = None,
        *,
        random_state: int | None = None,
        unknown: Unknown = "error",
    ) -> list[pd.DataFrame]:
        """`m` copies of the table, or of the new rows `df`, each with its gaps drawn afresh.

        The draws carry the uncertainty of the tables and of the arcs, so analyse each copy as if it
        were complete and combine the results with `bn.pool`. They follow `seed_` by default.
        """
        check_whole("m", m, 1)
        return self._imputation(df, unknown).draws(
            self.table_, df is None, m, self._seed_after(random_state), self.progress
        )

    def _seed_after(self, random_state: int | None) -> int:
        if random_state is None:
            return self.seed_
        check_whole("random_state", random_state, 0)
        return int(random_state)

    def _corrections(self) -> Corrections:
        kept = self.result_.corrections
        return kept or self._keep(corrections=upward.learn_corrections(self.result_, self.table_))

    def _completions(self) -> "upward.Completions":
        if self._completed is None or self._completed.table is not self.table_:
            self._completed = upward.Completions(self.result_, self.table_, self.progress)
        return self._completed

    def _imputation(
        self, df: pd.DataFrame | None, unknown: Unknown, hidden: str | None = None
    ) -> "upward.Imputation":
        rows = self.data_ if df is None else df
        return upward.Imputation(self.result_, self._corrections(), rows, unknown, hidden)
