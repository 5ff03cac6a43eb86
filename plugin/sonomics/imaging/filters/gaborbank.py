"""A bank of Gabor filters over scales and orientations, with frequencies in cycles per pixel."""

from collections.abc import Iterator
from math import ceil, cos, log, pi, sin, sqrt
from typing import Annotated

import numpy as np
from pydantic import Field

from sonomics.cases import Box
from sonomics.imaging.filters.base import margin_along, padded
from sonomics.imaging.filters.separable import Floats, as_floats, convolve
from sonomics.imaging.filters.slicewise import Slicewise
from sonomics.imaging.view import View


class GaborBank(Slicewise):
    """Gives each response's magnitude. The envelope is a round Gaussian of unit integral."""

    scales: Annotated[int, Field(ge=1, le=16)] = 5
    orientations: Annotated[int, Field(ge=1, le=64)] = 8
    frequency: Annotated[float, Field(ge=0.001, le=0.5)] = 0.25
    """Of the first scale."""
    step: Annotated[float, Field(gt=0, le=4)] = 0.5
    """How many octaves each scale lies below the one before."""
    bandwidth: Annotated[float, Field(ge=0.1, le=4)] = 1
    """In octaves."""

    def names(self, ndim: int) -> tuple[str, ...]:
        changes = self.changes("orientations", "frequency", "step", "bandwidth")
        return tuple(
            self.named("gaborbank", f"s{scale}", f"o{orientation}", *changes)
            for scale in range(self.scales)
            for orientation in range(self.orientations)
        )

    def apply(self, source: View, box: Box) -> Iterator[Floats]:
        for scale in range(self.scales):
            frequency = self.frequency / 2 ** (scale * self.step)
            mirrored = []
            for orientation in range(self.orientations // 2 + 1):
                angle = pi * orientation / self.orientations
                cc, cs, sc, ss = self._products(source, box, frequency, angle)
                yield _magnitude(cc - ss, cs + sc)
                # The angle π − θ differs only in the sign of the sine along x.
                if 0 < 2 * orientation < self.orientations:
                    mirrored.append(_magnitude(cc + ss, cs - sc))
            yield from reversed(mirrored)

    def _products(self, source: View, box: Box, frequency: float, angle: float) -> list[Floats]:
        """A round kernel separates: the responses to cosine or sine along x, then along y."""
        ratio = 2**self.bandwidth
        sigma = sqrt(log(2) / 2) / (pi * frequency) * (ratio + 1) / (ratio - 1)
        reach = ceil(3 * sigma * max(cos(angle), sin(angle)))
        y, x = axes = self.axes(len(box))
        pixels = as_floats(padded(source, box, margin_along(axes, reach, box), self.boundary))
        offsets = np.arange(-reach, reach + 1)
        envelope = np.exp(-(offsets**2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma)

        def waves(image: Floats, share: float, axis: int) -> tuple[Floats, Floats]:
            phase = 2 * pi * frequency * share * offsets
            even = convolve(image, envelope * np.cos(phase), axis)
            if share < 1e-9:
                return even, np.zeros_like(even)
            return even, convolve(image, envelope * np.sin(phase), axis)

        rows = waves(pixels, cos(angle), x)
        return [product for each in rows for product in waves(each, sin(angle), y)]


def _magnitude(real: Floats, imaginary: Floats) -> Floats:
    """Overwrites both. `hypot` guards against overflow, at several times the cost."""
    real *= real
    imaginary *= imaginary
    real += imaginary
    np.sqrt(real, out=real)
    return real
