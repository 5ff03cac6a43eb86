"""ImageJ's ROIs and ROI sets. A set is read in memory, and never unpacked to disk."""

import re
import struct
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from sonomics.cases import limits
from sonomics.cases.outlines.annotation import distinctly_named, no_area
from sonomics.cases.outlines.sketch import Sketch
from sonomics.cases.polygons import Fill, Outline, Ring, ellipse, from_corner, rectangle
from sonomics.errors import InputError

_AREAS = (ROI_TYPE.POLYGON, ROI_TYPE.RECT, ROI_TYPE.OVAL, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_OVERLAYS = (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE)
# The ROI Manager's own names: slice, then the centre's row and column.
_SLICE_IN_NAME = re.compile(r"(\d{4,6})-\d{4,6}-\d{4,6}(-\d+)?")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError),
    *(ArithmeticError, LookupError, RuntimeError, TypeError, ValueError),
)


def read_imagej(path: Path, *, is_set: bool) -> Sketch:
    limits.FILE_BYTES.check(path.stat().st_size, path)
    try:
        with np.errstate(invalid="ignore"):
            files = _members(path) if is_set else [("1", path.read_bytes())]
            rois = [(name, ImagejRoi.frombytes(content)) for name, content in files]
            areas = [(name, roi) for name, roi in rois if _is_area(roi)]
            outlines = [_outline(roi, roi.name or name) for name, roi in areas]
    except _DAMAGE as error:
        kind = "ZIP file" if is_set else "ImageJ ROI"
        raise InputError(f"{path} is a truncated or damaged {kind}: {error}") from error
    if not rois:
        raise InputError(f"{path} is a ZIP file without ImageJ ROIs. Unpack it.")
    if not outlines:
        raise no_area(path.name, [str(roi.roitype.name).lower() for _, roi in rois])
    return Sketch(path.name, distinctly_named(outlines, path.name))


def _members(path: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        limits.ARCHIVE_FILES.check(len(archive.infolist()), path)
        named = [(PurePosixPath(each.filename), each) for each in archive.infolist()]
        # macOS adds a hidden twin of each file.
        rois = [(n, each) for n, each in named if n.suffix.lower() == ".roi" and n.name[0] != "."]
        limits.FILE_BYTES.check(sum(each.file_size for _, each in rois), path)
        members = []
        for name, member in rois:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # The other methods are unpacked without a bound, whatever size they declare.
                raise InputError(f"{path} is not compressed as ImageJ does it. Save it in ImageJ.")
            with archive.open(member) as stream:
                members.append((name.stem, stream.read(member.file_size)))
        return members


def _is_area(roi: ImagejRoi) -> bool:
    return roi.roitype in _AREAS and roi.subtype not in _OVERLAYS


def _outline(roi: ImagejRoi, name: str) -> Outline:
    in_name = _SLICE_IN_NAME.fullmatch(name)
    frame = roi.position or max(roi.z_position, roi.t_position) or (in_name and int(in_name[1]))
    curved = "is a fitted or curved shape. Apply Edit > Selection > Interpolate to it"
    if roi.options & ROI_OPTIONS.SPLINE_FIT:
        return Outline(name, (), fault=curved)
    try:
        return Outline(name, _rings(roi), fill=Fill.EVEN_ODD, frame=frame or None)
    except NotImplementedError:
        return Outline(name, (), fault=curved)


def _rings(roi: ImagejRoi) -> tuple[Ring, ...]:
    if roi.composite or roi.roitype not in (ROI_TYPE.RECT, ROI_TYPE.OVAL):
        return tuple(map(from_corner, roi.coordinates(multi=True)))
    sides: tuple[float, float, float, float] = (roi.left, roi.top, roi.right, roi.bottom)
    if roi.subpixelrect:
        sides = (roi.xd, roi.yd, roi.xd + roi.widthd, roi.yd + roi.heightd)
    if roi.roitype == ROI_TYPE.OVAL:
        return (ellipse(*sides),)
    arc = max(roi.rounded_rect_arc_size, 0)
    radii = (min(arc, sides[2] - sides[0]) / 2, min(arc, sides[3] - sides[1]) / 2)
    return (rectangle(*sides, radii),)
