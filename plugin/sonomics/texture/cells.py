"""The sparse level × size matrix that runs, zones and dependences are all counted in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel

Cells = NDArray[np.float64]
"""One row (size, level, count) per occupied cell, in order of size."""

_LEVEL_BITS = 16


@kernel
def occupied_cells(table: NDArray[np.uint32]) -> Cells:
    """The cells of a dense table of counts by [size, level]."""
    cells = np.empty((table.size + 1, 3))
    found = 0
    for size in range(table.shape[0]):
        for level in range(table.shape[1]):
            cells[found, 0] = size
            cells[found, 1] = level
            cells[found, 2] = table[size, level]
            found += table[size, level] != 0
    return cells[:found]


def tally_cells(sizes: NDArray[Any], levels: NDArray[Any]) -> Cells:
    """The cells of a list of things, each with a size and a level."""
    return tally_keys(key_of(sizes.astype(np.int64), levels))


@inlined
def key_of(size: Any, level: Any) -> Any:
    return (size << _LEVEL_BITS) + level


def tally_keys(keys: NDArray[np.int64]) -> Cells:
    keys.sort()
    return _count_keys(keys)


@kernel
def _count_keys(keys: NDArray[np.int64]) -> Cells:
    cells = np.empty((keys.size, 3))
    found = start = 0
    for k in range(keys.size):
        if k + 1 == keys.size or keys[k + 1] != keys[k]:
            cells[found, 0] = keys[k] >> _LEVEL_BITS
            cells[found, 1] = keys[k] & (2**_LEVEL_BITS - 1)
            cells[found, 2] = k + 1 - start
            found, start = found + 1, k + 1
    return cells[:found]


def merge_cells(weighted: Sequence[tuple[float, Cells]]) -> Cells:
    """The sum of several matrices, each times its weight."""
    weights, matrices = zip(*weighted, strict=True)
    if weights == (1,):
        return weighted[0][1]
    lengths = np.array([len(matrix) for matrix in matrices], dtype=np.int64)
    return _add_cells(np.concatenate(matrices), lengths, np.array(weights, dtype=np.float64))


@kernel
def _add_cells(cells: Cells, lengths: NDArray[np.int64], weights: NDArray[np.float64]) -> Cells:
    """Each matrix is in order of size, so one row of sums at a time is enough."""
    at, ends = np.empty(lengths.size, dtype=np.int64), np.empty(lengths.size, dtype=np.int64)
    for index in range(lengths.size):
        at[index] = ends[index - 1] if index else 0
        ends[index] = at[index] + lengths[index]
    highest = 0
    for k in range(len(cells)):
        highest = max(highest, int(cells[k, 1]))
    row, merged = np.zeros(highest + 1), np.empty((len(cells) + 1, 3))
    found = added = 0
    while added < len(cells):
        size, low, high = np.inf, highest, 0
        for index in range(lengths.size):
            if at[index] < ends[index]:
                size = min(size, cells[at[index], 0])
        for index in range(lengths.size):
            for k in range(at[index], ends[index]):
                if cells[k, 0] != size:
                    break
                level = int(cells[k, 1])
                row[level] += weights[index] * cells[k, 2]
                low, high = min(low, level), max(high, level)
                at[index] += 1
                added += 1
        for level in range(low, high + 1):
            merged[found, 0], merged[found, 1], merged[found, 2] = size, level, row[level]
            found += row[level] != 0
            row[level] = 0.0
    return merged[:found]
