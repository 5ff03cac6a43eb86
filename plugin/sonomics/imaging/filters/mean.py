"""The mean of a square or cube."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from sonomics.cases import Box
from sonomics.imaging.filters.base import OddSize, Spatial, margin_along, padded
from sonomics.imaging.filters.separable import Floats, as_floats, convolve_each
from sonomics.imaging.view import Boundary, View


class Mean(Spatial):
    keeps_scale: ClassVar[bool] = True

    size: OddSize = 3
    boundary: Boundary = "nearest"

    def names(self, ndim: int) -> tuple[str, ...]:
        return (self.named(f"mean{self.size}"),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        axes = self.axes(len(box))
        pixels = padded(source, box, margin_along(axes, self.size // 2, box), self.boundary)
        yield box_mean(as_floats(pixels), self.size, axes)


def box_mean(pixels: Floats, size: int, axes: Sequence[int]) -> Floats:
    """Means wherever the box fits. Dividing last keeps the sums of whole numbers exact."""
    sums = convolve_each(pixels, ((axis, np.ones(size)) for axis in axes))
    sums /= size ** len(axes)
    return sums
