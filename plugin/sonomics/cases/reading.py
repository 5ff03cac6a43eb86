"""From an image and a mask of any kind to a `Case`."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import SimpleITK as sitk

from sonomics.cases.alignment import align, match_orientation, reshaped
from sonomics.cases.case import Case, Drawing, LengthUnit, Region, Scan
from sonomics.cases.ddti import read_ddti
from sonomics.cases.formats import DDTI, File, ImageSource, identify, memory, volumes
from sonomics.cases.grey import colour_notes, to_grey
from sonomics.cases.image import Image
from sonomics.cases.masks import (
    MaskRules,
    check_not_inverted,
    find_label,
    find_regions,
    missing_region,
)
from sonomics.cases.polygons import Outline
from sonomics.cases.raster import Header, Raster, long_sides
from sonomics.cases.scale import Spacing, panel_spacing, with_spacing
from sonomics.errors import InputError

Located = File | sitk.Image | np.ndarray[Any, Any]
Named = TypeVar("Named", Region, Outline)

_AS_PEOPLE_SAVE = MaskRules()


def peek(image: ImageSource) -> Header:
    """What chooses a preset and groups patients, without decoding any pixels."""
    source = _locate(image)
    return source.peek() if isinstance(source, File) else memory.peek(source)


def read_scan(
    image: ImageSource, *, frame: int | None = None, spacing: Spacing | None = None
) -> Scan:
    """A grey image or volume. `frame` counts from 1; `spacing` is in mm, in array order."""
    scan = _as_scan(_decode(_locate(image), "image", frame))
    return scan if spacing is None else with_spacing(scan, spacing)


def read_case(
    image: ImageSource | Scan,
    mask: ImageSource,
    *,
    region: str | int | None = None,
    frame: int | None = None,
    spacing: Spacing | None = None,
    rules: MaskRules = _AS_PEOPLE_SAVE,
) -> Case:
    """A scan with one region per label or outline, or with the one that `region` names."""
    source = _locate(mask)
    if isinstance(source, File) and source.format is DDTI:
        scan = image if isinstance(image, Scan) else read_scan(image, frame=frame)
        outlines = read_ddti(source.path).outlines_on(scan.name)
        regions = _from_outlines(outlines, source.path.name, _raster_of(scan), region)
    else:
        if rules.label is None:
            scan = image if isinstance(image, Scan) else read_scan(image, frame=frame)
            raster = _decode(source, "mask", like=scan)
        else:
            scan, raster = _read_as_pyradiomics(image, source, frame)
        regions = _from_mask(raster, _raster_of(scan), region, rules)
    if isinstance(source, File):
        regions = [_with_part_count(each) for each in regions]

    if spacing is None and scan.raster and scan.raster.panels:
        spacing = panel_spacing(scan.raster.panels, regions, scan.name)
    return Case(scan if spacing is None else with_spacing(scan, spacing), tuple(regions))


def _locate(source: ImageSource) -> Located:
    return source if isinstance(source, sitk.Image | np.ndarray) else identify(source)


def _decode(
    source: Located, role: str, frame: int | None = None, like: Scan | None = None
) -> Raster:
    if isinstance(source, File):
        return source.read(frame)
    if isinstance(source, np.ndarray):
        fits = like is not None and source.shape == like.image.grid.shape
        return memory.from_array(source, role, frame, may_be_colour=not fits)
    return memory.from_sitk(source, role, frame)


def _as_scan(raster: Raster) -> Scan:
    pixels, notes = raster.pixels, raster.notes
    if raster.has_colour:
        pixels, notes = to_grey(pixels), notes + colour_notes(pixels)
    image = Image(pixels, raster.grid, raster.owner)
    unit: LengthUnit = "mm" if raster.calibrated else "px"
    return Scan(image, raster.name, unit, raster.modality, raster.patient_key, notes, raster)


def _raster_of(scan: Scan) -> Raster:
    grid = scan.image.grid
    return scan.raster or Raster(scan.name, scan.image.pixels, grid, space=grid)


def _read_as_pyradiomics(
    image: ImageSource | Scan, mask: Located, frame: int | None
) -> tuple[Scan, Raster]:
    """Both as SimpleITK reads them. A pair that PyRadiomics cannot take is read as usual."""
    stored_mask = _as_stored(mask, "mask")
    if not isinstance(image, Scan):
        stored = _as_stored(_locate(image), "image") if stored_mask and frame is None else None
        if (
            stored
            and stored_mask
            and stored.pixels.ndim == stored.grid.ndim == stored_mask.grid.ndim
        ):
            return _as_scan(stored), stored_mask
        image = read_scan(image, frame=frame)
    return image, stored_mask or _decode(mask, "mask", like=image)


def _as_stored(source: Located, role: str) -> Raster | None:
    if not isinstance(source, File):
        return memory.as_stored(source, role) if isinstance(source, sitk.Image) else None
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


def _from_mask(
    mask: Raster, image: Raster, wanted: str | int | None, rules: MaskRules
) -> list[Region]:
    mask = match_orientation(mask, image)
    if rules.label is not None:
        (drawn,) = _pick([find_label(mask, rules)], wanted, mask.name)
        (region,) = align([drawn], mask, image, rules)
        if mask.grid.ndim != image.grid.ndim:
            return [region]
        labels = mask.pixels[..., rules.channel] if mask.has_colour else mask.pixels
        # A mask without geometry lies on the image's grid.
        grid = image.grid if region is drawn and mask.space is None else mask.grid
        return [replace(region, drawn=Drawing(Image(labels, grid, mask.owner), drawn))]
    regions = align(_pick(find_regions(mask), wanted, mask.name), mask, image, rules)
    for region in regions:
        check_not_inverted(region, image.grid.shape, mask.name)
    return regions


def _from_outlines(
    outlines: tuple[Outline, ...], name: str, image: Raster, wanted: str | int | None
) -> list[Region]:
    """A stray stroke does not cost the sound outlines beside it, but each of them reports it."""
    shape = image.grid.shape
    if len(long_sides(shape)) != 2:
        raise InputError(f"{name} holds 2D outlines, but {image.name} is not a 2D image.")
    regions, faults = [], []
    for outline in _pick(list(outlines), wanted, name):
        try:
            regions.append(outline.rasterise(long_sides(shape)))
        except InputError as error:
            faults.append(str(error))
    if not regions:
        raise InputError(f"{name}: {'; '.join(faults)}.")
    notes = tuple(f"left out: {fault}" for fault in faults)
    return [replace(reshaped(each, long_sides(shape), shape), notes=notes) for each in regions]


def _pick(candidates: list[Named], wanted: str | int | None, mask_name: str) -> list[Named]:
    if wanted is None:
        return candidates
    # A spreadsheet column with blanks turns 2 into 2.0.
    name = str(wanted).strip().lower().removesuffix(".0")
    if chosen := [each for each in candidates if each.name == name]:
        return chosen
    raise missing_region(mask_name, f"region {wanted}", [each.name for each in candidates])


def _with_part_count(region: Region) -> Region:
    parts = region.count_parts()
    if parts == 1:
        return region
    return replace(region, notes=(*region.notes, f"the region has {parts} separate parts"))
