"""Shapes and random fields on a plane, in millimetres, so that zooming shows the same anatomy.

A shape is a map of signed distance to its edge, negative inside.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating]

_NOISE_PERIOD_MM = 128.0
"""Random fields repeat over this distance, which no scan here exceeds."""


@dataclass(frozen=True, eq=False)
class Plane:
    """Pixel centres: `y` runs down from the top edge, and `x` right from the midline."""

    y: Field
    x: Field

    @classmethod
    def of(cls, shape: tuple[int, int], spacing_mm: float) -> Self:
        """A column of `y` and a row of `x`, which broadcast to the shape."""
        rows, columns = (np.arange(size, dtype=np.float32) + 0.5 for size in shape)
        return cls(rows[:, None] * spacing_mm, (columns[None, :] - shape[1] / 2) * spacing_mm)

    def noise(self, rng: np.random.Generator, y_mm: float, x_mm: float) -> Field:
        """A smooth Gaussian field of unit variance, with blotches of about the given size."""
        down, across = _blend(self.y[:, 0], y_mm), _blend(self.x[0], x_mm)
        knots = rng.standard_normal((down.shape[1], across.shape[1]), dtype=np.float32)
        return down @ knots @ across.T

    def warped(self, rng: np.random.Generator, by_mm: float, over_mm: float) -> "Plane":
        """The plane bent smoothly, so that the ellipses drawn on it look grown."""
        y, x = (axis + by_mm * self.noise(rng, over_mm, over_mm) for axis in (self.y, self.x))
        return Plane(y, x)

    def ellipse(self, centre: tuple[float, float], radii: tuple[float, float]) -> Field:
        """Signed distance, to first order, from an ellipse with centre and radii as (y, x)."""
        v, u = (self.y - centre[0]) / radii[0], (self.x - centre[1]) / radii[1]
        radius = np.sqrt(v**2 + u**2) + 1e-6
        slope = np.sqrt((v / radii[0]) ** 2 + (u / radii[1]) ** 2) + 1e-6 / min(radii)
        distance: Field = (radius - 1) * radius / slope
        return distance


def inside(distance: Field, edge_mm: float = 0.15) -> Field:
    """1 inside a shape and 0 outside; `edge_mm` is the width of the step from 10% to 90%."""
    weight: Field = 0.5 - 0.5 * np.tanh(2.2 * distance / edge_mm)
    return weight


def line(distance: Field, width_mm: float) -> Field:
    """1 on a shape's edge, and one half at `width_mm / 2` to either side."""
    weight: Field = np.exp2(-np.minimum((2 * distance / width_mm) ** 2, 40))
    return weight


def paint(canvas: Field, weight: Field, value: Field | float) -> None:
    """Lay `value` over the canvas, in place, with an opacity of `weight`."""
    canvas += weight * (value - canvas)


def _blend(positions_mm: Field, pitch_mm: float) -> Field:
    """For each position, the weights of a ring of knots, scaled to keep their variance."""
    count = round(_NOISE_PERIOD_MM / pitch_mm)
    gap = (positions_mm[:, None] / pitch_mm - np.arange(count, dtype=np.float32)) % count
    weights = line(np.minimum(gap, count - gap), 1.5)
    scaled: Field = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    return scaled
