"""The Gibbs sampler for a network of tables."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bnwidget.arrays import Floats, Ints, Rows, Singles
from bnwidget.data.variable import MISSING, Codes
from bnwidget.families.chain import Chain
from bnwidget.jit import inner, kernel
from bnwidget.network.structure import Structure, children, ordering, pairs
from bnwidget.threads import in_threads

MAX_BLOCK_STATES = 64
_MOST_SIBLINGS = 24  # A parent of more is pinned down by the others, and dear to draw with each.
_JOINT_EVERY = 3  # sweeps; drawing pairs of gaps costs as much as all the single draws
# The parts follow from the table alone, so that the draws do not depend on the cores.
_GAPS_A_PART, _MOST_PARTS = 10_000, 8


def sweep(
    chain: Chain, structure: Structure, priors: list[Floats], sweeps: int, rng: np.random.Generator
) -> list[Floats]:
    """Redraw every gap in place from its Markov blanket `sweeps` times; return the mean counts.

    Each draw uses the counts of all other rows plus `priors`, so the tables are integrated out.
    Rows of weight 0 leave the counts alone: with only those, `priors` act as fixed tables.
    A long table is drawn in parts, which see each other's draws only after the sweep.
    """
    families, order = _Families(structure, chain.sizes), ordering(structure)
    cells = np.empty(chain.codes.shape, dtype=np.int32)
    prior = families.pack(priors)
    table = prior.copy()
    _locate(families.layout, chain.codes, chain.weights, cells, table)
    blocks, odds = _blocks(chain, structure, order, len(table)), _Odds.of(chain)
    total, width = np.zeros_like(table), max(MAX_BLOCK_STATES, int(chain.sizes.max()))
    parts, singles = range(blocks.bounds.shape[1] - 1), len(blocks.members) - len(structure)

    def redrawn(first: int, end: int, luck: Singles, part: int) -> Floats:
        own = table.copy()
        scratch = np.empty((width + 2, len(structure)), dtype=np.int64), np.empty(width)
        arrays = odds, chain.codes, chain.weights, cells, own, luck, chain.drawn_from, *scratch
        _sweep(families.layout, blocks, first, end, part, *arrays)
        return own

    def redraw(first: int, end: int, luck: Singles) -> Floats:
        merged, *others = in_threads(partial(redrawn, first, end, luck), parts)
        for own in others:
            merged += own - table
        return merged

    for number in range(sweeps):
        luck = rng.random(len(blocks.rows), dtype=np.float32)
        if not number % _JOINT_EVERY:
            table = redraw(0, singles, luck)
        chain.begin_sweep(order)
        table = redraw(singles, len(blocks.members), luck)
        total += table
    return families.unpack(np.maximum(total / sweeps - prior, 0))


def _blocks(chain: Chain, structure: Structure, order: list[int], cells: int) -> "_Blocks":
    """Both ends of an arc together, where a row lacks both; then every gap on its own.

    Across a nearly deterministic arc, neither end can move without the other.
    """
    below = children(structure)
    joint = [
        (a, b)
        for a, b in pairs(structure)
        if chain.sizes[a] * chain.sizes[b] <= MAX_BLOCK_STATES and len(below[a]) <= _MOST_SIBLINGS
    ]
    rows = [chain.gaps[a][chain.observed[b, chain.gaps[a]] == MISSING] for a, b in joint]
    rows += [chain.gaps[node] for node in order]
    members = joint + [(node, node) for node in order]
    touched = [sorted({a, b, *below[a], *below[b]}) for a, b in members]
    worth = sum(map(len, chain.gaps)) // max(_GAPS_A_PART, cells)
    edges = np.linspace(
        0, len(chain.weights), 1 + min(1 << max(worth.bit_length() - 1, 0), _MOST_PARTS)
    )
    edges = edges.astype(np.int32)
    return _Blocks(
        np.array(members, dtype=np.int64),
        _starts(rows)[:-1, None] + np.array([own.searchsorted(edges) for own in rows]),
        np.concatenate(rows),
        _starts(touched),
        np.array([family for group in touched for family in group], dtype=np.int64),
    )


def _starts(groups: Sequence[Sequence[int] | Rows]) -> Ints:
    return np.cumsum([0, *map(len, groups)], dtype=np.int64)


class _Layout(NamedTuple):
    sizes: Ints
    offsets: Ints  # [family] -> where its table begins
    strides: Ints  # [family, node] -> how far one state of the node moves a cell; 0 for outsiders
    totals: Ints  # [family] -> `cell | this` is the cell that holds its row's sum


class _Blocks(NamedTuple):
    members: Ints  # [block] -> two nodes, or the same one twice
    bounds: Ints  # [block, part] -> where its rows begin
    rows: Rows
    family_starts: Ints
    families: Ints  # those that hold a member


class _Odds(NamedTuple):
    """The odds of a blank are `by_state[place, state] * by_row[place, row]`."""

    places: Ints  # [node]; -1 where the answer has no say in its blanks
    by_state: Floats
    by_row: Floats

    @classmethod
    def of(cls, chain: Chain) -> "_Odds":
        places = np.full(len(chain.sizes), -1, dtype=np.int64)
        by_state = np.ones((len(chain.tilts), chain.sizes.max()))
        by_row = np.empty((len(chain.tilts), len(chain.weights)))
        for place, (node, tilt) in enumerate(chain.tilts.items()):
            places[node], by_row[place] = place, np.exp(tilt.leanings)
            by_state[place, : len(tilt.effects)] = np.exp(tilt.effects)
        return cls(places, by_state, by_row)


class _Families:
    """All tables in one array. Each row is padded to a power of two, and ends with its sum."""

    def __init__(self, structure: Structure, sizes: Ints) -> None:
        self.sizes = sizes.tolist()
        widths = [1 << size.bit_length() for size in self.sizes]
        strides = np.zeros((len(sizes), len(sizes)), dtype=np.int64)
        self.places: list[tuple[slice, tuple[int, ...]]] = []
        self.length = 0
        for node, parents in enumerate(structure):
            strides[node, node], cells = 1, widths[node]
            for parent in reversed(parents):
                strides[node, parent] = cells
                cells *= self.sizes[parent]
            start = -(-self.length // widths[node]) * widths[node]
            self.length = start + cells
            shape = (*(self.sizes[parent] for parent in parents), widths[node])
            self.places.append((slice(start, self.length), shape))
        offsets = np.array([place.start for place, _ in self.places], dtype=np.int64)
        self.layout = _Layout(sizes, offsets, strides, np.array(widths, dtype=np.int64) - 1)

    def pack(self, tables: list[Floats]) -> Floats:
        packed = np.zeros(self.length)
        for table, size, (place, shape) in zip(tables, self.sizes, self.places, strict=True):
            padded = packed[place].reshape(shape)
            padded[..., :size] = table
            padded[..., -1] = table.sum(axis=-1)
        return packed

    def unpack(self, packed: Floats) -> list[Floats]:
        return [
            packed[place].reshape(shape)[..., :size].copy()
            for size, (place, shape) in zip(self.sizes, self.places, strict=True)
        ]


@kernel
def _locate(layout: _Layout, codes: Codes, weights: Floats, cells: Rows, table: Floats) -> None:
    """Find each row's cell in each family's table, and count it there."""
    for family in range(len(codes)):
        own, total = cells[family], layout.totals[family]
        for row in range(len(own)):
            own[row] = layout.offsets[family]
        for node in range(len(codes)):
            stride, column = np.int32(layout.strides[family, node]), codes[node]
            if stride:
                for row in range(len(own)):
                    own[row] += stride * column[row]
        for row in range(len(own)):
            table[np.uint32(own[row])] += weights[row]
            table[np.uint32(own[row] | total)] += weights[row]


@kernel
def _sweep(
    layout: _Layout,
    blocks: _Blocks,
    first_block: int,
    end_block: int,
    part: int,
    odds: _Odds,
    codes: Codes,
    weights: Floats,
    cells: Rows,
    table: Floats,
    luck: Singles,
    drawn_from: Singles,
    shifts: Ints,
    chances: Floats,
) -> None:
    u = np.uint64  # Unsigned indices spare numba a test for negative ones.
    bases, totals = shifts[-1], shifts[-2]
    for block in range(first_block, end_block):
        first, second = blocks.members[block, 0], blocks.members[block, 1]
        paired = first != second
        minor = layout.sizes[second] if paired else 1
        states = u(layout.sizes[first] * minor)
        families = blocks.families[blocks.family_starts[block] : blocks.family_starts[block + 1]]
        touched = u(len(families))
        tilted = max(odds.places[first], odds.places[second]) >= 0
        for k in range(touched):
            strides, totals[k] = layout.strides[families[k]], layout.totals[families[k]]
            for both in range(layout.sizes[first] * minor):
                shifts[both, k] = strides[first] * (both // minor) + strides[second] * (
                    both % minor
                )
        for at in range(u(blocks.bounds[block, part]), u(blocks.bounds[block, part + 1])):
            row = u(blocks.rows[at])
            weight = weights[row]
            old = u(codes[first, row] * minor + codes[second, row] * paired)
            for k in range(touched):
                cell = cells[u(families[k]), row]
                table[u(cell)] -= weight
                table[u(cell | totals[k])] -= weight
                bases[k] = cell - shifts[old, k]
            mass = 0.0
            for state in range(states):
                chance = 1.0
                for k in range(touched):
                    to = bases[k] + shifts[state, k]
                    chance *= table[u(to)] / table[u(to | totals[k])]
                chances[state] = chance
                mass += chance
            if mass < 1e-250:
                mass = _by_logarithms(table, shifts, len(families), chances[:states])
            if tilted:
                mass = _given_blanks(odds, first, second, minor, row, chances[:states])
            if row < drawn_from.shape[1] and not paired:
                for state in range(states):
                    drawn_from[first, row, state] = chances[state] / mass
            left, new = luck[at] * mass, u(0)
            for state in range(states - u(1)):
                left -= chances[state]
                new += u(left >= 0)
            for k in range(touched):
                cell = bases[k] + shifts[new, k]
                cells[u(families[k]), row] = cell
                table[u(cell)] += weight
                table[u(cell | totals[k])] += weight
            if paired:
                codes[first, row], codes[second, row] = new // u(minor), new % u(minor)
            else:
                codes[first, row] = new


@inner
def _given_blanks(
    odds: _Odds, first: int, second: int, minor: int, row: np.uint64, chances: Floats
) -> float:
    """Multiply each state's chance by that of its leaving the cells blank; return the new sum."""
    mass = 0.0
    major_place, minor_place = odds.places[first], odds.places[second] if first != second else -1
    for both in range(len(chances)):
        for place, state in ((major_place, both // minor), (minor_place, both % minor)):
            if place >= 0:
                own = odds.by_state[place, state] * odds.by_row[place, row]
                chances[both] *= own / (1 + own)
        mass += chances[both]
    return mass


@inner
def _by_logarithms(table: Floats, shifts: Ints, families: int, chances: Floats) -> float:
    """The same chances up to a factor, and their sum, for a node with hundreds of children."""
    peak, mass = -math.inf, 0.0
    for state in range(len(chances)):
        chances[state] = 0.0
        for k in range(families):
            to = shifts[-1, k] + shifts[state, k]
            chances[state] += math.log(max(table[to] / table[to | shifts[-2, k]], 1e-300))
        peak = max(peak, chances[state])
    for state in range(len(chances)):
        chances[state] = math.exp(chances[state] - peak)
        mass += chances[state]
    return mass
