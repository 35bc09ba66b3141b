"""Tables and regressions together, as families."""

import numpy as np
from numpy.random import Generator

from bnwidget.arrays import Floats
from bnwidget.data.table import CodedTable
from bnwidget.data.variable import MISSING
from bnwidget.families.chain import Chain, Pool
from bnwidget.families.mixed.chain import MixedChain
from bnwidget.families.mixed.coarseness import rounding_errors
from bnwidget.families.mixed.gibbs import Gibbs
from bnwidget.families.mixed.impartial import impartial, thinned
from bnwidget.families.mixed.scorer import MixedScorer
from bnwidget.families.mixed.tabulation import MAX_CELLS, fewest_states, tabulated
from bnwidget.families.model import Family, Fitted, Model, Table
from bnwidget.families.regressions.basis import Bases, Cells
from bnwidget.families.regressions.design import Design
from bnwidget.families.regressions.family import Regression, fit_regression
from bnwidget.families.tables.counts import count
from bnwidget.families.tables.priors import probabilities
from bnwidget.network.structure import Structure
from bnwidget.threads import with_tools

_POOLED_ROWS, _MOST_POOLED = 8_000, 12
_FITTED_ROWS = 100_000  # are enough to repair by, until the end


class Mixed:
    """A family of discrete columns is a table or a regression, and any other a regression."""

    max_cells = MAX_CELLS

    def __init__(self, table: CodedTable) -> None:
        self.variables, self.bases = table.variables, Bases.of(table)
        self.sizes = fewest_states(self.variables, self.bases)
        self.rounding_errors = rounding_errors(table, self.bases)

    def fill(self, table: CodedTable, watched: int, rng: Generator) -> MixedChain:
        return MixedChain.of(table, self.bases, watched, rng)

    def draw(
        self, chain: Chain, structure: Structure, sweeps: int, rng: Generator, pooled: bool = False
    ) -> Chain:
        if chain.complete:
            return chain
        assert isinstance(chain, MixedChain)
        model, chain = self.model(chain if pooled else _head(chain), structure), chain.copy()
        gibbs, earlier = Gibbs(chain, model), []
        gappy = gibbs.gappy
        kept = min(max(_POOLED_ROWS // len(gappy), 1), _MOST_POOLED) if pooled else 1
        gibbs.sweep(max(sweeps - kept, 0) + 1, rng, noted=kept == 1)
        for left in reversed(range(kept - 1)):
            earlier.append((chain.codes.take(gappy, axis=1), chain.terms.take(gappy, axis=1)))
            gibbs.sweep(1, rng, noted=not left)
        if earlier:
            origins = np.r_[: len(chain.weights), np.tile(gappy, len(earlier))]
            codes, terms = map(np.hstack, zip((chain.codes, chain.terms), *earlier, strict=True))
            chain.pool = Pool.of_copies(chain.weights, origins, codes, terms)
        return chain

    def score_impartially(
        self, chain: Chain, structure: Structure, copies: int, rng: Generator
    ) -> MixedScorer:
        assert isinstance(chain, MixedChain)
        if chain.complete:
            return self.score(chain)
        chain = impartial(self.variables, chain, structure, copies, rng)
        scorer, thin = self.score(chain), thinned(chain)
        scorer.sketch = None if thin is None else self.score(thin)
        return scorer

    def score(self, chain: Chain) -> MixedScorer:
        """The next repair needs the same one, so the chain keeps it."""
        assert isinstance(chain, MixedChain)
        if chain.scorer is None:
            origins = np.empty(0, dtype=np.int64) if chain.pool is None else chain.pool.origins
            seen = chain.observed.take(origins, axis=1) != MISSING
            design = Design.of(
                self.variables,
                *self._pooled(chain),
                seen,
                origins,
                self.rounding_errors,
                self.sizes,
                MAX_CELLS,
            )
            chain.scorer = MixedScorer(chain, design)
        return chain.scorer

    def fit(self, chain: Chain, structure: Structure, effort: int, rng: Generator) -> Fitted:
        for _ in range(effort):
            chain = self.draw(chain, structure, 2, rng, pooled=True)
        families = self.model(chain, structure).families
        regressions = tuple(family for family in families if isinstance(family, Regression))
        variables, tables = tabulated(self.variables, structure, regressions, *self._pooled(chain))
        return Fitted(variables, tables, self.bases, regressions)

    def model(self, chain: Chain, structure: Structure) -> Model:
        """Each node's better family, fitted to the repaired table."""
        cells, weights = self._pooled(chain)

        def family(scorer: MixedScorer, child: int) -> Family:
            parents, design = structure[child], scorer.design
            if (terms := scorer.regression_terms(child, parents)) is not None:
                asked, summary = (
                    design.weights[design.audiences[child]],
                    scorer.summary(child, terms),
                )
                return fit_regression(cells, self.variables[child], child, terms, asked, summary)
            counts = count(cells.codes, weights, chain.sizes, (*parents, child))
            return Table.of(child, parents, probabilities(counts, np.array(1 / counts.shape[-1])))

        families = with_tools(family, range(len(structure)), self.score(chain).forks)
        return Model(self.variables, structure, families)

    def _pooled(self, chain: Chain) -> tuple[Cells, Floats]:
        assert isinstance(chain, MixedChain)
        if chain.pool is None or chain.pool.terms is None:
            return chain.cells, chain.weights
        return Cells(self.bases, chain.pool.codes, chain.pool.terms), chain.pool.weights


def _head(chain: MixedChain) -> MixedChain:
    if len(chain.weights) <= _FITTED_ROWS:
        return chain
    rows = np.flatnonzero(chain.weights)[:_FITTED_ROWS]
    return chain.take(rows, chain.weights[rows])
