"""IBSI's Laplacian of Gaussian: a truncated kernel, with no factor of sigma²."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from sonomics.cases import Box
from sonomics.imaging.filters.base import Length, Spatial, padded, spelt
from sonomics.imaging.filters.separable import Floats, as_floats, convolve
from sonomics.imaging.view import View

_USUAL_CUTOFF = 4.0


class Laplacian(Spatial):
    sigma: Length
    cutoff: Annotated[float, Field(ge=1, le=16)] = _USUAL_CUTOFF
    """Where the kernel ends, in sigmas."""

    def names(self, ndim: int) -> tuple[str, ...]:
        cutoff = None if self.cutoff == _USUAL_CUTOFF else f"cut{spelt(self.cutoff)}"
        return (self.named("laplacian", f"s{spelt(self.sigma)}", cutoff),)

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        axes = self.axes(len(box))
        sigmas = [self.sigma / step for step in source.grid.spacing]
        margin = tuple(
            int(self.cutoff * sigma + 0.5) * (axis in axes) for axis, sigma in enumerate(sigmas)
        )
        smooth = as_floats(padded(source, box, margin, self.boundary))
        # By the product rule, an axis smooths the sum so far, and adds its own second derivative.
        total = None
        for axis in axes:
            gaussian, curvature = _taps(sigmas[axis], margin[axis])
            if total is not None:
                total = convolve(total, gaussian, axis)
            total = convolve(smooth, curvature, axis, onto=total)
            if axis == axes[-1]:
                yield total
            else:
                smooth = convolve(smooth, gaussian, axis)


@lru_cache(maxsize=256)
def _taps(sigma: float, reach: int) -> tuple[Floats, Floats]:
    squares = (np.arange(-reach, reach + 1) / sigma) ** 2
    gaussian = np.exp(-squares / 2)
    gaussian /= gaussian.sum()
    return gaussian, gaussian * (squares - 1) / sigma**2
