"""The whole model: each column as its network predicts it, corrected by all the other columns.

A sparse network leaves out many weak associations, which together matter. So each column has one
more regression, of the same kind as the network's own, on what the network gets wrong.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

import numpy as np

from bnwidget.answers.imputation.design import effects, in_blocks
from bnwidget.arrays import Floats, Rows, Singles
from bnwidget.data.skip_rules import follow_ups, gates_first
from bnwidget.data.table import CodedTable
from bnwidget.families.mixed.drawing import told
from bnwidget.families.mixed.layout import Layout, blankets
from bnwidget.families.model import Family, Model, Table
from bnwidget.families.regressions.basis import Bases, Cells
from bnwidget.learn.result import Correction, Learned
from bnwidget.network.network import Network
from bnwidget.network.ordering import elimination_order

_CHEAP_CELLS = 30_000  # of exact inference, a row
_PROBED_ROWS = 5


class WholeModel(Model):
    """Nodes are numbered by name, as in learning.

    A correction is learned on the rows that answered. Where a column's gaps follow its own answers,
    `tilts[node]` leads from those rows to the blank ones, or to everyone if the column is `unread`.
    """

    def __init__(self, result: Learned, bases: Bases, unread: Collection[str] = ()) -> None:
        variables = sorted(result.preparation.variables, key=lambda variable: variable.name)
        self.names, self.bases, self.result = [v.name for v in variables], bases, result
        number, network = {name: node for node, name in enumerate(self.names)}, result.network
        structure = tuple(tuple(number[p] for p in network.parents[name]) for name in self.names)
        regressions: dict[int, Family] = {own.child: own for own in result.regressions}
        families = [
            regressions.get(node) or Table.of(node, structure[node], network.tables[name])
            for node, name in enumerate(self.names)
        ]
        super().__init__(variables, structure, families)
        self.selections = {number[s.column]: s for s in result.selections or () if s.corrected}
        self.tilts: dict[int, Floats] = {
            node: own.for_everyone() if own.column in unread else own.effects
            for node, own in self.selections.items()
        }
        below = follow_ups(variables)
        self.follow_ups = [{number[other] for other in below[name]} for name in self.names]
        # Gates come last but for their follow-ups, which then obey them.
        ruled = [number[v.name] for v in gates_first(variables)]
        self.order = sorted(
            ruled, key=lambda n: bool(self.follow_ups[n]) or variables[n].skip_code is not None
        )

    @cached_property
    def alone(self) -> Layout:
        """Each node under its parents only."""
        return blankets(self, self.bases, [()] * len(self.names))

    @cached_property
    def among_children(self) -> Layout:
        """A gate's follow-ups would only repeat its present value, so they have no say here."""
        pairs = zip(self.children, self.follow_ups, strict=True)
        return blankets(
            self, self.bases, [[c for c in own if c not in mute] for own, mute in pairs]
        )

    def near(self, node: int) -> set[int]:
        """The node and its Markov blanket."""
        return {
            m for child in (node, *self.children[node]) for m in (child, *self.structure[child])
        }

    def network_answer(self, cells: Cells, rows: Rows, node: int) -> tuple[Singles, float]:
        """Given the rest of each row: a measurement's mean [1, row], or logits [state, row]."""
        found = in_blocks(partial(told, self.among_children, cells, node), rows)
        if self.bases[node].ruler is not None:
            return found[:1], float(np.median(found[1])) if len(rows) else 1.0
        if (skipped := self.variables[node].skip_code) is not None:
            found[skipped] = found.min(axis=0)
        return found - found.max(axis=0), 0

    def corrected(
        self, correction: Correction, answer: Singles, cells: Singles, rows: Rows
    ) -> Singles:
        matrix = correction.regression.affine(self.bases)
        found = in_blocks(partial(effects, matrix, correction.terms, cells), rows)
        return correction.trust * answer + found

    @cached_property
    def tables(self) -> Network:
        """The network with its nodes by number, and a floor under every probability."""
        network = self.result.network
        tables = {name: (t + 1e-9) / (1 + 1e-9 * t.shape[-1]) for name, t in network.tables.items()}
        return Network([network.variables[name] for name in self.names], network.parents, tables)

    def is_exact_on(self, table: CodedTable) -> bool:
        """Whether it is all tables, and exact inference is cheap on the rows with most gaps."""
        if self.result.regressions:
            return False
        gaps, sizes = table.codes < 0, table.sizes.tolist()
        families: Sequence[Sequence[int]] = [(*p, node) for node, p in enumerate(self.structure)]
        hardest = gaps[np.argsort(-gaps.sum(axis=1), kind="stable")[:_PROBED_ROWS]]
        scopes = ([[m for m in family if row[m]] for family in families] for row in hardest)
        return all(elimination_order(own, sizes).cells <= _CHEAP_CELLS for own in scopes)
