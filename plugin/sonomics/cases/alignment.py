"""Brings the regions of a mask onto their scan's grid."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases.case import Region
from sonomics.cases.image import Box, Grid, Image, corner_of
from sonomics.cases.masks import MaskRules
from sonomics.cases.raster import Raster, long_sides, size_text, turn_upright
from sonomics.errors import InputError

# Headers round positions to single precision or a few decimals.
_GRID_TOLERANCE = 1e-3
# Errors of spacing and direction add up across the image, so to be one grid takes less.
_SAME_GRID = 1e-4
_UNDO_ORIENTATION = {6: 8, 8: 6}


def match_orientation(mask: Raster, image: Raster) -> Raster:
    """The mask, turned if it was drawn on the image as stored and not as shown."""
    if mask.orientation == image.orientation:
        return mask
    if mask.grid.shape[0] == 1:
        mask = mask.take_frame(1)
    undo = _UNDO_ORIENTATION.get(mask.orientation, mask.orientation)
    turned = turn_upright(turn_upright(mask.pixels, undo), image.orientation)
    shape = turned.shape[: mask.grid.ndim]
    if long_sides(shape) != long_sides(image.grid.shape):
        return mask
    if long_sides(mask.grid.shape) == long_sides(shape):
        raise InputError(
            f"{image.name} has EXIF Orientation {image.orientation} and {mask.name} has "
            f"{mask.orientation}, and the mask fits either way. Save both upright, without the tag."
        )
    return replace(mask, pixels=turned, grid=Grid.plain(shape), space=None, indices=None)


def align(regions: list[Region], mask: Raster, image: Raster, rules: MaskRules) -> list[Region]:
    """By position where both say where they lie, and otherwise pixel to pixel."""
    if mask.grid.shape == image.grid.shape and mask.space == image.space:
        return regions
    grids = _common_space(mask, image, rules)
    if grids is None or _coincide(*grids, rules.geometry_tolerance or _SAME_GRID):
        if long_sides(mask.grid.shape) != long_sides(image.grid.shape):
            raise InputError(
                f"{mask.name} is {size_text(mask.grid.shape)} but {image.name} is "
                f"{size_text(image.grid.shape)}. Draw the mask on this image, at its full size."
            )
        return [reshaped(region, mask.grid.shape, image.grid.shape) for region in regions]
    source, target = grids
    if not rules.correct_mask:
        raise InputError(
            f"{mask.name} ({_extent(source)}) is on another grid than {image.name} "
            f"({_extent(target)}). Set correctMask to resample it."
        )
    placed = []
    for region in regions:
        region = reshaped(region, mask.grid.shape, source.shape)
        try:
            region = _resampled(region, source, target, whole=rules.label is not None)
        except InputError as error:
            raise InputError(f"{mask.name} on {image.name}: {error}") from None
        placed.append(reshaped(region, target.shape, image.grid.shape))
    return placed


def _common_space(mask: Raster, image: Raster, rules: MaskRules) -> tuple[Grid, Grid] | None:
    """The grids of mask and image in one physical space, if there is one."""
    source, target = mask.space, image.space or image.grid
    as_pyradiomics = rules.label is not None and rules.correct_mask
    if as_pyradiomics and mask.owner and image.owner and mask.grid.ndim == image.grid.ndim:
        return mask.grid, image.grid
    if source is None:
        return None
    if source.ndim != target.ndim:
        source, target = _flattened(source), _flattened(target)
        if source.ndim != target.ndim:
            return None
    if image.space is None:
        # Such an image lies at the origin only if the mask was evidently drawn on it there.
        is_same_scale = np.allclose(source.spacing[-2:], target.spacing[-2:], rtol=_GRID_TOLERANCE)
        if not is_same_scale or not _contains(
            target, target.indices_of(_corners(source.whole), source)
        ):
            return None
    return source, target


def _flattened(grid: Grid) -> Grid:
    """A single slice across the z axis, as a 2D grid."""
    if grid.ndim == 2 or grid.shape[0] > 1 or abs(grid.direction[-1]) < 1 - _GRID_TOLERANCE:
        return grid
    direction = grid.direction[0:2] + grid.direction[3:5]
    return Grid(grid.shape[1:], grid.spacing[1:], grid.origin[:2], direction)


def _coincide(source: Grid, target: Grid, tolerance: float) -> bool:
    if source.shape != target.shape:
        return False
    distance = tolerance * target.spacing[-1]
    return (
        np.allclose(source.origin, target.origin, rtol=0, atol=distance)
        and np.allclose(source.spacing, target.spacing, rtol=0, atol=distance)
        and np.allclose(source.direction, target.direction, rtol=0, atol=tolerance)
    )


def reshaped(region: Region, old: tuple[int, ...], new: tuple[int, ...]) -> Region:
    """The region in an array that differs only by axes of length 1."""
    if old == new:
        return region
    sides = (side for side, length in zip(region.box, old, strict=True) if length > 1)
    box = tuple(next(sides) if length > 1 else slice(0, 1) for length in new)
    inside = region.inside.reshape([side.stop - side.start for side in box])
    return replace(region, box=box, inside=inside)


def _corners(box: Box, margin: float = 0) -> NDArray[Any]:
    ends = [(side.start - margin, side.stop - 1 + margin) for side in box]
    return np.array(list(itertools.product(*ends)))


def _contains(grid: Grid, indices: NDArray[Any]) -> bool:
    reach = 0.5 + _GRID_TOLERANCE
    return bool((indices >= -reach).all() and (indices <= np.array(grid.shape) - 1 + reach).all())


def _extent(grid: Grid) -> str:
    points = _corners(grid.whole, 0.5) @ grid.steps.T + grid.origin
    ranges = zip("xyz", points.min(axis=0), points.max(axis=0), strict=False)
    return ", ".join(f"{axis} {low:.6g} to {high:.6g}" for axis, low, high in ranges)


def _resampled(region: Region, source: Grid, target: Grid, *, whole: bool) -> Region:
    """Nearest neighbour. On the `whole` grids, ties between neighbours fall as in PyRadiomics."""
    if not _contains(target, target.indices_of(_corners(region.box), source)):
        # An oblique box can stick out where its pixels do not.
        pixels = np.argwhere(region.inside) + np.array(corner_of(region.box))
        if not _contains(target, target.indices_of(pixels, source)):
            raise InputError(
                f"region {region.name} ({_extent(source.crop(region.box))}) lies partly or wholly "
                f"outside the image ({_extent(target)}). Was it drawn on another scan?"
            )
    reach = target.indices_of(_corners(region.box, 0.5), source)
    low = np.floor(reach.min(axis=0)).clip(0, np.array(target.shape) - 1).astype(int)
    high = (np.ceil(reach.max(axis=0)) + 1).clip(1, target.shape).astype(int)
    source_box, target_box = region.box, tuple(map(slice, low.tolist(), high.tolist()))
    if whole:
        source_box = source.whole
        target_box = target.whole

    onto = target.crop(target_box)
    resampler = sitk.ResampleImageFilter()
    resampler.SetReferenceImage(Image(np.zeros(onto.shape, bool), onto).to_sitk())
    resampler.SetInterpolator(sitk.sitkNearestNeighbor)
    resampled = resampler.Execute(
        Image(region.within(source_box), source.crop(source_box)).to_sitk()
    )
    corner = corner_of(target_box)
    placed = Region.from_mask(region.name, sitk.GetArrayViewFromImage(resampled), corner)
    if placed is None:
        raise InputError(f"region {region.name} is empty after resampling onto the image's grid.")
    probes = target.indices_of(np.vstack([np.eye(source.ndim), _corners(region.box)]), source)
    is_exact = np.allclose(probes, np.rint(probes), rtol=0, atol=0.01)
    if is_exact and placed.size == region.size:
        return replace(placed, notes=region.notes)
    note = "the mask was resampled onto the image's grid by nearest neighbour"
    return replace(placed, notes=(*region.notes, note))
