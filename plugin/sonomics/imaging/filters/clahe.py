"""Contrast-limited adaptive histogram equalisation, on the fixed grey scale."""

from collections.abc import Iterator
from math import ceil, floor
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sonomics.cases import Box
from sonomics.compiled import kernel
from sonomics.imaging.filters.slicewise import Slicewise
from sonomics.imaging.grey_scale import EIGHT_BIT, Window, grey_values
from sonomics.imaging.view import View, relative

Grey = NDArray[np.uint8]


class Clahe(Slicewise):
    """The boundary says what fills the last tiles, where `tiles` does not divide the image."""

    tiles: Annotated[int, Field(ge=1, le=64)] = 8
    """Along each axis."""
    clip: Annotated[float, Field(ge=0, le=1)] = 0.01
    """From 0, for the least gain in contrast, to 1, for no limit."""

    def names(self, ndim: int) -> tuple[str, ...]:
        return (self.named("clahe", *self.changes("tiles", "clip")),)

    def window(self, source: View) -> Window:
        return EIGHT_BIT

    def apply(self, source: View, box: Box) -> Iterator[Grey]:
        axes, shape = self.axes(len(box)), source.grid.shape
        scope = tuple(source.grid.whole[k] if k in axes else side for k, side in enumerate(box))
        margin = tuple(-shape[k] % self.tiles if k in axes else 0 for k in range(len(box)))
        pixels = source.around(scope, margin, self.boundary)
        grey = grey_values(pixels[tuple(slice(more, None) for more in margin)], source.window)
        planes = np.moveaxis(grey, axes, (-2, -1))
        equalised = np.empty(planes.shape, np.uint8)
        for index in np.ndindex(planes.shape[:-2]):
            plane = planes[index].copy()
            equalised[index] = _blend(plane, self._mappings(plane))
        yield np.moveaxis(equalised, (-2, -1), axes)[relative(box, scope)]

    def _mappings(self, plane: Grey) -> NDArray[np.float64]:
        """For each tile, what each grey value becomes."""
        by_tile = plane.reshape(self.tiles, len(plane) // self.tiles, self.tiles, -1).swapaxes(1, 2)
        tiles = by_tile.reshape(self.tiles**2, -1)
        size = tiles.shape[1]
        even = ceil(size / 256)
        cap = even + floor(self.clip * (size - even) + 0.5)
        counts = np.minimum([np.bincount(tile, minlength=256) for tile in tiles], cap)
        spread = counts + (size - counts.sum(axis=1, keepdims=True)) / 256
        mappings: NDArray[np.float64] = 255 * spread.cumsum(axis=1) / size
        return mappings.reshape(self.tiles, self.tiles, 256)


@kernel
def _blend(plane: Grey, mappings: NDArray[np.float64]) -> Grey:
    """Each pixel's value under its four nearest tiles, interpolated bilinearly and rounded."""
    above, below, down = _between_tiles(plane.shape[0], len(mappings))
    left, right, across = _between_tiles(plane.shape[1], len(mappings))
    blended = np.empty_like(plane)
    for r in range(plane.shape[0]):
        upper, lower = mappings[above[r]], mappings[below[r]]
        for c in range(plane.shape[1]):
            grey, share = plane[r, c], across[c]
            top = (1 - share) * upper[left[c], grey] + share * upper[right[c], grey]
            bottom = (1 - share) * lower[left[c], grey] + share * lower[right[c], grey]
            blended[r, c] = int((1 - down[r]) * top + down[r] * bottom + 0.5)
    return blended


@kernel
def _between_tiles(
    length: int, tiles: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]:
    """For each pixel of an axis: the tile before, the tile after, and the weight of the latter."""
    before, after = np.empty(length, np.uint32), np.empty(length, np.uint32)
    weight = np.empty(length)
    for k in range(length):
        at = min(max((k + 0.5) / (length // tiles) - 0.5, 0.0), tiles - 1.0)
        before[k] = int(at)
        after[k] = min(int(at) + 1, tiles - 1)
        weight[k] = at - int(at)
    return before, after, weight
