"""How two graphs differ, one pair of nodes at a time."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc, cpdag
from bnwidget.network.network import Network

Graph = Network | Iterable[Arc]
Mistake = Literal["extra", "missing", "reversed", "undecided", "overdecided"]
Agreement = Literal["shared", "equivalent", "reversed", "differing"]


class Join(NamedTuple):
    """A graph's arc between two nodes.

    It is `compelled` if every equivalent graph has it; or, of a fit, if its link is decided.
    """

    arc: Arc
    compelled: bool


def arcs_of(graph: Graph) -> tuple[Arc, ...]:
    return graph.arcs if isinstance(graph, Network) else tuple(graph)


def joins(graph: Graph) -> dict[frozenset[str], Join]:
    arcs = arcs_of(graph)
    directed = cpdag(arcs).directed
    return {frozenset(arc): Join(arc, arc in directed) for arc in arcs}


def decided_joins(fit: Learner) -> dict[frozenset[str], Join]:
    """A fit's arcs, with only those directions that hold up under resampling."""
    own = (
        Join((link.source, link.target), link.decided) for link in fit._links() if link.in_network
    )
    return {frozenset(join.arc): join for join in own}


def mistake(ours: Join | None, true: Join | None) -> Mistake | None:
    """Where the two CPDAGs differ. An arc can point as the true one does and still be wrong.

    It is "undecided" if only the truth compels its direction, and "overdecided" if only we do.
    """
    if ours is None or true is None:
        return "extra" if ours else "missing" if true else None
    if ours.compelled != true.compelled:
        return "overdecided" if ours.compelled else "undecided"
    return "reversed" if ours.compelled and ours.arc != true.arc else None


def agreement(ours: Join, theirs: Join | None) -> Agreement:
    """Opposite arcs are "equivalent" unless both graphs compel their own."""
    if theirs is None:
        return "differing"
    if ours.arc == theirs.arc:
        return "shared"
    return "reversed" if ours.compelled and theirs.compelled else "equivalent"


def wrong_arcs(learned: Graph, truth: Graph) -> dict[Mistake, list[Arc]]:
    """The arcs of each kind of mistake, pointing as they were learned unless they are missing."""
    ours, true = joins(learned), joins(truth)
    found: dict[Mistake, list[Arc]] = {kind: [] for kind in get_args(Mistake)}
    for pair, join in (true | ours).items():
        if kind := mistake(ours.get(pair), true.get(pair)):
            found[kind].append(join.arc)
    return found
