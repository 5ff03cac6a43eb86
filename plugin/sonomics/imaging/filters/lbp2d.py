"""PyRadiomics' local binary patterns in the plane, which are scikit-image's."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from sonomics.cases import Box
from sonomics.imaging.filters.base import Axis, Filter, margin_along, padded
from sonomics.imaging.filters.separable import Floats, as_floats
from sonomics.imaging.view import View

_MAX_BITS = 31


class Lbp2D(Filter):
    radius: Annotated[float, Field(gt=0, le=128)] = 1.0
    samples: Annotated[int, Field(ge=1, le=254)] = 8
    method: Literal["uniform", "default", "ror", "var"] = "uniform"
    plane_axis: Axis = 0

    @model_validator(mode="after")
    def _code_fits(self) -> Self:
        if self.method in ("default", "ror") and self.samples > _MAX_BITS:
            raise ValueError(f"the method {self.method!r} takes at most {_MAX_BITS} samples.")
        return self

    def names(self, ndim: int) -> tuple[str, ...]:
        return ("lbp-2D",)

    def apply(self, source: View, box: Box) -> Iterator[NDArray[Any]]:
        rows, columns = (0, 1) if len(box) == 2 else [(1, 2), (0, 2), (1, 0)][self.plane_axis]
        reach = ceil(self.radius)
        stored = padded(source, box, margin_along([rows, columns], reach, box), "zero")
        pixels = as_floats(stored)
        angles = 2 * np.pi * np.arange(self.samples) / self.samples
        steps = np.round([-self.radius * np.sin(angles), self.radius * np.cos(angles)], 5)
        circle = (
            _shifted(_shifted(pixels, columns, box, right, reach), rows, box, down, reach)
            for down, right in steps.T
        )
        with np.errstate(invalid="ignore"):
            codes = self._codes(circle, source.over(box))
            if len(box) == 3 and stored.dtype != bool:  # PyRadiomics writes into the volume itself
                codes = codes.astype(stored.dtype)
        yield codes

    def _codes(self, circle: Iterator[Floats], centre: NDArray[Any]) -> NDArray[Any]:
        if self.method == "var":
            return _variance(circle, centre.shape, self.samples)
        bits = (neighbour >= centre for neighbour in circle)
        if self.method == "uniform":
            return _uniform(bits, self.samples).astype(np.float64)
        code: NDArray[Any] = np.zeros(centre.shape, np.uint32)
        for place, bit in enumerate(bits):
            code |= bit.astype(np.uint32) << place
        least = code
        for _ in range(self.samples - 1 if self.method == "ror" else 0):
            code = code >> 1 | (code & 1) << (self.samples - 1)
            least = np.minimum(least, code)
        return least.astype(np.float64)


def _shifted(pixels: Floats, axis: int, box: Box, step: float, reach: int) -> Floats:
    """Linear interpolation, `step` further along the axis.

    Where neighbours equal the centre, rounding decides the bit. The weights therefore come from
    positions in the whole image, not in the crop.
    """
    side, whole_steps = box[axis], int(np.floor(step))
    start, length = reach + whole_steps, side.stop - side.start
    before = (slice(None),) * axis
    near = pixels[*before, start : start + length]
    if step == whole_steps:
        return near
    positions = np.arange(side.start, side.stop) + step
    share = (positions - np.floor(positions)).reshape(-1, *[1] * (len(box) - 1 - axis))
    mixed: Floats = (1 - share) * near
    mixed += share * pixels[*before, start + 1 : start + 1 + length]
    return mixed


def _uniform(bits: Iterator[NDArray[np.bool_]], samples: int) -> NDArray[np.uint8]:
    """The number of set bits where they form one arc, and `samples + 1` elsewhere."""
    previous = next(bits)
    count, changes = previous.astype(np.uint8), np.zeros(previous.shape, np.uint8)
    for bit in bits:
        count += bit
        changes += bit != previous
        previous = bit
    return np.where(changes <= 2, count, samples + 1)


def _variance(circle: Iterator[Floats], shape: tuple[int, ...], samples: int) -> Floats:
    total, squares = np.zeros(shape), np.zeros(shape)
    for neighbour in circle:
        total += neighbour
        squares += neighbour * neighbour
    return (squares - total * total / samples) / samples
