"""The outline on a grid of square cells, upright, and scaled to the lesion's own size.

Lengths are in radii, those of the circle with the lesion's area. So no sign depends on zoom or
needs the pixel size. Points and directions are complex: across + i·down.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Grid, Region
from sonomics.errors import UndefinedError
from sonomics.features.kept import kept
from sonomics.features.sample import Footprint, Sample
from sonomics.features.sonographic.smoothing import Field, Zone, blur, read_rows, smooth_around
from sonomics.features.sonographic.tracing import trace

Points = NDArray[np.complex128]
Positions = list[NDArray[np.float64]]

RADIUS = 24
"""In cells."""
_MOST_CELLS = 130
"""Along the lesion's longest side. A long, thin one gets larger cells."""
_AROUND = 0.85
_BENEATH = 1.1
_POINTS = 192
_LEAST_SIGMA = 0.6
"""In pixels: any less, and an enlarged outline shows its pixels' steps."""


def lesion_of(sample: Sample) -> "Lesion":
    if sample.ndim != 2:
        raise UndefinedError("the beam's direction is known only in a 2D picture")
    return _lesion(sample.footprint, sample.image.grid)


@kept
def _lesion(footprint: Footprint, grid: Grid) -> "Lesion":
    return Lesion(_largest_part(footprint.outline), grid)


def _largest_part(region: Region) -> Region:
    from scipy.ndimage import label

    parts, count = label(region.inside, np.ones((3, 3)))
    if count == 1:
        return region
    return region.keeping(parts == np.bincount(parts[region.inside]).argmax()) or region


def _beam(grid: Grid) -> tuple[int, int]:
    """The array axis along which depth grows, and its sign.

    That is down the rows, unless the grid says that the picture was stored on its side or mirrored
    top to bottom. A half turn is how NIfTI's plain axes read, and a slant is the probe's pose.
    """
    across_x, down_x, across_y, down_y = np.round(grid.direction, 6).tolist()
    if abs(down_x) == 1:
        return 1, int(across_y)
    return 0, -1 if (across_x, down_y) == (1, -1) else 1


