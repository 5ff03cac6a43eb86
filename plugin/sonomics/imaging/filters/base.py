"""What a filter is."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from math import prod
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from sonomics.cases import Box
from sonomics.errors import InputError
from sonomics.imaging.grey_scale import Window
from sonomics.imaging.view import Boundary, Margin, View
from sonomics.settings.typed import Section

MAX_REACH = 1024
"""How many pixels a kernel may extend from its centre."""

MAX_MARGIN_PIXELS = 2**27
"""How many pixels a margin may add to those of the image: a gigabyte of floats."""


def _odd(size: int) -> int:
    if size % 2 == 0:
        raise ValueError(f"should be odd, so that it has a centre; found {size}.")
    return size


OddSize = Annotated[int, Field(ge=1, le=255), AfterValidator(_odd)]
Axis = Annotated[int, Field(ge=0, le=2)]
Length = Annotated[float, Field(ge=1e-6, le=1e4)]
"""In mm, or in pixels for an image that has no pixel size."""


class Filter(Section):
    """A filter with its parameters. Tables store only those given, so defaults never change."""

    keeps_scale: ClassVar[bool] = False
    """True for a denoiser: its output has its input's units, and so the same bins."""

    @abstractmethod
    def names(self, ndim: int) -> tuple[str, ...]:
        """The names of its images, without underscores. None, if it does not apply."""

    @abstractmethod
    def apply(self, source: View, box: Box) -> Iterator[NDArray[Any]]:
        """Each of those images over the box, with the values that filtering everything gives."""

    def window(self, source: View) -> Window | None:
        """The output's fixed grey scale, or None to spread each region's own range over it."""
        return source.window if self.keeps_scale else None


class Planar(Filter):
    """A filter that works in a volume, or within its slices."""

    plane_axis: Axis | None = None
    """The array axis of a volume that is left alone."""

    def axes(self, ndim: int) -> tuple[int, ...]:
        """The array axes that are filtered."""
        return tuple(axis for axis in range(ndim) if ndim == 2 or axis != self.plane_axis)

    def named(self, *parts: str | None) -> str:
        """An image's name: the parts given, then the plane."""
        plane = None if self.plane_axis is None else ("xy", "xz", "yz")[self.plane_axis]
        return "-".join(filter(None, [*parts, plane]))


class Spatial(Planar):
    """A filter whose kernel may reach beyond the image."""

    boundary: Boundary = "mirror"

    def named(self, *parts: str | None) -> str:
        usual = self.boundary == type(self).model_fields["boundary"].default
        return super().named(*parts, None if usual else self.boundary)


def spelt(number: float) -> str:
    """A number as part of an image's name: 1.5 is `1p5`, and 2.0 is `2`."""
    return repr(float(number)).removesuffix(".0").replace(".", "p").replace("-", "m")


def margin_along(axes: Sequence[int], reach: int, box: Box) -> Margin:
    return tuple(reach if axis in axes else 0 for axis in range(len(box)))


def padded(source: View, box: Box, margin: Margin, boundary: Boundary) -> NDArray[Any]:
    """`View.around`, for a margin that the user sets: one out of all proportion is refused."""
    size = prod(side.stop - side.start + 2 * more for side, more in zip(box, margin, strict=True))
    if max(margin) > MAX_REACH or size > MAX_MARGIN_PIXELS + prod(source.grid.shape):
        raise InputError(
            f"a filter reaches {max(margin):,} pixels around the region, which is too far. "
            "Check the image's pixel size, or make the filter smaller."
        )
    pixels = source.around(box, margin, boundary)
    return pixels.astype(np.float32) if pixels.dtype == np.float16 else pixels  # SciPy lacks it
