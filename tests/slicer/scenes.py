"""Files and nodes to try the panel on."""

import numpy as np
import slicer
import vtk


def turned(degrees, spacing=(0.6, 0.8, 2.5)):
    """From (i, j, k, 1) to a point, about an axis that is none of the three."""
    transform = vtk.vtkTransform()
    transform.Translate(11, -7, 30)
    transform.RotateWXYZ(degrees, 1, 2, 3)
    transform.Scale(*spacing)
    return slicer.util.arrayFromVTKMatrix(transform.GetMatrix())


def write_nrrd(path, pixels, to_lps):
    """As text, so that it shares nothing with the panel's own writer."""
    *axes, origin = ("(" + ",".join(map(repr, column)) + ")" for column in to_lps[:3].T.tolist())
    path.write_text(
        f"NRRD0004\ntype: {pixels.dtype}\ndimension: 3\nspace: left-posterior-superior\n"
        f"sizes: {' '.join(map(str, pixels.shape[::-1]))}\nspace directions: {' '.join(axes)}\n"
        f"encoding: text\nspace origin: {origin}\n\n{' '.join(map(str, pixels.ravel()))}\n"
    )
    return path


def load(path, *, labels=False):
    return slicer.modules.volumes.logic().AddArchetypeVolume(str(path), path.stem, int(labels))


def save(node, path):
    node.AddDefaultStorageNode(str(path))
    assert node.GetStorageNode().WriteData(node)
    return path


def add_segments(volume, regions):
    """`regions` are indices into the volume's array, by name."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Lesions")
    node.SetReferenceImageGeometryParameterFromVolumeNode(volume)
    for name, where in regions.items():
        node.GetSegmentation().AddEmptySegment(name, name)
        paint(node, name, volume, where)
    return node


def paint(node, name, volume, where):
    mask = np.zeros(slicer.util.arrayFromVolume(volume).shape[:3], np.uint8)
    mask[where] = 1
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask, node, name, volume)


def add_curve(volume, corners, curve=None):
    """Through these (column, row) of the first slice."""
    curve = curve or slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsClosedCurveNode", "Outline")
    volume.GetIJKToRASMatrix(to_ras := vtk.vtkMatrix4x4())
    for corner in corners:
        curve.AddControlPoint(to_ras.MultiplyPoint([*corner, 0, 1])[:3])
    return curve


def place_under(matrix, *nodes):
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    slicer.util.updateTransformMatrixFromArray(transform, matrix)
    for node in nodes:
        node.SetAndObserveTransformNodeID(transform.GetID())
    return transform


def speckled(name="Scan"):
    """A 2D image with a pixel size, and a segment on it."""
    pixels = np.random.default_rng(1).integers(20, 200, (1, 60, 80), dtype=np.uint8)
    volume = slicer.util.addVolumeFromArray(pixels, np.diag([-0.2, -0.2, 1, 1]), name)
    return volume, add_segments(volume, {"lesion": np.s_[:, 15:40, 20:55]})
