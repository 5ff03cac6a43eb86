"""Where DICOM slices lie, and the volume that they make (PS3.3, C.7.6.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from sonomics.cases.formats.dicom_file import functional_group
from sonomics.cases.image import Grid
from sonomics.errors import InputError

# Shares of a slice distance and of a pixel. Writers round positions, some to a tenth of a mm.
_UNEVEN, _DRIFT = 0.1, 0.25
_COSINE_TOLERANCE = 1e-3
_FARTHEST_MM = 1e6
_LISTED = 8


@dataclass(frozen=True, slots=True)
class Plane:
    shape: tuple[int, int]
    spacing: tuple[float, ...]
    position: tuple[float, ...]
    axes: tuple[float, ...]
    """The direction along a row, then down a column."""
    thickness: float

    @property
    def normal(self) -> NDArray[Any]:
        normal = np.cross(self.axes[:3], self.axes[3:])
        return np.asarray(normal / np.linalg.norm(normal))

    def is_like(self, other: "Plane") -> bool:
        ours, theirs = (*self.spacing, *self.axes), (*other.spacing, *other.axes)
        close = all(abs(a - b) < _COSINE_TOLERANCE for a, b in zip(ours, theirs, strict=True))
        return close and self.shape == other.shape

    def grid(self, count: int, step: float) -> Grid:
        """That of a volume whose first slice this is."""
        direction = np.column_stack([self.axes[:3], self.axes[3:], self.normal]).ravel()
        cosines = tuple(direction.tolist())
        return Grid((count, *self.shape), (step, *self.spacing), self.position, cosines)


def plane_of(dataset: Dataset, index: int = 0) -> Plane | None:
    """None for a frame that does not say where it lies."""
    measures = functional_group(dataset, index, "PixelMeasuresSequence")
    stated = (
        measures.get("PixelSpacing"),
        functional_group(dataset, index, "PlanePositionSequence").get("ImagePositionPatient"),
        functional_group(dataset, index, "PlaneOrientationSequence").get("ImageOrientationPatient"),
    )
    if not all(stated):
        return None
    spacing, position, axes = (tuple(map(float, each)) for each in stated)
    thickness = abs(float(measures.get("SliceThickness") or 0)) or 1.0
    lengths = (*spacing, thickness)
    is_sound = (
        (len(spacing), len(position), len(axes)) == (2, 3, 6)
        and all(abs(value) < _FARTHEST_MM for value in (*lengths, *position, *axes))
        and min(lengths) > 1 / _FARTHEST_MM
    )
    if is_sound and not any(axes):
        return None  # A converter's placeholder.
    rows = np.reshape(axes, (2, 3))
    if not is_sound or np.abs(rows @ rows.T - np.eye(2)).max() > 0.02:
        raise ValueError("impossible geometry")
    return Plane((int(dataset.Rows), int(dataset.Columns)), spacing, position, axes, thickness)


def stack(planes: Sequence[Plane], name: object) -> tuple[Grid, list[int]]:
    """The volume's grid, and the planes in its order. Slices are never closed up or sheared."""
    first = planes[0]
    if not all(plane.is_like(first) for plane in planes):
        raise InputError(
            f"{name} has slices of different sizes or orientations. Export the one stack to be "
            "measured."
        )
    if len(planes) == 1:
        return first.grid(1, first.thickness), [0]
    positions = np.array([plane.position for plane in planes])
    order = np.argsort(positions @ first.normal, kind="stable")
    positions = positions[order]
    depths = positions @ first.normal
    gaps = np.diff(depths)
    step = float(gaps.mean())

    if gaps.min() <= max(_UNEVEN * np.median(gaps), 1e-4):
        raise InputError(
            f"{name} repeats slices, at {_around(depths, int(gaps.argmin()))}. Export one phase, "
            "echo or copy of the series."
        )
    if np.abs(depths - np.linspace(depths[0], depths[-1], len(depths))).max() > _UNEVEN * step:
        worst = int(np.abs(gaps - np.median(gaps)).argmax())
        raise InputError(
            f"{name} has a gap or uneven slices, at {_around(depths, worst)}. Export the whole "
            "series again, or resample it."
        )
    drift = np.linalg.norm(
        positions - positions[0] - np.outer(depths - depths[0], first.normal), axis=1
    )
    if drift.max() > _DRIFT * min(first.spacing):
        ends = [", ".join(f"{at:g}" for at in positions[n]) for n in (0, drift.argmax())]
        raise InputError(
            f"{name} is tilted: its slices shift sideways by {drift.max():.3g} mm from ({ends[0]}) "
            f"to ({ends[1]}). Correct the gantry tilt, and export it again."
        )
    return planes[order[0]].grid(len(planes), step), order.tolist()


def _around(depths: NDArray[Any], index: int) -> str:
    start = max(index + 1 - _LISTED // 2, 0)
    return ", ".join(f"{depth:.6g}" for depth in depths[start : start + _LISTED]) + " mm"
