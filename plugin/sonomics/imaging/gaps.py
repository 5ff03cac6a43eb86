"""Pixels that hold no measurement: NaN, and on an ultrasound screen whatever is not tissue."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Image
from sonomics.cases.image import relative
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
        from scipy.ndimage import distance_transform_edt

        wider = grow(box, (_NEAREST_WITHIN,) * len(box), source.grid.shape)
        found = distance_transform_edt(
            gaps.over(wider), return_distances=False, return_indices=True
        )
        filled: NDArray[Any] = source.over(wider)[tuple(at[relative(box, wider)] for at in found)]
        return filled

    return View(source.grid, compute, lambda: source.window)
