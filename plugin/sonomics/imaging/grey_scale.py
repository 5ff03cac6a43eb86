"""The fixed scale of 256 grey values on which the published methods are defined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Window = tuple[float, float]
"""The intensities that become grey values 0 and 255."""

EIGHT_BIT: Window = (0.0, 255.0)


def grey_window(pixels: NDArray[Any]) -> Window:
    """8-bit values stay as they are, however they are stored. Others fill the scale."""
    if pixels.dtype == np.uint8:
        return EIGHT_BIT
    lowest, highest = float(pixels.min()), float(pixels.max())
    if not np.isfinite(lowest + highest):
        return grey_window(pixels[np.isfinite(pixels)])
    if lowest >= 0 and highest <= 255 and np.array_equal(pixels, pixels.astype(np.uint8)):
        return EIGHT_BIT
    return lowest, highest


def grey_values(intensities: NDArray[Any], window: Window) -> NDArray[np.uint8]:
    """Intensities mapped linearly onto 0…255, clipped and rounded."""
    if intensities.dtype == np.uint8 and window == EIGHT_BIT:
        return intensities
    black, white = window
    grey = np.subtract(intensities, black, dtype=np.float64)
    grey *= 255
    grey /= white - black or 1
    grey += 0.5
    # Unlike `clip`, these turn NaN into a number, which the region then leaves out.
    rounded: NDArray[np.uint8] = np.fmin(np.fmax(grey, 0, out=grey), 255, out=grey).astype(np.uint8)
    return rounded
