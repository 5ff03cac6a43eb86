"""A slice as MaZda sees it: whole numbers from 1, and a window that turns them into levels."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import floor

import numpy as np
from numpy.typing import NDArray

from sonomics.errors import UndefinedError
from sonomics.features.formulas.statistics import Stat, statistics
from sonomics.features.kept import kept
from sonomics.features.sample import Sample
from sonomics.imaging.histogram import Histogram, histogram
from sonomics.imaging.view import View
from sonomics.texture.lattice import Lattice

NORMALISATIONS = ("3sigma", "1to99")
DISTANCES = range(1, 6)
SCALES = range(1, 6)
_BLOCK = 2 ** SCALES[-1]

Limits = tuple[float, float]
"""The lowest and the highest value of a window."""


@dataclass(frozen=True, eq=False)
class Plane:
    """The region's box, grown to whole blocks of the wavelet's grid, which is the image's."""

    values: NDArray[np.float64]
    inside: NDArray[np.bool_]
    bits: int

    @cached_property
    def histogram(self) -> Histogram:
        return histogram(self.values[self.inside])

    @cached_property
    def statistics(self) -> NDArray[np.float64]:
        values, counts = self.histogram
        return statistics(values, counts, counts, 0.0, 1.0)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(self.inside, DISTANCES[-1])

    def percentiles(self, *percents: int) -> list[float]:
        """Values that occur, with no interpolation."""
        values, counts = self.histogram
        passed = counts.cumsum()
        places = (100 * passed).searchsorted(passed[-1] * np.array(percents))
        return [float(value) for value in values[places]]

    def window(self, normalisation: str | None) -> Limits:
        if normalisation is None:
            return 1.0, 2.0**self.bits
        if normalisation == "1to99":
            low, high = self.percentiles(1, 99)
            return low, high
        mean, reach = self.statistics[Stat.MEAN], 3 * self.statistics[Stat.DEVIATION]
        return floor(mean - reach + 0.5), floor(mean + reach + 0.5)

    def trimmed(self, window: Limits) -> "Plane":
        low, high = window
        return replace(self, inside=self.inside & (self.values >= low) & (self.values <= high))

    def grey(self, window: Limits) -> NDArray[np.uint8]:
        """Every pixel on 0…255. Fewer levels are the leading bits of these."""
        low, high = window
        scaled = (self.values - low) / ((high - low + 1) / 256)
        grey: NDArray[np.uint8] = scaled.clip(0, 255, out=scaled).astype(np.uint8)
        return grey


@kept
def planes_of(sample: Sample) -> list[Plane]:
    """Each slice that the region meets."""
    region = sample.footprint.region
    axis = sample.first_axis if sample.ndim == 3 else 0
    box = tuple(
        side
        if sample.ndim == 3 and k == axis
        else slice(side.start // _BLOCK * _BLOCK, min(side.stop + -side.stop % _BLOCK, length))
        for k, (side, length) in enumerate(zip(region.box, sample.image.grid.shape, strict=True))
    )
    zero, bits = (0, 8) if sample.pixels.dtype == np.uint8 else _zero_and_bits(sample.image)
    values = np.floor(np.add(sample.image.over(box), 0.5, dtype=np.float64)) + (1 - zero)
    stacks = (np.moveaxis(each, axis, 0) for each in (values, region.within(box)))
    slices = zip(*(stack.reshape(-1, *stack.shape[-2:]) for stack in stacks), strict=True)
    return [Plane(plane, inside, bits) for plane, inside in slices if inside.any()]


def _zero_and_bits(image: View) -> tuple[int, int]:
    """The intensity that counts as 0, and how many bits hold the highest one."""
    pixels = image.over(image.grid.whole)
    lowest, highest = float(pixels.min()), float(pixels.max())
    if 0 < highest - lowest <= 1 and (pixels % 1).any():
        raise UndefinedError(
            f"MaZda's features need whole numbers, and intensities from {lowest:.3g} to "
            f"{highest:.3g} do not survive rounding"
        )
    zero = min(floor(lowest + 0.5), 0)
    return zero, max((floor(highest + 0.5) - zero).bit_length(), 8)
