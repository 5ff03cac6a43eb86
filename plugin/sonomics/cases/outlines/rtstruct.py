"""DICOM RT structure sets (PS3.3, C.8.8.5 and C.8.8.6)."""

from pathlib import Path

import numpy as np
from pydicom import Dataset

from sonomics.cases import limits
from sonomics.cases.outlines.annotation import distinctly_named, no_area
from sonomics.cases.outlines.contours import Contours
from sonomics.cases.outlines.dicom_names import region_name
from sonomics.cases.polygons import Fill, Outline, Ring

_FILLS = {"CLOSED_PLANAR": Fill.NESTED, "CLOSEDPLANAR_XOR": Fill.EVEN_ODD}
_FARTHEST_MM = 1e9


def read_rtstruct(dataset: Dataset, path: Path) -> Contours:
    limits.FILE_BYTES.check(path.stat().st_size, path)
    rois = {int(roi.ROINumber): roi for roi in dataset.StructureSetROISequence}
    closed: dict[int, list[Dataset]] = {}
    for item in dataset.ROIContourSequence:
        for contour in item.get("ContourSequence") or ():
            if contour.ContourGeometricType in _FILLS:
                closed.setdefault(int(item.ReferencedROINumber), []).append(contour)
    if not closed:
        raise no_area(path.name, [])
    counts = (int(each.NumberOfContourPoints) for group in closed.values() for each in group)
    limits.VERTICES.check(sum(counts), path)

    outlines = []
    for number, contours in closed.items():
        label = str(rois[number].get("ROIName") or "").strip()
        outlines.append(
            Outline(
                region_name(label, number, dataset),
                tuple(map(_points, contours)),
                fill=_FILLS[contours[0].ContourGeometricType],
                aliases=(label, str(number)),
            )
        )
    named = distinctly_named(outlines, path.name)
    return Contours(path.name, named, references=_references(dataset))


def _points(contour: Dataset) -> Ring:
    """From the stored text: pydicom would make an object of every number."""
    stored = contour.get_item("ContourData").value
    points = np.array(stored.rstrip(b"\0").split(b"\\"), np.float64).reshape(-1, 3)
    if len(points) < int(contour.NumberOfContourPoints) or not (abs(points) < _FARTHEST_MM).all():
        raise ValueError("incomplete contour")
    return points


def _references(dataset: Dataset) -> frozenset[str]:
    uids = [roi.get("ReferencedFrameOfReferenceUID") for roi in dataset.StructureSetROISequence]
    uids += [
        series.get("SeriesInstanceUID")
        for frame in dataset.get("ReferencedFrameOfReferenceSequence") or ()
        for study in frame.get("RTReferencedStudySequence") or ()
        for series in study.get("RTReferencedSeriesSequence") or ()
    ]
    return frozenset(str(uid) for uid in uids if uid)
