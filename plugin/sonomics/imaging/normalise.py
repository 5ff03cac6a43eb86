"""Z-scores over the whole image."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.errors import InputError
from sonomics.imaging.grey_scale import Window
from sonomics.imaging.view import View
from sonomics.settings.model import Normalise

_CHUNK = 2**18


def normalised(source: View, pixels: NDArray[Any], how: Normalise) -> View:
    """`source` in standard deviations from the mean of `pixels`."""
    mean, deviation = mean_and_deviation(pixels)
    if not deviation > 0:
        raise InputError("the image has a single intensity, so it cannot be normalised.")

    def convert(values: NDArray[Any]) -> NDArray[np.float64]:
        scores: NDArray[np.float64] = np.subtract(values, mean, dtype=np.float64) * (1 / deviation)
        if how.clip_sigma is not None:
            scores.clip(-how.clip_sigma, how.clip_sigma, out=scores)
        return scores * how.scale

    def window() -> Window:
        black, white = convert(np.array(source.window)).tolist()
        return black, white

    return View(source.grid, lambda box: convert(source.over(box)), window)


def mean_and_deviation(pixels: NDArray[Any]) -> tuple[float, float]:
    """Of the finite values, dividing by n − 1, without a floating-point copy of the scan."""
    flat = pixels.ravel(order="K")
    count, mean, squares = 0, 0.0, 0.0
    for start in range(0, flat.size, _CHUNK):
        chunk = flat[start : start + _CHUNK]
        values = (chunk[np.isfinite(chunk)] if chunk.dtype.kind == "f" else chunk).astype(float)
        if values.size:
            own_mean = float(values.mean())
            values -= own_mean
            gap, share = own_mean - mean, values.size / (count + values.size)
            squares += float(values @ values) + gap * gap * count * share
            mean += gap * share
            count += values.size
    return mean, (squares / max(count - 1, 1)) ** 0.5
