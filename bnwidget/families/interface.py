"""How a node depends on its parents. The learners ask nothing of a family but this."""

from typing import Protocol

import numpy as np

from bnwidget.arrays import Ints
from bnwidget.data.table import CodedTable
from bnwidget.families.chain import Chain
from bnwidget.families.model import Fitted
from bnwidget.families.scorer import Scorer
from bnwidget.network.structure import Structure


class Families(Protocol):
    """One kind of dependence, such as tables of counts."""

    sizes: Ints  # the states that each column must have in a discrete network
    max_cells: int  # of one of its tables

    def fill(self, table: CodedTable, watched: int, rng: np.random.Generator) -> Chain:
        """Draw each gap with no parents at all."""

    def draw(
        self,
        chain: Chain,
        structure: Structure,
        sweeps: int,
        rng: np.random.Generator,
        pooled: bool = False,
    ) -> Chain:
        """A new chain, with every gap redrawn from its Markov blanket `sweeps` times."""

    def score(self, chain: Chain) -> Scorer:
        """The judge of how well any node and parents fit the repaired table."""

    def score_impartially(
        self, chain: Chain, structure: Structure, copies: int, rng: np.random.Generator
    ) -> Scorer | None:
        """The same on up to so many repairs that favour no graph, if these families have such."""

    def fit(
        self, chain: Chain, structure: Structure, effort: int, rng: np.random.Generator
    ) -> Fitted:
        """The structure's families, estimated over further repairs."""
