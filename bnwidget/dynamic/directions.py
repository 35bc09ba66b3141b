"""Which arcs within a slice have a direction that holds up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bnwidget.data.labels import Label
from bnwidget.data.skip_rules import gate_arcs
from bnwidget.dynamic.fixed import with_traits_first
from bnwidget.dynamic.results import Slice
from bnwidget.learn.knowledge import Knowledge, spelt_out
from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc

if TYPE_CHECKING:
    from bnwidget.dynamic.transfer_dbn import TransferDBN


def decided(dbn: TransferDBN) -> dict[Label, set[Arc]]:
    """By time, the arcs whose direction holds up under resampling, or follows from a rule.

    They include those of other slices, such as one that has just vanished. A partial fit and the
    order by entropy are not resampled, so only rules decide their arcs.
    """
    ruled = _ruled(dbn).intersection(arc for own in dbn.slices_ for arc in own.arcs)
    found = dbn._resampled() or [()] * len(dbn.times_)
    return {time: ruled.union(own) for time, own in zip(dbn.times_, found, strict=True)}


def resampled(
    slices: Sequence[Slice], searches: Sequence[Learner], progress: bool
) -> tuple[tuple[Arc, ...], ...]:
    """For each slice, the arcs that are decided in the links of the search behind its arcs.

    Slices share a search, and with it their directions, even of an arc that only some have.
    """
    drawn = {arc for own in slices for arc in own.arcs}

    def held_up(search: Learner) -> tuple[Arc, ...]:
        links = search.set_params(progress=progress)._links()
        return tuple(sorted(drawn & {(link.source, link.target) for link in links if link.decided}))

    return tuple(map(held_up, searches))


def _ruled(dbn: TransferDBN) -> set[Arc]:
    """The directions that knowledge, a fixed trait or a skip rule settles, whatever the data."""
    variables, knowledge = dbn.preparation_.variables, dbn.knowledge or Knowledge()
    names = [variable.name for variable in variables]
    barred = spelt_out(with_traits_first(knowledge, names, dbn.fixed_), names).forbidden
    stated = [*knowledge.required, *((b, a) for a, b in barred)]
    return {*gate_arcs(variables), *((str(a), str(b)) for a, b in stated)}
