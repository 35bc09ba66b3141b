"""Columns and their families, packed into three arrays for the kernels that draw gaps."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bnwidget.arrays import Ints, Singles
from bnwidget.data.skip_rules import gates
from bnwidget.data.variable import Variable
from bnwidget.families.chain import Tilt
from bnwidget.families.model import Family, Model, Table
from bnwidget.families.regressions.basis import SHAPES, Bases
from bnwidget.families.regressions.family import check_affine, check_shapes

# A field marked + is a place in `wholes`, and one marked * a place in `numbers`.
_FIELDS = (
    "states",
    "skip",  # the state "not applicable", or -1
    "heard",  # As a child, it has a say in the rows where its code is below this.
    "first",  # of its terms
    "terms",
    "by_state",  # * [term, state]
    "bins",  # 0 unless it is a measurement
    "bounds",  # *
    "shapes",  # of a measurement, and else its states again
    "mixing",  # * [term, shape]
    "rules",  # + For each condition: a gate, a * to its flags by state, and whether a rule ends.
    "conditions",
    "columns",  # + of its regression, or for each member of its table, the node and its stride
    "width",
    "logits",  # how many its regression has: 1 for a measurement, and 0 for a table
    "slopes",  # * [logit, column or intercept], or the logs of its table
    "spread",  # *
    "links",  # + For itself and each child: the node, and whether it is heard as observed.
    "families",
    "passes",  # to find a measurement's normal: 1 where all is linear
    "exact",  # whether that normal is its very density
    "evidence",  # * [gap, state], or -1
    "leanings",  # * [gap], or -1
    "effects",  # *
)
_NODE = np.dtype([(name, np.int64) for name in _FIELDS])


class Layout(NamedTuple):
    nodes: Any  # a record of `_FIELDS` for each
    wholes: Ints
    numbers: Singles


def columns_only(variables: Sequence[Variable], bases: Bases) -> Layout:
    """Enough to write cells by."""
    return _Packer(variables, bases).packed()


def blankets(
    model: Model,
    bases: Bases,
    heard: Sequence[Sequence[int]],
    evidence: Mapping[int, Singles] = {},
    tilts: Mapping[int, Tilt] = {},
) -> Layout:
    """With each node's own family, and those of its `heard` children.

    Its `evidence` [state, gap] and the leanings of its tilt are for its gaps alone. A blank
    follow-up is drawn after its gate, and so has no say in it.
    """
    packer, variables = _Packer(model.variables, bases), model.variables
    gated, bending = [gates(own) for own in variables], []
    for node, family in enumerate(model.families):
        packer.add_family(node, family)
        bending.append(set(packer.bent_parents(family, model.structure[node])))
    for node, (own, below) in enumerate(zip(packer.nodes, heard, strict=True)):
        links = [x for child in below for x in (child, variables[node].name in gated[child])]
        linear = not any(node in bending[child] for child in below)
        plain = node not in evidence and node not in tilts
        own["links"], own["families"] = packer.whole([node, 0, *links]), 1 + len(below)
        own["passes"], own["exact"] = (2 - linear) * (bool(below) or not plain), linear and plain
        own["evidence"] = packer.number(evidence[node].T) if node in evidence else -1
        own["leanings"] = packer.number(tilts[node].leanings) if node in tilts else -1
        own["effects"] = packer.number(tilts[node].effects) if node in tilts else -1
    return packer.packed()


class _Packer:
    def __init__(self, variables: Sequence[Variable], bases: Bases) -> None:
        self.bases, self.starts = bases, bases.starts.tolist()
        self.wholes: list[int] = []
        self.numbers: list[Any] = []
        self.size = 0
        self.sizes = [len(variable.states) for variable in variables]
        self.names = {variable.name: node for node, variable in enumerate(variables)}
        self.nodes = [self._column(*own) for own in enumerate(variables)]
        self.curves = {
            term: node
            for node, basis in enumerate(bases.columns)
            for term in range(self.starts[node] + basis.straight, self.starts[node + 1])
        }

    def whole(self, values: Sequence[int]) -> int:
        self.wholes += values
        return len(self.wholes) - len(values)

    def number(self, values: Any) -> int:
        self.numbers.append(values)
        self.size += values.size
        return int(self.size - values.size)

    def packed(self) -> Layout:
        nodes = np.array([tuple(own.values()) for own in self.nodes], _NODE)
        numbers = np.concatenate(self.numbers, axis=None, dtype=np.float32)
        return Layout(nodes, np.array(self.wholes, dtype=np.int64), numbers)

    def _column(self, node: int, variable: Variable) -> dict[str, int]:
        basis, states, skip = self.bases[node], self.sizes[node], variable.skip_code
        terms, rules = len(basis.spreads), []
        check_shapes(basis.by_state.shape == (terms, states))
        for rule in variable.skips:
            if all(gate in self.names for gate, _ in rule.conditions):
                for gate, codes in rule.conditions:
                    flags = np.array([k in codes for k in range(self.sizes[self.names[gate]])])
                    rules += [self.names[gate], self.number(flags), 0]
                rules[-1] = 1
        own = dict.fromkeys(_FIELDS, 0) | {
            "states": states,
            "skip": -1 if skip is None else skip,
            "heard": states if skip is None else variable.answers,
            "first": self.starts[node],
            "terms": terms,
            "by_state": self.number(basis.by_state),
            "rules": self.whole(rules),
            "conditions": len(rules) // 3,
        }
        own["shapes"], own["mixing"] = states, own["by_state"]
        if basis.ruler is not None:
            check_shapes(
                basis.mixing.shape == (terms, SHAPES) and len(basis.bounds) < states and terms > 0
            )
            own["bins"], own["bounds"] = len(basis.bounds) + 1, self.number(basis.bounds)
            own["shapes"], own["mixing"] = SHAPES, self.number(basis.mixing)
        return own

    def add_family(self, node: int, family: Family) -> None:
        own = self.nodes[node]
        if isinstance(family, Table):
            shape, strides = family.logs.shape, [1]
            check_shapes(shape == tuple(self.sizes[m] for m in family.members) and not own["bins"])
            for size in shape[:0:-1]:
                strides.insert(0, strides[0] * size)
            members = [x for pair in zip(family.members, strides, strict=True) for x in pair]
            own["columns"], own["width"] = self.whole(members), len(shape)
            own["slopes"] = self.number(family.logs)
            return
        columns, slopes = family.columns.tolist(), family.affine(self.bases)
        check_shapes(len(slopes) == (1 if own["bins"] else own["states"]))
        check_affine(slopes, columns, self.starts[-1])
        if own["bins"]:  # Less its own score, a measurement's regression gives its error.
            columns, slopes = [own["first"], *columns], np.concatenate([[[-1]], slopes], axis=1)
            own["spread"] = self.number(np.array(family.spread))
        own["columns"], own["width"] = self.whole(columns), len(columns)
        own["logits"], own["slopes"] = len(slopes), self.number(slopes)

    def bent_parents(self, family: Family, parents: Iterable[int]) -> Iterable[int]:
        """All but those that a measurement follows in a line."""
        if isinstance(family, Table) or not family.spread:
            return parents
        return (self.curves[term] for term in family.columns.tolist() if term in self.curves)
