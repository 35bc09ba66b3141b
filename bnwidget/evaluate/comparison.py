"""Several learners on one table, scored side by side."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bnwidget import upward
from bnwidget.checks import check_whole
from bnwidget.data.prepare.clusters import Cluster
from bnwidget.data.prepare.columns import Column
from bnwidget.data.prepare.preparation import as_cases, prepare
from bnwidget.data.prepare.weights import Weights, row_weights
from bnwidget.errors import SettingError
from bnwidget.evaluate.contestants import Learners, named_learners, shared_columns, timed_fit
from bnwidget.evaluate.differences import Join, agreement, decided_joins, joins
from bnwidget.evaluate.holdout import Exam, split
from bnwidget.evaluate.metrics import check_network, shd
from bnwidget.evaluate.truth import KL_SAMPLES, columns_for, scores_against
from bnwidget.evaluate.verdicts import METRICS, TIES, in_words, judge
from bnwidget.learn.learner import Learner, OnIteration
from bnwidget.network.network import Network
from bnwidget.parallel import run_jobs

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from bnwidget.widgets.comparison_view import ComparisonView

MAX_RUNS = 1_000
_MOST_DISPUTED = 12


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found.

    Attributes:
        fits: Each learner, by name, fitted on the whole table.
        scores: One row for each run and learner, and one column for each metric. A run is a fold,
            or a seed if there is a truth.
        truth: The true network, if one was given.
        seed: The `random_state` that repeats this comparison.
    """

    fits: Mapping[str, Learner]
    scores: pd.DataFrame
    truth: Network | None
    seed: int

    @property
    def run_name(self) -> str:
        """The column of `scores` that numbers the runs."""
        return "fold" if self.truth is None else "seed"

    @property
    def runs(self) -> int:
        return len(self.scores) // len(self.fits)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """For each metric and learner: the mean, its spread, and "best", "tie" or "worse".

        `behind` is the mean distance from the leader, and `low` to `high` its 95% interval.
        """
        return judge(self.scores, overlap=1 / (self.runs - 1) if self.truth is None else 0)

    @cached_property
    def arcs(self) -> pd.DataFrame:
        """Each learner's arcs, and whether the others have them.

        `agreement` is "shared" if all have the arc, "reversed" if all join the pair but some the
        other way, and otherwise "differing". `compelled` is whether every equivalent graph has it
        this way, and `decided` whether that direction holds up in the fit's links.
        """
        graphs = {name: joins(fit.network_) for name, fit in self.fits.items()}

        linked = {name: decided_joins(fit) for name, fit in self.fits.items()}

        def among_all(join: Join) -> str:
            found = {agreement(join, graph.get(frozenset(join.arc))) for graph in graphs.values()}
            return (
                "differing"
                if "differing" in found
                else "reversed"
                if found - {"shared"}
                else "shared"
            )

        rows = [
            (
                name,
                *join.arc,
                among_all(join),
                join.compelled,
                linked[name][frozenset(join.arc)].compelled,
            )
            for name, graph in graphs.items()
            for join in sorted(graph.values())
        ]
        columns = ["learner", "source", "target", "agreement", "compelled", "decided"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def disputed(self) -> pd.DataFrame:
        """One row for each pair of nodes on which the learners differ, and one column a learner.

        A cell is "a → b", or "a – b" if the fit's links leave the direction undecided, or "no arc".
        A direction is disputed only where two fits decide it oppositely.
        """
        graphs = {name: decided_joins(fit) for name, fit in self.fits.items()}
        pairs = {
            tuple(sorted(pair))
            for ours, theirs in permutations(graphs.values(), 2)
            for pair, join in ours.items()
            if agreement(join, theirs.get(pair)) in ("reversed", "differing")
        }

        def spelled(join: Join | None) -> str:
            if join is None:
                return "no arc"
            return " → ".join(join.arc) if join.compelled else " – ".join(sorted(join.arc))

        rows = [
            [spelled(g.get(frozenset(pair))) for g in graphs.values()] for pair in sorted(pairs)
        ]
        return pd.DataFrame(rows, columns=list(graphs))

    @cached_property
    def history(self) -> pd.DataFrame:
        """One row for each learner and iteration, of the fits on the whole table."""
        return pd.DataFrame(
            {
                "learner": name,
                "iteration": step.number,
                "score": step.score,
                "arcs": len(step.arcs),
                "changes": len(step.changes),
                **({} if self.truth is None else {"shd": shd(step.arcs, self.truth)}),
            }
            for name, fit in self.fits.items()
            for step in fit.history_
        )

    def headline(self) -> str:
        """The verdict on the metric that matters most."""
        metric = "log_likelihood" if self.truth is None else "kl"
        verdict = in_words(self.verdicts[self.verdicts["metric"] == metric])
        return f"{METRICS[metric].title}: {verdict}"

    def notes(self) -> list[str]:
        """How the scores were made, in sentences."""
        runs = f"{self.runs} {self.run_name}s"
        notes = [f"Means over {runs}, each learned from the other folds' rows."]
        if self.truth is not None:
            notes = [f"Means over {runs}, all on this one table."]
            if self.scores["kl_sampled"].any():
                notes.append(f"KL is approximate, from {KL_SAMPLES:,} sampled rows.")
        if self.runs == 1:
            notes[0] = "One seed has no spread, so there is no verdict."
        elif len(self.fits) > 1:
            notes.append(TIES)
        if self.verdicts["mean"].isna().any():
            notes.append("Not scored: too dense for exact inference, or a fold with no answers.")
        seeds = ", ".join(dict.fromkeys(str(fit.seed_) for fit in self.fits.values()))
        which = "learned from the whole table" if self.truth is None else "those of the first run"
        return [*notes, f"The graphs are {which} (seed {seeds})."]

    def summary(self) -> str:
        """The verdicts as text."""
        lines = [self.headline()]
        for name, rows in self.verdicts.groupby("metric", sort=False):
            metric = METRICS[str(name)]
            lines.append(f"{metric.title} ({metric.hint})")
            for row in rows.to_dict("records"):
                distance = metric.distance(row["behind"], row["low"], row["high"])
                verdict = row["verdict"].replace("untested", "")
                who = ", ".join(filter(None, [row["learner"], distance]))
                lines.append(f"  {metric.spell(row['mean']):>10}  {verdict:5}  {who}")
        return "\n".join([*lines, *self.notes(), *self._disputes()])

    def _disputes(self) -> list[str]:
        if self.disputed.empty:
            return ["No arc is disputed."] * (len(self.fits) > 1)
        lines = ['Disputed arcs, where "–" is one whose direction the data do not decide:']
        for row in self.disputed[:_MOST_DISPUTED].to_dict("records"):
            lines.append("  " + "; ".join(f"{name}: {arc}" for name, arc in row.items()))
        more = len(self.disputed) - _MOST_DISPUTED
        return lines + [f"  and {more:,} more, in .disputed"] * (more > 0)

    def plot(self, metric: str | None = None) -> Figure:
        """Every run's score on one metric, or on all. Lines join the scores of one run."""
        return upward.scores_figure(self, metric)

    def plot_convergence(self) -> Figure:
        """Each learner's score and graph, iteration by iteration."""
        return upward.convergence_figure(self)

    def figures(self) -> dict[str, Figure]:
        """The figure of convergence, and one for each metric."""
        by_metric = {name: self.plot(name) for name in self.verdicts["metric"].unique()}
        return {"convergence": self.plot_convergence(), **by_metric}

    def widget(self, **traits: Any) -> ComparisonView:
        """The graphs side by side or overlaid, with a slider through the histories."""
        return upward.ComparisonView(self, **traits)

    def to_html(self, path: str | PathLike[str] | None = None) -> str | None:
        """Write the widget to one file that works offline. With no path, return the HTML."""
        return upward.comparison_html(self, path)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return upward.mimebundle(self)


