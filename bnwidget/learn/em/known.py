"""The families of a structure that is given, hidden parents included."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans, vq

from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.families.chain import Pool
from bnwidget.families.regressions.basis import Bases
from bnwidget.learn.em.steps import ExactExpectation, expectation_step
from bnwidget.learn.loop import State
from bnwidget.learn.problem import Problem
from bnwidget.network.network import Network
from bnwidget.network.structure import Structure, children, ordering

_REPAIRS, _REPAIRS_IF_HIDDEN = 8, 40


def known_network(problem: Problem, structure: Structure, rng: Generator) -> Network:
    """Gibbs repairs of a long table begin on a sample of it, as a learner's do."""
    repair = expectation_step(problem, 1)
    exact = isinstance(repair, ExactExpectation)
    rows = None if exact else problem.sample_rows
    table, (chain, _) = problem.table.take(slice(rows)), repair.fill(rows, rng)
    below, counted = children(structure), problem.table.columns[:, problem.table.weights > 0]
    hidden = [
        n for n in reversed(ordering(structure)) if below[n] and (counted[n] == MISSING).all()
    ]
    if hidden:
        chain.adopt(problem.families.fill(_with_guesses(table, below, hidden, rng), 0, rng))
        chain.pool = Pool(chain.codes, chain.weights, np.arange(len(chain.weights)))
    state = State(chain, structure)
    if not exact:  # which runs until it settles as it finishes
        for left in reversed(range(_REPAIRS_IF_HIDDEN if hidden else _REPAIRS)):
            state, _ = repair(replace(state, wants_all_rows=not left), rng)
    return problem.network(structure, repair.finish(state, rng))


def _with_guesses(
    table: CodedTable, below: Structure, hidden: list[int], rng: Generator
) -> CodedTable:
    """Start each hidden column as clusters of its children. From a random start EM never moves."""
    bases, codes = Bases.of(table), table.codes.copy(order="F")
    terms = bases.terms(table, np.maximum(table.columns, 0))
    for node, own in enumerate(table.columns):
        terms[bases.span(node), own == MISSING] = 0
    for node in hidden:
        starts = [(bases.starts[child], bases[child].responses) for child in below[node]]
        points = terms[[0, *(start + k for start, count in starts for k in range(count))]].T
        head = points[: np.count_nonzero(table.weights)][:5000]
        states = min(table.variables[node].answers, len(head))
        centres, _ = kmeans(head, states, seed=rng)
        # Along the first child, so that a hidden rating's states are in some order.
        codes[:, node] = vq(points, centres[np.argsort(centres[:, :2].sum(axis=1))])[0]
        terms[bases.span(node)] = bases[node].by_state.take(codes[:, node], axis=1)
    return replace(table, codes=codes)
