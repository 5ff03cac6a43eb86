"""The layout that every kernel works on.

A region's grey levels sit in a flat array with a border around them, and level 0 means "outside".
A neighbour is then a constant offset away, so no loop checks bounds or a mask, and 2D differs from
3D only in its list of offsets.
"""

from functools import cache, cached_property
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, signed

Levels = NDArray[np.uint16]
Positions = NDArray[np.uint32]
"""Indices into the flat array, ascending. Unsigned, which spares Numba its wrap-around test."""
Steps = NDArray[np.int64]
"""One row per direction: the step along each axis."""

BLOCK = 2048
"""Passes over neighbours take this many pixels at a time, which stay in the fastest cache."""


@cache
def directions(ndim: int, distances: tuple[int, ...] = (1,), *, in_plane: bool = False) -> Steps:
    """One of each two opposite steps to the neighbours at these chessboard distances.

    Nearest steps come first. With `in_plane`, none leaves its slice of the first axis.
    """
    reach = max(distances)
    steps = [
        step
        for step in product(range(-reach, reach + 1), repeat=ndim)
        if step > (0,) * ndim and max(map(abs, step)) in distances and not (in_plane and step[0])
    ]
    steps.sort(key=lambda step: (sum(map(abs, step)), [-abs(along) for along in step]))
    return np.array(steps, dtype=np.int64)


class Lattice:
    """Where a region's pixels lie in the flat array. Every image of the region shares it."""

    def __init__(self, inside: NDArray[np.bool_], reach: int = 1) -> None:
        padded = np.zeros([length + 2 * reach for length in inside.shape], dtype=bool)
        padded[(slice(reach, -reach),) * inside.ndim] = inside
        self.shape = padded.shape
        self.size = padded.size
        self.strides = np.array(padded.strides, dtype=np.int64)
        self._inside = padded.ravel()
        self.positions: Positions = self._inside.nonzero()[0].astype(np.uint32)

    @cached_property
    def slices(self) -> list[slice]:
        """The stretch of `positions` in each occupied slice of the first axis."""
        bounds = self.positions.searchsorted(np.arange(self.shape[0] + 1) * self.strides[0])
        return [slice(start, stop) for start, stop in pairwise(bounds.tolist()) if stop > start]

    def offsets(self, steps: Steps) -> NDArray[np.int64]:
        offsets: NDArray[np.int64] = steps.dot(self.strides)
        return offsets

    def place(self, levels: Levels) -> Levels:
        """The flat array for these levels, one per position."""
        return _scatter(levels, self.positions, self.size)

    def has_line_of_two(self, steps: Steps) -> list[bool]:
        """For each unit step, whether a line along it meets two pixels, adjacent or not."""
        adjacent = _have_adjacent(self._inside, self.positions, self.offsets(steps)).tolist()
        return [near or self._has_distant(steps[index]) for index, near in enumerate(adjacent)]

    def _has_distant(self, step: NDArray[np.int64]) -> bool:
        index = np.stack(np.unravel_index(self.positions, self.shape), axis=1)
        moving = int(step.nonzero()[0][0])
        if np.ptp(index[:, step != 0], axis=0).min() == 0:
            return False
        # Slide each pixel along the step to where its line starts.
        starts = index - np.outer(index[:, moving], step)
        line = starts @ (3 * max(self.shape)) ** np.arange(len(step))
        return len(np.unique(line)) < len(line)


@inlined
def next_block(flat: Levels, positions: Positions) -> tuple[int, Levels, Positions, Positions]:
    """From the first position on: that position, the block, the positions in it, and the rest."""
    start = signed(positions[0])
    within, beyond = 0, min(BLOCK, positions.size)
    while within < beyond:
        middle = (within + beyond) // 2
        if positions[middle] < start + BLOCK:
            within = middle + 1
        else:
            beyond = middle
    return start, flat[start : positions[within - 1] + 1], positions[:within], positions[within:]


@kernel
def _have_adjacent(
    inside: NDArray[np.bool_], positions: Positions, offsets: NDArray[np.int64]
) -> NDArray[np.bool_]:
    found = np.zeros(offsets.size, dtype=np.bool_)
    for index in range(offsets.size):
        for position in positions:
            if inside[position + offsets[index]]:
                found[index] = True
                break
    return found


@kernel
def _scatter(levels: Levels, positions: Positions, size: int) -> Levels:
    flat = np.zeros(size, dtype=np.uint16)
    for k in range(positions.size):
        flat[positions[k]] = levels[k]
    return flat
