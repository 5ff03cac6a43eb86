"""The tissue's texture, at the scale of the picture's speckle.

Texture does not grow with the lesion, so the radius is no ruler for it. The speckle's length is
one: it follows zoom, and needs no pixel size. Filters of that size are read at the lesion's cells.
"""

from functools import cached_property

import numpy as np

from sonomics.features.kept import kept
from sonomics.features.sonographic.patch import Patch
from sonomics.features.sonographic.smoothing import Field, Zone, blur, mean, read_rows

_LAGS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24])
_COLUMNS = 48
_LEVELLED_OFF = 1.5
_FINE, _MEDIUM, _BROAD, _NEARBY = 0.75, 1.75, 4.0, 6.0
"""In lengths of the speckle."""
SILENT = 0.005
"""Added to strengths before they are divided, since fluid can be quite without echoes."""


def speckle_length(pixels: Field, tissue: Zone) -> float:
    """In rows: the lag, down the beam, at which second differences all but stop growing."""
    spread_out = np.linspace(0, pixels.shape[1] - 1, min(_COLUMNS, pixels.shape[1]))
    # Rounded from the middle outwards, so that a flip picks the same columns.
    left = spread_out[: (len(spread_out) + 1) // 2].astype(np.intp)
    columns = np.concatenate([left, pixels.shape[1] - 1 - left])
    grey, counts = pixels[:, columns], tissue[:, columns]
    lags = _LAGS[len(grey) > 2 * _LAGS]
    if not lags.size:
        return 1.0
    sizes = [
        mean(np.abs(grey[2 * k :] + grey[: -2 * k] - 2 * grey[k:-k]), counts[k:-k]) for k in lags
    ]
    scales, logs = np.log2(lags), np.log2(sizes)
    growth = np.minimum.accumulate(np.interp(scales + 1, scales, logs) - logs)
    length = float(2 ** np.interp(-np.log2(_LEVELLED_OFF), -growth, scales))
    return length if np.isfinite(length) else 1.0


@kept
def texture_of(patch: Patch) -> "Texture":
    return Texture(patch)


class Texture:
    def __init__(self, patch: Patch) -> None:
        lesion = patch.lesion
        length = speckle_length(patch.pixels, patch.tissue) * lesion.spacing[0]
        self.length = length / lesion.cell
        """The speckle's, in cells."""
        pixels, (down, across) = patch.pixels, patch.within(lesion.positions)

        def read(scale: float, source: Field, axis: int, *, slope: bool = False) -> Field:
            sigma = max(scale * length / lesion.spacing[axis], 0.5)
            values = read_rows(source, across if axis else down, sigma, slope=slope)
            return (values / lesion.spacing[axis] * length if slope else values).T

        rows = read(_FINE, pixels, 0)
        fine = read(_FINE, rows, 1)
        medium, broad = (read(scale, read(scale, pixels, 0), 1) for scale in (_MEDIUM, _BROAD))
        self.detail: Field = np.abs(fine - medium) / patch.spread + SILENT
        self.blotches: Field = np.abs(medium - broad) / patch.spread + SILENT
        self.across: Field = read(_FINE, rows, 1, slope=True) / patch.spread
        self.down: Field = read(_FINE, read(_FINE, pixels, 0, slope=True), 1) / patch.spread
        self.steepness: Field = np.sqrt(self.across**2 + self.down**2) + SILENT

    @cached_property
    def level(self) -> Field:
        """`steepness` where an edge lies level, and its negative where one stands upright."""
        return (self.down**2 - self.across**2) / self.steepness

    @cached_property
    def order(self) -> Field:
        """From 0 to 1, how far the edges near each cell are parallel."""
        stack = np.stack([self.level, 2 * self.across * self.down / self.steepness, self.steepness])
        level, slanted, total = blur(stack, max(_NEARBY * self.length, 2))
        order: Field = np.sqrt(level**2 + slanted**2) / total
        return order
