"""How a wave depends on the one before: BN-GS on each row beside its partner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from bnwidget.arrays import Floats
from bnwidget.data.skip_rules import renamed
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING, Variable, twins
from bnwidget.dynamic.arcs.borrowing import borrowed_priors
from bnwidget.dynamic.arcs.raking import tilted
from bnwidget.dynamic.arcs.steady import learned
from bnwidget.dynamic.classes.links import conditional
from bnwidget.dynamic.columns import TIME, hidden, tabulate, with_column
from bnwidget.dynamic.monitor import Monitor
from bnwidget.dynamic.panel.people import Pairs
from bnwidget.dynamic.waves import effective
from bnwidget.families.tables.priors import probabilities
from bnwidget.learn.knowledge import Knowledge, spelt_out
from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc
from bnwidget.network.network import Network

_BEFORE = "\0before "


def before(name: str) -> str:
    """The working name of a variable in the wave before."""
    return _BEFORE + name


@dataclass(frozen=True, eq=False)
class Steps:
    """One set of arcs for every step. A table differs by step only where the time is a parent.

    Attributes:
        network: Of the pairs. A constant trait is in it once, under its own name.
        shares: Each step's share of the pairs.
        search: The fit that found the arcs.
    """

    network: Network
    changing: tuple[str, ...]
    constants: tuple[str, ...]
    shares: Floats
    search: Learner

    def parents(self, name: str) -> tuple[str, ...]:
        return tuple(parent for parent in self.network.parents[name] if parent != TIME)

    def table(self, name: str, step: int | None) -> Floats:
        """P(variable | parents) in one step, or in the average step."""
        table, parents = self.network.tables[name], self.network.parents[name]
        if TIME not in parents:
            return table
        shares = self.shares if step is None else np.arange(len(self.shares)) == step
        return np.tensordot(shares, table, (0, parents.index(TIME)))

    @property
    def within(self) -> tuple[Arc, ...]:
        return tuple(arc for arc in self._arcs() if not arc[0].startswith(_BEFORE))

    @property
    def lagged(self) -> tuple[Arc, ...]:
        found = [(a.removeprefix(_BEFORE), b) for a, b in self._arcs() if a.startswith(_BEFORE)]
        return tuple(sorted([*found, *zip(self.constants, self.constants, strict=True)]))

    def _arcs(self) -> list[Arc]:
        return [(parent, name) for name in self.changing for parent in self.parents(name)]


def learn_steps(
    pairs: Pairs, constants: Sequence[str], knowledge: Knowledge, monitor: Monitor
) -> tuple[Steps, dict[str, Variable]]:
    """The steps, and the variables with bins as fine as their tables have room for."""
    changing = tuple(name for name in pairs.after.names if name not in constants)
    table = _side_by_side(pairs, constants)
    search = learned(table, _limits(knowledge, table, pairs.after.names, changing), monitor, True)
    network = search.network_
    variables = _coarsest(pairs.after.variables, network)
    if variables != {variable.name: variable for variable in pairs.after.variables}:
        # A node is a child in one step and a parent in the next, so both need the same bins.
        earlier, later = (rebinned(own, variables) for own in (pairs.before, pairs.after))
        table = _side_by_side(replace(pairs, before=earlier, after=later), constants)
        others = set(product(table.names, table.names)) - set(network.arcs)
        network = learned(table, Knowledge(network.arcs, sorted(others)), monitor).network_
    persistent = [name for name in changing if {before(name)} < set(network.parents[name])]
    tables = {name: _true_to_its_past(network, table, name) for name in persistent}
    network = Network(network.variables.values(), network.parents, {**network.tables, **tables})
    weights = np.bincount(pairs.steps, table.weights, len(pairs.places))
    return Steps(network, changing, tuple(constants), weights / weights.sum(), search), variables


def _true_to_its_past(network: Network, pairs: CodedTable, name: str) -> Floats:
    """A variable's table, tilted to its own transitions as far as their counts demand.

    Most people stay where they were and a few jump far, which a regression's bell curve misses.
    """
    parents = network.parents[name]
    axis, skipped = parents.index(before(name)), network.variables[name].skip_code
    counts = np.moveaxis(tabulate(pairs, [*parents, name]), axis, 0)
    table = np.moveaxis(network.tables[name], axis, 0).copy()
    above, others = counts.sum(axis=-1, keepdims=True), tuple(range(1, len(parents)))
    seen, expected = counts.sum(axis=others), conditional((above * table).sum(axis=others))
    targets = probabilities(seen, borrowed_priors(seen[None], [expected])[0])
    for state in np.flatnonzero(seen.any(axis=1)):
        mix = above[state] / above[state].sum()
        table[state] = tilted(table[state], mix, targets[state], skipped)
    return np.moveaxis(table, 0, axis)


def _side_by_side(pairs: Pairs, constants: Sequence[str]) -> CodedTable:
    """The step's number, the partner's answers, and the row's own.

    Given the partner, a person's rows are taken for independent, so the table has no clusters.
    """
    earlier, later = pairs.before, pairs.after
    names = {name: name if name in constants else before(name) for name in later.names}
    lagged = [v.name for v in later.variables if v.name not in constants and v.copy_of is None]
    codes, numbers = later.codes.copy(), dict(later.numbers)
    for name in constants:
        k = later.names.index(name)
        known = earlier.columns[k] != MISSING
        codes[known, k] = earlier.columns[k, known]
        if name in numbers:
            numbers[name] = np.where(known, earlier.numbers[name], numbers[name])
    earlier = earlier.select(lagged)
    table = CodedTable(
        (*(renamed(variable, names) for variable in earlier.variables), *later.variables),
        np.hstack([earlier.codes, codes]),
        effective(later.weights),
        {before(name): values for name, values in earlier.numbers.items()} | numbers,
    )
    return with_column(table, hidden(TIME, len(pairs.places)), pairs.steps)


def _limits(
    knowledge: Knowledge, table: CodedTable, names: Sequence[str], changing: Sequence[str]
) -> Knowledge:
    """The user's limits within the later wave, and no arc back in time."""
    past = [name for name in table.names if name not in changing]
    # Arcs among the partner's answers serve only to repair their gaps.
    gappy = {n for n, own in zip(table.names, table.columns, strict=True) if MISSING in own}
    barred = [(str(a), str(b)) for a, b in knowledge.forbidden]
    barred += [(a, str(root)) for root in knowledge.roots for a in names if a != str(root)]

    def later(arcs: Iterable[tuple[object, object]]) -> list[Arc]:
        return [(str(a), str(b)) for a, b in arcs if str(b) in changing]

    return Knowledge(
        required=later(knowledge.required),
        forbidden=[
            *later(spelt_out(knowledge, names).forbidden),
            *((before(a), b) for a, b in later(barred) if before(a) in past),
        ],
        max_parents=knowledge.max_parents,
        first=past,
        roots=[name for name in past if name not in gappy],
    )


def _coarsest(variables: Sequence[Variable], network: Network) -> dict[str, Variable]:
    """Each variable with the fewest bins that it, its last value or a copy has in the network."""
    found = {}
    for group in twins(variables):
        nodes = [name for v in group for name in (v.name, before(v.name)) if name in network.nodes]
        coarse = min((network.variables[node] for node in nodes), key=lambda v: len(v.states))
        for variable in group:
            found[variable.name] = variable
            if lost := len(variable.states) - len(coarse.states):
                found[variable.name] = replace(
                    variable,
                    states=coarse.states,
                    edges=coarse.edges,
                    gap_code=variable.gap_code - lost * (variable.gap_code > 0),
                    skips=tuple(replace(skip, code=skip.code - lost) for skip in variable.skips),
                )
    return found


def rebinned(table: CodedTable, variables: dict[str, Variable]) -> CodedTable:
    """The table under variables whose edges are some of its own."""
    codes = table.codes.copy()
    for k, old in enumerate(table.variables):
        if (new := variables[old.name]) != old:
            codes[:, k] = old.codes_in(new)[codes[:, k]]
    return replace(table, variables=tuple(variables[name] for name in table.names), codes=codes)
