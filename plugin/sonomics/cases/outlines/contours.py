"""Outlines in the patient's space, whose rings hold LPS points in mm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sonomics.cases.alignment import reshaped
from sonomics.cases.case import Region
from sonomics.cases.image import Grid
from sonomics.cases.outlines.annotation import Wanted, pick, rasterised
from sonomics.cases.polygons import Outline, Ring, lifted, merge
from sonomics.cases.raster import Raster
from sonomics.errors import InputError

# In slices. Writers round positions, to a tenth of a millimetre at worst.
_ON_SLICE = 0.2


@dataclass(frozen=True, slots=True)
class Contours:
    name: str
    outlines: Sequence[Outline]
    from_viewer: bool = False
    """A viewer draws anywhere within a slice, and also lays out pictures that have no position."""
    references: frozenset[str] = frozenset()
    has_frames: bool = False

    def place(self, image: Raster, wanted: Wanted) -> list[Region]:
        outlines = pick(self.outlines, wanted, self.name)
        grid, notes = self._grid_of(image, outlines)
        regions = rasterised(outlines, lambda each: self._rasterise(each, grid), self.name)
        return [
            replace(reshaped(each, grid.shape, image.grid.shape), notes=notes + each.notes)
            for each in regions
        ]

    def _grid_of(self, image: Raster, outlines: list[Outline]) -> tuple[Grid, tuple[str, ...]]:
        if image.space or (self.from_viewer and image.grid.ndim == 3):
            return _as_volume(image.space or image.grid), ()
        if not self.from_viewer or image.orientation != 1:
            raise InputError(
                f"{self.name} is drawn in the patient's space, but {image.name} does not say "
                "where it lies. Give the image that was drawn on, or export a mask."
            )
        # Read at too fine a scale, a curve lands beyond the picture; at too coarse a one, it
        # shrinks into the corner unnoticed. So the finest scale that fits is the viewer's.
        shape = image.grid.shape
        scales = sorted({(1.0, 1.0), image.grid.spacing, *image.viewer_spacings})
        points = [ring[:, 1::-1] for each in outlines for ring in each.rings]
        reach = np.vstack([(0, 0), *points]).max(axis=0)
        scale = next((each for each in scales if (reach / each <= shape).all()), scales[-1])
        note = f"the curve was placed at {scale[1]:g} of the viewer's mm per pixel"
        return _as_volume(Grid.plain(shape, scale)), (note,) * (len(scales) > 1)

    def _rasterise(self, outline: Outline, grid: Grid) -> Region:
        if outline.fault:
            raise InputError(f"outline {outline.name} {outline.fault}")
        to_indices = np.linalg.inv(grid.steps).T
        rings = [(ring - grid.origin) @ to_indices for ring in outline.rings]
        # Thick slices make a small ring look flat along them too, so flatness is judged in mm.
        axis = int(np.argmin(sum(np.ptp(ring, axis=0) for ring in rings) * np.array(grid.spacing)))
        by_slice: dict[int, list[Ring]] = {}
        for ring in rings:
            index = self._slice_of(ring[:, axis], grid.shape[axis], outline.name)
            by_slice.setdefault(index, []).append(np.delete(ring, axis, axis=1))
        if len(by_slice) > 2 and np.diff(sorted(by_slice)).min() > 1:
            raise InputError(
                f"outline {outline.name} skips slices throughout. Interpolate it, or give the "
                "series that it was drawn on"
            )
        shape = grid.shape[:axis] + grid.shape[axis + 1 :]
        parts = [
            lifted(part, axis, index)
            for index, flat in by_slice.items()
            if (part := replace(outline, rings=tuple(flat)).pixels(shape))
        ]
        if not parts:
            raise InputError(f"outline {outline.name} is empty: it encloses no pixel")
        return merge(outline.name, parts)

    def _slice_of(self, depths: Ring, count: int, name: str) -> int:
        middle = depths.mean()
        if not -0.5 <= middle < count - 0.5:
            raise InputError(
                f"outline {name} lies outside the image, at slice {middle + 1:.1f} of {count}. "
                "Was it drawn on another scan?"
            )
        index = int(middle + 0.5)
        if np.abs(depths - index).max() > (0.5001 if self.from_viewer else _ON_SLICE):
            raise InputError(
                f"outline {name} does not lie in a slice of the image: it runs from slice "
                f"{depths.min() + 1:.1f} to {depths.max() + 1:.1f}"
            )
        return index


def _as_volume(grid: Grid) -> Grid:
    if grid.ndim == 3:
        return grid
    xx, xy, yx, yy = grid.direction
    direction = (xx, xy, 0.0, yx, yy, 0.0, 0.0, 0.0, 1.0)
    return Grid((1, *grid.shape), (1.0, *grid.spacing), (*grid.origin, 0.0), direction)
