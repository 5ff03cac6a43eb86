"""An ultrasound export is a picture of a screen. This tells its tissue from everything else."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Image, Region
from sonomics.cases.image import relative
from sonomics.cases.raster import Raster
from sonomics.imaging.grey_scale import Window, grey_values, grey_window
from sonomics.imaging.screen.colour import coloured, tint_of
from sonomics.imaging.screen.field import Field
from sonomics.imaging.screen.strokes import REACH, least_contrast, strokes
from sonomics.imaging.view import grow


class Shown(IntEnum):
    TISSUE = 0
    OVERLAY = 1
    """Doppler, elastography and coloured marks."""
    MARK = 2
    """Grey callipers and text."""
    OUTSIDE = 3
    """Beyond the scanned field, or in another panel."""
    NO_NUMBER = 4


class Screen:
    """What each pixel of a 2D scan shows, as seen from one region."""

    def __init__(self, image: Image, region: Region, raster: Raster | None = None) -> None:
        self._shape = image.grid.shape
        self._grey = grey_values(image.pixels, grey_window(image.pixels))
        self._lossy = bool(raster and raster.lossy)
        self._colour = None
        if raster and raster.has_colour:
            colour = raster.pixels.reshape(*self._shape, -1)[..., :3]
            self._colour = grey_values(colour, _window_from_black(colour))
            self._tint = tint_of(self._colour)
        panels = [panel.box for panel in raster.panels] if raster else []
        self._field = Field(self._grey, region, panels, lossy=self._lossy)
        self._contrast = least_contrast(self._grey[grow(region.box, (REACH, REACH), self._shape)])

    def over(self, box: Box) -> NDArray[np.uint8]:
        """A `Shown` for each pixel of the box."""
        wider = grow(box, (REACH, REACH), self._shape)
        shown = np.zeros(self._grey[wider].shape, dtype=np.uint8)
        self._paint(shown, strokes(self._grey[wider], self._contrast), Shown.MARK)
        if self._colour is not None:
            self._paint(shown, coloured(self._colour[wider], self._tint), Shown.OVERLAY)
        shown = shown[relative(box, wider)]
        shown[~self._field.over(box)] = Shown.OUTSIDE
        return shown

    def _paint(
        self, shown: NDArray[np.uint8], found: NDArray[np.bool_] | None, kind: Shown
    ) -> None:
        if found is None:
            return
        shown[found] = kind
        if self._lossy:  # compression smears what was drawn into the pixels beside it
            for onto, marked in ((shown, found), (shown.T, found.T)):
                onto[1:][marked[:-1]] = onto[:-1][marked[1:]] = kind


def _window_from_black(colour: NDArray[Any]) -> Window:
    """Only a window that starts at 0 keeps the hues."""
    return 0.0, grey_window(colour)[1]
