"""What must be adjusted for, under each way that an exposure's undecided links could point.

Whatever the rest of the graph, an exposure's parents block every back door (Pearl 2009). So only
its own links need be tried both ways (Maathuis, Kalisch and Bühlmann 2009).
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from bnwidget.answers.links import is_shaky
from bnwidget.arrays import Flags
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import twins
from bnwidget.learn.knowledge import Knowledge, spelt_out
from bnwidget.learn.result import Link
from bnwidget.network.structure import Adjacency

# A link that the network lacks is still reckoned with if this share of resamples has it.
DOUBTFUL_PRESENCE = 0.3
_MOST_OPTIONAL = 10


class Orientations:
    """`open` lists the exposure's neighbours that may be its parents or not, and could matter.

    A set of `parents` is a choice among those. `drawn` is the network's own, but for the outcome.
    Knowledge leaves no path from the exposure to an `earlier` column, or to it from a `later` one.
    """

    def __init__(
        self,
        links: Iterable[Link],
        knowledge: Knowledge | None,
        table: CodedTable,
        exposure: str,
        outcome: str,
    ) -> None:
        self.exposure, self.outcome = exposure, outcome
        alias = _aliases(table, exposure, outcome)
        links = [
            replace(link, source=alias[link.source], target=alias[link.target])
            for link in links
            if (link.in_network or link.presence >= DOUBTFUL_PRESENCE)
            and alias[link.source] != alias[link.target]
        ]
        names = list(dict.fromkeys(alias.values()))
        allowed, numbers = np.ones((len(names),) * 2, np.bool_), {n: k for k, n in enumerate(names)}
        for arc in spelt_out(knowledge or Knowledge(), table.names).forbidden:
            if set(arc) <= numbers.keys():
                allowed[numbers[str(arc[0])], numbers[str(arc[1])]] = False
        self.possible: nx.DiGraph[str] = nx.DiGraph()
        self.sure: nx.DiGraph[str] = nx.DiGraph()
        for graph in (self.possible, self.sure):
            graph.add_nodes_from(names)
        self.in_network = {(link.source, link.target) for link in links if link.in_network}
        self.shaky = {(link.source, link.target) for link in links if is_shaky(link)}
        for a, b, decided in ((link.source, link.target, link.decided) for link in links):
            self.possible.add_edge(a, b)
            if decided and (a, b) in self.in_network:
                self.sure.add_edge(a, b)
            elif not decided and allowed[numbers[b], numbers[a]]:
                self.possible.add_edge(b, a)
        number = numbers[exposure]
        self.earlier = {names[n] for n in np.flatnonzero(~_reached(allowed, number))}
        self.later = {names[n] for n in np.flatnonzero(~_reached(allowed.T, number))}
        self.causes = nx.ancestors(self.sure, exposure)
        others = self.possible.subgraph(set(names) - {exposure}).to_undirected()
        # If arcs that meet at the exposure are wrong, a link between their sources was missed.
        others.add_edges_from(combinations([a for a, b in self.shaky if b == exposure], 2))
        self.distances = nx.single_source_shortest_path_length(others, outcome)
        entering = set(self.possible.predecessors(exposure)) - nx.descendants(self.sure, exposure)
        free = {n for n in entering if self.possible.has_edge(exposure, n)} - self.causes
        self.fixed = entering - free
        self.open = sorted(free & self.distances.keys())
        self.drawn = frozenset(n for n in self.open if (n, exposure) in self.in_network) - {outcome}

    def parents(self, chosen: Iterable[str]) -> set[str]:
        """With the fixed ones, and the neighbours that would otherwise close a cycle."""
        parents = self.fixed | set(chosen)
        above = set().union(*(nx.ancestors(self.sure, parent) for parent in parents))
        return parents | above.intersection(self.open)

    def reversed(self, chosen: Iterable[str]) -> bool:
        """Whether the outcome then comes first, so that the exposure cannot change it."""
        parents = self.parents(chosen)
        return self.outcome in self.earlier | parents or any(
            nx.has_path(self.sure, self.outcome, parent) for parent in parents
        )

    def affected(self, chosen: Iterable[str]) -> set[str]:
        """All that the exposure may then change."""
        before = self.parents(chosen) | self.causes
        return nx.descendants(self.possible.subgraph(set(self.possible) - before), self.exposure)

    def adjusted(self, chosen: Collection[str]) -> list[str]:
        """The parents, and some columns that the exposure cannot change.

        Those are the outcome's other causes, and what knowledge puts first. They add precision, and
        stand in for arcs into the exposure that were too weak to find. What knowledge puts later
        is left out, since a weak arc could only make it a mediator.
        """
        parents, affected = self.parents(chosen), self.affected(chosen)
        between = affected & nx.ancestors(self.possible, self.outcome) | {self.outcome}
        causes = {cause for node in between for cause in self.possible.predecessors(node)}
        barred = affected | parents | nx.descendants(self.sure, self.outcome)
        after = nx.descendants(self.possible.subgraph(set(self.possible) - parents), self.outcome)
        optional = (
            (causes - after - self.later | self.earlier) - barred - {self.exposure, self.outcome}
        )
        nearest = sorted(optional, key=lambda node: (self.distances.get(node, np.inf), node))
        return sorted(parents.union(nearest[:_MOST_OPTIONAL]))


def _aliases(table: CodedTable, exposure: str, outcome: str) -> dict[str, str]:
    """Equal columns are one node, under the name that the question uses."""
    aliases: dict[str, str] = {}
    for group in twins(table.variables):
        names = [variable.name for variable in group]
        aliases |= dict.fromkeys(names, next(n for n in (exposure, outcome, *names) if n in names))
    return aliases | {outcome: outcome}


def _reached(allowed: Adjacency, start: int) -> Flags:
    """Where the arcs that knowledge allows could lead from a column."""
    reached: Flags = np.arange(len(allowed)) == start
    while (further := reached | allowed[reached].any(axis=0)).sum() > reached.sum():
        reached = further
    return reached
