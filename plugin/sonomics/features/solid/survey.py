"""One pass over a region's surface, which gathers all that its shape features need."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features.solid.cubes import CASES

Reach = NDArray[np.int32]
"""For each line [a, b] of the half-voxel grid, where its outermost surface vertices lie:
[0, a, b] is the position of the last, and [1, a, b] minus that of the first."""

NO_VERTEX = -(2**30)


class Survey(NamedTuple):
    """Positions count from the voxel before the first corner of the region's box."""

    cubes: NDArray[np.float64]
    """By case: the sums of z, y, x and 1 over its cubes."""
    moments: NDArray[np.float64]
    """The sums, over the voxels, of the products of two of z, y, x and 1: the upper triangle."""
    along_x: Reach
    """Lines by [z, y]."""
    along_y: Reach
    """Lines by [x, z]."""


def survey(inside: NDArray[np.bool_]) -> Survey:
    depth, height, width = (length + 2 for length in inside.shape)
    padded = np.zeros((depth, height, width), dtype=np.uint8)
    padded[1:-1, 1:-1, 1:-1] = inside
    cases = padded.ravel()
    for stride, bits in ((1, 1), (width, 2), (width * height, 4)):
        cases = cases[:-stride] + cases[stride:] * np.uint8(1 << bits)
    cut = (cases + np.uint8(1) > 1).nonzero()[0]  # neither 0 nor 255

    found = Survey(
        np.zeros((CASES, 4)),
        np.zeros((4, 4)),
        np.full((2, 2 * depth, 2 * height), NO_VERTEX, dtype=np.int32),
        np.full((2, 2 * width, 2 * depth), NO_VERTEX, dtype=np.int32),
    )
    _visit(cases, cut, height, width, *found)
    return found


@kernel
def _visit(
    cases: NDArray[np.uint8],
    cut: NDArray[np.intp],
    height: int,
    width: int,
    cubes: NDArray[np.float64],
    moments: NDArray[np.float64],
    along_x: Reach,
    along_y: Reach,
) -> None:
    z = y = row = 0
    for position in cut:
        if position - row >= width:
            z, y = divmod(position // width, height)
            row = (z * height + y) * width
        x, case = position - row, np.int64(cases[position])
        cubes[case, 0] += z
        cubes[case, 1] += y
        cubes[case, 2] += x
        cubes[case, 3] += 1

        # Each vertex lies on one of the three edges that leave some cube's first corner.
        for bit in (1, 2, 4):
            if (case ^ case >> bit) & 1:
                c, b, a = 2 * x + (bit == 1), 2 * y + (bit == 2), 2 * z + (bit == 4)
                along_x[0, a, b] = c
                along_x[1, a, b] = max(along_x[1, a, b], -c)
                along_y[0, c, a] = b
                along_y[1, c, a] = max(along_y[1, c, a], -b)

        # A sum over a run along x is the sum up to its end less the sum up to its start.
        sign = (case & 1) - (case >> 1 & 1)
        if sign:
            count = sign * x
            total = count * (x + 1) // 2
            moments[0, 0] += count * z * z
            moments[0, 1] += count * z * y
            moments[0, 2] += total * z
            moments[0, 3] += count * z
            moments[1, 1] += count * y * y
            moments[1, 2] += total * y
            moments[1, 3] += count * y
            moments[2, 2] += total * (2 * x + 1) // 3
            moments[2, 3] += total
            moments[3, 3] += count
