"""Co-occurrences and runs along one direction, both from a single count.

Each pixel gets a code. If the pixel before it has another level, the code is that level: a pair,
and the start of a run. Otherwise it is the run's length so far, numbered on from the highest level.
Coding vectorises, and leaves one scattered write per pixel. Counting lengths so far gives the runs
of at least each length, and their differences the runs of exactly it, so no loop seeks a run's end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, signed
from sonomics.texture.cells import Cells, key_of, merge_cells, occupied_cells, tally_keys
from sonomics.texture.lattice import BLOCK, Lattice, Levels, Positions, next_block

Table = NDArray[np.uint32]
"""Pixels by [code, level]."""
Offsets = tuple[int, ...]
Weights = Sequence[tuple[int, float]]
"""Offsets, each with what a pair or run along it counts for."""

_AT_ONCE = 128
_LARGEST_COUNT = 2**32 - 1
_SMALL_TABLE, _CELLS_PER_PAIR = 2**16, 16
"""A larger table is nearly empty, and costs more than sorting the pairs."""
_NO_MATRIX, _NO_CELLS = np.empty((0, 0)), np.empty((0, 3))


class Pairs(NamedTuple):
    """A co-occurrence matrix, either dense or as its occupied cells. The other of the two is empty.

    Row and column 0 stand for the lowest level.
    """

    matrix: NDArray[np.float64]
    cells: Cells
    span: int


class Walks:
    """The matrices of one image. Runs come with the pairs at little cost, so they are kept.

    Each is for a `part`, a stretch of the lattice's positions, and is summed over some offsets.
    """

    def __init__(self, lattice: Lattice, flat: Levels, lowest: int, highest: int) -> None:
        self.lattice, self.highest = lattice, highest
        self._flat, self._lowest, self._longest = flat, lowest, max(lattice.shape)
        self._span = highest - lowest + 1
        self._runs: dict[tuple[int | None, Offsets], Cells] = {}

    def pairs(self, part: slice, offsets: Offsets, symmetric: bool) -> Pairs:
        if self._is_sparse(part, len(offsets)):
            return Pairs(_NO_MATRIX, self._cells(part, offsets, symmetric), self._span)
        return Pairs(self._matrix(part, offsets, symmetric), _NO_CELLS, self._span)

    def runs(self, part: slice, offsets: Offsets) -> Cells:
        if (part.start, offsets) not in self._runs:
            self._count(part, offsets, 0)
        return self._runs[part.start, offsets]

    def weighted_pairs(self, part: slice, weights: Weights, symmetric: bool) -> Pairs:
        groups = self._groups(weights)
        if self._is_sparse(part, len(weights)):
            cells = [(weight, self._cells(part, offsets, symmetric)) for weight, offsets in groups]
            return Pairs(_NO_MATRIX, merge_cells(cells), self._span)
        total = sum(weight * self._matrix(part, offsets, symmetric) for weight, offsets in groups)
        return Pairs(np.asarray(total), _NO_CELLS, self._span)

    def weighted_runs(self, part: slice, weights: Weights) -> Cells:
        groups = self._groups(weights)
        return merge_cells([(weight, self.runs(part, offsets)) for weight, offsets in groups])

    def _groups(self, weights: Weights) -> list[tuple[float, Offsets]]:
        """Offsets of one weight share a table, as far as its counts can hold them."""
        at_once = _LARGEST_COUNT // self.lattice.positions.size
        groups: dict[tuple[float, int], list[int]] = {}
        for index, (offset, weight) in enumerate(weights):
            groups.setdefault((weight, index // at_once), []).append(offset)
        return [(weight, tuple(offsets)) for (weight, _), offsets in groups.items()]

    def _is_sparse(self, part: slice, directions: int) -> bool:
        excess = self.highest**2 - _SMALL_TABLE
        return excess > 0 and excess > _CELLS_PER_PAIR * directions * len(
            self.lattice.positions[part]
        )

    def _cells(self, part: slice, offsets: Offsets, symmetric: bool) -> Cells:
        positions = self.lattice.positions[part]
        return tally_keys(
            _pair_keys(self._flat, positions, np.array(offsets), self._lowest, symmetric)
        )

    def _matrix(self, part: slice, offsets: Offsets, symmetric: bool) -> NDArray[np.float64]:
        return pairs_in(self._count(part, offsets, self.highest), self._lowest, symmetric)

    def _count(self, part: slice, offsets: Offsets, last_pair: int) -> Table:
        positions = self.lattice.positions[part]
        table = _empty_table(self.highest, self._longest, last_pair)
        for offset in offsets:
            count_codes(table, self._flat, positions, offset, last_pair)
        self._runs[part.start, offsets] = runs_in(table, last_pair)
        return table


@kernel
def count_runs(
    flat: Levels, positions: Positions, offset: int, highest: int, longest: int
) -> Cells:
    """The runs alone. None is longer than `longest`."""
    no_pairs = signed(0)  # not a literal, for which Numba would compile everything again
    table = _empty_table(highest, longest, no_pairs)
    count_codes(table, flat, positions, offset, no_pairs)
    return runs_in(table, no_pairs)


@inlined
def _empty_table(highest: int, longest: int, last_pair: int) -> Table:
    return np.zeros((last_pair + longest + 2, highest + 1), dtype=np.uint32)


@kernel
def count_codes(
    table: Table, flat: Levels, positions: Positions, offset: int, last_pair: int
) -> None:
    """Add to the table. Codes up to `last_pair` are levels; with 0, all pairs share one."""
    top, one, width = np.uint16(last_pair), np.uint16(last_pair + 1), np.uint32(table.shape[1])
    cells = table.ravel()
    if offset == 1:  # each code needs the last, so carry it in a register and choose by arithmetic
        length = 1
        for k in range(positions.size):
            level, last = flat[positions[k]], flat[np.uint32(positions[k] - 1)]
            alike, other = -signed(last == level), min(last, top)
            length = (length & alike) + 1
            cells[np.uint32((other + ((top + length - other) & alike)) * width + level)] += 1
        return

    first = signed(positions[0])
    # Only the code of an alike pixel is ever used, and that has been written by then.
    codes = np.empty(positions[-1] + 1 - first + offset, dtype=np.uint16)
    cell = np.empty(min(BLOCK, flat.size), dtype=np.uint32)
    fresh = np.empty(cell.size, dtype=np.uint16)
    # Codes need those an offset before them, so they come in rounds of that many. A round takes
    # whole vectors, and the next replaces the surplus. Written in place, it would not vectorise.
    taken = -(-offset // _AT_ONCE) * _AT_ONCE
    while positions.size:
        start, here, own, positions = next_block(flat, positions)
        before, code_before = flat[start - offset :], codes[start - first :]
        code = codes[start - first + offset :]
        for row in range(0, here.size, offset):
            count = min(taken, here.size - row)
            for k in range(count):
                at = np.uint64(row + k)
                longer, other = np.uint16(max(code_before[at], one) + 1), min(before[at], top)
                fresh[k] = longer if before[at] == here[at] else other
            for k in range(count):
                code[np.uint64(row + k)] = fresh[k]
        for k in range(here.size):
            cell[k] = np.uint32(code[k]) * width + here[k]
        for k in range(own.size):
            cells[cell[np.uint32(own[k] - start)]] += np.uint32(1)


@kernel
def runs_in(table: Table, last_pair: int) -> Cells:
    longest, found = 1, True
    while found:
        found = False
        for count in table[last_pair + longest + 1]:
            found |= count != 0
        longest += found
    runs = np.zeros((longest + 1, table.shape[1]), dtype=np.uint32)
    for code in range(last_pair + longest + 1):
        length = max(code - last_pair, 1)
        for level in range(table.shape[1]):
            runs[length, level] += table[code, level]
    for length in range(1, longest):
        for level in range(table.shape[1]):
            runs[length, level] -= runs[length + 1, level]
    return occupied_cells(runs)


@kernel
def pairs_in(table: Table, lowest: int, symmetric: bool) -> NDArray[np.float64]:
    """How often each level has each other level after it."""
    span = table.shape[1] - lowest
    counts = table[lowest:, lowest:]
    matrix = np.empty((span, span))
    for i in range(span):
        for j in range(span):
            matrix[i, j] = counts[i, j] + counts[j, i] if symmetric else counts[i, j]
    alike = np.zeros(span, dtype=np.uint32)
    for code in range(table.shape[1], len(table)):
        row = table[code, lowest:]
        for i in range(span):
            alike[i] += row[i]
    for i in range(span):
        matrix[i, i] = alike[i] * (1 + symmetric)
    return matrix


@kernel
def _pair_keys(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64], lowest: int, symmetric: bool
) -> NDArray[np.int64]:
    keys = np.empty(2 * positions.size * offsets.size, dtype=np.int64)
    found, each = 0, 1 + symmetric
    for offset in offsets:
        ahead = flat[offset:]
        for position in positions:
            i, j = flat[position] - lowest, ahead[position] - lowest
            keys[np.uint64(found)], keys[np.uint64(found + 1)] = key_of(i, j), key_of(j, i)
            found += each * (j >= 0)
    return keys[:found]
