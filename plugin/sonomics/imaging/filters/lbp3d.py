"""PyRadiomics' local binary patterns on a sphere (Banerjee and others, 2013)."""

from collections.abc import Iterator
from itertools import combinations
from math import ceil, factorial, floor, pi, prod, sqrt
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import ndimage, special

from sonomics.cases import Box
from sonomics.cases.image import corner_of
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.base import Filter
from sonomics.imaging.filters.separable import Floats, as_floats, weighted_sums
from sonomics.imaging.view import View, grow, relative

_SPLINE_REACH = 32  # pixels, over which a pixel's hold on the spline falls below rounding
_SAMPLES_AT_ONCE = 2**20


class Lbp3D(Filter):
    levels: Annotated[int, Field(ge=1, le=16)] = 2
    radius: Annotated[float, Field(gt=0, le=32)] = 1.0
    subdivision: Annotated[int, Field(ge=0, le=3)] = 1

    def names(self, ndim: int) -> tuple[str, ...]:
        return *(f"lbp-3D-m{level + 1}" for level in range(self.levels)), "lbp-3D-k"

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        if len(box) != 3:
            raise UndefinedError("3D local binary patterns need a volume")
        vertices = icosphere(self.subdivision, self.radius)
        harmonics = [_harmonics(vertices, self.radius, degree) for degree in range(self.levels)]
        reach = ceil(self.radius) + 3
        spline = _spline(source, box, reach)
        centres = source.over(box)
        images = np.empty((self.levels + 1, *centres.shape))
        planes = max(_SAMPLES_AT_ONCE // (len(vertices) * prod(centres.shape[1:])), 1)
        for first in range(0, len(centres), planes):
            last = min(first + planes, len(centres))
            slab = slice(box[0].start + first, box[0].start + last), *box[1:]
            near = spline[first : last + 2 * reach]
            samples = np.array([_sampled(near, slab, at, reach, source) for at in vertices])
            if centres.dtype.kind == "f":
                _settle_ties(samples, centres[first:last], near, slab, vertices, source.grid.shape)
            samples = _as_stored(samples, centres.dtype)
            bits = (samples >= centres[first:last]).astype(np.float64)
            images[:-1, first:last] = [_magnitude(bits, each) for each in harmonics]
            images[-1, first:last] = _kurtosis(samples)
        yield from images


def icosphere(subdivisions: int, radius: float) -> Floats:
    """The corners of an icosahedron whose faces are split in four, again and again."""
    golden = (1 + sqrt(5)) / 2
    corners = np.array(
        [np.roll([a, b * golden, 0], turn) for turn in range(3) for a in (1, -1) for b in (1, -1)]
    )
    corners /= np.linalg.norm(corners[0])
    faces = np.array(
        [
            face
            for face in combinations(corners, 3)
            if all(one @ other > 0 for one, other in combinations(face, 2))
        ]
    )
    for _ in range(subdivisions):
        middles = (faces + np.roll(faces, 1, axis=1)) / 2
        tips = np.stack([faces, middles, np.roll(middles, -1, axis=1)], axis=2)
        faces = _on_sphere(np.concatenate([tips.reshape(-1, 3, 3), middles]), radius)
    return np.unique(faces.reshape(-1, 3), axis=0) if subdivisions else _on_sphere(corners, radius)


def _on_sphere(points: Floats, radius: float) -> Floats:
    """Moved, not scaled: the last bit decides whether a vertex on the image's edge is inside."""
    length = np.sqrt(np.square(points).sum(-1, keepdims=True))
    moved: Floats = points + points / length * (radius - length)
    return moved


def _harmonics(vertices: Floats, radius: float, degree: int) -> NDArray[np.complex128]:
    """A row for each order. PyRadiomics gives each of the two angles the other's role."""
    azimuth = np.arccos(vertices[:, 2] / radius)
    height = np.cos(np.arctan2(vertices[:, 1], vertices[:, 0]))
    return np.array(
        [
            sqrt(
                (2 * degree + 1) / (4 * pi) * factorial(degree - order) / factorial(degree + order)
            )
            * special.lpmv(order, degree, height)
            * np.exp(1j * order * azimuth)
            for order in range(-degree, degree + 1)
        ]
    )


def _spline(source: View, box: Box, reach: int) -> Floats:
    """Cubic B-spline coefficients over the box and `reach` more, mirrored beyond the image."""
    outer = grow(box, (reach + _SPLINE_REACH,) * 3, source.grid.shape)
    spline = source.over(outer)
    for axis, side in enumerate(relative(box, outer)):
        wanted = np.pad(np.arange(spline.shape[axis]), reach, "reflect")
        spline = ndimage.spline_filter1d(as_floats(spline), axis=axis, mode="mirror")
        spline = spline.take(wanted[side.start : side.stop + 2 * reach], axis)
    return spline


def _sampled(spline: Floats, box: Box, vertex: Floats, reach: int, source: View) -> Floats:
    """The image at each pixel plus one vertex, and 0 outside. A shift is a separable filter."""
    for axis, (side, step) in enumerate(zip(box, vertex.tolist(), strict=True)):
        t, s = step - floor(step), 1 - (step - floor(step))
        weights = np.array([s**3, 3 * t * t * (t - 2) + 4, 3 * s * s * (s - 2) + 4, t**3]) / 6
        shifts = reach + floor(step) + np.arange(-1, 3)
        spline = weighted_sums(spline, weights, shifts, axis, side.stop - side.start)
        positions = np.arange(side.start, side.stop) + step
        outside = (positions < 0) | (positions > source.grid.shape[axis] - 1)
        spline[*[slice(None)] * axis, outside] = 0
    return spline


def _settle_ties(
    samples: Floats,
    centres: NDArray[Any],
    spline: Floats,
    box: Box,
    vertices: Floats,
    shape: tuple[int, ...],
) -> None:
    """Where a sample equals the centre but for rounding, take SciPy's rounding."""
    vertex, *pixel = np.nonzero(np.abs(samples - centres) <= 1e-12 * np.abs(spline).max())
    corner = np.array(corner_of(box))[:, None]
    reach = (len(spline) - len(centres)) // 2
    positions = pixel + corner + vertices[vertex].T
    inside = ((positions >= 0) & (positions <= np.array(shape)[:, None] - 1)).all(0)
    # Subtracting a corner leaves the positions' fractions as they are; adding one would not.
    within_image = tuple(slice(max(reach - side.start, 0), None) for side in box)
    positions -= np.maximum(corner - reach, 0)
    exact = ndimage.map_coordinates(spline[within_image], positions, prefilter=False)
    samples[vertex, *pixel] = exact * inside


def _as_stored(samples: Floats, dtype: np.dtype[Any]) -> Floats:
    """SciPy gives PyRadiomics its samples in the image's own type."""
    if dtype.kind == "f":
        return samples.astype(np.float32) if dtype.itemsize <= 4 else samples
    limits = np.iinfo(np.uint8 if dtype.kind == "b" else dtype)
    samples += np.copysign(0.5, samples)
    return np.clip(np.trunc(samples, out=samples), limits.min, limits.max, out=samples)


def _magnitude(bits: Floats, harmonics: NDArray[np.complex128]) -> Any:
    weights = np.tensordot(harmonics.real, bits, 1) + 1j * np.tensordot(harmonics.imag, bits, 1)
    return np.sqrt((weights * np.tensordot(harmonics @ harmonics.T, weights, 1)).sum(0)).real


def _kurtosis(samples: Floats) -> Floats:
    """Excess kurtosis, and 0 where the sphere is flat."""
    spheres = np.moveaxis(samples, 0, -1).copy()  # sums along rows round as SciPy's do
    mean = spheres.mean(-1)
    squares = np.square(spheres - mean[..., None])
    variance = squares.mean(-1)
    flat = (variance <= (1e-12 * mean) ** 2) | (variance**2 == 0)
    fourth = np.square(squares, out=squares).mean(-1)
    return np.where(flat, 0, fourth / np.where(flat, 1, variance**2) - 3)
