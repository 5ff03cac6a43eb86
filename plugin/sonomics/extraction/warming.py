"""Kernels are compiled on first use, once per installation, and then loaded from a cache."""

from collections.abc import Iterator

import numpy as np

from sonomics.cases import Case, Grid, Image, Region, Scan
from sonomics.compiled import is_cached
from sonomics.features.formulas.statistics import statistics


def needs_compiling() -> bool:
    """Whether this is the first run after installing, which takes a while longer."""
    return not is_cached(statistics)


def warm_up_cases() -> Iterator[Case]:
    """A small made-up case in 2D and in 3D. Measuring them calls the kernels of a real run."""
    for shape in ((24, 24), (12, 12, 12)):
        pixels = np.random.default_rng(0).integers(0, 256, shape).astype(np.float64)
        box = tuple(slice(2, length - 2) for length in shape)
        region = Region("1", box, np.ones(pixels[box].shape, dtype=bool))
        yield Case(Scan(Image(pixels, Grid.plain(shape)), unit="mm"), (region,))
