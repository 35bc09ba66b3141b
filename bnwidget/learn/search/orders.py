"""Kernels that search over orders of the nodes.

An order fixes the graph: each node takes its best parents among the earlier ones. A set of a
node's candidate parents is a bit mask over its row of `candidates`.
"""

import math
from typing import NamedTuple

from bnwidget.arrays import Floats, Ints
from bnwidget.families.scorer import ROUGH, TABLE
from bnwidget.jit import inner, kernel
from bnwidget.linking import Handle, call
from bnwidget.memo import recall, remember

BIT_SLOTS = 37  # The first 36 powers of two leave different remainders.
_HOPELESS = 60.0  # nats below the best place, past which a node is moved no further


class Space(NamedTuple):
    """What each node may take as parents, and the family scores seen so far."""

    judge: Handle
    ways: Ints  # [node] -> the range of ways in which it is scored
    candidates: Ints  # [node, bit % BIT_SLOTS] -> a node
    required: Ints  # [node] -> mask
    incumbent: Ints  # [node] -> the mask of its parents before the search
    tags: Ints  # [role, node] -> random bits, as a parent and as a child in each way
    known: Ints  # a `memo` of scores, keyed by the XOR of a family's tags
    family: Ints  # room for as many parents as a node may have


class Order(NamedTuple):
    """An order and its best graph. Two nodes are linked if one is a candidate of the other."""

    starts: Ints  # [node] -> where its links begin
    links: Ints  # [link] -> the other node, its bit in this node's masks, this one's bit in its
    places: Floats  # [node] -> a number between 0 and 1
    earlier: Ints  # [node] -> the mask of its candidates that come before it
    parents: Ints  # [node] -> mask
    scores: Floats  # [node] -> its family's score


@inner
def _score(s: Space, node: int, mask: int, change: int, way: int) -> float:
    """Of `node` under the parents `mask ^ change`. Tables that share `mask` share counting."""
    key, rest = s.tags[1 + way, node], mask ^ change
    while rest:
        key ^= s.tags[0, s.candidates[node, (rest & -rest) % BIT_SLOTS]]
        rest &= rest - 1
    known = recall(s.known, key)
    if not math.isnan(known):
        return known
    # A regression picks its curves in the order of its parents, so that must not vary.
    count, late = 0, change & ~mask if way == TABLE else 0
    for rest in ((mask ^ change) & ~late, late):
        while rest:
            if count == len(s.family):
                return -math.inf
            s.family[count] = s.candidates[node, (rest & -rest) % BIT_SLOTS]
            count += 1
            rest &= rest - 1
    return remember(s.known, key, call(s.judge[0], (s.judge[1], node, s.family[:count], way)))


@inner
def _best_parents(s: Space, node: int, earlier: int, known: int, gained: int) -> tuple[float, int]:
    """Grow and shrink a parent set among `earlier`, from nothing and from the incumbent.

    Tables and regressions do so apart. A regression's parents each count for themselves, so it
    can go on from the `known` best of the place next door, unless that is -1. If that place lacks
    only the candidate `gained`, nothing else need be tried first. Its rows are visited only for
    its final choice.
    """
    fixed = s.required[node]
    best, best_mask = -math.inf, fixed
    if fixed & ~earlier:
        return best, best_mask
    free = earlier & ~fixed
    for way in range(s.ways[node, 0], s.ways[node, 1]):
        top, top_mask, goes_on = -math.inf, fixed, int(way == ROUGH and known >= 0)
        for attempt in range(goes_on, 2):
            mask = fixed | (known if goes_on else s.incumbent[node]) & free * attempt
            if attempt > goes_on and mask in (top_mask, fixed):
                break
            value, bit, step = -math.inf, mask * 0, mask * 0
            rest = free & (gained if goes_on * gained else free)
            while True:  # Try `mask` itself, then each one-parent change; take the best; go round.
                found = _score(s, node, mask, bit, way)
                if found > value + 1e-9:
                    value, step = found, bit
                if not rest:
                    if not step:
                        break
                    mask, rest, step = mask ^ step, free, 0
                bit = rest & -rest
                rest ^= bit
            if value > top:
                top, top_mask = value, mask
        if way == ROUGH:
            top = _score(s, node, top_mask, free * 0, way + 1)
        if top > best:
            best, best_mask = top, top_mask
    return best, best_mask


