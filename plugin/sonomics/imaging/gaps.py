"""Pixels that hold no measurement: NaN, and on an ultrasound screen whatever is not tissue."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Image
from sonomics.cases.image import relative
from sonomics.compiled import kernel
from sonomics.imaging.grey_scale import EIGHT_BIT
from sonomics.imaging.screen import Screen, Shown
from sonomics.imaging.view import View, grow

_NEAREST_WITHIN = 16
"""The nearest pixel can lie outside the box. Farther ones are too far to affect a region."""


def find_gaps(image: Image, screen: Screen | None) -> View | None:
    """A view of the `Shown` kind of each pixel, so 0 where it counts. None if all pixels do."""
    may_be_nan = image.pixels.dtype.kind == "f"

    def compute(box: Box) -> NDArray[np.uint8]:
        pixels = image.pixels[box]
        kinds = screen.over(box) if screen else np.zeros(pixels.shape, dtype=np.uint8)
        if may_be_nan and not (finite := np.isfinite(pixels)).all():
            kinds[~finite] = Shown.NO_NUMBER
        return kinds

    return View(image.grid, compute, lambda: EIGHT_BIT) if screen or may_be_nan else None


def without_gaps(source: View, gaps: View) -> View:
    """Each gap takes its nearest pixel that counts, so that filters do not spread it."""

    def compute(box: Box) -> NDArray[Any]:
        if not gaps.over(box).any():
            return source.over(box)
        wider = grow(box, (_NEAREST_WITHIN,) * len(box), source.grid.shape)
        filled: NDArray[Any] = source.over(wider).take(
            _nearest(gaps.over(wider))[relative(box, wider)]
        )
        return filled

    return View(source.grid, compute, lambda: source.window)


def _nearest(gaps: NDArray[np.uint8]) -> NDArray[np.int64]:
    """The flat index of the nearest pixel that counts, by city-block distance."""
    nearest = np.arange(gaps.size, dtype=np.int64).reshape(gaps.shape)
    distance = np.multiply(gaps != 0, sum(gaps.shape), dtype=np.int32, order="C")
    for axis in range(gaps.ndim):
        lines = prod(gaps.shape[:axis]), -1
        _sweep(distance.reshape(lines), nearest.reshape(lines), prod(gaps.shape[axis + 1 :]))
    return nearest


@kernel
def _sweep(distance: NDArray[np.int32], nearest: NDArray[np.int64], stride: int) -> None:
    """Forwards and back along each line, a gap takes its neighbour's pixel if that is nearer."""
    length = distance.shape[1]
    for line in range(len(distance)):
        for start, step in ((stride, 1), (length - 1 - stride, -1)):
            for k in range(length - stride):
                at, last = np.uint64(start + step * k), np.uint64(start + step * (k - stride))
                if distance[line, at] > 1 and distance[line, last] + 1 < distance[line, at]:
                    distance[line, at] = distance[line, last] + 1
                    nearest[line, at] = nearest[line, last]
