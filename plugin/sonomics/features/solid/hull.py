"""The convex hull of points with whole coordinates, for which every test of sides is exact.

Qhull must merge the many faces that lie in one plane here, and takes several times as long.
"""

from math import prod

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features.solid.body import Mesh

_GOLDEN = (5**0.5 - 1) / 2
_ONES = np.ones(3)


def convex_hull(points: NDArray[np.float64], spacing: NDArray[np.float64]) -> Mesh:
    """Of points that do not lie in one plane, on a grid with this spacing."""
    points = points - points[0]
    far = np.square(points).dot(_ONES).argmax()
    z, y, x = points[far].tolist()
    normals = points.dot(((0, -x, y), (x, 0, -z), (-y, z, 0)))  # cross products
    wide = np.square(normals).dot(_ONES).argmax()
    high = np.abs(points.dot(normals[wide])).argmax()
    # Neighbours that follow each other would make many faces that the next point removes.
    scattered = (np.arange(len(points)) * _GOLDEN % 1).argsort()
    points = points.take(np.concatenate(((0, far, wide, high), scattered)), 0)

    room = 4 * len(points)
    planes = np.empty((4, room))
    faces, edges = np.empty((room, 3), np.int64), np.empty((2 * room, 2), np.int64)
    count = _grow(points, faces, planes, edges, np.empty(room, bool))
    area = np.sqrt(spacing**-2 @ planes[:3, :count] ** 2).sum() / 2
    cell = prod(spacing.tolist())
    return Mesh(planes[3, :count].sum() / 6 * cell, area * cell)


@kernel
def _grow(
    points: NDArray[np.float64],
    faces: NDArray[np.int64],
    planes: NDArray[np.float64],
    edges: NDArray[np.int64],
    seen: NDArray[np.bool_],
) -> int:
    """From a two-sided triangle: each point replaces the faces that it sees by a cone on their rim.

    Gives the number of faces. A face's plane is its normal, and that times one of its corners.
    """
    edges[0, 0], edges[0, 1], edges[1, 0], edges[1, 1] = 0, 1, 1, 0
    count = 0
    for new in range(2, len(points)):
        a, b, c = points[new, 0], points[new, 1], points[new, 2]
        loose = 0 if count else 2
        for face in range(count):  # apart from what follows, so that it vectorises
            height = planes[0, face] * a + planes[1, face] * b + planes[2, face] * c
            seen[face] = height > planes[3, face]
        for face in range(count - 1, -1, -1):
            if seen[np.uint64(face)]:
                count -= 1
                for k in range(3):
                    edges[loose + k, 0], edges[loose + k, 1] = faces[face, k], faces[face, k - 2]
                loose += 3
                for k in range(3):
                    faces[face, k] = faces[count, k]
                for k in range(4):
                    planes[k, face] = planes[k, count]
        for edge in range(loose):
            start, end, on_rim = edges[edge, 0], edges[edge, 1], True
            for other in range(loose):
                on_rim &= edges[other, 0] != end or edges[other, 1] != start
            if on_rim or new == 2:
                faces[count, 0], faces[count, 1], faces[count, 2] = start, end, new
                u0, u1, u2 = points[start, 0] - a, points[start, 1] - b, points[start, 2] - c
                v0, v1, v2 = points[end, 0] - a, points[end, 1] - b, points[end, 2] - c
                n0, n1, n2 = u1 * v2 - u2 * v1, u2 * v0 - u0 * v2, u0 * v1 - u1 * v0
                planes[0, count], planes[1, count], planes[2, count] = n0, n1, n2
                planes[3, count] = n0 * a + n1 * b + n2 * c
                count += 1
    return count
