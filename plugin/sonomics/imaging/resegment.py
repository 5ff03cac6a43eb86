"""Leaves pixels out of a region by their intensity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region
from sonomics.imaging.view import View
from sonomics.settings.model import Resegment


def resegmented(image: View, region: Region, how: Resegment) -> Region | None:
    """What is left of the region, if anything."""
    pixels = image.over(region.box)
    inside = region.inside
    if how.range != (None, None):
        offset, unit = (
            (0.0, 1.0) if how.range_in == "absolute" else _scale(pixels[inside], how.range_in)
        )
        low, high = (None if limit is None else offset + unit * limit for limit in how.range)
        inside = _between(pixels, inside, low, high)
    if how.sigma is not None and inside.any():
        mean, deviation = _scale(pixels[inside], "sigma")
        inside = _between(
            pixels, inside, mean - how.sigma * deviation, mean + how.sigma * deviation
        )
    return region.keeping(inside)


def _scale(values: NDArray[Any], range_in: str) -> tuple[Any, Any]:
    if range_in == "sigma":
        return values.mean(), values.std()
    return 0.0, values.max()


def _between(
    pixels: NDArray[Any], inside: NDArray[np.bool_], low: float | None, high: float | None
) -> NDArray[np.bool_]:
    if low is not None:
        inside = inside & (pixels >= low)
    return inside if high is None else inside & (pixels <= high)
