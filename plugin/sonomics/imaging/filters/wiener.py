"""The adaptive Wiener filter, which smooths less where the image varies more than its noise."""

from collections.abc import Iterator
from math import prod
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from sonomics.cases import Box
from sonomics.imaging.filters.base import OddSize, Spatial, margin_along, padded, spelt
from sonomics.imaging.filters.mean import box_mean
from sonomics.imaging.filters.separable import Floats, as_floats
from sonomics.imaging.view import Boundary, View

_SLAB = 2**21  # pixels at a time, in the pass over the whole image


class Wiener(Spatial):
    keeps_scale: ClassVar[bool] = True

    size: OddSize = 3
    noise: Annotated[float, Field(ge=0)] | None = None
    """The noise's variance. By default the mean local variance of the image, or of each slice."""
    boundary: Boundary = "nearest"

    def names(self, ndim: int) -> tuple[str, ...]:
        noise = None if self.noise is None else f"noise{spelt(self.noise)}"
        return (self.named(f"wiener{self.size}", noise),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        noise = self._estimate_noise(source, box) if self.noise is None else self.noise
        mean, variance = self._local_moments(source, box)
        gain = np.zeros_like(mean)
        np.divide(variance - noise, variance, out=gain, where=variance > noise)
        yield mean + (source.over(box) - mean) * gain

    def _local_moments(self, source: View, box: Box) -> tuple[Floats, Floats]:
        axes = self.axes(len(box))
        margin = margin_along(axes, self.size // 2, box)
        pixels = as_floats(padded(source, box, margin, self.boundary))
        mean = box_mean(pixels, self.size, axes)
        variance = box_mean(pixels * pixels, self.size, axes)
        variance -= mean * mean
        return mean, variance

    def _estimate_noise(self, source: View, box: Box) -> Floats:
        axes = self.axes(len(box))
        scope = [source.grid.whole[k] if k in axes else side for k, side in enumerate(box)]
        cut, lengths = axes[0], [side.stop - side.start for side in scope]
        thickness = max(_SLAB * lengths[cut] // prod(lengths), 1)
        total = np.zeros(())
        for start in range(0, lengths[cut], thickness):
            scope[cut] = slice(start, min(start + thickness, lengths[cut]))
            total = total + self._local_moments(source, tuple(scope))[1].sum(axes, keepdims=True)
        return np.maximum(total / prod(lengths[axis] for axis in axes), 0.0)
