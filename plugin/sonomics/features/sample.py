"""What a family measures: one image, seen through one region.

Whatever several families need is computed by the first that asks, and kept.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Region
from sonomics.features.kept import kept, kept_property
from sonomics.imaging.discretise import assign_levels, bin_edges
from sonomics.imaging.grey_scale import grey_values
from sonomics.imaging.histogram import Histogram, histogram
from sonomics.imaging.view import View
from sonomics.settings import Settings
from sonomics.texture.along import Walks
from sonomics.texture.lattice import Lattice, Levels

FIXED_SCALE = "fixed256"
SCALES = {"grey scale": (FIXED_SCALE,)}


class Footprint:
    """A region's pixels, laid out once for all the images that are measured in it."""

    def __init__(
        self, region: Region, outline: Region | None = None, gaps: View | None = None
    ) -> None:
        self.region = region
        """The pixels whose intensities count."""
        self.outline = outline or region
        """The pixels whose shape counts. They include those of `region`."""
        self._gaps = gaps
        self._lattices: dict[tuple[int, int], Lattice] = {}

    def tissue(self, box: Box) -> NDArray[np.bool_]:
        """Which pixels of any box hold a measurement. Images show the nearest one in the others."""
        if self._gaps is None:
            return np.ones([side.stop - side.start for side in box], dtype=bool)
        counts: NDArray[np.bool_] = self._gaps.over(box) == 0
        return counts

    def moved_to(self, region: Region, outline: Region) -> "Footprint":
        """Another region of the same scan."""
        return Footprint(region, outline, self._gaps)

    def lattice(self, reach: int, first_axis: int) -> Lattice:
        if (reach, first_axis) not in self._lattices:
            inside = _bring_first(self.region.inside, first_axis)
            self._lattices[reach, first_axis] = Lattice(inside, reach)
        return self._lattices[reach, first_axis]


class GreyLevels(NamedTuple):
    each: Levels
    """The level, from 1, of each of the sample's `values`."""
    lowest: int
    highest: int
    top: int
    """The highest level of the scale, occupied or not."""


class Sample:
    """Arrays here have the settings' plane axis first, so that slices are always along axis 0."""

    def __init__(self, image: View, footprint: Footprint, settings: Settings) -> None:
        self.image = image
        """The whole image, for a family that also looks outside the region."""
        self.footprint = footprint
        self.settings = settings
        self.ndim = image.grid.ndim
        axis = settings.texture.plane_axis
        # PyRadiomics also takes an axis away from a 2D image, which leaves it one direction.
        self.in_plane = axis is not None and (
            self.ndim == 3 or (settings.as_pyradiomics and axis < 2)
        )
        self.first_axis = axis if axis and self.in_plane else 0
        self._levels: dict[str | None, GreyLevels] = {}
        self._placed: dict[tuple[str | None, int], Levels] = {}

    @kept_property
    def pixels(self) -> NDArray[Any]:
        """The image over the region's box."""
        return _bring_first(self.image.over(self.footprint.region.box), self.first_axis)

    @kept_property
    def inside(self) -> NDArray[np.bool_]:
        return _bring_first(self.footprint.region.inside, self.first_axis)

    @kept_property
    def spacing(self) -> NDArray[np.float64]:
        others = list(self.image.grid.spacing)
        return np.array([others.pop(self.first_axis), *others])

    @kept_property
    def values(self) -> NDArray[np.float64]:
        """The region's intensities, in array order."""
        return self.pixels[self.inside].astype(np.float64, copy=False)

    @kept_property
    def histogram(self) -> Histogram:
        return histogram(self.values)

    @kept_property
    def grey(self) -> NDArray[np.uint8]:
        """`pixels` on the fixed scale of 0…255."""
        return grey_values(self.pixels, self.image.window)

    def levels(self, scale: str | None = None) -> GreyLevels:
        """Grey levels by the settings' bins, or on the `FIXED_SCALE`."""
        if scale not in self._levels:
            self._levels[scale] = self._fixed_levels() if scale else self._binned_levels()
        return self._levels[scale]

    def placed(self, scale: str | None = None, reach: int = 1) -> tuple[Lattice, Levels]:
        """Those levels laid out for the kernels, for neighbours up to `reach` pixels away."""
        lattice = self.footprint.lattice(reach, self.first_axis)
        if (scale, reach) not in self._placed:
            self._placed[scale, reach] = lattice.place(self.levels(scale).each)
        return lattice, self._placed[scale, reach]

    @kept
    def walks(self, scale: str | None, reach: int) -> Walks:
        _, lowest, highest, _ = self.levels(scale)
        return Walks(*self.placed(scale, reach), lowest, highest)

    @kept_property
    def edges(self) -> NDArray[np.float64]:
        """The lower edges of the settings' bins."""
        lowest, highest = self.histogram.values[0], self.histogram.values[-1]
        bins, as_pyradiomics = self.settings.bins, self.settings.as_pyradiomics
        return bin_edges(lowest, highest, bins, self.pixels.dtype, as_pyradiomics=as_pyradiomics)

    def lost_range(self) -> float:
        """The range of intensities, if the bins were used and made one level of it; else 0."""
        if "edges" not in vars(self):
            return 0.0
        lowest, highest = self._level_range
        return float(self.histogram.values[-1] - self.histogram.values[0]) * (lowest == highest)

    @kept_property
    def _level_range(self) -> list[int]:
        ends = np.array([self.histogram.values[0], self.histogram.values[-1]])
        levels: list[int] = assign_levels(ends, self.edges).tolist()
        return levels

    def _binned_levels(self) -> GreyLevels:
        lowest, highest = self._level_range
        return GreyLevels(assign_levels(self.values, self.edges), lowest, highest, highest)

    def _fixed_levels(self) -> GreyLevels:
        each = np.add(self.grey[self.inside], 1, dtype=np.uint16)
        return GreyLevels(each, int(each.min()), int(each.max()), 256)


def _bring_first(array: NDArray[Any], axis: int) -> NDArray[Any]:
    return np.moveaxis(array, axis, 0) if axis else array
