"""Kernels are compiled on first use, once per installation, and then loaded from a cache."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from sonomics.cases import Grid, Image, Region, Scan
from sonomics.compiled import is_cached
from sonomics.errors import InputError
from sonomics.extraction.measuring import measure
from sonomics.extraction.plan import plan
from sonomics.features import Family
from sonomics.features.formulas.statistics import statistics
from sonomics.settings import Mask, Settings


def needs_compiling() -> bool:
    """Whether this is the first run after installing, which takes a while longer."""
    return not is_cached(statistics)


@cache
def keep_freed_memory() -> None:
    """Once a block of this size has been freed, glibc keeps smaller ones for reuse. Otherwise it
    hands them back, and each filtered image and each case pays for fresh pages."""
    np.empty(2**25 - 2**16, np.uint8)


def warm_up(settings: Settings, ndim: int, families: Sequence[Family]) -> None:
    """Measure a small made-up case, which calls the kernels of a real run."""
    shape = (24, 24) if ndim == 2 else (12, 12, 12)
    pixels = np.random.default_rng(0).integers(0, 256, shape).astype(np.float64)
    box = (slice(2, shape[0] - 2),) * ndim
    region = Region("1", box, np.ones(pixels[box].shape, dtype=bool))
    size = 1.1 * (max(settings.resample.spacing) or 1) if settings.resample else 1.0
    scan = Scan(Image(pixels, Grid.plain(shape, (size,) * ndim)), unit="mm")
    lenient = settings.model_copy(update={"mask": Mask(), "resegment": None})
    # Settings that do not fit this case are reported for the real ones that they do not fit.
    with suppress(InputError):
        measure(scan, region, lenient, {ndim: plan(lenient, ndim, families)})
