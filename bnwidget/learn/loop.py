"""The loop of BN-GS: start from a tree, then repair, adjust and record until settled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.random import Generator

from bnwidget.families.chain import Chain
from bnwidget.families.model import Fitted
from bnwidget.learn.history import Draws, Iteration, Revision
from bnwidget.learn.problem import Problem
from bnwidget.network.structure import Structure


def iterate(
    problem: Problem, repair: "Repair", adjust: "Adjust", rng: Generator
) -> Iterator[tuple["State", Iteration]]:
    """Each iteration's state and record. Any of the states can be finished into a network."""
    chain, draws = repair.fill(adjust.first_rows, rng)
    state, revision = adjust.start(chain)
    number = 0
    yield state, problem.record(number, state.chain, draws, revision)
    while not state.settled:
        state, draws = repair(state, rng)
        state, revision = adjust(state, rng)
        number += 1
        yield state, problem.record(number, state.chain, draws, revision)


@dataclass(frozen=True, eq=False)
class State:
    """All that one step hands to the next. A step changes nothing in the state that it is given."""

    chain: Chain  # the repaired table
    structure: Structure
    memory: Any = None  # the adjustment's own notes
    wants_all_rows: bool = False  # where the chain is only a sample
    settled: bool = False
    wants_pool: bool = False  # of several repairs, which is less noisy than one
    has_shape: bool = False  # whether the structure needs only finishing


class Repair(Protocol):
    """A way to redraw the gaps under the present structure."""

    def fill(self, rows: int | None, rng: Generator) -> tuple[Chain, Draws]:
        """The first rows of the table, or all, with their gaps filled at random."""

    def __call__(self, state: State, rng: Generator) -> tuple[State, Draws]: ...

    def finish(self, state: State, rng: Generator) -> Fitted:
        """The structure, with its families fitted to every row."""


class Adjust(Protocol):
    """A way to bring the structure into line with the repaired table."""

    first_rows: int | None  # how many it needs to begin with, if not all

    def start(self, chain: Chain) -> tuple[State, Revision]:
        """The first structure."""

    def __call__(self, state: State, rng: Generator) -> tuple[State, Revision]: ...
