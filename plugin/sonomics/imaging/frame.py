"""For methods that measure a whole frame of one size, and no outline."""

import numpy as np

from sonomics.cases import Grid, Image, Region
from sonomics.errors import InputError
from sonomics.imaging.grey_scale import grey_values
from sonomics.imaging.view import View


def framed(source: View, region: Region, shape: tuple[int, int]) -> tuple[View, Region]:
    """The region's whole box on the fixed grey scale, resized bicubically to this shape."""
    from PIL import Image as Pillow

    if source.grid.ndim != 2:
        raise InputError("the setting `frame` resizes 2D images only, and this one is 3D.")
    grey = grey_values(source.over(region.box), source.window)
    pixels = np.asarray(Pillow.fromarray(grey).resize(shape[::-1], Pillow.Resampling.BICUBIC))
    old = source.grid.crop(region.box)
    strides = [length / new for length, new in zip(old.shape, shape, strict=True)]
    spacing = tuple(step * stride for step, stride in zip(old.spacing, strides, strict=True))
    origin = old.point(tuple((stride - 1) / 2 for stride in strides))
    grid = Grid(shape, spacing, origin, old.direction)
    return View.of(Image(pixels, grid)), Region(region.name, grid.whole, np.ones(shape, dtype=bool))
