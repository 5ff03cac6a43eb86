"""The farthest vertices of a surface, exactly, without trying all pairs.

They are corners of the convex hull, so also of the hull of each plane that they lie in. And one of
them is the last on its line while the other is the first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features.solid.survey import NO_VERTEX, Reach, Survey


class Extent(NamedTuple):
    diameter: float
    plane_diameters: tuple[float, float, float]
    """Between vertices that have the same position along axis 0, 1 and 2."""
    corners: NDArray[np.float64]
    """A few vertices, in half voxels, among which are all corners of the convex hull."""


def extent(found: Survey, spacing: NDArray[np.float64]) -> Extent:
    half = spacing / 2
    z, y, x = half.tolist()
    same_z, on_hull = _widest_plane(found.along_x, y, x)
    same_y, on_crossing_hull = _widest_plane(found.along_x.swapaxes(1, 2).copy(), z, x)
    same_x, _ = _widest_plane(found.along_y, z, y)

    corners = np.empty((np.count_nonzero(on_hull), 3))
    lasts, count = _on_both(found.along_x, on_hull, on_crossing_hull, corners)
    placed = corners[:count] * half
    diameter = _farthest(placed[:lasts], placed[lasts:])
    return Extent(diameter, (same_z, same_y, same_x), corners[:count])


@kernel
def _on_both(
    reach: Reach,
    on_hull: NDArray[np.bool_],
    on_crossing_hull: NDArray[np.bool_],
    corners: NDArray[np.float64],
) -> tuple[int, int]:
    """Lists the vertices on both hulls. Gives how many are last on their line, and how many all."""
    lasts = count = 0
    for side in range(2):
        lasts = count
        for a in range(reach.shape[1]):
            for b in range(reach.shape[2]):
                if on_hull[side, a, b] and on_crossing_hull[side, b, a]:
                    corners[count, 0], corners[count, 1] = a, b
                    corners[count, 2] = reach[side, a, b] * (1 - 2 * side)
                    count += 1
    return lasts, count


def _widest_plane(reach: Reach, between: float, along: float) -> tuple[float, NDArray[np.bool_]]:
    """The largest diameter of a plane `reach[:, a]`, and the vertices on each plane's hull."""
    on_hull = np.zeros(reach.shape, dtype=bool)
    hulls = np.zeros((2, reach.shape[2], 3))
    lines = np.empty(reach.shape[2], dtype=np.int64)
    return _walk_hulls(reach, between, along, on_hull, hulls, lines), on_hull


@kernel
def _walk_hulls(
    reach: Reach,
    between: float,
    along: float,
    on_hull: NDArray[np.bool_],
    hulls: NDArray[np.float64],
    lines: NDArray[np.int64],
) -> float:
    """Andrew's monotone chain on both sides of each plane. `hulls` and `lines` are work space."""
    widest = 0.0
    for plane in range(reach.shape[1]):
        lasts = firsts = 0
        for side in range(2):
            far, kept = reach[side, plane], 0
            for line in range(far.size):
                if far[line] == NO_VERTEX:
                    continue
                while kept > 1:
                    a, b = lines[kept - 2], lines[kept - 1]
                    if (far[b] - far[a]) * (line - a) > (far[line] - far[a]) * (b - a):
                        break
                    kept -= 1
                lines[kept] = line
                kept += 1
            for k in range(kept):
                on_hull[side, plane, lines[k]] = True
                hulls[side, k, 0] = lines[k] * between
                hulls[side, k, 1] = far[lines[k]] * (1 - 2 * side) * along
            lasts, firsts = firsts, kept
        widest = max(widest, _farthest(hulls[0, :lasts], hulls[1, :firsts]))
    return widest


@kernel
def _farthest(some: NDArray[np.float64], others: NDArray[np.float64]) -> float:
    square = 0.0
    for i in range(len(some)):
        for j in range(len(others)):
            a, b, c = (
                some[i, 0] - others[j, 0],
                some[i, 1] - others[j, 1],
                some[i, 2] - others[j, 2],
            )
            square = max(square, a * a + b * b + c * c)
    return np.sqrt(square)  # type: ignore[no-any-return]
