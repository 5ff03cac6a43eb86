"""IBSI's filters that are defined by their spectrum.

Their kernels never end, so they transform the whole image, and take it to be periodic.
"""

from collections.abc import Callable, Iterator, Sequence
from math import factorial, pi, prod, sqrt
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import fft

from sonomics.cases import Box
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.banks import check_letters
from sonomics.imaging.filters.base import Planar
from sonomics.imaging.filters.separable import Floats, as_floats
from sonomics.imaging.view import View


class Simoncelli(Planar):
    level: Annotated[int, Field(ge=1, le=12)] = 1

    def names(self, ndim: int) -> tuple[str, ...]:
        return (self.named(f"simoncelli{self.level}"),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        def frequencies(length: int) -> Floats:  # the reference values need this grid
            return np.fft.ifftshift(np.linspace(-1, 1, length)) * 2.0 ** (self.level - 1)

        def gain(by_axis: Sequence[Floats]) -> Floats:
            squares = sum(each**2 for each in by_axis)
            passed = (squares >= 1 / 16) & (squares <= 1)
            gains = np.zeros(np.shape(squares))
            gains[passed] = np.cos(pi / 4 * np.log2(4 * np.asarray(squares)[passed]))
            return gains

        yield _filtered(source, box, self.axes(len(box)), frequencies, gain)


class Riesz(Planar):
    order: Annotated[
        tuple[Annotated[int, Field(ge=0, le=9)], ...], Field(min_length=2, max_length=3)
    ]
    """The order of the derivative along x, y and z."""

    @model_validator(mode="after")
    def _is_a_derivative(self) -> Self:
        if not any(self.order):
            raise ValueError("the order should be above 0 along some axis.")
        check_letters(len(self.order), self.plane_axis)
        return self

    def names(self, ndim: int) -> tuple[str, ...]:
        return (self.named(f"riesz{''.join(map(str, self.order))}"),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        if len(self.order) > len(box):
            raise UndefinedError("a Riesz transform with three orders needs a volume")
        total = sum(self.order)
        scale = (-1j) ** total * sqrt(factorial(total) / prod(map(factorial, self.order)))

        def gain(by_axis: Sequence[Floats]) -> Any:
            norm = np.sqrt(sum(each**2 for each in by_axis))
            norm.flat[0] = 1
            powers = (each**power for each, power in zip(by_axis, self.order[::-1], strict=True))
            return scale * (prod(powers) / norm**total)

        yield _filtered(source, box, self.axes(len(box))[-len(self.order) :], fft.fftfreq, gain)


def _filtered(
    source: View,
    box: Box,
    axes: Sequence[int],
    frequencies: Callable[[int], Floats],
    gain: Callable[[Sequence[Floats]], Any],
) -> Floats:
    """The real part of the image whose spectrum is multiplied by a gain.

    That part sees only the mean of the gain and its conjugate at the opposite frequency, so half
    of the spectrum is enough.
    """
    whole = source.grid.whole
    outer = tuple(whole[axis] if axis in axes else side for axis, side in enumerate(box))
    spectrum = fft.rfftn(as_floats(source.over(outer)), axes=axes)
    lengths = [source.grid.shape[axis] for axis in axes]

    def gains(sign: int) -> Any:
        return gain(
            [
                frequencies(length)[sign * np.arange(spectrum.shape[axis])].reshape(
                    -1, *[1] * (len(box) - 1 - axis)
                )
                for axis, length in zip(axes, lengths, strict=True)
            ]
        )

    spectrum *= (gains(1) + gains(-1).conj()) / 2
    response: Floats = fft.irfftn(spectrum, lengths, axes, overwrite_x=True)
    kept = tuple(side if axis in axes else slice(None) for axis, side in enumerate(box))
    return response[kept].copy()
