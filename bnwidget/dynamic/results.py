"""What a dynamic fit found: slices, transfer variables and changes, as plain records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from bnwidget.data.labels import Label
from bnwidget.learn.result import Result
from bnwidget.network.graph import Arc
from bnwidget.network.network import Network

# The notes that say what the default classes are.
DISTINCT = "The classes are distinct groups, and arcs show dependence within a class."
NOT_DISTINCT = (
    "No distinct groups were found, so the classes only summarise the rows, "
    "and arcs show dependence in the whole slice."
)


@dataclass(frozen=True)
class Trace:
    """One run of the sampler, sweep by sweep.

    `changed` is the share of rows whose class changed (eq. 3). `log_likelihood` is that of the rows
    with their drawn classes, in nats a row. `settled` is whether the stopping rule fired.
    """

    changed: tuple[float, ...]
    log_likelihood: tuple[float, ...]
    settled: bool


@dataclass(frozen=True)
class SizeScore:
    """How well a star with this many states does. Higher is better in each.

    `oea` is the mean of each row's largest class probability (eq. 4). The others are in nats a row:
    `held_out` is the log-likelihood of rows set aside, and `with_arcs` is the same once arcs
    between the variables are allowed too. They are None where they were not measured.
    """

    states: int
    oea: float
    bic: float
    held_out: float | None = None
    with_arcs: float | None = None


@dataclass(frozen=True)
class Transfer:
    """A transfer variable: the hidden class that carries over from one slice to the next.

    Attributes:
        name: Its node in the unrolled network.
        earlier: The time of the slice that it leaves.
        later: The time of the slice that it leads to; None if it closes the chain.
        classes: Its states. A class keeps its number from one transfer variable to the next.
        sizes: Each class's share.
        scores: One for each number of states that was tried.
        traces: The sampler's run, and that of the second stage if there was one.
        observed: In a panel, the share of each class before that is in each class here.
    """

    name: str
    earlier: Label
    later: Label | None
    classes: tuple[int, ...]
    sizes: tuple[float, ...]
    scores: tuple[SizeScore, ...]
    traces: tuple[Trace, ...]
    observed: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class Slice:
    """One wave of the data.

    Attributes:
        network: Its variables under their own names, and its transfer variables.
        transfers: The names of those transfer variables, the earlier first.
        rows: How many rows it has.
        absent: The variables that it never observed, whose tables come from the other slices.
        lagged: The arcs into it from the slice before, by plain names.
        within: Its arcs, where they are not those of `network`: in a panel, they are given the
            slice before.
        shares: Of each variable that it observed, with the gaps repaired.
        answers: How many rows answered each variable, by their weights.
    """

    time: Label
    network: Network
    transfers: tuple[str, ...]
    rows: int
    absent: tuple[str, ...]
    lagged: tuple[Arc, ...] = ()
    within: tuple[Arc, ...] | None = None
    shares: Mapping[str, tuple[float, ...]] | None = None
    answers: Mapping[str, float] | None = None

    @property
    def arcs(self) -> tuple[Arc, ...]:
        """The arcs between its observed variables."""
        if self.within is not None:
            return self.within
        return tuple(arc for arc in self.network.arcs if set(arc).isdisjoint(self.transfers))


@dataclass(frozen=True)
class ArcChange:
    """How the slice at `time` differs from the one before. A reversed arc has its new direction."""

    time: Label
    kind: Literal["appears", "vanishes", "reverses"]
    arc: Arc


@dataclass(frozen=True)
class Step:
    """A finished piece of a fit, such as "6 classes" or "arcs of slice 3 of 8"."""

    number: int
    description: str


def arc_changes(before: Slice, after: Slice) -> list[ArcChange]:
    old, new = set(before.arcs), set(after.arcs)
    return [
        ArcChange(after.time, "reverses" if arc[::-1] in old else "appears", arc)
        for arc in sorted(new - old)
    ] + [
        ArcChange(after.time, "vanishes", arc) for arc in sorted(old - new) if arc[::-1] not in new
    ]


@dataclass(frozen=True, kw_only=True, eq=False)
class Dynamic(Result):
    """All that a dynamic fit found. See `TransferDBN` for the fields."""

    time: str
    slices: tuple[Slice, ...]
    transfers: tuple[Transfer, ...]
    changes: tuple[ArcChange, ...]
    notes: tuple[str, ...]
    id: str | None = None
    fixed: tuple[str, ...] = ()
    resampled: tuple[tuple[Arc, ...], ...] | None = None  # each slice's decided arcs

    @property
    def times(self) -> tuple[Label, ...]:
        return tuple(own.time for own in self.slices)
