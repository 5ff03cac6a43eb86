"""Undecimated separable wavelets, as IBSI defines them: with taps spread out at each level."""

from collections.abc import Iterator
from itertools import product
from re import fullmatch
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from sonomics.cases import Box
from sonomics.imaging.filters.banks import Separable, check_letters
from sonomics.imaging.filters.separable import Floats
from sonomics.imaging.filters.taps import WaveletName, wavelet_taps
from sonomics.imaging.view import View


class Atrous(Separable):
    wavelet: WaveletName = "coif1"
    level: Annotated[int, Field(ge=1, le=8)] = 1
    band: str | None = None
    """Such as LH or LLH, for x, y and z. None gives every band of the level."""

    @model_validator(mode="after")
    def _known_band(self) -> Self:
        if self.band is not None:
            if not fullmatch("[LH]{2,3}", self.band):
                raise ValueError(f"band {self.band!r} should be 2 or 3 letters, each L or H.")
            check_letters(len(self.band), self.plane_axis)
        return self

    def names(self, ndim: int) -> tuple[str, ...]:
        stem = f"atrous{self.level}-{self.wavelet.replace('.', 'p')}"
        return tuple(self.named(stem, band, self.pooling()) for band in self._bands(ndim))

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        earlier = [self._dilated("L", level) for level in range(1, self.level)]
        factors = {letter: (*earlier, self._dilated(letter, self.level)) for letter in "LH"}
        kernels = [tuple(factors[letter] for letter in band) for band in self._bands(len(box))]
        return self.responses(source, box, kernels)

    def _bands(self, ndim: int) -> list[str]:
        every = map("".join, product("LH", repeat=len(self.axes(ndim))))
        return [self.band] if self.band else list(every)

    def _dilated(self, letter: str, level: int) -> tuple[float, ...]:
        """Zeros follow every tap, and one more makes the length odd."""
        taps, stride = wavelet_taps(self.wavelet, single=False)[letter], 2 ** (level - 1)
        spread = np.zeros(taps.size * stride + 1)
        spread[:-1:stride] = taps
        return tuple(spread.tolist())
