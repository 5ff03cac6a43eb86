"""Laws' texture kernels and energy, as IBSI defines them."""

from collections.abc import Iterator
from math import hypot
from re import fullmatch
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from sonomics.cases import Box
from sonomics.imaging.filters.banks import Separable, check_letters
from sonomics.imaging.filters.base import margin_along, padded
from sonomics.imaging.filters.mean import box_mean
from sonomics.imaging.filters.separable import Floats
from sonomics.imaging.view import View

_TAPS = {
    "L3": (1, 2, 1),
    "E3": (-1, 0, 1),
    "S3": (-1, 2, -1),
    "L5": (1, 4, 6, 4, 1),
    "E5": (-1, -2, 0, 2, 1),
    "S5": (-1, 0, 2, 0, -1),
    "W5": (-1, 2, 0, -2, 1),
    "R5": (1, -4, 6, -4, 1),
}


class Laws(Separable):
    kernel: str
    """Such as L5E5 or L5E5S5, for x, y and z."""
    energy: Annotated[int, Field(ge=0, le=127)] | None = None
    """Give the mean magnitude of the response within this many pixels."""

    @model_validator(mode="after")
    def _known_kernel(self) -> Self:
        if not fullmatch(f"({'|'.join(_TAPS)}){{2,3}}", self.kernel):
            raise ValueError(f"kernel {self.kernel!r} should join 2 or 3 of {', '.join(_TAPS)}.")
        check_letters(len(self.kernel) // 2, self.plane_axis)
        return self

    def names(self, ndim: int) -> tuple[str, ...]:
        energy = None if self.energy is None else f"energy{self.energy}"
        return (self.named("laws", self.kernel, self.pooling(), energy),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        parts = [_TAPS[self.kernel[at : at + 2]] for at in range(0, len(self.kernel), 2)]
        kernel = tuple((tuple(tap / hypot(*taps) for tap in taps),) for taps in parts)
        if self.energy is None:
            yield from self.responses(source, box, [kernel])
            return

        def magnitude(within: Box) -> Floats:
            return np.abs(next(self.responses(source, within, [kernel])))

        axes = self.axes(len(box))[-len(kernel) :]
        image = View(source.grid, magnitude, lambda: source.window)
        pixels = padded(image, box, margin_along(axes, self.energy, box), self.boundary)
        yield box_mean(np.ascontiguousarray(pixels), 2 * self.energy + 1, axes)
