"""Each link's presence, direction, sign and size, by searching again on resamples of repairs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np

from bnwidget.answers.resampling import Vote, count_votes, kept_rows, leanings
from bnwidget.answers.sizes import Sizes
from bnwidget.answers.twins import in_turn, interchangeable
from bnwidget.data.skip_rules import gates
from bnwidget.families.scorer import Scorer
from bnwidget.learn.knowledge import Knowledge
from bnwidget.learn.learner import Learner
from bnwidget.learn.loop import State
from bnwidget.learn.problem import SAMPLE_ROWS, Problem
from bnwidget.learn.repair.blanket import BlanketRepair
from bnwidget.learn.repair.informative import InformativeRepair
from bnwidget.learn.result import Link
from bnwidget.learn.search.adjuster import Search
from bnwidget.learn.search.schedule import Pace
from bnwidget.network.graph import Arc
from bnwidget.network.structure import Structure
from bnwidget.parallel import run_jobs

# A direction is decided if its link has this presence, and this share of resamples agree.
DECIDED_PRESENCE, DECIDED_DIRECTION = 0.75, 0.9
# Without kicks, each resample would stay with the fit's own directions, and so seem sure of them.
_PACE = Pace(0, 2, exploring_sweeps=0, finishing_sweeps=2, kicks=4, most_kicks=44, plain=True)
_INDUCED = 3.0  # nats
_BURN_IN = 4  # repairs


def resample_count(rows: int) -> int:
    """A long table's fit explores only a sample, so it leaves time for fewer searches of all."""
    return 20 if rows <= 2 * SAMPLE_ROWS else 10


def find_links(fit: Learner, n_jobs: int | None) -> tuple[Link, ...]:
    """See `Learner.links`."""
    rng = np.random.default_rng(fit.seed_)
    problem, own = Problem.of(fit.table_, fit.knowledge, rng), fit.network_.arcs
    structure, repair = problem.structure(own), BlanketRepair(problem, 3)
    state = State(repair.fill(problem.sample_rows, rng)[0], structure)
    for _ in range(_BURN_IN):
        state, _ = repair(state, rng)
    if any(selection.corrected for selection in fit.result_.selections or ()):
        state, _ = InformativeRepair(repair)(replace(state, has_shape=True), rng)
    sizes, search = Sizes(problem, state.chain), Search(problem, 1, None, _PACE)
    state = search.finishing_from(state.chain, structure)
    state, _ = repair(replace(state, wants_all_rows=True), rng)
    graphs = run_jobs(
        partial(_search_again, search, state),
        range(count := resample_count(fit.n_rows_)),
        random_state=fit.seed_,
        n_jobs=n_jobs,
        title="Links",
        progress=fit.progress,
        threads=True,
    )
    if len(graphs) < count:
        raise KeyboardInterrupt
    rules = _rules(problem, fit.knowledge or Knowledge())
    groups = interchangeable(problem, structure)
    votes = count_votes(own, [in_turn(arcs, groups, k) for k, arcs in enumerate(graphs)])
    return wary_of_triangles([_link(problem, structure, vote, rules, sizes) for vote in votes])


def wary_of_triangles(links: Sequence[Link]) -> tuple[Link, ...]:
    """Only a rule decides an arc into a corner of a triangle.

    A direction is read from a link that is absent. Where columns are closely knit, two paths often
    cancel and hide a link, in every resample alike.
    """
    graph = nx.Graph((own.source, own.target) for own in links if own.presence > DECIDED_PRESENCE)
    corners = {node for node in graph if nx.triangles(graph, node)}
    return tuple(
        replace(own, decided=False) if own.target in corners and not own.rule else own
        for own in links
    )


def is_shaky(link: Link) -> bool:
    """Whether the resamples agree on its direction, and only a triangle leaves it undecided."""
    return _holds_up(link) and not link.decided


def _holds_up(vote: Vote | Link) -> bool:
    return vote.presence > DECIDED_PRESENCE and vote.direction > DECIDED_DIRECTION


def _search_again(search: Search, state: State, _: int, seed: int) -> list[Arc]:
    rng, problem = np.random.default_rng(seed), search.problem
    rows, weights = kept_rows(problem.table, rng)
    chain = problem.families.draw(state.chain.take(rows, weights), state.structure, 1, rng)
    state = replace(state, chain=chain)
    while not state.settled:
        state = search(state, rng)[0]
    scorer, structure = state.memory.judge or problem.families.score(chain), state.structure
    return leanings(problem, structure, partial(_collide, scorer, structure))


def _collide(scorer: Scorer, structure: Structure, early: int, late: int, child: int) -> bool:
    """Whether two parents tell more of each other once their child is known.

    A regression may fit better one way round for its shape alone, which says nothing of causes.
    """
    if not scorer.regressions:  # Tables score equivalent graphs alike.
        return True
    wanted, shares = np.arange(len(structure)) == early, np.ones(len(structure))
    apart, together = (
        scorer.prospects(late, given, wanted, shares)[early]
        for given in (structure[late], (*structure[late], child))
    )
    return bool(together > apart + _INDUCED)


def _rules(problem: Problem, knowledge: Knowledge) -> dict[Arc, str]:
    """Why each required arc is so."""
    stated, rules = {(str(a), str(b)) for a, b in knowledge.required}, {}
    for a, b in np.argwhere(problem.constraints.required).tolist():
        arc = problem.names[a], problem.names[b]
        ruled = arc[0] in gates(problem.table.variables[b])
        rules[arc] = "required" if arc in stated else "skip rule" if ruled else "copy"
    return rules


def _link(
    problem: Problem, structure: Structure, vote: Vote, rules: dict[Arc, str], sizes: Sizes
) -> Link:
    a, b = problem.names.index(vote.source), problem.names.index(vote.target)
    if b in structure[a]:
        a, b, vote = b, a, Vote(vote.target, vote.source, vote.presence, 1 - vote.direction)
    rule = rules.get((vote.source, vote.target), "")
    if rule == "copy":  # Nothing can tell which of two equal columns is the original.
        vote = vote._replace(direction=0.5)
    elif not rule and not problem.constraints.allowed[b, a]:
        rule, vote = "direction from knowledge", vote._replace(direction=1.0)
    decided = _holds_up(vote) or rule not in ("", "copy")
    sign, size = sizes(a, b, [parent for parent in structure[b] if parent != a])
    return Link(*vote, decided, sign, size, rule, a in structure[b])
