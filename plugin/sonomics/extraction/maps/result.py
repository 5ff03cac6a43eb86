"""A region's feature maps, and how they are laid onto its scan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases import Box, Grid, Image, Region, Scan
from sonomics.extraction.prepare import Prepared
from sonomics.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class FeatureMaps(Mapping[str, sitk.Image]):
    """By column name, a SimpleITK image on the scan's own grid.

    Only the region's values are stored; an image is made each time that it is asked for.
    """

    _values: Mapping[str, NDArray[np.float64]]
    scan: Scan
    region: Region
    _prepared: Prepared
    _crop: Box
    settings: Settings
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{len(self)} feature maps of {self.scan.name}>"

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __getitem__(self, name: str) -> sitk.Image:
        return Image(self.array(name), self.scan.image.grid).to_sitk()

    def array(self, name: str, dtype: type[np.floating] = np.float64) -> NDArray[np.floating]:
        """A map as an array of the scan's shape."""
        pixels = np.full(self.scan.image.grid.shape, self._outside, dtype=dtype)
        pixels[self.region.box] = self.over_region(name, self._outside)
        return pixels

    def over_region(self, name: str, outside: float = nan) -> NDArray[np.float64]:
        """A map over the region's box in the scan."""
        pixels = np.full(self.region.inside.shape, outside)
        pixels[self.region.inside] = np.append(self._values[name], outside)[self._sources]
        return pixels

    def cropped(self, name: str) -> sitk.Image:
        """A map as PyRadiomics gives it: of the region and one radius, after any resampling."""
        grid, inside = self._cropped
        pixels = np.full(inside.shape, self._outside)
        pixels[inside] = self._values[name]
        return Image(pixels.reshape(grid.shape), grid).to_sitk()

    @property
    def _outside(self) -> float:
        return nan if self.settings.maps.outside is None else self.settings.maps.outside

    @cached_property
    def _cropped(self) -> tuple[Grid, NDArray[np.bool_]]:
        grid = self._in_scan_space(self._prepared.image.grid.crop(self._crop))
        return grid, self._prepared.footprint.region.within(self._crop)

    def _in_scan_space(self, grid: Grid) -> Grid:
        """One slice in a 3D file is measured as a plain 2D image: this gives it its place back."""
        scan = self.scan.image.grid
        if grid.ndim == scan.ndim:
            return grid
        axis = scan.shape.index(1)
        shape, spacing, start = list(grid.shape), list(grid.spacing), list(grid.origin[::-1])
        shape.insert(axis, 1)
        spacing.insert(axis, scan.spacing[axis])
        start.insert(axis, 0.0)
        origin = scan.point(tuple(np.divide(start, scan.spacing).tolist()))
        return Grid(tuple(shape), tuple(spacing), origin, scan.direction)

    @cached_property
    def _sources(self) -> NDArray[np.intp]:
        """For each pixel of the region, which of a map's values it shows; −1 if it was left out."""
        outline = self._prepared.outline
        measured = self._prepared.footprint.region.within(outline.box)
        source = np.full(measured.shape, -1, dtype=np.intp)
        source[measured] = np.arange(np.count_nonzero(measured))
        if not (self.settings.resample or self.settings.frame):
            return source[outline.inside]

        from scipy.ndimage import distance_transform_edt

        # The grids differ, so each pixel takes the nearest one of the new outline.
        new = self._in_scan_space(self._prepared.image.grid.crop(outline.box))
        old = self.scan.image.grid.crop(self.region.box)
        nearest = distance_transform_edt(
            ~outline.inside.reshape(new.shape), new.spacing, False, return_indices=True
        )
        source = source.reshape(new.shape)[tuple(nearest)]
        axes = np.reshape(old.direction, (old.ndim, old.ndim))
        shifts = np.linalg.solve(axes, np.subtract(old.origin, new.origin))[::-1]
        for axis, shift in enumerate(shifts):
            at = (shift + np.arange(old.shape[axis]) * old.spacing[axis]) / new.spacing[axis]
            source = source.take(np.rint(at).astype(np.intp), axis, mode="clip")
        return np.asarray(source[self.region.inside])
