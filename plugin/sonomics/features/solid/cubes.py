"""The piece of surface in each of the 256 ways that a cube's corners can be inside or outside.

A cube joins eight voxel centres. Bit 4z + 2y + x of its case tells whether corner (z, y, x) is
inside. Points here are in half voxels, so that the midpoints of edges are whole numbers.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import dist, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[int, ...]
Loop = tuple[Point, ...]

CASES = 256
_CORNERS: list[Point] = [(z, y, x) for z in (0, 2) for y in (0, 2) for x in (0, 2)]
_SQUARE = ((0, 0), (2, 0), (2, 2), (0, 2))
_FACES = [
    [(side, u, v, side, u)[turn : turn + 3] for u, v in _SQUARE[:: 1 if side else -1]]
    for turn in range(3)
    for side in (0, 2)
]
"""The corners of each face, anticlockwise as seen from outside the cube."""


class Pieces(NamedTuple):
    """The triangles of all cases, for voxels of size 1."""

    case: NDArray[np.intp]
    squares: NDArray[np.float64]
    """Of the components of its normal, which is as long as the triangle is large."""
    volumes: NDArray[np.float64]
    """By case: the factors of a cube's z, y, x and 1 in the signed volume under its triangles."""


@cache
def pieces(*, closed: bool) -> Pieces:
    """Where only the two ends of a face's diagonal are inside, a `closed` surface parts them.

    PyRadiomics joins them in the cubes whose corner (1, 1, 0) is inside. Two cubes can then
    disagree about the face that they share, which leaves a hole.
    """
    cases, triangles = [], []
    for case in range(CASES):
        inside = {corner for bit, corner in enumerate(_CORNERS) if case >> bit & 1}
        for loop in _loops(inside, joined=not closed and (2, 2, 0) in inside):
            triangles += _span(loop)
            cases += [case] * (len(loop) - 2)
    a, b, c = np.array(triangles).swapaxes(0, 1) / 2
    normal = np.cross(b - a, c - a) / 2
    volumes = np.zeros((CASES, 4))
    np.add.at(volumes, cases, np.column_stack((normal, (a * normal).sum(axis=1))))
    return Pieces(np.array(cases), normal**2, volumes / 3)


def _loops(inside: set[Point], *, joined: bool) -> Iterator[Loop]:
    """The closed paths over the cube's faces that part the inside corners from the others."""
    following = {}
    for face in _FACES:
        crossings = [
            (((a[0] + b[0]) // 2, (a[1] + b[1]) // 2, (a[2] + b[2]) // 2), b in inside)
            for a, b in zip(face, face[1:] + face[:1], strict=True)
            if (a in inside) != (b in inside)
        ]
        for index, (point, enters) in enumerate(crossings):
            if enters:
                following[point] = crossings[(index + (-1 if joined else 1)) % len(crossings)][0]
    while following:
        loop = [min(following)]
        while (point := following.pop(loop[-1])) != loop[0]:
            loop.append(point)
        yield tuple(loop)


@cache
def _span(loop: Loop) -> list[Loop]:
    """Triangles that fill a loop. These choices give the areas that PyRadiomics measures."""
    if len(loop) == 7:  # a fan from the one vertex on the loop's mirror plane
        turns = (loop[start:] + loop[:start] for start in range(7))
        apex, *rim = next(each for each in turns if _is_symmetric(each))
        return [(apex, rim[k], rim[k + 1]) for k in range(5)]
    return max(_triangulations(loop), key=_largest_then_shortest)


def _is_symmetric(loop: Loop) -> bool:
    distances = [round(dist(loop[0], point), 9) for point in loop[1:]]
    return distances == distances[::-1]


def _triangulations(loop: Loop) -> list[list[Loop]]:
    if len(loop) < 3:
        return [[]]
    return [
        [*before, (loop[0], loop[tip], loop[-1]), *after]
        for tip in range(1, len(loop) - 1)
        for before in _triangulations(loop[: tip + 1])
        for after in _triangulations(loop[tip:])
    ]


def _largest_then_shortest(triangles: list[Loop]) -> tuple[float, float]:
    areas, perimeters = zip(*map(_area_and_perimeter, triangles), strict=True)
    return round(sum(areas), 9), -round(sum(perimeters), 9)


@cache
def _area_and_perimeter(triangle: Loop) -> tuple[float, float]:
    a, b, c = (dist(*ends) for ends in combinations(triangle, 2))
    half = (a + b + c) / 2
    return sqrt(half * (half - a) * (half - b) * (half - c)), 2 * half
