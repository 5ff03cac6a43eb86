"""From an image and a mask of any kind to a `Case`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonomics.cases.as_pyradiomics import read_as_pyradiomics
from sonomics.cases.case import Case, Region, Scan
from sonomics.cases.formats import File, ImageSource, Located, decode, locate, memory
from sonomics.cases.grey import as_scan
from sonomics.cases.loops import frames_of, stack_of
from sonomics.cases.masks import MaskRules
from sonomics.cases.outlines import read_outlines
from sonomics.cases.outlines.annotation import Annotation, Wanted
from sonomics.cases.outlines.label_mask import LabelMask
from sonomics.cases.raster import ALL_FRAMES, Header, Raster, SeveralFramesError
from sonomics.cases.scale import Spacing, panel_spacing, with_spacing
from sonomics.errors import InputError

_AS_PEOPLE_SAVE = MaskRules()


def peek(image: ImageSource) -> Header:
    """What chooses a preset and groups patients, without decoding any pixels."""
    source = locate(image)
    return source.peek() if isinstance(source, File) else memory.peek(source)


def read_scan(
    image: ImageSource, *, frame: int | None = None, spacing: Spacing | None = None
) -> Scan:
    """A grey image or volume. `frame` counts from 1; `spacing` is in mm, in array order."""
    scan = as_scan(decode(locate(image), "image", frame))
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
    """A scan with one region per label, outline and drawn frame, or with those named."""
    source = image if isinstance(image, Scan) else locate(image)
    drawn = locate(mask)
    annotation = _annotation_in(drawn, source, rules) if isinstance(drawn, File) else None
    if annotation is None and rules.label is not None:
        scan, regions = read_as_pyradiomics(source, drawn, region, frame, rules)
        scans = [scan]
    elif annotation is None:
        scans, regions = _with_mask_in_memory(source, drawn, region, frame, rules)
    else:
        scan = _scan_for(annotation, source, frame)
        scans, regions = _placed(annotation, scan, source, region, frame, spacing)
    if isinstance(drawn, File):
        regions = [_with_part_count(each) for each in regions]
    return _scaled(scans, regions, spacing)


def _annotation_in(file: File, image: Located | Scan, rules: MaskRules) -> Annotation | None:
    """Read before the image, so that the two are never both in memory at full size."""
    name = image.name if isinstance(image, Scan) else "image"
    outlines = read_outlines(file, image.path if isinstance(image, File) else Path(name))
    if outlines or rules.label is not None:
        return outlines
    raster = file.read(ALL_FRAMES)
    if raster.stored_zero and raster.pixels.min() == raster.stored_zero:
        raster.pixels -= raster.pixels.min()  # Its header was copied from a CT, rescale and all.
    return LabelMask.reduced(raster, rules)


def _with_mask_in_memory(
    source: Located | Scan, mask: Located, wanted: Wanted, frame: int | None, rules: MaskRules
) -> tuple[list[Scan], list[Region]]:
    try:
        scan = source if isinstance(source, Scan) else as_scan(decode(source, "image", frame))
    except SeveralFramesError:
        annotation = LabelMask(decode(mask, "mask", ALL_FRAMES), rules)
        scan = _scan_for(annotation, source, frame)
    else:
        fits = isinstance(mask, np.ndarray) and mask.shape == scan.image.grid.shape
        annotation = LabelMask(decode(mask, "mask", ALL_FRAMES, may_be_colour=not fits), rules)
    return _placed(annotation, scan, source, wanted, frame, None)


def _scan_for(annotation: Annotation, source: Located | Scan, frame: int | None) -> Scan:
    """The scan; or the first frame of a loop, if the annotation says which frames it is on."""
    if isinstance(source, Scan):
        return source
    try:
        return as_scan(decode(source, "image", frame, references=annotation.references))
    except SeveralFramesError:
        if not annotation.has_frames:
            raise
    return as_scan(decode(source, "image", 1))


def _placed(
    annotation: Annotation,
    scan: Scan,
    source: Located | Scan,
    wanted: Wanted,
    frame: int | None,
    spacing: Spacing | None,
) -> tuple[list[Scan], list[Region]]:
    """The regions, with the one scan that they all lie on or with a scan for each."""
    image = scan.as_raster()
    if annotation.references and image.uids and not annotation.references & image.uids:
        raise InputError(
            f"{annotation.name} was drawn on another scan than {image.name}: it references other "
            "UIDs. Give the scan that it was drawn on."
        )
    if image.frames == 1 or not annotation.has_frames:
        return [scan], annotation.place(_as_viewed(image, scan, spacing), wanted)

    chosen = image.frame if isinstance(source, Scan) else frame
    if named := re.fullmatch(r"(.+) frame (\d{1,9})", str(wanted)):
        wanted, chosen = named[1], chosen or int(named[2])
    by_frame = frames_of(annotation.place(stack_of(image, chosen), wanted), chosen, annotation.name)
    scans = {image.frame: scan}
    for number, _ in by_frame:
        if number not in scans and not isinstance(source, Scan):
            scans[number] = as_scan(decode(source, "image", number))
    return [scans[number] for number, _ in by_frame], [region for _, region in by_frame]


def _as_viewed(image: Raster, scan: Scan, spacing: Spacing | None) -> Raster:
    """A spacing that the user gives here, they may also have typed into their viewer."""
    if spacing is None or image.space:
        return image
    given = with_spacing(scan, spacing).image.grid.spacing
    return replace(image, viewer_spacings=(*image.viewer_spacings, given))


def _scaled(scans: list[Scan], regions: list[Region], spacing: Spacing | None) -> Case:
    """Each region is measured at the user's scale, or else at that of its part of the screen."""
    first = scans[0]
    has_panels = first.raster and first.raster.panels and not first.is_rescaled
    if spacing is None and not has_panels and len(scans) == 1:
        return Case(first, tuple(regions))
    scaled: dict[tuple[Scan, object], Scan] = {}
    own = []
    for scan, region in zip(scans * (len(regions) // len(scans)), regions, strict=True):
        step = None
        if spacing is None and has_panels:
            step = panel_spacing(scan.as_raster().panels, region, scan.name)
        if (scan, step) not in scaled:
            scale = step or spacing
            scaled[scan, step] = scan if scale is None else with_spacing(scan, scale)
        own.append(scaled[scan, step])
    return Case(own[0], tuple(regions), tuple(own) if len(scaled) > 1 else ())


def _with_part_count(region: Region) -> Region:
    parts = region.count_parts()
    if parts == 1:
        return region
    return replace(region, notes=(*region.notes, f"the region has {parts} separate parts"))
