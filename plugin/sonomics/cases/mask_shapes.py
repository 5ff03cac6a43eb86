"""Shapes that a mask has by accident: a border, a line that was never filled, or its inverse."""

from dataclasses import replace

import numpy as np

from sonomics.cases.case import Region
from sonomics.errors import InputError

_WIDEST_BORDER = 4
_SMALLEST_ENCLOSED = 50


def without_border(region: Region, shape: tuple[int, ...]) -> Region:
    """Drops lines that run along a whole side of a picture, apart from the rest of the region."""
    sides = region.inside.shape
    if len(shape) != 2 or (sides[0] < shape[0] and sides[1] < shape[1]):
        return region
    drawn = region.within((slice(0, shape[0]), slice(0, shape[1])))
    rest = drawn.copy()
    inner_edges = []
    for turns in range(4):
        width = int(np.rot90(drawn, turns)[: _WIDEST_BORDER + 1].all(axis=1).argmin())
        if width:
            np.rot90(rest, turns)[:width] = False
            inner_edges.append(np.rot90(rest, turns)[width])
    kept = Region.from_mask(region.name, rest)
    if kept is None or not inner_edges or any(edge.any() for edge in inner_edges):
        return region
    note = "left out: a line along the mask's border"
    return replace(region, box=kept.box, inside=kept.inside, notes=(*region.notes, note))


def check_not_inverted(region: Region, shape: tuple[int, ...], mask_name: str) -> None:
    inside = region.inside
    if inside.shape != shape or inside.all():
        return
    inside = inside.squeeze()
    if inside.ndim > 1 and inside[..., [0, -1]].all() and inside[..., [0, -1], :].all():
        raise InputError(
            f"{mask_name} looks inverted: region {region.name} covers the whole border and has a "
            "hole. Save the lesion as the non-zero pixels."
        )


def check_filled(region: Region, mask_name: str) -> None:
    """A line under 3 pixels wide around a larger area may mean that area, or itself."""
    inside, size = region.inside, region.size
    least = max(size, _SMALLEST_ENCLOSED)
    if inside.ndim != 2 or min(inside.size - size, inside[1:-1, 1:-1].size) <= least:
        return
    tall = inside[:-2] & inside[1:-1] & inside[2:]
    if np.count_nonzero(tall[:, :-2] & tall[:, 1:-1] & tall[:, 2:]) > size / 10:
        return
    from scipy import ndimage

    holes, _ = ndimage.label(ndimage.binary_fill_holes(inside) & ~inside)
    enclosed = np.bincount(holes.ravel())[1:].max(initial=0)
    if enclosed > least:
        raise InputError(
            f"{mask_name} is a thin line around {enclosed} pixels, not an area. Fill it; or, to "
            "measure the line itself, give the inside a label of its own."
        )
