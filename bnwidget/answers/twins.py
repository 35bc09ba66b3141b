"""Columns that agree wherever both were answered, and so could each own the other's arcs.

A search stays with whichever of them chance gave the arcs to, and would seem sure of it.
"""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from bnwidget.families.tables.counts import count
from bnwidget.learn.problem import Problem
from bnwidget.network.graph import Arc
from bnwidget.network.structure import Structure, pairs

_FEWEST_UNUSUAL = 10  # rows. Two columns that nearly always give one answer can agree by luck.


def interchangeable(problem: Problem, structure: Structure) -> list[list[str]]:
    """The groups of linked columns that neither the rows nor the knowledge tell apart."""
    table, limits = problem.table, problem.constraints

    def alike(a: int, b: int) -> bool:
        cells = count(table.columns, table.weights, table.sizes, [a, b])
        if max((cells > 0).sum(axis=axis).max() for axis in (0, 1)) > 1:
            return False
        swap = np.arange(len(structure))
        swap[[a, b]] = b, a
        return cells.sum() - cells.max() >= _FEWEST_UNUSUAL and all(
            np.array_equal(arcs, arcs[np.ix_(swap, swap)])
            for arcs in (limits.allowed, limits.required)
        )

    graph = nx.Graph([arc for arc in pairs(structure) if alike(*arc)])
    return [[table.names[node] for node in sorted(own)] for own in nx.connected_components(graph)]


def in_turn(arcs: Sequence[Arc], groups: Sequence[Sequence[str]], turn: int) -> list[Arc]:
    """The arcs, with each group's names moved on by so many places."""
    moved = {name: own[(k + turn) % len(own)] for own in groups for k, name in enumerate(own)}
    return [(moved.get(a, a), moved.get(b, b)) for a, b in arcs]
