"""The modulus of the response to a Gabor kernel, as IBSI defines it."""

from collections.abc import Iterator
from math import ceil, cos, pi, radians, sin
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from sonomics.cases import Box
from sonomics.imaging.filters.base import Length, Spatial, spelt
from sonomics.imaging.filters.fourier import complex_responses
from sonomics.imaging.filters.separable import Floats
from sonomics.imaging.view import Margin, View

_CUTOFF = 4.5  # standard deviations of the envelope, along its longer axis


class Gabor(Spatial):
    sigma: Length
    wavelength: Length
    gamma: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    """The envelope's width along the wave, divided by its width across it."""
    angle: Annotated[float, Field(ge=-360, le=360)] = 0.0
    """The wave's direction, in degrees from the x axis towards y."""
    directions: Annotated[int, Field(ge=1, le=64)] = 1
    """Average over this many directions, spread evenly over 180 degrees from `angle`."""
    three_planes: bool = False
    """In a volume, average over the xy, xz and yz planes."""

    @model_validator(mode="after")
    def _one_choice_of_plane(self) -> Self:
        if self.three_planes and self.plane_axis is not None:
            raise ValueError("give either 'plane_axis' or 'three_planes'.")
        return self

    def names(self, ndim: int) -> tuple[str, ...]:
        numbers = {"s": self.sigma, "w": self.wavelength, "g": self.gamma, "a": self.angle}
        parts = [letter + spelt(number) for letter, number in numbers.items()]
        directions = f"{self.directions}dir" if self.directions > 1 else None
        return (self.named("gabor", *parts, directions, "3planes" if self.three_planes else None),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        normals: list[int | None] = [0, 1, 2] if self.three_planes else [self.plane_axis or 0]
        if len(box) == 2:
            normals = [None]
        spacing, reach = source.grid.spacing, _CUTOFF * self.sigma / min(self.gamma, 1)
        total = np.zeros([side.stop - side.start for side in box])
        for normal in normals:
            margin = tuple(
                ceil(reach / step) * (axis != normal) for axis, step in enumerate(spacing)
            )
            kernels = self._kernels(margin, spacing)
            for response in complex_responses(source, box, kernels, margin, self.boundary):
                total += np.abs(response)
        total /= len(normals) * self.directions
        yield total

    def _kernels(
        self, margin: Margin, spacing: tuple[float, ...]
    ) -> Iterator[NDArray[np.complex128]]:
        ranges = (
            np.arange(-more, more + 1) * step for more, step in zip(margin, spacing, strict=True)
        )
        y, x = (each for each in np.meshgrid(*ranges, indexing="ij", sparse=True) if each.size > 1)
        for direction in range(self.directions):
            angle = radians(self.angle) + pi * direction / self.directions
            along, across = x * cos(angle) + y * sin(angle), y * cos(angle) - x * sin(angle)
            envelope = -(along**2 + (self.gamma * across) ** 2) / (2 * self.sigma**2)
            yield np.exp(envelope + 2j * pi * along / self.wavelength)
