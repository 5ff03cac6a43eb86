"""Resampling as IBSI defines it: the centres of the old and the new grid coincide."""

from __future__ import annotations

from math import ceil, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Grid, Region
from sonomics.cases.image import corner_of
from sonomics.compiled import kernel
from sonomics.errors import InputError
from sonomics.imaging.view import Margin, View, grow
from sonomics.settings.model import Interpolation, Resample

MAX_PIXELS = 2**28
SPLINE_REACH = 24
"""A spline's coefficient feels a pixel this far away by less than a part in 10¹³."""

_ROUNDING = 1e-6
"""Many positions and mask values lie exactly on a tie, and rounding must not decide those."""


class Resampler:
    """Interpolates one axis after the other, and only the box that is asked for."""

    def __init__(self, source: Grid, how: Resample, region_shape: tuple[int, ...]) -> None:
        # An outline on one slice says nothing of the lesion's depth, and could fall between slices.
        pairs = zip(new_spacing(source, how), source.spacing, region_shape, strict=True)
        spacing = tuple(old if extent == 1 else new for new, old, extent in pairs)
        self._how = how
        self._source = source
        self._strides = [new / old for new, old in zip(spacing, source.spacing, strict=True)]
        lengths = list(zip(source.shape, self._strides, strict=True))
        shape = tuple(max(ceil(length / stride - _ROUNDING), 1) for length, stride in lengths)
        self._first = tuple(
            (length - 1 - (new - 1) * stride) / 2
            for (length, stride), new in zip(lengths, shape, strict=True)
        )
        self.grid = Grid(shape, spacing, source.point(self._first), source.direction)

    def image(self, source: View) -> View:
        def compute(box: Box) -> NDArray[Any]:
            pixels = self._interpolate(source, box, self._how.interpolation)
            return np.rint(pixels) if self._how.round else pixels

        return View(self.grid, compute, lambda: source.window)

    def labels(self, source: View) -> View:
        def compute(box: Box) -> NDArray[Any]:
            if source.around(*self._needed(box, "nearest"), "nearest").any():
                return self._interpolate(source, box, "nearest")
            return np.zeros([side.stop - side.start for side in box], dtype=np.uint8)

        return View(self.grid, compute, lambda: (0, 1))

    def region(self, region: Region) -> Region | None:
        """Where the linearly interpolated mask is at least a half."""
        box = tuple(
            slice(
                max(ceil((side.start - 1 - first) / stride), 0), ceil((side.stop - first) / stride)
            )
            for side, first, stride in zip(region.box, self._first, self._strides, strict=True)
        )
        box = grow(box, (0,) * len(box), self.grid.shape)
        if any(side.stop <= side.start for side in box):
            return None
        mask = View(self._source, region.within, lambda: (0.0, 1.0))
        inside = self._interpolate(mask, box, "linear") >= 0.5 - _ROUNDING
        return Region.from_mask(region.name, inside, corner_of(box))

    def _needed(self, box: Box, method: Interpolation) -> tuple[Box, Margin]:
        """The source's pixels that lie under a box, and how many more it takes around them."""
        check_size([side.stop - side.start for side in box])
        reach = SPLINE_REACH if method == "spline" else 1
        inner, margin = [], []
        for side, first, stride, length in zip(
            box, self._first, self._strides, self._source.shape, strict=True
        ):
            ends = [first + stride * index for index in (side.start, side.stop - 1)]
            low, high = (int(min(max(end, 0), length - 1)) for end in ends)
            inner.append(slice(low, high + 1))
            at_edge = low == 0 or high == length - 1  # where new pixels can lie beyond the old
            margin.append(0 if stride == 1 else reach + at_edge * ceil(stride))
        return tuple(inner), tuple(margin)

    def _interpolate(self, source: View, box: Box, method: Interpolation) -> NDArray[Any]:
        inner, margin = self._needed(box, method)
        pixels = source.around(inner, margin, "nearest")
        positions = [
            first + stride * np.arange(side.start, side.stop)
            for side, first, stride in zip(box, self._first, self._strides, strict=True)
        ]
        # Axes that shrink go first, which leaves the least for the others to do.
        for axis in sorted(range(len(box)), key=lambda k: positions[k].size / pixels.shape[k]):
            if self._strides[axis] != 1:
                at = positions[axis] - (inner[axis].start - margin[axis])
                pixels = _along(pixels, axis, at, method)
        return pixels.astype(np.float64, copy=False)


def new_spacing(grid: Grid, how: Resample) -> tuple[float, ...]:
    """A single number holds for every axis, and a 2D image takes the last two of three."""
    wanted = how.spacing * grid.ndim if len(how.spacing) == 1 else how.spacing[-grid.ndim :]
    if len(wanted) != grid.ndim:
        raise InputError(f"the image is 3D, but the settings give {len(wanted)} spacings for it.")
    return tuple(new or old for new, old in zip(wanted, grid.spacing, strict=True))


def check_size(shape: list[int]) -> None:
    if prod(shape) > MAX_PIXELS:
        raise InputError(
            f"resampling would give {' × '.join(map(str, shape))} pixels around the region; the "
            f"limit is {MAX_PIXELS:,}. Check the image's pixel size, or choose a larger spacing."
        )


def _along(
    pixels: NDArray[Any], axis: int, at: NDArray[np.float64], method: Interpolation
) -> NDArray[Any]:
    """The values at continuous indices of one axis."""
    if method == "nearest":
        return pixels.take(np.floor(at + 0.5 + _ROUNDING).astype(np.intp), axis)
    first = np.floor(at).astype(np.int64)
    t = at - first
    s = 1 - t
    before, after = pixels.shape[:axis], pixels.shape[axis + 1 :]
    lines = np.ascontiguousarray(pixels, np.float64).reshape(prod(before), -1, prod(after))
    if method == "spline":
        from scipy.ndimage import spline_filter1d

        lines = spline_filter1d(lines, 3, 1, output=np.float64)
        out = _blend(lines, first - 1, s**3 / 6, 2 / 3 - t * t * (2 - t) / 2)
        out += _blend(lines, first + 1, 2 / 3 - s * s * (2 - s) / 2, t**3 / 6)
    else:
        out = _blend(lines if lines.flags.writeable else lines.copy(), first, s, t)
    return out.reshape(*before, at.size, *after)


@kernel
def _blend(
    lines: NDArray[np.float64],
    first: NDArray[np.int64],
    of_first: NDArray[np.float64],
    of_next: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Along the middle axis, each output is a weighted sum of its `first` input and the next."""
    out = np.empty((lines.shape[0], first.size, lines.shape[2]))
    for outer in range(lines.shape[0]):
        if lines.shape[2] == 1:  # a loop of one would cost more than its work
            for k in range(first.size):
                a, b = np.uint64(first[k]), np.uint64(first[k] + 1)
                out[outer, k, 0] = (
                    of_first[k] * lines[outer, a, 0] + of_next[k] * lines[outer, b, 0]
                )
        else:
            for k in range(first.size):
                a, b, s, t = np.uint64(first[k]), np.uint64(first[k] + 1), of_first[k], of_next[k]
                for inner in range(lines.shape[2]):
                    out[outer, k, inner] = s * lines[outer, a, inner] + t * lines[outer, b, inner]
    return out
