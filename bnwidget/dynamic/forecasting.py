"""From rows in one slice to their classes, and to their answers in the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bnwidget.data.labels import listing
from bnwidget.data.table import encode_rows, named_columns, variable_columns
from bnwidget.data.variable import MISSING, Codes, Unknown
from bnwidget.dynamic.results import Slice, Transfer
from bnwidget.dynamic.unrolling import nodes_of, one_step
from bnwidget.errors import DataError
from bnwidget.network import estimates
from bnwidget.network.network import Network

if TYPE_CHECKING:
    from bnwidget.dynamic.transfer_dbn import TransferDBN

# Each table has the class as one more parent, so a row costs more than in a static network.
_SAMPLING = estimates.Sampling(effort=16)


def chances(network: Network, codes: Codes, nodes: Sequence[str]) -> dict[str, pd.DataFrame]:
    """P(node | row), with the `attrs` of a query: a row that is dear to answer is sampled."""
    found = {}
    for node, answer in estimates.posteriors(network, codes, nodes, _SAMPLING).items():
        found[node] = pd.DataFrame(answer.values, columns=network.state_index(node))
        error = float(answer.errors.max(initial=0))
        found[node].attrs = {"approximate": bool(answer.sampled.any()), "error": error}
    return found


def encoded(own: Slice, rows: pd.DataFrame, unknown: Unknown) -> Codes:
    """Raw rows as the codes of a slice's network."""
    answers = rows.iloc[:, [name not in own.transfers for name in named_columns(rows)]]
    return encode_rows(own.network.variables.values(), answers, unknown)


def check_columns(dbn: TransferDBN, rows: pd.DataFrame) -> None:
    if not variable_columns(dbn.preparation_.variables, rows):
        names = [variable.name for variable in dbn.preparation_.variables]
        raise DataError(f"The rows have none of the network's columns: {listing(names)}")


def each_class(own: Slice, node: str) -> Codes:
    """One row a class of the transfer variable `node`, with nothing else known."""
    network = own.network
    codes = np.full((len(network.states[node]), len(network.nodes)), MISSING, dtype=np.int16)
    codes[:, network.nodes.index(node)] = np.arange(len(codes))
    return codes


def given_class(dbn: TransferDBN, transfer: Transfer, own: Slice) -> dict[str, pd.DataFrame]:
    """P(variable in a slice | class), for one of its transfer variables or the one just before."""
    node, step = transfer.name, np.eye(len(transfer.classes))
    if node not in own.transfers:
        node = own.transfers[0]
        step = dbn.network_.tables[node]
    # Groups, pictures and forecasts all ask for these, and they are dear in a wide table.
    if (found := dbn._by_class.get((own.time, node))) is None:
        names = [name for name in own.network.nodes if name not in own.transfers]
        found = dbn._by_class[own.time, node] = chances(own.network, each_class(own, node), names)
    weights = pd.DataFrame(step, index=pd.Index(transfer.classes, name="class"))
    return {name: _mixed(weights, table) for name, table in found.items()}


def ahead(dbn: TransferDBN, number: int, codes: Codes) -> dict[str, pd.DataFrame]:
    """Each variable in the next slice, for rows that are coded as slice `number` has them."""
    own, later = dbn.slices_[number : number + 2]
    if not later.lagged:
        # The transfer variable separates the two slices, so the class is all that a row passes on.
        transfer = dbn.transfers_[number]
        classes = chances(own.network, codes, [transfer.name])[transfer.name]
        return {n: _mixed(classes, t) for n, t in given_class(dbn, transfer, later).items()}
    network = one_step(dbn.network_, own, later)
    nodes = {name: node for name, node in nodes_of(later).items() if name not in later.transfers}
    unknown = len(network.nodes) - codes.shape[1]
    both = np.pad(codes, [(0, 0), (0, unknown)], constant_values=MISSING)
    found = chances(network, both, list(nodes.values()))
    return {name: found[node].rename_axis(columns=name) for name, node in nodes.items()}


def _mixed(weights: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    found = pd.DataFrame(weights.to_numpy() @ table.to_numpy(), weights.index, table.columns)
    found.attrs = {key: max(own, weights.attrs.get(key, own)) for key, own in table.attrs.items()}
    return found
