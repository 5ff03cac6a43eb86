"""The sparse level × size matrix that runs, zones and dependences are all counted in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel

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
    return _cells(*np.unique(_keys(sizes, levels), return_counts=True))


def merge_cells(matrices: Sequence[Cells], weights: NDArray[np.float64]) -> Cells:
    """The weighted sum of several matrices."""
    cells = np.concatenate(matrices)
    counts = cells[:, 2] * np.repeat(weights, [len(matrix) for matrix in matrices])
    width = int(cells[:, 1].max()) + 1
    sums = np.bincount((cells[:, 0] * width + cells[:, 1]).astype(np.intp), counts)
    (occupied,) = sums.nonzero()
    return _cells(_keys(*np.divmod(occupied, width)), sums[occupied])


def _keys(sizes: NDArray[Any], levels: NDArray[Any]) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = (sizes.astype(np.int64) << _LEVEL_BITS) + levels.astype(np.int64)
    return keys


def _cells(keys: NDArray[np.int64], counts: NDArray[Any]) -> Cells:
    cells = np.empty((keys.size, 3))
    cells[:, 0] = keys >> _LEVEL_BITS
    cells[:, 1] = keys & (2**_LEVEL_BITS - 1)
    cells[:, 2] = counts
    return cells
