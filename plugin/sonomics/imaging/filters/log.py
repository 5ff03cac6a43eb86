"""PyRadiomics' Laplacian of Gaussian: recursive, and multiplied by sigma²."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sonomics.cases import Box, Grid
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.base import Filter
from sonomics.imaging.filters.recursive import coefficients, recurse
from sonomics.imaging.filters.separable import as_floats
from sonomics.imaging.view import View, grow, relative

_REACH = 13  # sigmas, beyond which the kernel's tail is lost in the rounding to float32
_SHORTEST_AXIS = 4


class RecursiveLog(Filter):
    sigma: Annotated[int | float, Field(gt=0, le=1e6)]
    """In mm. The image's name spells it as it was typed: 1 and 1.0 differ."""

    def names(self, ndim: int) -> tuple[str, ...]:
        return (f"log-sigma-{str(self.sigma).replace('.', '-')}-mm-3D",)

    def apply(self, source: View, box: Box) -> Iterator[NDArray[np.float32]]:
        grid = source.grid
        sigmas = [self.sigma / step for step in grid.spacing]
        self._check_room(grid, sigmas)
        outer = grow(box, tuple(ceil(_REACH * sigma) + 1 for sigma in sigmas), grid.shape)
        kept = relative(box, outer)
        stored = source.over(outer)
        pixels = as_floats(stored, np.float32 if np.can_cast(stored.dtype, "f4") else np.float64)

        # ITK rounds to float32 after each pass, so its order of passes decides the last bit.
        axes = range(grid.ndim)[::-1]
        total = np.zeros([side.stop - side.start for side in box], np.float32)
        for axis in axes:
            curvature = coefficients(sigmas[axis], second_derivative=True)
            term = recurse(
                pixels, curvature * [[1], [self.sigma**2], [self.sigma**2]], axis, kept[axis]
            )
            for other in axes:
                if other != axis:
                    gaussian = coefficients(sigmas[other], second_derivative=False)
                    term = recurse(term, gaussian, other, kept[other])
            total += term * np.float64(1 / grid.spacing[axis] ** 2)
        yield total

    def _check_room(self, grid: Grid, sigmas: list[float]) -> None:
        for length, sigma in zip(grid.shape, sigmas, strict=True):
            if length < (needed := max(ceil(sigma) + 1, _SHORTEST_AXIS)):
                raise UndefinedError(
                    f"LoG with sigma {self.sigma:g} needs {needed} pixels along an axis "
                    f"where the image has {length}"
                )
