"""An image and a mask as PyRadiomics takes them: as SimpleITK reads them, with one label."""

from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from sonomics.cases.alignment import align, match_orientation
from sonomics.cases.case import Drawing, Region, Scan
from sonomics.cases.formats import SERIES, File, Located, decode, memory, volumes
from sonomics.cases.grey import as_scan
from sonomics.cases.image import Image
from sonomics.cases.masks import MaskRules, find_label
from sonomics.cases.outlines.annotation import Wanted, pick
from sonomics.cases.raster import Raster
from sonomics.errors import InputError


def read_as_pyradiomics(
    source: Located | Scan, drawn: Located, wanted: Wanted, frame: int | None, rules: MaskRules
) -> tuple[Scan, list[Region]]:
    scan, mask = _pair(source, drawn, frame)
    image = scan.as_raster()
    mask = match_orientation(mask, image)
    (found,) = pick([find_label(mask, rules)], wanted, mask.name)
    (region,) = align([found], mask, image, rules)
    if mask.grid.ndim != image.grid.ndim:
        return scan, [region]
    labels = mask.pixels[..., rules.channel] if mask.has_colour else mask.pixels
    # A mask without geometry lies on the image's grid.
    grid = image.grid if region is found and mask.space is None else mask.grid
    return scan, [replace(region, drawn=Drawing(Image(labels, grid, mask.owner), found))]


def _pair(image: Located | Scan, mask: Located, frame: int | None) -> tuple[Scan, Raster]:
    """A pair that PyRadiomics cannot take is read as usual."""
    stored_mask = _as_stored(mask, "mask")
    if not isinstance(image, Scan):
        stored = _as_stored(image, "image") if stored_mask and frame is None else None
        if (
            stored
            and stored_mask
            and stored.pixels.ndim == stored.grid.ndim == stored_mask.grid.ndim
        ):
            return as_scan(stored), stored_mask
        image = as_scan(decode(image, "image", frame))
    fits = isinstance(mask, np.ndarray) and mask.shape == image.image.grid.shape
    return image, stored_mask or decode(mask, "mask", None, may_be_colour=not fits)


def _as_stored(source: Located, role: str) -> Raster | None:
    if not isinstance(source, File):
        return memory.as_stored(source, role) if isinstance(source, sitk.Image) else None
    if source.format is SERIES or source.format.module is None:
        return None
    is_picture = source.format.module == "pictures"
    if is_picture:
        source.read(1)  # ITK's decoders pass over a truncated picture.
    try:
        raster = memory.as_stored(volumes.decode(source.path, source.format.name), source.path.name)
    except InputError:
        return None  # The usual reader either succeeds or names the cause.
    if is_picture and raster.calibrated:
        raster.calibrated = False
        raster.notes = ("as in PyRadiomics, lengths are scaled by the picture's print resolution",)
    return raster
