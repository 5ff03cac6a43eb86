"""PyRadiomics' intensity curves, each scaled by the largest magnitude in the whole image."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from sonomics.cases import Box
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.base import Filter
from sonomics.imaging.filters.separable import Floats, as_floats
from sonomics.imaging.view import View


class _Curve(Filter):
    def names(self, ndim: int) -> tuple[str, ...]:
        return (type(self).__name__.lower(),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        whole = source.over(source.grid.whole)
        if not (peak := max(-float(whole.min()), float(whole.max()))):
            raise UndefinedError(f"the {self.names(len(box))[0]} of an image of zeros has no scale")
        yield self.curve(as_floats(source.over(box)), peak)

    @abstractmethod
    def curve(self, pixels: Floats, peak: float) -> Any: ...


class Square(_Curve):
    def curve(self, pixels: Floats, peak: float) -> Any:
        return np.square(pixels * (1 / np.sqrt(peak)))


class SquareRoot(_Curve):
    def curve(self, pixels: Floats, peak: float) -> Any:
        return np.copysign(np.sqrt(np.abs(pixels) * peak), pixels)


class Logarithm(_Curve):
    def curve(self, pixels: Floats, peak: float) -> Any:
        return np.copysign(np.log(np.abs(pixels) + 1), pixels) * (peak / np.log(peak + 1))


class Exponential(_Curve):
    def curve(self, pixels: Floats, peak: float) -> Any:
        return np.exp(pixels * (np.log(peak) / peak))
