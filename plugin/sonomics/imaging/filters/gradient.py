"""PyRadiomics' gradient magnitude, from central differences."""

from collections.abc import Iterator

import numpy as np

from sonomics.cases import Box
from sonomics.imaging.filters.base import Filter, margin_along
from sonomics.imaging.filters.separable import Floats, as_floats, convolve
from sonomics.imaging.view import View, grow


class Gradient(Filter):
    use_spacing: bool = True
    """Per mm, rather than per pixel."""

    def names(self, ndim: int) -> tuple[str, ...]:
        return ("gradient",)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        squares = np.zeros([side.stop - side.start for side in box])
        source.over(grow(box, (1,) * len(box), source.grid.shape))  # so earlier steps run once
        for axis in reversed(range(len(box))):
            pixels = as_floats(source.around(box, margin_along([axis], 1, box), "nearest"))
            half = 0.5 / source.grid.spacing[axis] if self.use_spacing else 0.5
            slope = convolve(pixels, np.array([half, 0, -half]), axis)
            squares += np.square(slope, out=slope)
        yield np.sqrt(squares, out=squares).astype(np.float32)  # as SimpleITK stores it
