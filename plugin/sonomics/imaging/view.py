"""An image whose pixels are computed only where they are asked for.

Each step (normalising, resampling, filtering) makes a `View` of the one before, and asks it for
the box that it needs in turn. So work and memory follow the region and the filters' margins, while
values stay those of the uncropped image.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Grid, Image, Region
from sonomics.cases.image import relative as relative
from sonomics.imaging.grey_scale import Window, grey_window

Boundary = Literal["zero", "nearest", "periodic", "mirror"]
"""What lies beyond the image. A mirror repeats the edge pixel."""

Margin = tuple[int, ...]

_NUMPY_MODES: dict[Boundary, Any] = {"nearest": "edge", "periodic": "wrap", "mirror": "symmetric"}


class View:
    def __init__(
        self,
        grid: Grid,
        compute: Callable[[Box], NDArray[Any]],
        window: Callable[[], Window],
        known: tuple[Box, NDArray[Any]] | None = None,
    ) -> None:
        self.grid = grid
        self._compute = compute
        self._window = window
        self._known = known

    @classmethod
    def of(cls, image: Image, window: Window | None = None) -> Self:
        def whole_scan_window() -> Window:
            return window or grey_window(image.pixels)

        return cls(image.grid, lambda box: image.pixels[box], whole_scan_window)

    @cached_property
    def window(self) -> Window:
        """The ends of the fixed grey scale. Finding them can take a pass over the whole scan."""
        return self._window()

    def over(self, box: Box) -> NDArray[Any]:
        """The pixels in a box. They may be the user's own, or be kept: never write to them."""
        known = self._known  # read once, as another thread can replace it
        if known is None or not contains(known[0], box):
            known = self._known = box, self._compute(box)
        held, pixels = known
        return pixels if held == box else pixels[relative(box, held)]

    def around(self, box: Box, margin: Margin, boundary: Boundary) -> NDArray[Any]:
        """The pixels in a box and `margin` more on both sides of each axis."""
        within = grow(box, margin, self.grid.shape)
        beyond = [
            (inner.start - side.start + more, side.stop + more - inner.stop)
            for side, inner, more in zip(box, within, margin, strict=True)
        ]
        if not any(before or after for before, after in beyond):
            return self.over(within)
        if boundary == "zero":
            return np.pad(self.over(within), beyond)
        indices = [
            np.pad(np.arange(length), more, _NUMPY_MODES[boundary])[
                side.start : side.stop + 2 * more
            ]
            for side, length, more in zip(box, self.grid.shape, margin, strict=True)
        ]
        span = tuple(slice(int(each.min()), int(each.max()) + 1) for each in indices)
        pixels = self.over(span)
        # Axes that only shrink go first, so that no copy is larger than it has to be.
        for axis in sorted(range(len(box)), key=lambda k: indices[k].size - pixels.shape[k]):
            if any(beyond[axis]):
                pixels = pixels.take(indices[axis] - span[axis].start, axis)
        return pixels


def cropped(
    source: View, region: Region, margin: int, around: Region | None = None
) -> tuple[View, Region]:
    """The image up to `margin` pixels from the region, or from `around`, and the region in it."""
    outer = grow((around or region).box, (margin,) * source.grid.ndim, source.grid.shape)
    image = View(
        source.grid.crop(outer), lambda box: source.over(outer)[box], lambda: source.window
    )
    return image, Region(region.name, relative(region.box, outer), region.inside)


def grow(box: Box, margin: Margin, shape: tuple[int, ...]) -> Box:
    """The box with a margin, as far as the image goes."""
    return tuple(
        slice(max(side.start - more, 0), min(side.stop + more, length))
        for side, more, length in zip(box, margin, shape, strict=True)
    )


def contains(outer: Box, box: Box) -> bool:
    return all(
        around.start <= side.start and side.stop <= around.stop
        for side, around in zip(box, outer, strict=True)
    )
