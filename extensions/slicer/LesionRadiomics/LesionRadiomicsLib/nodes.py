"""The worker's results, as nodes of the scene."""

from math import nan

import numpy as np
import slicer
import vtk

from LesionRadiomicsLib.jobs import CancelledError, Data
from LesionRadiomicsLib.lesion import Lesion
from LesionRadiomicsLib.outlines import SEGMENTATION
from LesionRadiomicsLib.volumes import RAS_TO_LPS, Node

_MAP_COLOURS = ("vtkMRMLColorTableNodeFileViridis.txt", "vtkMRMLColorTableNodeRainbow")
_TEXT_COLUMNS = {"id": "region", "unit": "unit", "cause": "cause", "notes": "notes"}


def feature_table(measurement: Data, table: Node = None) -> Node:
    """A row per region, in the table given or in a new one."""
    table = table or _add("vtkMRMLTableNode", "Lesion features")
    content = vtk.vtkTable()
    for name, title in _TEXT_COLUMNS.items():
        cells = measurement["cells"][name]
        if any(cells):
            content.AddColumn(_column(vtk.vtkStringArray(), title, [each or "" for each in cells]))
    for name, values in measurement["features"].items():
        numbers = [nan if each is None else each for each in values]
        content.AddColumn(_column(vtk.vtkDoubleArray(), name, numbers))
    with slicer.util.NodeModify(table):
        table.SetAndObserveTable(content)
        table.SetUseColumnTitleAsColumnHeader(True)
        table.SetLocked(True)
    return table


def map_volume(written: Data, lesion: Lesion) -> Node:
    """It covers the region's box, moves with the image, and is clear outside the region."""
    if not slicer.mrmlScene.IsNodePresent(lesion.volume):
        raise CancelledError
    values = np.load(written["file"])
    name = slicer.mrmlScene.GenerateUniqueName(written["name"])
    node = slicer.util.addVolumeFromArray(values, lesion.box_to_ras(written["corner"]), name)
    node.SetAndObserveTransformNodeID(lesion.volume.GetTransformNodeID())
    node.SetAttribute("Sonomics.Feature", written["name"])
    node.SetAttribute("Sonomics.Region", written["region"])
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    display = node.GetDisplayNode()
    display.SetAndObserveColorNodeID(next(filter(slicer.mrmlScene.GetNodeByID, _MAP_COLOURS)))
    display.AutoWindowLevelOff()
    display.SetWindowLevelMinMax(*np.percentile(known, [1, 99]).tolist())
    display.SetThreshold(float(known.min()) - 1, float(known.max()) + 1)  # which NaN fails
    display.ApplyThresholdOn()
    display.InterpolateOff()
    return node


def case_nodes(written: Data, name: str) -> Data:
    """A `volume`, and a segmentation as its `outline` unless no region could be read."""
    with np.load(written["file"]) as arrays:
        pixels, *masks = arrays.values()
    if pixels.dtype.kind in "iu" and pixels.itemsize == 8:  # which Slicer cannot show
        pixels = pixels.astype(float)
    kind = "vtkMRMLVectorVolumeNode" if pixels.ndim == 4 else "vtkMRMLScalarVolumeNode"
    name = slicer.mrmlScene.GenerateUniqueName(name)
    volume = slicer.util.addVolumeFromArray(pixels, RAS_TO_LPS @ written["to_lps"], name, kind)
    if not masks:
        return {"volume": volume, "outline": None}
    outline = _add(SEGMENTATION, f"{name} outline")
    outline.CreateDefaultDisplayNodes()
    outline.GetDisplayNode().SetOpacity2DFill(0)
    outline.SetReferenceImageGeometryParameterFromVolumeNode(volume)
    for region, mask in zip(written["regions"], masks, strict=True):
        id_ = outline.GetSegmentation().AddEmptySegment("", region)
        slicer.util.updateSegmentBinaryLabelmapFromArray(mask, outline, id_, volume)
    return {"volume": volume, "outline": outline}


def _add(kind: str, name: str) -> Node:
    return slicer.mrmlScene.AddNewNodeByClass(kind, slicer.mrmlScene.GenerateUniqueName(name))


def _column(array: Node, name: str, cells: list[str] | list[float]) -> Node:
    array.SetName(name)
    for cell in cells:
        array.InsertNextValue(cell)
    return array
