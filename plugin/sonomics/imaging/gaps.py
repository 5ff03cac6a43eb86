"""Pixels that hold no measurement."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box
from sonomics.imaging.view import View


def without_gaps(source: View) -> View:
    """Each NaN or infinity takes its nearest number, so that filters do not spread it."""

    def compute(box: Box) -> NDArray[Any]:
        pixels = source.over(box)
        finite = np.isfinite(pixels)
        return pixels if finite.all() else filled(pixels, ~finite)

    return View(source.grid, compute, lambda: source.window)


def filled(pixels: NDArray[Any], gaps: NDArray[np.bool_]) -> NDArray[Any]:
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(gaps, return_distances=False, return_indices=True)
    return pixels.take(np.ravel_multi_index(tuple(nearest), pixels.shape))
