"""From a scan and a region as they were read to the pixels that are measured."""

from typing import NamedTuple

import numpy as np

from sonomics.cases import Grid, Image, Region, Scan
from sonomics.errors import InputError
from sonomics.features import Footprint
from sonomics.imaging import resample_pyradiomics
from sonomics.imaging.frame import framed
from sonomics.imaging.gaps import without_gaps
from sonomics.imaging.normalise import normalised
from sonomics.imaging.resample import Resampler
from sonomics.imaging.resegment import resegmented
from sonomics.imaging.view import View, cropped
from sonomics.settings import Mask, Settings


class Prepared(NamedTuple):
    image: View
    footprint: Footprint
    notes: list[str]
    outline: Region
    """The outline on the image's grid, before any resegmentation."""


def prepare(scan: Scan, region: Region, settings: Settings) -> Prepared:
    """Normalise, resample, crop and resegment, in that order."""
    source = scan.image
    if source.grid.ndim == 3 and 1 in source.grid.shape and not settings.as_pyradiomics:
        source, region = _only_slice(source, region)
    image = View.of(source, settings.grey_window)
    limits = settings.mask
    # Under resampling, the limits are for the new grid.
    outline = region if settings.resample else _large_enough(region, limits, "")
    notes: list[str] = []

    gaps = None
    if source.pixels.dtype.kind == "f":
        image, gaps = without_gaps(image), _gaps_in(source, outline, notes)
    if settings.frame:
        (image, outline), gaps = framed(image, outline, settings.frame), None
    if settings.normalise:
        image = normalised(image, source.pixels, settings.normalise)
    if settings.resample:
        image, new_outline, gaps = _resampled(image, outline, gaps, scan, settings)
        outline = _large_enough(new_outline, limits, " after resampling")

    measured = outline
    if gaps is not None:
        rest = outline.keeping(outline.inside & ~gaps.within(outline.box))
        measured = _large_enough(rest, limits, " without its NaN pixels")
    if settings.crop_margin is not None and not (settings.resample and settings.as_pyradiomics):
        _, measured = cropped(image, measured, settings.crop_margin, around=outline)
        image, outline = cropped(image, outline, settings.crop_margin)
    shape = outline
    if how := settings.resegment:
        rest = resegmented(image, measured, how)
        measured = _large_enough(rest, limits, " after resegmentation")
        if how.shape:
            shape = measured
        elif settings.as_pyradiomics:  # which cuts the outline to the smaller region's box
            shape = Region(outline.name, measured.box, outline.within(measured.box))
    return Prepared(image, Footprint(measured, shape), notes, outline)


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
            f"{limits.minimum_pixels}. Outline a larger area{', or change that step' * bool(when)}."
        )
    extended = sum(length > 1 for length in region.inside.shape)
    if extended < limits.minimum_dimensions:
        raise InputError(
            f"region is one pixel thick{when}: it extends along {extended} of the image's axes, "
            f"and needs {limits.minimum_dimensions}. Outline a larger area."
        )
    return region


def _gaps_in(image: Image, region: Region, notes: list[str]) -> Region | None:
    """The region's pixels that hold no number."""
    finite = np.isfinite(image.pixels[region.box])
    gaps = None if finite.all() else region.keeping(region.inside & ~finite)
    if gaps:
        notes.append(f"{gaps.size} of {region.size} pixels are NaN or infinite, and are left out")
    return gaps


def _resampled(
    image: View, outline: Region, gaps: Region | None, scan: Scan, settings: Settings
) -> tuple[View, Region | None, Region | None]:
    assert settings.resample is not None
    if settings.as_pyradiomics:
        margin = settings.crop_margin or 0
        return *resample_pyradiomics.resampled(image, outline, settings.resample, margin), None
    if scan.unit != "mm":
        raise InputError(
            f"{settings.name} resamples to a spacing in mm, but the image has no pixel size. "
            "Give one with --spacing."
        )
    resampler = Resampler(image.grid, settings.resample)
    return resampler.image(image), resampler.region(outline), gaps and resampler.region(gaps)
