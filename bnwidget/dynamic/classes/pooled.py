"""The default transfer variables: one set of classes, learned from every slice at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from bnwidget.arrays import Floats
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.dynamic.arcs.borrowing import borrowed_priors
from bnwidget.dynamic.arcs.steady import search
from bnwidget.dynamic.classes.links import (
    Classes,
    Link,
    class_distances,
    conditional,
    least_movement,
)
from bnwidget.dynamic.classes.merging import mergers
from bnwidget.dynamic.classes.sampler import marginal, star
from bnwidget.dynamic.classes.sizes import Rules, Trial, Trials, likeliest
from bnwidget.dynamic.classes.traits import by_traits
from bnwidget.dynamic.columns import (
    LEAVING,
    TIME,
    Parents,
    hidden,
    only_observed,
    stack,
    tabulate,
    with_column,
    with_time,
)
from bnwidget.dynamic.monitor import Monitor
from bnwidget.dynamic.results import DISTINCT, NOT_DISTINCT, SizeScore
from bnwidget.families.tables.priors import probabilities
from bnwidget.families.tables.scores import bic, log_likelihood
from bnwidget.learn.knowledge import Knowledge

# Classes are well separated when a row's answers leave this little doubt about its class (OEA).
SEPARATED = 0.95
# A star can blur such classes until arcs take the rest of the dependence off it.
_PROMISING = 0.9
_MOST_DISTINCT = 12
# In standard errors. The best of a dozen noisy fits is often two or three ahead by luck alone.
_CLEARLY = 4
# In nats a row. A class that merely copies one column does about as well as arcs from that column.
_LEAST_LEAD = 0.05
# A small table's classes are drawn several times over, until it has about this many cells.
_DRAWN_CELLS, _MOST_DRAWS = 400_000, 8


@dataclass(frozen=True, eq=False)
class _Choice:
    trial: Trial
    parents: Parents
    scores: Sequence[SizeScore]
    note: str
    distinct: bool = True


def pooled_classes(
    waves: Sequence[CodedTable], fixed: Sequence[str], rules: Rules, monitor: Monitor
) -> Classes:
    """Each slice gets one transfer variable: the class in which its rows leave it."""
    # Fixed traits carry over by themselves, so no class is spent on them.
    names = [name for name in waves[0].names if name not in fixed] or waves[0].names
    values = with_time([wave.select(names) for wave in waves])
    trials = Trials(values.as_categories(), rules, monitor)
    choice = _choose(trials, values)
    # A row with gaps says little of its class, and must then take after its own slice.
    gappy = (trials.table.codes == MISSING).any()
    by_slice = {LEAVING: (TIME,)} if gappy else {}
    sampler = trials.on_every_row(choice.trial, {**choice.parents, **by_slice})
    size, ends = choice.trial.score.states, np.cumsum([len(wave.codes) for wave in waves])
    draws = []
    for _ in range(
        int(np.clip(_DRAWN_CELLS // trials.table.codes.size, 1, _MOST_DRAWS if size > 1 else 1))
    ):
        sampler.sweep()
        draws.append(sampler.labels)
    # The largest class is number 1.
    rank = np.argsort(np.argsort(-np.bincount(np.ravel(draws), minlength=size), kind="stable"))
    drawn = [
        [with_column(wave, hidden(LEAVING, size), labels) for labels in own]
        for wave, own in zip(waves, np.split(rank[draws], ends[:-1], axis=1), strict=True)
    ]
    for_tables = tuple(stack(own, 1 / len(own)) for own in drawn)
    given_class = choice.distinct and size > 1
    carried = [n for n, own in choice.parents.items() if LEAVING in own and n not in fixed]
    counts = np.array([tabulate(table, [LEAVING]) for table in for_tables])
    # Shares that differ by no more than chance are drawn together, or noise would show as flows.
    sizes = probabilities(counts, borrowed_priors(counts, [marginal(counts)]))
    origin, sizes = by_traits(for_tables, fixed, sizes) if fixed else (None, sizes)
    return Classes(
        links=_links(for_tables, sizes, choice),
        for_arcs=tuple(own[0] for own in drawn) if given_class else tuple(waves),
        for_tables=for_tables,
        carried=() if choice.distinct or size == 1 else tuple(carried),
        shared=True,
        note=choice.note,
        origin=origin,
    )


def _links(slices: Sequence[CodedTable], sizes: Floats, choice: _Choice) -> tuple[Link, ...]:
    distances = class_distances(stack(slices), LEAVING)
    steps = [conditional(least_movement(*pair, distances)) for pair in pairwise(sizes)]
    classes = tuple(range(1, len(distances) + 1))
    return tuple(
        Link(classes, table, tuple(choice.scores), (choice.trial.trace,))
        for table in [sizes[0], *steps]
    )


def _choose(trials: Trials, values: CodedTable) -> _Choice:
    """Distinct groups if the data hold some, and otherwise classes that summarise the rows.

    A star explains any dependence by more classes, so it would split a true class along each arc
    inside it. Hence classes count as groups only if they still help once arcs are allowed.
    """
    rules, names = trials.rules, only_observed(values).names
    stars = trials.stars(star(names), trials.sizes)
    if rules.states in ("bic", "oea") or trials.monitor.stopped:
        best = trials.chosen(stars)
        note = f"The number of classes is that with the best {str(rules.states).upper()}."
        scores = [trial.score for trial in stars]
        return _Choice(best, star(names), scores, "" if trials.monitor.stopped else note)

    candidates = _at_elbows(trials, stars, names) if trials.thrifty else stars
    stars = sorted({t.score.states: t for t in [*stars, *candidates]}.values(), key=_size)
    arcs_alone, simplest = _with_arcs(trials, None), trials.simplest(stars)
    mixed = [
        _with_arcs(trials, trial)
        for trial in candidates
        if 1 < _size(trial) <= _MOST_DISTINCT
        and (trial.score.oea >= _PROMISING or trial is simplest)
        and not trials.monitor.stopped
    ]
    best, plainest = _best_by_bic(mixed or [arcs_alone]), _best_by_bic(stars)
    held_out = {trial.score.states: trial.score.held_out for trial in [arcs_alone, *mixed]}
    scores = [replace(t.score, with_arcs=held_out.get(t.score.states)) for t in stars]
    star_suffices = best.score.states == plainest.score.states and not _linked(
        best.network.parents, names
    )
    if (
        best.score.bic > arcs_alone.score.bic + _LEAST_LEAD
        and trials.lead(best, arcs_alone) > 2
        and trials.lead(likeliest([arcs_alone, *stars]), best) < 2
        # Measurements that share one cause are fitted by a star too, in slices of a continuum.
        and (best.score.oea >= SEPARATED or (star_suffices and not values.numbers))
    ):
        trace = next(t.trace for t in stars if t.score.states == best.score.states)
        return _Choice(replace(best, trace=trace), best.network.parents, scores, DISTINCT)

    linked = _linked(arcs_alone.network.parents, names)
    if any(v.scale != "category" and v.name not in linked for v in values.variables):
        # Values show ties that are too weak for a table of bins.
        fit = search(values, Knowledge(), trials.monitor, rough=True)
        linked += _linked(fit.network_.parents, names)
    if not linked:
        note = (
            "The data show no dependence between the variables, so no class carries anything over."
        )
        return _Choice(stars[0], star(()), scores, note)
    # Many weak ties can escape every arc, and still show in a class.
    linked = sorted({*linked, *_told_by(trials, plainest, names)})
    # Of the sizes that predict equally well, the largest carries most over to the next slice.
    top, patterns = likeliest(stars), _typical_patterns(trials, arcs_alone, linked)
    fitting = [t for t in stars if trials.lead(top, t) < _CLEARLY and t.score.states <= patterns]
    chosen = (fitting or [trials.simplest(stars)])[-1]
    return _Choice(chosen, star(linked), scores, NOT_DISTINCT, distinct=False)


def _best_by_bic(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.score.bic)


def _size(trial: Trial) -> int:
    return trial.score.states


def _at_elbows(trials: Trials, stars: Sequence[Trial], names: Sequence[str]) -> list[Trial]:
    """Stars of the two likeliest numbers of groups, where not every number can be tried.

    Joining the parts of one group loses little, and joining two groups suddenly much more.
    """
    finest = next((trial for trial in stars if _size(trial) > _MOST_DISTINCT), stars[-1])
    table = with_column(trials.fitted, hidden(LEAVING, _size(finest)), finest.labels)
    path = list(mergers([tabulate(table, [LEAVING, name]) for name in names]))[::-1]
    losses = np.diff([merger.likelihood for merger in path]) + 1
    jumps = (losses[:-1] / losses[1:])[: _MOST_DISTINCT - 1]
    found = [
        trials.run(star(names), int(k) + 2, path[k + 1].groups[finest.labels])
        for k in np.argsort(-jumps)[:2]
    ]
    return found if _size(finest) > _MOST_DISTINCT else [*found, finest]


def _with_arcs(trials: Trials, trial: Trial | None) -> Trial:
    """A star's classes, or none, refitted together with arcs between the variables."""
    size, table = 1, trials.fitted
    if trial is not None:
        size = trial.score.states
        table = with_column(table, hidden(LEAVING, size), trial.labels)
    parents = search(table, Knowledge(), trials.monitor, rough=True).network_.parents
    trials.monitor.step(f"arcs beside {size} classes" if trial else "arcs alone")
    return trials.run(parents, size, trial.labels if trial else None)


def _linked(parents: Parents, names: Sequence[str]) -> list[str]:
    """The variables that have an arc to or from another."""
    ends = {end for name in names for p in parents[name] if p in names for end in (p, name)}
    return [name for name in names if name in ends]


def _told_by(trials: Trials, trial: Trial, names: Sequence[str]) -> list[str]:
    """The variables that a star's classes say something about."""
    table = with_column(trials.fitted, hidden(LEAVING, trial.score.states), trial.labels)
    families = {name: tabulate(table, [LEAVING, name]) for name in names}
    return [name for name, counts in families.items() if bic(counts) > bic(counts.sum(axis=0))]


def _typical_patterns(trials: Trials, trial: Trial, names: Sequence[str]) -> float:
    """About how many different rows are common: the exponential of their entropy."""
    entropy = 0.0
    for name in names:
        counts = tabulate(trials.fitted, [*trial.network.parents[name], name])
        entropy -= log_likelihood(counts) / max(float(counts.sum()), 1)
    return math.ceil(math.exp(min(entropy, 20)))
