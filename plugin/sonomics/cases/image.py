"""Pixels that travel with their geometry.

Arrays, shapes, spacings and boxes are in array order: (plane,) row, column. Only physical points
and SimpleITK's own images are in x, y, z order.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

Box = tuple[slice, ...]


@cache
def _identity(ndim: int) -> tuple[float, ...]:
    return tuple(float(row == column) for row in range(ndim) for column in range(ndim))


def corner_of(box: Box) -> tuple[int, ...]:
    return tuple(side.start for side in box)


def relative(box: Box, outer: Box) -> Box:
    """Where a box lies in an array that covers `outer`."""
    return tuple(
        slice(side.start - around.start, side.stop - around.start)
        for side, around in zip(box, outer, strict=True)
    )


def tight_box(array: NDArray[Any]) -> Box | None:
    """The smallest box around the non-zero values, for one pass over the whole array."""
    merge: Any = np.bitwise_or if array.dtype.kind in "ui" else np.logical_or
    box = []
    while True:
        profile = merge.reduce(array, tuple(range(1, array.ndim))) if array.ndim > 1 else array
        (used,) = profile.nonzero()
        if used.size == 0:
            return None
        box.append(slice(used.item(0), used.item(-1) + 1))
        if array.ndim == 1:
            return tuple(box)
        array = merge.reduce(array[box[-1]], 0)


@dataclass(frozen=True, slots=True)
class Grid:
    """Where the pixels of a 2D or 3D image lie."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...]
    """The centre of the first pixel, as a physical point."""
    direction: tuple[float, ...]
    """ITK's direction matrix, row by row."""

    @classmethod
    def plain(cls, shape: tuple[int, ...], spacing: tuple[float, ...] | None = None) -> Self:
        """A grid at the origin, along the physical axes."""
        ndim = len(shape)
        return cls(shape, spacing or (1.0,) * ndim, (0.0,) * ndim, _identity(ndim))

    @classmethod
    def of(cls, image: sitk.Image) -> Self:
        return cls(
            image.GetSize()[::-1], image.GetSpacing()[::-1], image.GetOrigin(), image.GetDirection()
        )

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def whole(self) -> Box:
        return tuple(slice(0, length) for length in self.shape)

    def point(self, index: tuple[float, ...]) -> tuple[float, ...]:
        """The physical point of a continuous array index."""
        ndim = self.ndim
        steps = [at * step for at, step in zip(index, self.spacing, strict=True)][::-1]
        return tuple(
            start + sum(self.direction[row * ndim + axis] * steps[axis] for axis in range(ndim))
            for row, start in enumerate(self.origin)
        )

    @property
    def steps(self) -> NDArray[np.float64]:
        """Columns are the physical steps along the array's axes."""
        direction = np.array(self.direction, np.float64).reshape(self.ndim, -1)
        return np.multiply(direction[:, ::-1], self.spacing, dtype=np.float64)

    def indices_of(self, indices: NDArray[Any], other: "Grid") -> NDArray[Any]:
        """Array indices of another grid, one a row, as continuous indices of this one."""
        points = indices @ other.steps.T + np.subtract(other.origin, self.origin)
        return np.linalg.solve(self.steps, points.T).T

    def crop(self, box: Box) -> "Grid":
        shape = tuple(side.stop - side.start for side in box)
        origin = self.point(corner_of(box))
        return Grid(shape, self.spacing, origin, self.direction)


@dataclass(frozen=True, slots=True, eq=False)
class Image:
    """Scalar pixels on a grid. The array may be a view of the user's own: never write to it."""

    pixels: NDArray[Any]
    grid: Grid
    owner: sitk.Image | None = field(default=None, repr=False)
    """Keeps alive the SimpleITK image whose memory `pixels` is a view of."""

    @classmethod
    def from_sitk(cls, image: sitk.Image) -> Self:
        """A view of a scalar SimpleITK image, without a copy."""
        return cls(sitk.GetArrayViewFromImage(image), Grid.of(image), image)

    def to_sitk(self) -> sitk.Image:
        pixels = self.pixels.view(np.uint8) if self.pixels.dtype == bool else self.pixels
        image: sitk.Image = sitk.GetImageFromArray(pixels, isVector=False)
        image.SetSpacing(self.grid.spacing[::-1])
        image.SetOrigin(self.grid.origin)
        image.SetDirection(self.grid.direction)
        return image

    def crop(self, box: Box) -> "Image":
        return Image(self.pixels[box], self.grid.crop(box), self.owner)