def compare(
    df: pd.DataFrame,
    truth: Network | None = None,
    *,
    learners: Learners = None,
    printed: bool = False,
    weights: Weights = None,
    cluster: Cluster = None,
    columns: Mapping[Any, Column] | None = None,
    folds: int = 5,
    seeds: int = 5,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: bool = True,
    on_iteration: OnIteration | None = None,
) -> Comparison:
    """Run several learners on one table, and say which does better, or that they tie.

    Without a truth, each fold's rows are held out in turn. Bins, states and the network come from
    the other rows alone, and are scored by the likelihood of the held-out rows and by how well
    they predict answers hidden in them. With a truth, each learner is fitted on the whole table
    with several seeds, and scored by SHD, arc precision and recall, and KL divergence.

    Args:
        df: The table, which is not changed.
        truth: The network that made the table, if it is known. Other columns are left out.
        learners: A list of learners, or a dict of them by name. They are copied, not changed.
            The default is `[BNGS(), StructuralEM()]`.
        printed: Add BN-GS as the 2004 paper prints it.
        weights: A column's name, or one number a row. They weigh the scores too.
        cluster: As in `fit`. A cluster's rows are held out together.
        columns: Overrides by column name, for every learner.
        folds: The number of folds, without a truth.
        seeds: The number of fits of each learner, with a truth.
        random_state: The seed of the folds, and of each learner that has none of its own.
        n_jobs: The number of processes. It changes nothing but the seconds.
        progress: Whether a bar shows.
        on_iteration: Handed to every fit. If it stops one, KeyboardInterrupt is raised, since
            half a comparison would be unfair.
    """
    for setting, count, least in (("folds", folds, 2), ("seeds", seeds, 1)):
        check_whole(setting, count, least)
        if count > MAX_RUNS:
            raise SettingError(f"{setting} can be at most {MAX_RUNS:,}, not {count:,}")
    seed = secrets.randbelow(2**31) if random_state is None else random_state
    check_whole("random_state", seed, 0)
    named = named_learners(learners, printed)
    columns = shared_columns(named, columns)
    df = as_cases(df, columns, weights)
    preparation = prepare(df, columns=columns, weights=weights, cluster=cluster, discrete=True)
    jobs: list[tuple[int, NDArray[np.intp] | None]]
    if truth is None:
        table = preparation.encode(df, weights=weights)
        tests = split(table.weights, folds, seed, table.clusters)
        jobs = [(0, None), *enumerate(tests, 1)]
    else:
        check_network("truth", truth)
        columns = columns_for(truth, df, preparation, columns)
        jobs = [(run, None) for run in range(seeds)]
    named = {name: learner.clone(columns=columns) for name, learner in named.items()}
    work = partial(_run, named, df, weights, cluster, truth, seed, on_iteration)
    done = run_jobs(work, jobs, random_state=0, n_jobs=n_jobs, title="Compare", progress=progress)
    if len(done) < len(jobs):
        raise KeyboardInterrupt
    scores = pd.DataFrame([row for _, rows in done for row in rows])
    return Comparison(done[0][0], scores, truth, seed)


