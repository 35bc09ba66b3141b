"""A repaired table, laid out for the kernels that score regressions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnwidget.arrays import Flags, Floats, Ints, Singles
from bnwidget.data.variable import Codes, Variable
from bnwidget.families.regressions.basis import Cells
from bnwidget.memo import memo

_MOST_PRODUCTS = 2**19


class Design(NamedTuple):
    """Threads can share one."""

    terms: Singles  # [term, row]
    codes: Codes  # [column, row]
    weights: Singles  # [audience, row]: 0 for those who were not asked
    audiences: Ints  # [column]
    seen: Flags  # [column, row]
    repeats: Singles  # [row] -> its copies if it is the first, and else 0. Empty with no pool
    starts: Ints  # [column] -> its first term
    responses: Ints
    straight: Ints
    spreads: Floats  # [term]
    measured: Flags
    heaps: Floats  # [column] -> the share of a measurement's commonest number, squared
    continuous: Flags  # measured, or a rating that is scored by its hidden value
    rounding: Floats  # [term] -> the share of its variance that is only rounding error
    loadings: Singles  # each column's responses by its states, one after another
    places: Ints  # [column] -> where its loadings begin
    shares: Floats  # [column, state]
    sizes: Ints  # [column] -> the states that it must have in a discrete network
    max_cells: int  # of a table there
    products: Ints  # a `memo` of the terms' cross-products

    @classmethod
    def of(
        cls,
        variables: Sequence[Variable],
        cells: Cells,
        weights: Floats,
        seen: Flags,
        origins: Ints,
        rounding_errors: Floats,
        sizes: Ints,
        max_cells: int,
    ) -> "Design":
        bases, audiences, heard = cells.bases, [], {b"": weights}
        shares = np.zeros((len(variables), max(len(v.states) for v in variables)))
        for column, (variable, codes) in enumerate(zip(variables, cells.codes, strict=True)):
            key = b""
            if variable.skip_code is not None:
                asked = codes != variable.skip_code
                heard.setdefault(key := asked.tobytes(), weights * asked)
            audiences.append(list(heard).index(key))
            if bases[column].ruler is None:
                shares[column, : len(variable.states)] = state_shares(variable, codes, heard[key])
        loadings = [basis.by_state[: basis.responses].ravel() for basis in bases.columns]
        measured = np.array([basis.ruler is not None for basis in bases.columns])
        rounded, rounding = rounding_errors > 0, np.zeros(len(cells.terms))
        rounding[bases.starts[:-1][rounded]] = rounding_errors[rounded]
        return cls(
            terms=np.ascontiguousarray(cells.terms, dtype=np.float32),
            codes=np.ascontiguousarray(cells.codes, dtype=np.int16),
            weights=np.array(list(heard.values()), dtype=np.float32),
            audiences=np.array(audiences),
            seen=seen,
            repeats=_repeats(origins),
            starts=bases.starts,
            responses=np.array([basis.responses for basis in bases.columns]),
            straight=np.array([basis.straight for basis in bases.columns]),
            spreads=bases.spreads,
            measured=measured,
            heaps=np.array([b.ruler.heap**2 if b.ruler else 0.0 for b in bases.columns]),
            continuous=measured | rounded,
            rounding=rounding,
            loadings=np.concatenate(loadings, dtype=np.float32),
            places=np.cumsum([0, *map(len, loadings)]),
            shares=shares,
            sizes=sizes,
            max_cells=max_cells,
            products=memo(min(8 * len(heard) * len(cells.terms) ** 2, _MOST_PRODUCTS)),
        )


def _repeats(origins: Ints) -> Singles:
    _, firsts, counts = np.unique(origins, return_index=True, return_counts=True)
    return np.bincount(firsts, counts, len(origins)).astype(np.float32)


def state_shares(variable: Variable, codes: Codes, weights: Floats | Singles) -> Floats:
    """Among those who were asked, with a little for a state that none of them has."""
    asked = np.arange(len(variable.states)) != variable.skip_code
    counts = (np.bincount(codes, weights, len(asked)) + 0.1 / len(asked)) * asked
    return np.asarray(counts / counts.sum())
