"""Tables of counts, as families."""

import numpy as np

from bnwidget.data.table import CodedTable
from bnwidget.families.chain import Chain
from bnwidget.families.model import Fitted
from bnwidget.families.scorer import Scorer
from bnwidget.families.tables.counts import MAX_CELLS, count
from bnwidget.families.tables.gibbs import sweep
from bnwidget.families.tables.priors import fitted_priors, smoothed_together
from bnwidget.network.structure import Structure

_AVERAGED_ROWS = 60_000


class Tables:
    """Every family is a table, with a distribution for each combination of the parents' states."""

    max_cells = MAX_CELLS

    def __init__(self, table: CodedTable) -> None:
        self.variables, self.sizes = table.variables, table.sizes

    def fill(self, table: CodedTable, watched: int, rng: np.random.Generator) -> Chain:
        return Chain.filled(table.columns, table.weights, table.sizes, rng, watched=watched)

    def draw(
        self,
        chain: Chain,
        structure: Structure,
        sweeps: int,
        rng: np.random.Generator,
        pooled: bool = False,
    ) -> Chain:
        # One imaginary row to each row of a table. More would blur what repairs pass on.
        sizes, chain = chain.sizes.tolist(), chain.copy()
        priors = [
            np.full([sizes[member] for member in (*parents, node)], 1 / sizes[node])
            for node, parents in enumerate(structure)
        ]
        sweep(chain, structure, priors, sweeps, rng)
        return chain

    def score_impartially(
        self, chain: Chain, structure: Structure, copies: int, rng: np.random.Generator
    ) -> None:
        """Nothing but the graph itself can repair a nearly certain table well."""

    def score(self, chain: Chain) -> Scorer:
        return Scorer(chain)

    def fit(
        self, chain: Chain, structure: Structure, effort: int, rng: np.random.Generator
    ) -> Fitted:
        """Counts are averaged over many repairs, since any one is a noisy guess."""
        counts = [
            count(chain.observed, chain.weights, chain.sizes, (*parents, node))
            for node, parents in enumerate(structure)
        ]
        if not chain.complete:
            sweeps = min(max(_AVERAGED_ROWS // len(chain.weights), 3), 30) * effort
            # The priors come from whole rows. Repairs would confirm whichever prior drew them.
            counts = sweep(chain.copy(), structure, fitted_priors(counts), sweeps, rng)
        return Fitted(self.variables, smoothed_together(counts))
