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
        box, self._lead = lesion.extent()
        self.pixels: Field = lesion.upright(sample.image.over(box)).astype(np.float32, order="C")
        self.tissue: Zone = lesion.upright(sample.footprint.tissue(box))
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

    def within(self, positions: Positions) -> Positions:
        """The lesion's positions, as places in `pixels`."""
        return [at + lead for at, lead in zip(positions, self._lead, strict=True)]

    def read(self, positions: Positions, finer: int = 1) -> tuple[Field, Zone]:
        """The grey value at each cell, and whether that is scanned tissue."""
        places = self.within(positions)
        rows, columns = (np.rint(at).astype(np.intp) + 1 for at in places)
        scanned = np.pad(self.tissue, 1).take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        return self.lesion.resample(self.pixels, places, finer), scanned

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
        steepness: Field = np.add(np.abs(self.gradient), _ROUNDING, dtype=np.float32)
        return steepness

    def across_outline(self, zone: Zone) -> NDArray[np.complex64]:
        """The zone's gradients, turned so that the real part points away from the lesion."""
        return self.gradient[zone] * self.lesion.outward[zone].conj()

    def alignment(self, zone: Zone) -> float:
        """1 if the zone's edges follow the outline, and −1 if they point away from it."""
        turned, steepness = self.across_outline(zone), self.steepness[zone]
        return ratio(((turned**2).real / steepness).sum(), steepness.sum())
