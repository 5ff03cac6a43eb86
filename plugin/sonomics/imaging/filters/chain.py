"""Filters applied one after another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from numpy.typing import NDArray

from sonomics.cases import Box, Region
from sonomics.imaging.filters.base import Filter
from sonomics.imaging.grey_scale import Window
from sonomics.imaging.view import View

ORIGINAL = "original"


def image_names(chain: Sequence[Filter], ndim: int) -> list[str]:
    """Such as `median3-wavelet-LH`. No filter at all gives the original image."""
    return ["-".join(names) or ORIGINAL for names in product(*(step.names(ndim) for step in chain))]


def filtered(source: View, chain: Sequence[Filter], region: Region) -> Iterator[View]:
    """A view of each image in `image_names`."""
    if not chain:
        yield source
        return
    step, *rest = chain
    if rest:
        for index in range(len(step.names(source.grid.ndim))):
            yield from filtered(_output(source, step, index, region), rest, region)
    else:  # one call for all of the last filter's images, since they share much of their work
        for index, pixels in enumerate(step.apply(source, region.box)):
            yield _output(source, step, index, region, (region.box, pixels))


def _output(
    source: View,
    step: Filter,
    index: int,
    region: Region,
    known: tuple[Box, NDArray[Any]] | None = None,
) -> View:
    def compute(box: Box) -> NDArray[Any]:
        return next(islice(step.apply(source, box), index, None))

    def window() -> Window:
        if fixed := step.window(source):
            return fixed
        values = (known[1] if known else compute(region.box))[region.inside]
        return float(values.min()), float(values.max())

    return View(source.grid, compute, window, known)
