"""The picture on the lesion's grid, and the zones in which the signs are read.

Gain shifts or scales grey values. So brightness is measured from the mean of the surrounding
tissue, in its standard deviations, which neither changes.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sonomics.features.kept import kept
from sonomics.features.sample import Sample
from sonomics.features.sonographic.lesion import RADIUS, Positions, lesion_of, slopes
from sonomics.features.sonographic.smoothing import Field, Zone, blur, mean, ratio

_SPECKLE = 0.04 * RADIUS
_BLOTCH = 0.09 * RADIUS
_FLAT = 1e-5
"""A spread below this share of the grey value is rounding error."""
_ROUNDING = 1e-4


@kept
def patch_of(sample: Sample) -> "Patch":
    return Patch(sample)


class Patch:
    def __init__(self, sample: Sample) -> None:
        self.lesion = lesion = lesion_of(sample)
        shape = sample.image.grid.shape
        self._box = tuple(
            slice(max(int(at.min()), 0), min(int(np.ceil(at.max())) + 1, length))
            for at, length in zip(lesion.positions, shape, strict=True)
        )
        self._pixels = sample.image.over(self._box)
        self._tissue = sample.footprint.tissue(self._box)
        grey, self.scanned = self.read(lesion.positions)

        distance = lesion.distance
        self.body: Zone = self.scanned & (lesion.inwardness > 0.15)
        """The lesion, clear of the margin on which readers differ."""
        self.clear: Zone = self.scanned & (lesion.passed == 0)
        """Tissue that the beam reaches without crossing the lesion."""
        around = self.scanned & (distance > 0.1) & (distance < 0.75)
        self.neighbours: Zone = around & self.clear if (around & self.clear).any() else around

        level = mean(grey, self.neighbours)
        spread = mean(np.square(grey - level), self.neighbours) ** 0.5
        self.spread = spread if spread > _FLAT * abs(level) else np.nan
        self.echo: Field = (grey - level) / self.spread
        self.black = ratio(sample.image.window[0] - level, self.spread)
        """The `echo` of a black pixel."""

    def read(self, positions: Positions, finer: int = 1) -> tuple[Field, Zone]:
        """The grey value at each cell, and whether that is scanned tissue."""
        within = [
            at.clip(side.start, side.stop - 1)
            for at, side in zip(positions, self._box, strict=True)
        ]
        rows, columns = (
            np.rint(at - side.start).astype(np.intp)
            for at, side in zip(within, self._box, strict=True)
        )
        in_picture = [np.abs(at - held) <= 0.5 for at, held in zip(positions, within, strict=True)]
        scanned = self._tissue[rows][:, columns] & np.outer(*in_picture)
        grey = self.lesion.resample(self._pixels, self._box, within, finer)
        return grey, self.lesion.upright(scanned)

    def band(self, nearest: float, farthest: float) -> Zone:
        """The scanned tissue between two distances from the outline."""
        return self.scanned & (self.lesion.distance > nearest) & (self.lesion.distance < farthest)

    @cached_property
    def fine(self) -> Field:
        """`echo` with less speckle."""
        return blur(self.echo, _SPECKLE)

    @cached_property
    def coarse(self) -> Field:
        return blur(self.echo, _BLOTCH)

    @cached_property
    def gradient(self) -> NDArray[np.complex64]:
        return slopes(self.fine)

    @cached_property
    def steepness(self) -> Field:
        steepness: Field = np.abs(self.gradient) + _ROUNDING
        return steepness

    @cached_property
    def grain(self) -> NDArray[np.complex64]:
        """The gradient at twice its angle, so that both sides of a line agree."""
        return self.gradient**2 / self.steepness

    @cached_property
    def order(self) -> Field:
        """From 0 to 1, how far the edges near each cell are parallel."""
        stack = np.stack([self.grain.real, self.grain.imag, self.steepness])
        level, slanted, total = blur(stack, 0.15 * RADIUS)
        order: Field = np.sqrt(level**2 + slanted**2) / total
        return order

    def alignment(self, zone: Zone) -> float:
        """1 if the zone's edges follow the outline, and −1 if they point away from it."""
        along = (self.grain[zone] * self.lesion.outward[zone].conj() ** 2).real
        return ratio(along.sum(), self.steepness[zone].sum())
