"""From a scan and a region as they were read to the pixels that are measured."""

from typing import NamedTuple

import numpy as np

from sonomics.cases import Grid, Image, Region, Scan
from sonomics.errors import InputError
from sonomics.features import Footprint
from sonomics.imaging import resample_pyradiomics
from sonomics.imaging.frame import framed
from sonomics.imaging.gaps import find_gaps, without_gaps
from sonomics.imaging.normalise import normalised
from sonomics.imaging.resample import Resampler
from sonomics.imaging.resegment import resegmented
from sonomics.imaging.screen import Screen, Shown
from sonomics.imaging.view import View, cropped
from sonomics.settings import Mask, Settings

_CAUSES = {
    Shown.OVERLAY: "colour overlay",
    Shown.MARK: "burnt-in marking",
    Shown.OUTSIDE: "the area outside the scan",
    Shown.NO_NUMBER: "NaN or infinity",
}


class Prepared(NamedTuple):
    image: View
    footprint: Footprint
    notes: list[str]
    outline: Region
    """The outline on the image's grid, before any resegmentation."""


def prepare(scan: Scan, region: Region, settings: Settings) -> Prepared:
    """Fill the gaps, normalise, resample, crop and resegment, in that order."""
    source = scan.image
    if source.grid.ndim == 3 and 1 in source.grid.shape and not settings.as_pyradiomics:
        source, region = _only_slice(source, region)
    image = View.of(source, settings.grey_window)
    limits = settings.mask
    # Under resampling, the limits are for the new grid.
    outline = region if settings.resample else _large_enough(region, limits, "")
    notes: list[str] = []

    screen = None
    if settings.tissue_only and source.grid.ndim == 2:
        screen = Screen(source, region, scan.raster)
    if gaps := find_gaps(source, screen):
        image, notes = without_gaps(image, gaps), _what_is_left_out(gaps, region)
    if settings.normalise:
        counted = (
            source.pixels[gaps.over(source.grid.whole) == 0] if gaps and screen else source.pixels
        )
        image = normalised(image, counted, settings.normalise)
    if settings.frame:
        (image, outline), gaps = framed(image, outline, settings.frame), None
    if settings.resample:
        if scan.unit != "mm" and not settings.as_pyradiomics:
            notes.append("not resampled, since the pixel size is unknown")
            new_outline: Region | None = outline
        else:
            image, new_outline, gaps = _resampled(image, outline, gaps, settings)
        outline = _large_enough(new_outline, limits, " after resampling")
    if settings.crop_margin is not None and not (settings.resample and settings.as_pyradiomics):
        gaps = gaps and cropped(gaps, outline, settings.crop_margin)[0]
        image, outline = cropped(image, outline, settings.crop_margin)

    measured = outline
    if gaps and gaps.over(outline.box).any():
        rest = outline.keeping(outline.inside & (gaps.over(outline.box) == 0))
        measured = _large_enough(rest, limits, " that count")
    shape = outline
    if how := settings.resegment:
        rest = resegmented(image, measured, how)
        measured = _large_enough(rest, limits, " after resegmentation")
        if how.shape:
            shape = measured
        elif settings.as_pyradiomics:  # which cuts the outline to the smaller region's box
            shape = Region(outline.name, measured.box, outline.within(measured.box))
    return Prepared(image, Footprint(measured, shape, gaps), notes, outline)


def _only_slice(image: Image, region: Region) -> tuple[Image, Region]:
    """One slice in a 3D file is a 2D image."""
    axis = image.grid.shape.index(1)
    kept = [other for other in range(3) if other != axis]
    pixels = image.pixels.squeeze(axis)
    grid = Grid.plain(pixels.shape, tuple(image.grid.spacing[other] for other in kept))
    box = tuple(region.box[other] for other in kept)
    return Image(pixels, grid, image.owner), Region(region.name, box, region.inside.squeeze(axis))


def _large_enough(region: Region | None, limits: Mask, when: str) -> Region:
    """Refuses a region too small to have a texture. `when` names the step that made it so."""
    size = region.size if region else 0
    if region is None or size < limits.minimum_pixels:
        raise InputError(
            f"region has {size} pixel{'s' * (size != 1)}{when}, and needs at least "
            f"{limits.minimum_pixels}. Outline a larger area."
        )
    extended = sum(length > 1 for length in region.inside.shape)
    if extended < limits.minimum_dimensions:
        raise InputError(
            f"region is one pixel thick{when}: it extends along {extended} of the image's axes, "
            f"and needs {limits.minimum_dimensions}. Outline a larger area."
        )
    return region


def _what_is_left_out(gaps: View, region: Region) -> list[str]:
    """A note for each kind of gap in the region. A region that is mostly one is refused."""
    kinds = gaps.over(region.box)
    if not kinds.any():
        return []
    counts, notes = np.bincount(kinds[region.inside], minlength=len(Shown)).tolist(), []
    for kind, cause in _CAUSES.items():
        share = f"{counts[kind] / region.size:.0%} of the region"
        if counts[kind] > region.size / 2:
            raise InputError(f"{cause} covers {share}. Outline grey tissue, on a plain image.")
        if counts[kind]:
            notes.append(f"left out: {cause}, {counts[kind]} of {region.size} pixels ({share})")
    return notes


def _resampled(
    image: View, outline: Region, gaps: View | None, settings: Settings
) -> tuple[View, Region | None, View | None]:
    assert settings.resample is not None
    if settings.as_pyradiomics:
        margin = settings.crop_margin or 0
        return *resample_pyradiomics.resampled(image, outline, settings.resample, margin), None
    resampler = Resampler(image.grid, settings.resample, outline.inside.shape)
    return resampler.image(image), resampler.region(outline), gaps and resampler.labels(gaps)
