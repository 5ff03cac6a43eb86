"""A 3D region as a body in space, with the measures that shape features are made of."""

from functools import cached_property
from math import cbrt, pi, prod, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.features.kept import kept
from sonomics.features.sample import Footprint
from sonomics.features.solid.cubes import pieces
from sonomics.features.solid.diameters import Diameters, Extent
from sonomics.features.solid.survey import survey

_ROUNDING = 1e-13
"""An eigenvalue below this share of the largest is the rounding error of a flat region's 0."""


class Mesh(NamedTuple):
    volume: float
    area: float

    def roundness(self) -> dict[str, float]:
        """The features that compare its area with its volume."""
        volume, area = self
        sphericity = cbrt(36 * pi * volume**2) / area
        disproportion = 1 / sphericity if sphericity else np.nan
        return {
            "SurfaceVolumeRatio": area / volume if volume else np.nan,
            "Compactness1": volume / sqrt(pi * area**3),
            "Compactness2": sphericity**3,
            "Sphericity": sphericity,
            "SphericalDisproportion": disproportion,
            "Asphericity": disproportion - 1,
        }


class Body:
    def __init__(self, inside: NDArray[np.bool_], spacing: tuple[float, ...]) -> None:
        self._survey = survey(inside)
        self._spacing = np.array(spacing, dtype=np.float64)
        self._voxel = float(prod(spacing))
        self.voxels = float(self._survey.moments[3, 3])
        self.voxel_volume = self.voxels * self._voxel

    @property
    def centre(self) -> NDArray[np.float64]:
        """In voxels, from the corner of its box."""
        return self._survey.moments[:3, 3] / self.voxels - 1

    @cached_property
    def closed_mesh(self) -> Mesh:
        return self.mesh(closed=True)

    def mesh(self, *, closed: bool) -> Mesh:
        """From how often each case of cube occurs, and where; no triangle is ever placed."""
        case, squares, volumes = pieces(closed=closed)
        cubes = self._survey.cubes
        volume = np.vdot(cubes, volumes)
        area = cubes[:, 3].take(case).dot(np.sqrt(squares.dot(self._spacing**-2)))
        return Mesh(float(volume) * self._voxel, float(area) * self._voxel)

    @cached_property
    def diameters(self) -> Diameters:
        return Diameters(self._survey, self._spacing)

    @cached_property
    def extent(self) -> Extent:
        return self.diameters.extent()

    def axes(self, divisor: float) -> dict[str, float]:
        """The features of the covariance of the voxel centres, whose sums have this divisor."""
        moments, spacing = self._survey.moments, self._spacing
        sums = moments[:3, 3]
        scatter = moments[:3, :3] - sums[:, None] * (sums / self.voxels)
        spread = np.linalg.eigvalsh(scatter * (spacing[:, None] * spacing), "U")
        spread[spread < _ROUNDING * spread[-1]] = 0
        least, minor, major = (4 * sqrt(each / (divisor or np.nan)) for each in spread.tolist())
        return {
            "MajorAxisLength": major,
            "MinorAxisLength": minor,
            "LeastAxisLength": least,
            "Elongation": minor / (major or np.nan),
            "Flatness": least / (major or np.nan),
        }


@kept
def body_of(footprint: Footprint, spacing: tuple[float, ...]) -> Body:
    return Body(footprint.outline.inside, spacing)
