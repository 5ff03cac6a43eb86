"""The median of a square or cube."""

from collections.abc import Iterator
from math import prod
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

from sonomics.cases import Box
from sonomics.imaging.filters.base import OddSize, Spatial, margin_along, padded
from sonomics.imaging.view import Boundary, View

Pixels = NDArray[Any]

_SORTED_AT_ONCE = 2**17


class Median(Spatial):
    keeps_scale: ClassVar[bool] = True

    size: Annotated[OddSize, Field(le=15)] = 3
    """Time follows the window's pixel count."""
    boundary: Boundary = "nearest"

    def names(self, ndim: int) -> tuple[str, ...]:
        return (self.named(f"median{self.size}"),)

    def apply(self, source: View, box: Box) -> Iterator[Pixels]:
        axes = self.axes(len(box))
        margin = margin_along(axes, self.size // 2, box)
        pixels = padded(source, box, margin, self.boundary)
        if self.size == 3 and len(axes) == 2:
            yield _median_of_nine(pixels, *axes)
        else:
            yield _median_by_sorting(pixels, [2 * more + 1 for more in margin])


def _median_by_sorting(pixels: Pixels, window: list[int]) -> Pixels:
    """NumPy sorts numbers of 32 or 64 bits with vector instructions, which beats a selection."""
    windows = sliding_window_view(
        pixels.astype(np.float32) if pixels.itemsize < 4 else pixels, window
    )
    medians: Pixels = np.empty(windows.shape[: pixels.ndim], pixels.dtype)
    size = prod(window)
    step = _SORTED_AT_ONCE // (size * medians.shape[-1]) + 1
    for plane in np.ndindex(medians.shape[:-2]):
        for start in range(0, medians.shape[-2], step):
            rows = *plane, slice(start, start + step)
            values = windows[rows].copy().reshape(*medians[rows].shape, size)
            values.sort()
            medians[rows] = values[..., size // 2]
    return medians


def _median_of_nine(pixels: Pixels, down: int, across: int) -> Pixels:
    """By minima and maxima of whole arrays, which is far quicker than a search for each pixel."""
    lows, middles, highs = (_thirds(each, across) for each in _sorted(*_thirds(pixels, down)))
    return _sorted(_sorted(*lows)[2], _sorted(*middles)[1], _sorted(*highs)[0])[1]


def _thirds(pixels: Pixels, axis: int) -> list[Pixels]:
    """The pixel before, the pixel itself and the pixel after, along an axis."""
    before = (slice(None),) * axis
    return [pixels[(*before, slice(start, start - 2 or None))] for start in range(3)]


def _sorted(a: Pixels, b: Pixels, c: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    low, high = np.minimum(a, b), np.maximum(a, b)
    return np.minimum(low, c), np.maximum(low, np.minimum(high, c)), np.maximum(high, c)
