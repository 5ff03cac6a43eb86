"""Pixels that travel with their geometry.

Arrays, shapes, spacings and boxes are in array order: (plane,) row, column. Only physical points
and SimpleITK's own images are in x, y, z order.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

Box = tuple[slice, ...]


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
        identity = tuple(float(row == column) for row in range(ndim) for column in range(ndim))
        return cls(shape, spacing or (1.0,) * ndim, (0.0,) * ndim, identity)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def point(self, index: tuple[float, ...]) -> tuple[float, ...]:
        """The physical point of a continuous array index."""
        ndim = self.ndim
        steps = [at * step for at, step in zip(index, self.spacing, strict=True)][::-1]
        return tuple(
            start + sum(self.direction[row * ndim + axis] * steps[axis] for axis in range(ndim))
            for row, start in enumerate(self.origin)
        )

    def crop(self, box: Box) -> "Grid":
        shape = tuple(side.stop - side.start for side in box)
        origin = self.point(tuple(side.start for side in box))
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
        grid = Grid(
            image.GetSize()[::-1], image.GetSpacing()[::-1], image.GetOrigin(), image.GetDirection()
        )
        return cls(sitk.GetArrayViewFromImage(image), grid, image)

    def to_sitk(self) -> sitk.Image:
        pixels = self.pixels.view(np.uint8) if self.pixels.dtype == bool else self.pixels
        image: sitk.Image = sitk.GetImageFromArray(pixels, isVector=False)
        image.SetSpacing(self.grid.spacing[::-1])
        image.SetOrigin(self.grid.origin)
        image.SetDirection(self.grid.direction)
        return image

    def crop(self, box: Box) -> "Image":
        return Image(self.pixels[box], self.grid.crop(box), self.owner)
