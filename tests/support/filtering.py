"""Filters applied to plain arrays."""

from sonomics.cases import Grid, Image
from sonomics.imaging.filters import make_filter
from sonomics.imaging.view import View


def apply_filter(name, parameters, pixels, spacing=None, box=None):
    """Each image's name and its pixels over the box, which is the whole image by default."""
    grid = Grid.plain(pixels.shape, spacing)
    step = make_filter(name, parameters)
    images = step.apply(View.of(Image(pixels, grid)), box or grid.whole)
    return dict(zip(step.names(pixels.ndim), images, strict=True))
