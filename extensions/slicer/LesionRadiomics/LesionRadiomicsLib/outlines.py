"""Segments, labels and closed curves, as regions in a volume's (i, j, k)."""

from dataclasses import dataclass

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

from LesionRadiomicsLib.jobs import PanelError
from LesionRadiomicsLib.nrrd import Array
from LesionRadiomicsLib.volumes import Node, between, ijk_to_ras

SEGMENTATION = "vtkMRMLSegmentationNode"
LABEL_MAP = "vtkMRMLLabelMapVolumeNode"
CURVE = "vtkMRMLMarkupsClosedCurveNode"

_USUAL_SPLINE = ("spline", 10)


@dataclass(frozen=True, eq=False)
class Painted:
    inside: Array
    """The tightest box around the region, on the grid that it was painted on."""
    to_ijk: Array
    """From that box's (i, j, k, 1) to the volume's."""


@dataclass(frozen=True, eq=False)
class Curve:
    points: Array
    """Rows of (i, j, k, 1). Slicer's usual spline through them is the outline."""


def region_names(outline: Node) -> dict[str, str]:
    """By key: a segment's ID, a label's value, or "curve". The names are distinct."""
    if outline.IsA(SEGMENTATION):
        segments = outline.GetSegmentation()
        names = {id_: segments.GetSegment(id_).GetName() for id_ in segments.GetSegmentIDs()}
    elif outline.IsA(LABEL_MAP):
        labels = slicer.util.arrayFromVolume(outline) if outline.GetImageData() else np.zeros(0)
        values = np.unique(labels[labels != 0]).tolist()
        names = {str(value): f"Label {value}" for value in values}
    else:
        names = {"curve": "Curve"}
    distinct: dict[str, str] = {}
    for key, name in names.items():
        distinct[key] = name or "Segment"
        while list(distinct.values()).count(distinct[key]) > 1:
            distinct[key] += "′"
    return distinct


def region_of(outline: Node, key: str, volume: Node) -> Painted | Curve | None:
    """None while nothing has been drawn."""
    ras_to_ijk = np.linalg.inv(ijk_to_ras(volume))
    if outline.IsA(CURVE):
        points = _curve_points(outline)
        local = [[0.0] * 3 for _ in points]
        for point, moved in zip(points, local, strict=True):
            volume.TransformPointFromWorld(point, moved)
        return Curve(np.c_[local, np.ones(len(local))] @ ras_to_ijk.T) if local else None

    to_volume = between(outline, volume)
    if to_volume is None:
        raise PanelError(
            "A non-linear transform lies between the image and its outline. Harden it on the "
            "outline, in the Transforms module."
        )
    if outline.IsA(LABEL_MAP):
        inside, to_ras = slicer.util.arrayFromVolume(outline) == float(key), ijk_to_ras(outline)
    else:
        inside, to_ras = _segment(outline, key)
    if not inside.any():
        return None
    corner = []
    for axis in range(3):
        (used,) = inside.any(axis=tuple({0, 1, 2} - {axis})).nonzero()
        inside = inside[(*[slice(None)] * axis, slice(used[0], used[-1] + 1))]
        corner.append(used[0])
    return Painted(inside.copy(), ras_to_ijk @ to_volume @ to_ras @ shift(corner[::-1]))


def shift(offset: Array | list[int]) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _segment(node: Node, id_: str) -> tuple[Array, Array]:
    """On its own grid: Slicer's export to a volume's would silently cut what lies outside."""
    if not node.GetSegmentation().ContainsRepresentation("Binary labelmap"):
        node.CreateBinaryLabelmapRepresentation()
    node.GetBinaryLabelmapRepresentation(id_, labels := slicer.vtkOrientedImageData())
    if labels.IsEmpty() or labels.GetPointData().GetScalars() is None:
        return np.zeros(0, bool), np.eye(4)
    labels.GetImageToWorldMatrix(matrix := vtk.vtkMatrix4x4())
    values = vtk_to_numpy(labels.GetPointData().GetScalars())
    to_ras = slicer.util.arrayFromVTKMatrix(matrix) @ shift(labels.GetExtent()[::2])
    return values.reshape(labels.GetDimensions()[::-1]) > 0, to_ras


def _curve_points(curve: Node) -> list[list[float]]:
    """The control points of the usual spline. Of any other kind of curve, all its points."""
    placed = [
        list(curve.GetNthControlPointPositionWorld(number))
        for number in range(curve.GetNumberOfControlPoints())
        if curve.GetNthControlPointPositionStatus(number) == curve.PositionDefined
    ]
    if len(placed) < 3:
        return []
    kind = curve.GetCurveTypeAsString(curve.GetCurveType())
    if (kind, curve.GetNumberOfPointsPerInterpolatingSegment()) == _USUAL_SPLINE:
        return placed
    return list(slicer.util.arrayFromMarkupsCurvePoints(curve, world=True)[:-1].tolist())
