"""The farthest vertices of a surface, exactly, without trying all pairs.

They are corners of the convex hull, so also of the hull of each plane that they lie in. And one of
them is the last on its line while the other is the first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, signed
from sonomics.features.solid.survey import NO_VERTEX, Reach, Survey


class Extent(NamedTuple):
    diameter: float
    corners: NDArray[np.float64]
    """A few vertices, in half voxels, among which are all corners of the convex hull."""


class Sections(NamedTuple):
    """The convex hulls of the planes across one axis."""

    on_hull: NDArray[np.bool_]
    """Which vertices of the planes' `Reach` lie on them."""
    points: NDArray[np.float64]
    """Those vertices as points in their planes: of each plane, the lasts and then the firsts."""
    starts: NDArray[np.int64]
    """Where each such half of a hull starts in `points`, and where the final one ends."""


class Diameters:
    def __init__(self, found: Survey, spacing: NDArray[np.float64]) -> None:
        self._found, self._half = found, spacing / 2
        z, y, x = self._half.tolist()
        self._same_z = _sections(found.along_x, y, x)
        self._same_y = _sections(found.along_x.swapaxes(1, 2).copy(), z, x)

    def in_planes(self) -> list[float]:
        """Between vertices that have the same position along axis 0, 1 and 2."""
        z, y, _ = self._half.tolist()
        across = self._same_z, self._same_y, _sections(self._found.along_y, z, y)
        return [_widest(each.points, each.starts) for each in across]

    def extent(self) -> Extent:
        on_hull, on_crossing_hull = self._same_z.on_hull, self._same_y.on_hull
        corners = np.empty((self._same_z.starts[-1], 3))
        lasts, count = _on_both(self._found.along_x, on_hull, on_crossing_hull, corners)
        corners = corners[:count]
        return Extent(_widest(corners * self._half, np.array([0, lasts, count])), corners)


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


def _sections(reach: Reach, between: float, along: float) -> Sections:
    """Of the planes `reach[:, a]`, with these steps between their lines and along them."""
    found = Sections(
        np.zeros(reach.shape, dtype=bool),
        np.empty((reach.size, 3)),
        np.zeros(2 * reach.shape[1] + 1, dtype=np.int64),
    )
    _walk_hulls(reach, between, along, np.empty(reach.shape[2], dtype=np.uint32), *found)
    return found


@kernel
def _walk_hulls(
    reach: Reach,
    between: float,
    along: float,
    lines: NDArray[np.uint32],
    on_hull: NDArray[np.bool_],
    points: NDArray[np.float64],
    starts: NDArray[np.int64],
) -> None:
    """Andrew's monotone chain on both sides of each plane. `lines` is work space."""
    count = 0
    for plane in range(reach.shape[1]):
        for side in range(2):
            far, kept = reach[side, plane], 0
            for line in range(far.size):
                if far[line] == NO_VERTEX:
                    continue
                while kept > 1:
                    a, b = lines[np.uint32(kept - 2)], lines[np.uint32(kept - 1)]
                    if (far[b] - far[a]) * (line - a) > (far[line] - far[a]) * (signed(b) - a):
                        break
                    kept -= 1
                lines[np.uint32(kept)] = line
                kept += 1
            for k in range(kept):
                on_hull[side, plane, lines[k]] = True
                points[count, 0], points[count, 1] = 0.0, lines[k] * between
                points[count, 2] = far[lines[k]] * (1 - 2 * side) * along
                count += 1
            starts[2 * plane + side + 1] = count


@kernel
def _widest(points: NDArray[np.float64], starts: NDArray[np.int64]) -> float:
    """The largest distance from a point of an even stretch to one of the stretch after it."""
    square = 0.0
    for k in range(0, starts.size - 1, 2):
        others = points[starts[k + 1] : starts[k + 2]]
        for i in range(starts[k], starts[k + 1]):
            z, y, x = points[i, 0], points[i, 1], points[i, 2]
            for j in range(len(others)):
                a, b, c = z - others[j, 0], y - others[j, 1], x - others[j, 2]
                if a * a + b * b + c * c > square:
                    square = a * a + b * b + c * c
    return np.sqrt(square)  # type: ignore[no-any-return]
