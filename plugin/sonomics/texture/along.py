"""Co-occurrences and runs along one direction, both from a single count.

Each pixel gets a code. If the pixel before it has another level, the code is that level: a pair,
and the start of a run. Otherwise it is the run's length so far, numbered on from the highest level.
Coding vectorises, and leaves one scattered write per pixel. Counting lengths so far gives the runs
of at least each length, and their differences the runs of exactly it, so no loop seeks a run's end.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, signed
from sonomics.texture.cells import Cells, merge_cells, occupied_cells, tally_cells
from sonomics.texture.lattice import BLOCK, Lattice, Levels, Positions, next_block

Table = NDArray[np.uint32]
"""Pixels by [code, level]."""


_SMALL_TABLE, _CELLS_PER_PIXEL = 2**16, 32
"""A larger table is nearly empty, and costs more than sorting the pairs."""
_NO_MATRIX, _NO_CELLS = np.empty((0, 0)), np.empty((0, 3))


class Pairs(NamedTuple):
    """A co-occurrence matrix, either dense or as its occupied cells. The other of the two is empty.

    Row and column 0 stand for the lowest level.
    """

    matrix: NDArray[np.float64]
    cells: Cells
    span: int


def merge_pairs(directions: Iterable[Pairs], weights: NDArray[np.float64]) -> Pairs:
    """Their weighted sum. Dense ones are added as they come, since each can be large."""
    total, listed = _NO_MATRIX, []
    for weight, pairs in zip(weights.tolist(), directions, strict=True):
        matrix = pairs.matrix if weight == 1 else weight * pairs.matrix
        total = np.add(total, matrix, out=total) if total.size else matrix
        listed.append(pairs.cells)
    cells = merge_cells(listed, weights) if any(map(len, listed)) else _NO_CELLS
    return Pairs(total, cells, pairs.span)


class Walks:
    """The matrices of one image. Runs come with the pairs at little cost, so they are kept."""

    def __init__(self, lattice: Lattice, flat: Levels, lowest: int, highest: int) -> None:
        self.lattice, self.highest = lattice, highest
        self._flat, self._lowest, self._longest = flat, lowest, max(lattice.shape)
        self._runs: dict[tuple[int | None, int], Cells] = {}

    def pairs(self, part: slice, offset: int, symmetric: bool) -> Pairs:
        """For a stretch of the lattice's positions."""
        positions, span = self.lattice.positions[part], self.highest - self._lowest + 1
        if self.highest**2 > _SMALL_TABLE + _CELLS_PER_PIXEL * positions.size:
            here, after = self._flat[positions], self._flat[offset:][positions]
            i, j = (levels[after != 0] - self._lowest for levels in (here, after))
            if symmetric:
                i, j = np.concatenate([i, j]), np.concatenate([j, i])
            return Pairs(_NO_MATRIX, tally_cells(i, j), span)
        table = count_codes(
            self._flat, positions, offset, self.highest, self._longest, self.highest
        )
        self._runs[part.start, offset] = runs_in(table, self.highest)
        return Pairs(pairs_in(table, self._lowest, symmetric), _NO_CELLS, span)

    def runs(self, part: slice, offset: int) -> Cells:
        if (known := self._runs.get((part.start, offset))) is not None:
            return known
        positions = self.lattice.positions[part]
        return count_runs(self._flat, positions, offset, self.highest, self._longest)


@kernel
def count_runs(
    flat: Levels, positions: Positions, offset: int, highest: int, longest: int
) -> Cells:
    """The runs alone. None is longer than `longest`."""
    no_pairs = signed(0)  # not a literal, for which Numba would compile everything again
    return runs_in(count_codes(flat, positions, offset, highest, longest, no_pairs), no_pairs)


@kernel
def count_codes(
    flat: Levels, positions: Positions, offset: int, highest: int, longest: int, last_pair: int
) -> Table:
    """Codes up to `last_pair` are levels; with 0, all pairs share one, in a small table."""
    top, one, width = np.uint16(last_pair), np.uint16(last_pair + 1), np.uint32(highest + 1)
    table = np.zeros((last_pair + longest + 2, highest + 1), dtype=np.uint32)
    cells = table.ravel()
    if offset == 1:  # each code needs the last, so carry it in a register and choose by arithmetic
        length = 1
        for k in range(positions.size):
            level, last = flat[positions[k]], flat[np.uint32(positions[k] - 1)]
            alike, other = -signed(last == level), min(last, top)
            length = (length & alike) + 1
            cells[np.uint32((other + ((top + length - other) & alike)) * width + level)] += 1
        return table

    first = signed(positions[0])
    # Only the code of an alike pixel is ever used, and that has been written by then.
    codes = np.empty(positions[-1] + 1 - first + offset, dtype=np.uint16)
    cell = np.empty(min(BLOCK, flat.size), dtype=np.uint32)
    while positions.size:
        start, here, own, positions = next_block(flat, positions)
        before, code_before = flat[start - offset :], codes[start - first :]
        code = codes[start - first + offset :]
        for k in range(here.size):
            longer, other = np.uint16(max(code_before[k], one) + 1), min(before[k], top)
            code[k] = longer if before[k] == here[k] else other
        for k in range(here.size):
            cell[k] = np.uint32(code[k]) * width + here[k]
        for k in range(own.size):
            cells[cell[np.uint32(own[k] - start)]] += np.uint32(1)
    return table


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
