"""The margin unrolled: brightness along lines that cross the outline at right angles."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sonomics.features.kept import kept
from sonomics.features.sonographic.lesion import RADIUS, tangents
from sonomics.features.sonographic.patch import Patch
from sonomics.features.sonographic.smoothing import mean, smooth_around

Values = NDArray[np.float64]

_REACH = round(0.4 * RADIUS)
_SEARCH = round(0.2 * RADIUS)
"""The true edge is looked for this far from the outline, so that it need not be drawn exactly."""
_STRETCH = 0.15
"""Lines within about this many radii are averaged, which keeps an edge and removes speckle."""


@kept
def profiles_of(patch: Patch) -> "Profiles":
    return Profiles(patch)


class Profiles:
    def __init__(self, patch: Patch) -> None:
        from scipy.ndimage import map_coordinates

        self._neighbouring_slopes = patch.gradient[patch.neighbours]
        lesion = patch.lesion
        contour = lesion.smoothed(0.12)[::2]
        self.outward = np.exp(1j * np.angle(-1j * tangents(contour)))
        points = contour[:, None] + self.outward[:, None] * np.arange(-_REACH, _REACH + 1)
        lines = map_coordinates(patch.echo, [points.imag, points.real], order=1, mode="nearest")
        self.lines: Values = smooth_around(lines, _STRETCH * lesion.points_per_radius / 2).real
        """One row for each stretch of the margin, from inside to outside."""
        near = points[:, _REACH - _SEARCH : _REACH + _SEARCH + 1]
        rows, columns = (np.rint(at).astype(np.intp) for at in (near.imag, near.real))
        self.seen: Values = patch.scanned[rows, columns].all(axis=1).astype(np.float64)
        """1 for the stretches that lie in scanned tissue."""

    def shifted(self, cells: int) -> Values:
        """The part of each line in which the edge is looked for, moved outwards."""
        return self.lines[:, _REACH - _SEARCH + cells : _REACH + _SEARCH + 1 + cells]

    @cached_property
    def slope(self) -> Values:
        """At the steepest point of each stretch, per cell."""
        slope: Values = np.abs(self.shifted(1) - self.shifted(-1)).max(axis=1) / 2
        return slope

    @cached_property
    def distinctness(self) -> Values:
        """log₂ of `slope` over that of neighbouring tissue. Edges that face the probe are
        stronger everywhere, so each is compared with slopes in its own direction."""
        gradient = self._neighbouring_slopes
        across, down = (np.sum(part**2) / part.size for part in (gradient.real, gradient.imag))
        usual = np.sqrt(across * self.outward.real**2 + down * self.outward.imag**2)
        distinctness: Values = np.log2(self.slope / usual + 0.25)
        return distinctness

    def facing(self, direction: complex) -> Values:
        """Weights for the stretches that face one way."""
        weights: Values = self.seen * np.maximum((self.outward / direction).real, 0) ** 2
        return weights

    def line_strength(self, sign: int) -> float:
        """How far a thin bright (1) or dark (−1) line stands out from both of its sides."""
        width = round(0.15 * RADIUS)
        sides = np.maximum(sign * self.shifted(-width), sign * self.shifted(width))
        return mean(np.maximum((sign * self.shifted(0) - sides).max(axis=1), 0), self.seen)
