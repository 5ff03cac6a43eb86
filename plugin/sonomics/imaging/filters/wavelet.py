"""PyRadiomics' undecimated wavelet bands.

On whole numbers, many pixels of a band lie on a bin edge but for rounding. So each sum here has
the precision and the order of terms that PyWavelets gives it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sonomics.cases import Box
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.base import Axis, Filter, margin_along, padded
from sonomics.imaging.filters.separable import Floats, as_floats, weighted_sums
from sonomics.imaging.filters.taps import WaveletName, wavelet_taps
from sonomics.imaging.view import View


class Wavelet(Filter):
    wavelet: WaveletName = "coif1"
    level: Annotated[int, Field(ge=1, le=16)] = 1
    start_level: Annotated[int, Field(ge=0, le=16)] = 0
    plane_axis: Axis | None = None
    """The array axis that is left alone. As in PyRadiomics, a 2D image loses it too."""

    def names(self, ndim: int) -> tuple[str, ...]:
        smooth, *details = map("".join, product("LH", repeat=len(self._axes(ndim))))
        levels = ["wavelet", *(f"wavelet{level}" for level in range(2, self.level + 1))]
        return *map("-".join, product(levels, details)), f"{levels[-1]}-{smooth}"

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        if self.plane_axis == len(box):
            raise UndefinedError("the wavelet's plane axis is 2, which a 2D image does not have")
        image = _with_even_sides(source)
        for _ in range(self.start_level):
            image = self._smoothed(image)
        for _ in range(self.level):
            bands = self._bands(image, box)
            smooth = next(bands)
            yield from bands
            image = self._smoothed(image)
        yield smooth

    def _axes(self, ndim: int) -> list[int]:
        return [axis for axis in reversed(range(ndim)) if axis != self.plane_axis]

    def _smoothed(self, image: View) -> View:
        return View(image.grid, lambda box: next(self._bands(image, box)), lambda: image.window)

    def _bands(self, image: View, box: Box) -> Iterator[Floats]:
        """One level's bands. Those that begin with the same letters share those passes."""
        axes = self._axes(len(box))
        reach = wavelet_taps(self.wavelet, single=False)["L"].size // 2
        stored = padded(image, box, margin_along(axes, reach, box), "periodic")
        single = stored.dtype.kind == "f" and stored.itemsize <= 4
        pixels = as_floats(stored, np.float32 if single else np.float64)
        return self._split(pixels, axes, box, image.grid.shape)

    def _split(
        self, pixels: Floats, axes: Sequence[int], box: Box, shape: tuple[int, ...]
    ) -> Iterator[Floats]:
        axis, *rest = axes
        for taps in wavelet_taps(self.wavelet, single=pixels.dtype == np.float32).values():
            band = _convolve(pixels, taps, axis, box[axis], shape[axis])
            yield from self._split(band, rest, box, shape) if rest else [band]


def _convolve(pixels: Floats, taps: Floats, axis: int, side: slice, period: int) -> Floats:
    shifts = np.arange(taps.size, 0, -1)
    band = weighted_sums(pixels, taps, shifts, axis, side.stop - side.start)
    # Near an axis's far end, the taps that wrap round are added in reverse.
    before = (slice(None),) * axis
    for place in range(max(period + 1 - taps.size // 2, side.start), side.stop):
        wrapped = place + taps.size // 2 + 1 - period
        order = [*reversed(range(wrapped)), *range(wrapped, taps.size)]
        at = place - side.start
        near = as_floats(pixels[*before, at : at + taps.size + 1], pixels.dtype.type)
        band[*before, at : at + 1] = weighted_sums(near, taps[order], shifts[order], axis, 1)
    return band


def _with_even_sides(source: View) -> View:
    """The image with each odd axis made even, by repeating its first pixel at the end."""
    shape = source.grid.shape

    def compute(box: Box) -> NDArray[Any]:
        extra = tuple(int(side.stop > length) for side, length in zip(box, shape, strict=True))
        inner = tuple(
            slice(side.start, side.stop - by) for side, by in zip(box, extra, strict=True)
        )
        return source.around(inner, extra, "periodic")[tuple(slice(by, None) for by in extra)]

    grid = replace(source.grid, shape=tuple(length + length % 2 for length in shape))
    return View(grid, compute, lambda: source.window)
