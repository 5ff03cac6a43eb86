"""A volume of the scene as its file has it, so that values equal the command line's."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import slicer
import vtk

from LesionRadiomicsLib.nrrd import Array

Node = Any

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])

_PICTURES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff")
_VOLUMES = (".hdr", ".img", ".mha", ".mhd", ".nhdr", ".nii", ".nii.gz", ".nrrd")
_RIGID_TOLERANCE = 1e-4


def ijk_to_ras(volume: Node) -> Array:
    """Without any parent transform."""
    volume.GetIJKToRASMatrix(matrix := vtk.vtkMatrix4x4())
    return np.asarray(slicer.util.arrayFromVTKMatrix(matrix))


def between(source: Node, target: Node) -> Array | None:
    """From one node's space to another's, or to the world's. None if that is not linear."""
    parents = [node and node.GetParentTransformNode() for node in (source, target)]
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(
        *parents, whole := vtk.vtkGeneralTransform()
    )
    linear = vtk.vtkTransform()
    if not slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(whole, linear):
        return None
    return np.asarray(slicer.util.arrayFromVTKMatrix(linear.GetMatrix()))


def is_distorted(volume: Node) -> bool:
    """Whether a transform shows it at other sizes than its own."""
    matrix = between(volume, None)
    if matrix is None:
        return True
    return not np.allclose(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3), atol=_RIGID_TOLERANCE)


def ijk_to_lps(volume: Node) -> Array:
    """Slicer takes a picture's dots per inch for its scale. Here that is undone."""
    own = ijk_to_ras(volume)
    if path := _file_of(volume, _PICTURES):
        stored = _stored_ijk_to_ras(path, path.stat().st_mtime_ns)
        if stored is None or np.allclose(stored[:2, :2], own[:2, :2]):
            return np.eye(4)
    return RAS_TO_LPS @ own


def pixel_size(volume: Node) -> list[float] | None:
    """In mm, along the axes with more than one pixel. None for a 2D image without a scale."""
    steps = np.linalg.norm(ijk_to_lps(volume)[:3, :3], axis=0)
    sizes: list[float] = steps[np.array(volume.GetImageData().GetDimensions()) > 1].tolist()
    return None if len(sizes) < 3 and set(sizes) <= {1.0} else sizes


def was_reversed(volume: Node) -> bool:
    """Slicer reverses the slices of a left-handed file, which changes wavelet features."""
    path = _file_of(volume, _VOLUMES)
    stored = _stored_ijk_to_ras(path, path.stat().st_mtime_ns) if path else None
    return stored is not None and bool(
        np.linalg.det(stored) < 0 < np.linalg.det(ijk_to_ras(volume))
    )


def modality_of(volume: Node) -> str | None:
    """DICOM's code, if the volume came through Slicer's DICOM module."""
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(volume)
    return (item and hierarchy.GetItemAttribute(item, "DICOM.Modality")) or None


def _file_of(volume: Node, suffixes: tuple[str, ...]) -> Path | None:
    storage = volume.GetStorageNode()
    name = (storage and storage.GetFullNameFromFileName()) or ""
    return Path(name) if name.lower().endswith(suffixes) and Path(name).is_file() else None


@lru_cache(maxsize=8)
def _stored_ijk_to_ras(path: Path, modified: int) -> Array | None:
    """From the file's header. `modified` only keeps the cache fresh."""
    reader = slicer.vtkITKArchetypeImageSeriesScalarReader()
    reader.SetArchetype(str(path))
    reader.SetSingleFile(True)
    reader.SetDesiredCoordinateOrientationToNative()
    reader.UpdateInformation()
    matrix = reader.GetRasToIjkMatrix()
    if matrix is None or reader.GetErrorCode():
        return None
    return np.linalg.inv(slicer.util.arrayFromVTKMatrix(matrix))
