"""From a scan and a region as they were read to the pixels that are measured."""

from typing import NamedTuple

import numpy as np

from sonomics.cases import Grid, Image, Region
from sonomics.errors import InputError
from sonomics.features import Footprint
from sonomics.imaging.view import View
from sonomics.settings import Mask, Settings


class Prepared(NamedTuple):
    image: View
    footprint: Footprint
    notes: list[str]


def prepare(image: Image, region: Region, settings: Settings) -> Prepared:
    if image.grid.ndim == 3 and 1 in image.grid.shape and not settings.as_pyradiomics:
        image, region = _only_slice(image, region)
    check_size(region, settings.mask)
    notes: list[str] = []
    footprint = Footprint(_without_gaps(image, region, settings, notes), region)
    return Prepared(View.of(image, settings.grey_window), footprint, notes)


def check_size(region: Region, limits: Mask, after: str = "") -> None:
    """Refuse a region too small to have a texture. `after` names the step that made it so."""
    if (size := region.size) < limits.minimum_pixels:
        raise InputError(
            f"region has {size} pixel{'s' * (size != 1)}{after}, and needs at least "
            f"{limits.minimum_pixels}. Outline a larger area."
        )
    extended = sum(length > 1 for length in region.inside.shape)
    if extended < limits.minimum_dimensions:
        raise InputError(
            f"region is one pixel thick{after}: it extends along {extended} of the image's axes, "
            f"and needs {limits.minimum_dimensions}. Outline a larger area."
        )


def _only_slice(image: Image, region: Region) -> tuple[Image, Region]:
    """One slice in a 3D file is a 2D image."""
    axis = image.grid.shape.index(1)
    kept = [other for other in range(3) if other != axis]
    pixels = image.pixels.squeeze(axis)
    grid = Grid.plain(pixels.shape, tuple(image.grid.spacing[other] for other in kept))
    box = tuple(region.box[other] for other in kept)
    return Image(pixels, grid, image.owner), Region(region.name, box, region.inside.squeeze(axis))


def _without_gaps(image: Image, region: Region, settings: Settings, notes: list[str]) -> Region:
    """The region less its pixels that hold no number."""
    if image.pixels.dtype.kind != "f":
        return region
    finite = np.isfinite(image.pixels[region.box])
    if finite.all() or not (missing := np.count_nonzero(region.inside & ~finite)):
        return region
    corner = tuple(side.start for side in region.box)
    rest = Region.from_mask(region.name, region.inside & finite, corner)
    if rest is None:
        raise InputError("every pixel of the region is NaN or infinite.")
    check_size(rest, settings.mask, " without its NaN pixels")
    notes.append(f"{missing} of {region.size} pixels are NaN or infinite, and are left out")
    return rest
