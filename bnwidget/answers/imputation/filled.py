"""A fit's gaps as the user sees them: filled tables, and each gap's probabilities."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnwidget.answers.imputation.beliefs import Guess, guesses
from bnwidget.answers.imputation.completion import Belief, Completion
from bnwidget.answers.imputation.corrections import corrections
from bnwidget.answers.imputation.draws import Sampler
from bnwidget.answers.imputation.whole_model import WholeModel
from bnwidget.arrays import Floats, Singles, Values
from bnwidget.data.gates import Gates
from bnwidget.data.labels import listing
from bnwidget.data.table import CodedTable, Numbers, encode_rows, measured_numbers, variable_columns
from bnwidget.data.variable import MISSING, Codes, Unknown, Variable
from bnwidget.errors import DataError
from bnwidget.families.mixed.chain import follow_up_evidence
from bnwidget.families.regressions.basis import Bases
from bnwidget.learn.result import Corrections, Learned
from bnwidget.progress import quiet_bar

# Keeps these draws apart from those of a sample, or of hidden cells, made with the same seed.
_STREAM = 0x1397
_AT_ODDS = 0.1  # of the chance of the likeliest state


def learn_corrections(result: Learned, table: CodedTable) -> Corrections:
    """What a fit needs of its table in order to fill gaps and predict without it."""
    table = table.by_name()
    bases = result.bases or Bases.of(table)
    return Corrections(bases, corrections(WholeModel(result, bases), table))


class Imputation:
    """The gaps of one table, under one fit. The column of `hidden` is not even read."""

    def __init__(
        self,
        result: Learned,
        kept: Corrections,
        df: pd.DataFrame,
        unknown: Unknown,
        hidden: str | None = None,
    ) -> None:
        variables = tuple(sorted(result.preparation.variables, key=lambda variable: variable.name))
        read = [variable for variable in variables if variable.name != hidden]
        given = variable_columns(read, df)
        self.model = WholeModel(result, kept.bases, {v.name for v in variables} - given.keys())
        self.corrections, self.df = kept.columns, df
        self.present = [self.model.names.index(name) for name in given]
        if not self.present:
            raise DataError(f"The rows have none of the fit's columns: {listing(self.model.names)}")
        codes = encode_rows(read, df, unknown)
        if hidden is not None:
            codes = np.insert(codes, self.model.names.index(hidden), MISSING, axis=1)
        numbers = measured_numbers(variables, df, codes)
        self.table = CodedTable(variables, codes, np.ones(len(df)), numbers)
        self.gaps = [np.flatnonzero(column == MISSING) for column in self.table.columns]
        self.gates = Gates(variables, self.table.columns)

    def likeliest(self) -> pd.DataFrame:
        """Each gap's own best guess, unless that is at odds with the rest of the filled row."""
        model, completion = (
            self.model,
            Completion(self.model, self.table, follow_up_evidence(self.table)),
        )
        found = self._guesses(range(len(model.names)))
        gappy = [node for node in model.order if len(self.gaps[node])]
        values = {
            node: _best(model.variables[node], *found[node], model.bases[node].ruler is not None)
            for node in gappy
        }
        for node in gappy:
            completion.put(node, values[node])
        for node in gappy * 2:
            belief = completion.belief(node, self.corrections[node])
            values[node] = _reconciled(belief, values[node])
            completion.put(node, values[node])
        numbers = {}
        for node in gappy:
            if (ruler := model.bases[node].ruler) is not None:
                numbers[model.names[node]] = own = self.table.numbers[model.names[node]].copy()
                own[self.gaps[node]] = ruler.number(values[node])
        return self._filled(completion.cells.codes, numbers, None)

    def probabilities(self, nodes: Sequence[int] | None = None) -> dict[str, pd.DataFrame]:
        """For each column, its gaps x its states."""
        model, nodes = self.model, self.present if nodes is None else nodes
        gates = [node for node, below in enumerate(model.follow_ups) if below.intersection(nodes)]
        found = self._guesses(sorted({*nodes, *gates}))
        chances: dict[str, Floats] = {}
        for node in filter(found.__contains__, model.order):
            variable = model.variables[node]
            asked = self.gates.chance_asked(variable, chances)
            chances[variable.name] = found[node].chances.T * asked[:, None]
            if variable.skip_code is not None:
                chances[variable.name][:, variable.skip_code] = 1 - asked
        return {
            (name := model.names[node]): pd.DataFrame(
                chances[name],
                index=self.df.index[self.gaps[node]],
                columns=pd.Index(model.variables[node].states, name=name, tupleize_cols=False),
            )
            for node in nodes
        }

    def draws(
        self, training: CodedTable, own: bool, m: int, seed: int, progress: bool
    ) -> list[pd.DataFrame]:
        """`m` independent completed tables, under models of the table that was learned from."""
        first, *rngs = np.random.default_rng([seed, _STREAM]).spawn(m + 1)
        result, training = self.model.result, training.by_name()
        model = WholeModel(result, result.bases or Bases.of(training))
        sampler = Sampler(model, training, None if own else self.table, first)
        bar = quiet_bar("Imputations", progress, iterable=rngs)
        tables = ((sampler.draw(rng), rng) for rng in bar)
        return [self._filled(table.columns, table.numbers, rng) for table, rng in tables]

    def _guesses(self, nodes: Sequence[int]) -> dict[int, Guess]:
        return guesses(self.model, self.corrections, self.table, nodes)

    def _filled(
        self, codes: Codes, numbers: Numbers, rng: np.random.Generator | None
    ) -> pd.DataFrame:
        """A gate stays empty where each of its answers would contradict an answered follow-up."""
        preparation = self.model.result.preparation
        for node, variable in enumerate(self.model.variables):
            if self.model.follow_ups[node]:
                rows = self.gaps[node]
                possible = self.gates.possible(variable.name, rows, variable.answers)
                codes[node, rows[~possible.any(axis=1)]] = MISSING
        back = [self.model.names.index(variable.name) for variable in preparation.variables]
        return preparation.fill(self.df, codes[back].T, rng, numbers)


def _best(variable: Variable, chances: Singles, scores: Values, measured: bool) -> Values:
    """The median of numbers, which is nearest on average, and the likeliest of labels."""
    if measured:
        return scores
    if variable.scale == "rating" and all(
        isinstance(s, int | float) for s in variable.states[: variable.answers]
    ):
        return np.asarray((chances.cumsum(axis=0) < 0.5).sum(axis=0))
    return np.asarray(chances.argmax(axis=0))


def _reconciled(belief: Belief, values: Values) -> Values:
    if belief.spread:
        low, middle, high = (
            belief.quantile(np.full(len(values), share)) for share in (0.01, 0.5, 0.99)
        )
        return np.where((low <= values) & (values <= high), values, middle)
    chances = belief.chances
    fits = chances[values, np.arange(len(values))] >= _AT_ODDS * chances.max(axis=0)
    return np.where(fits, values, _best(belief.variable, chances, values, False))