@kernel
def move_each(
    s: Space, o: Order, nodes: Ints, luck: Floats, heat: float, masks: Ints, values: Floats
) -> None:
    """Lift each of `nodes` out of the order, and put it back where the whole graph scores well.

    Only its place among the nodes linked to it matters. Each gap between those is drawn with a
    chance that grows as exp(score / heat), so equivalent graphs are wandered freely.
    """
    own_masks, other_masks, ranked = masks[0], masks[1], masks[2]
    own_values, other_values, totals = values[0], values[1], values[2]
    for node in range(len(o.places)):
        if math.isnan(o.scores[node]):
            o.scores[node], o.parents[node] = _best_parents(
                s, node, o.earlier[node], node * 0 - 1, node * 0
            )
    for turn in range(len(nodes)):
        node, now = nodes[turn], 0
        links = o.links[o.starts[node] : o.starts[node + 1]]
        for link in range(len(links)):
            at, place = link, o.places[links[link, 0]]
            while at and o.places[links[ranked[at - 1], 0]] > place:
                ranked[at] = ranked[at - 1]
                at -= 1
            ranked[at] = link
            now += int(place < o.places[node])

        low, high, peak = now, now, o.scores[node]
        totals[now], own_values[now], own_masks[now] = peak, peak, o.parents[node]
        for direction in (-1, 1):
            gap, earlier, others = now, o.earlier[node], 0.0
            while 0 <= gap + direction <= len(links):
                k = min(gap, gap + direction)
                other, bit, mirror = links[ranked[k], 0], links[ranked[k], 1], links[ranked[k], 2]
                earlier ^= bit
                # A family changes only if it gains a candidate, or loses one that it used.
                other_values[k], other_masks[k] = o.scores[other], o.parents[other]
                if mirror if direction < 0 else o.parents[other] & mirror:
                    other_values[k], other_masks[k] = _best_parents(
                        s,
                        other,
                        o.earlier[other] ^ mirror,
                        o.parents[other],
                        mirror * (direction < 0),
                    )
                others += other_values[k] - o.scores[other]
                value, mask = own_values[gap], own_masks[gap]
                if bit if direction > 0 else mask & bit:
                    value, mask = _best_parents(s, node, earlier, mask, bit * (direction > 0))
                if value + others < peak - _HOPELESS:
                    break
                gap += direction
                totals[gap], own_values[gap], own_masks[gap] = value + others, value, mask
                low, high, peak = min(low, gap), max(high, gap), max(peak, value + others)

        mass = 0.0
        for gap in range(low, high + 1):
            totals[gap] = math.exp((totals[gap] - peak) / heat)
            mass += totals[gap]
        left, gap = luck[turn, 0] * mass, low
        while gap < high and left >= totals[gap]:
            left -= totals[gap]
            gap += 1
        for k in range(min(gap, now), max(gap, now)):
            other = links[ranked[k], 0]
            o.earlier[node] ^= links[ranked[k], 1]
            o.earlier[other] ^= links[ranked[k], 2]
            o.scores[other], o.parents[other] = other_values[k], other_masks[k]
        o.scores[node], o.parents[node] = own_values[gap], own_masks[gap]
        start = o.places[links[ranked[gap - 1], 0]] if gap else 0.0
        end = o.places[links[ranked[gap], 0]] if gap < len(links) else 1.0
        o.places[node] = start + (end - start) * (0.1 + 0.8 * luck[turn, 1])