class Lesion:
    """Its arrays have depth along axis 0. `upright` turns those of the image so."""

    def __init__(self, region: Region, grid: Grid) -> None:
        self._axis, self._sign = _beam(grid)
        self.spacing = grid.spacing[:: -1 if self._axis else 1]
        inside = self.upright(region.inside)
        self._box, self._shape, self._size = region.box, grid.shape, inside.shape
        radius = (region.size * self.spacing[0] * self.spacing[1] / np.pi) ** 0.5
        longest = float(np.multiply(inside.shape, self.spacing).max())
        self.cell = max(radius / RADIUS, longest / _MOST_CELLS)
        self.positions = self.lay_out(_AROUND, _BENEATH)
        """Where the cells lie along each axis, in pixels from the corner of the region's box."""
        border = int(2 * self.cell / min(self.spacing)) + 4
        padded = np.pad(inside, border).astype(np.float32)
        covered = self.resample(padded, [at + border for at in self.positions])
        self.cover: Field = np.ascontiguousarray(covered / covered.max())
        """How much of each cell is lesion."""
        self.inside: Zone = self.cover > 0.5

    def upright(self, pixels: NDArray[Any]) -> NDArray[Any]:
        return (pixels.T if self._axis else pixels)[:: self._sign]

    def lay_out(self, around: float, beneath: float, finer: int = 1) -> Positions:
        """Cells over the lesion and some radii more, the same on its left and its right."""
        positions = []
        for length, size, after in zip(self._size, self.spacing, (beneath, around), strict=True):
            step = self.cell / size / finer
            first, last = (
                int(length / 2 / step + more * RADIUS * finer) + 1 for more in (around, after)
            )
            positions.append((length - 1) / 2 + step * (np.arange(-first, last) + 0.5))
        return positions

    def extent(self) -> tuple[Box, list[int]]:
        """The image's box under the cells, and how far it starts before the region's."""
        box, lead = list(self._box), []
        axes, signs = (self._axis, 1 - self._axis), (self._sign, 1)
        for at, length, axis, sign in zip(self.positions, self._size, axes, signs, strict=True):
            before, after = (int(-at[0]) + 1, int(at[-1]) + 2 - length)[::sign]
            own = self._box[axis]
            box[axis] = slice(max(own.start - before, 0), min(own.stop + after, self._shape[axis]))
            lead.append(own.start - box[axis].start if sign > 0 else box[axis].stop - own.stop)
        return tuple(box), lead

    def resample(self, pixels: Field, positions: Positions, finer: int = 1) -> Field:
        for at, size in zip(positions, self.spacing, strict=True):
            pixels = read_rows(pixels, at, max(self.cell / size / finer / 2, _LEAST_SIGMA)).T
        return pixels

    @cached_property
    def contour(self) -> Points:
        """Evenly spaced points, clockwise on the screen."""
        from scipy.ndimage import label

        # A thin neck can part at this scale.
        parts, _ = label(self.inside)
        largest = parts == np.bincount(parts[self.inside]).argmax()
        closed = np.empty(4 * np.count_nonzero(largest) + 1, dtype=np.complex128)
        row, column = divmod(int(largest.argmax()), largest.shape[1])
        closed = closed[: trace(self.cover, row, column, closed)]
        along = np.concatenate([[0], np.abs(np.diff(closed)).cumsum()])
        # From the highest point, which a left-right flip leaves in its place.
        start = along[closed.imag.argmin()]
        even = (start + np.arange(_POINTS) * along[-1] / _POINTS) % along[-1]
        points: Points = np.interp(even, along, closed)
        return points

    @cached_property
    def points_per_radius(self) -> float:
        return float(RADIUS / np.abs(np.diff(self.contour)).mean())

    def smoothed(self, radii: float) -> Points:
        """The contour without detail finer than this."""
        return smooth_around(self.contour, radii * self.points_per_radius)

    @cached_property
    def cells(self) -> Points:
        """Each cell of the lesion, from its centre."""
        rows, columns = self.inside.nonzero()
        points: Points = columns + 1j * rows
        points -= points.mean()
        return points

    @cached_property
    def moments(self) -> tuple[float, complex]:
        """The summed variance along both axes, and the long axis's excess at twice its angle."""
        return float(np.mean(np.abs(self.cells) ** 2)) + 1 / 6, complex(np.mean(self.cells**2))

    @cached_property
    def distance(self) -> Field:
        """From the outline, in radii; negative inside."""
        from scipy.ndimage import distance_transform_edt

        inside = self.inside
        rim = inside.copy()
        rim[1:-1, 1:-1] &= ~(
            inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
        )
        cells = distance_transform_edt(~rim).astype(np.float32)
        distance: Field = (np.where(inside, -cells, cells) - 0.5) / RADIUS
        return distance

    @cached_property
    def inwardness(self) -> Field:
        """0 at the outline, and 1 at the point farthest inside it."""
        inwardness: Field = self.distance / self.distance.min()
        return inwardness

    @cached_property
    def outward(self) -> NDArray[np.complex64]:
        """At each cell, the direction away from the lesion."""
        away = slopes(blur(self.distance, 0.1 * RADIUS))
        outward: NDArray[np.complex64] = away * (1 / (np.abs(away) + 1e-6))
        return outward

    @cached_property
    def passed(self) -> Field:
        """How many of the lesion's cells the beam has crossed on its way to each cell."""
        return self.inside.cumsum(axis=0, dtype=np.float32)


def slopes(field: Field) -> NDArray[np.complex64]:
    """The gradient, per cell."""
    gradient = np.zeros(field.shape, dtype=np.complex64)
    gradient.real[:, 1:-1] = (field[:, 2:] - field[:, :-2]) / 2
    gradient.imag[1:-1] = (field[2:] - field[:-2]) / 2
    return gradient


def tangents(contour: Points) -> Points:
    return np.roll(contour, -1) - np.roll(contour, 1)