def _run(
    learners: Mapping[str, Learner],
    df: pd.DataFrame,
    weights: Weights,
    cluster: Cluster,
    truth: Network | None,
    seed: int,
    on_iteration: OnIteration | None,
    job: tuple[int, NDArray[np.intp] | None],
    _: int,
) -> tuple[dict[str, Learner], list[dict[str, Any]]]:
    """Fit every learner once. Only the first run's fits are kept."""
    run, test = job
    train = _rows(df, weights, slice(None) if test is None else np.delete(np.arange(len(df)), test))
    fits = {
        name: timed_fit(learner, *train, seed, run, on_iteration, cluster)
        for name, learner in learners.items()
    }
    scores: dict[str, Mapping[str, Any]] = {}
    if truth is not None:
        for name, fit in fits.items():
            scores[name] = {"seed": fit.seed_, **scores_against(truth, fit.network_)}
    elif test is not None:
        rows, their_weights = _rows(df, weights, test)
        # The finest bins, so that a learner gets credit for all that it can tell.
        finest = max(fits.values(), key=lambda fit: fit.table_.sizes.sum())
        preparation = finest.preparation_
        table = preparation.encode(rows, weights=their_weights, unknown="missing")
        exam = Exam.of(table, np.random.default_rng([seed, run]))
        for name, fit in fits.items():
            own = exam.in_bins_of(fit.network_, fit.data_, rows)
            scores[name] = {"fold": run, **own.scores(fit.network_)}
    found = [
        {
            "learner": name,
            **measured,
            "seconds": fits[name].seconds_,
            "arcs": len(fits[name].network_.arcs),
        }
        for name, measured in scores.items()
    ]
    return {} if run else fits, found


def _rows(
    df: pd.DataFrame, weights: Weights, rows: NDArray[np.intp] | slice
) -> tuple[pd.DataFrame, Weights]:
    if isinstance(rows, slice) or not pd.api.types.is_list_like(weights):
        return df.iloc[rows], weights
    return df.iloc[rows], row_weights(df, weights)[rows]
