"""Intensities to grey levels, by the run's own bins."""

from math import floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, summing_kernel
from sonomics.errors import InputError
from sonomics.settings import MAX_LEVELS, Bins


def bin_edges(
    lowest: float, highest: float, bins: Bins, stored_as: np.dtype[Any], *, as_pyradiomics: bool
) -> NDArray[np.float64]:
    """The lower edge of each level, for intensities from `lowest` to `highest`."""
    precision = stored_as.type if stored_as == np.float32 else np.float64
    if bins.width is None:
        assert bins.count is not None
        if as_pyradiomics:  # NumPy's edges, rounding errors and all
            extremes = np.array([lowest, highest], dtype=precision)
            return np.histogram_bin_edges(extremes, bins.count)[:-1].astype(np.float64)
        if lowest == highest:
            return np.array([lowest])
        # A value on an edge must stay in its bin when the image is stored in other units.
        rounding = 4 * float(np.finfo(precision).eps) * max(abs(lowest), abs(highest))
        width = (highest - lowest) / bins.count
        return lowest + np.arange(bins.count) * width - min(rounding, 1e-3 * width)

    if bins.start == "multiple":
        start = float(precision(lowest) - precision(lowest) % bins.width)
    else:
        start = lowest if bins.start == "minimum" else bins.start
    levels = max(floor((highest - start) / bins.width), 0) + 1
    if levels > MAX_LEVELS:
        raise InputError(
            f"intensities from {start:g} to {highest:g} with bin width {bins.width:g} give "
            f"{levels} levels; the limit is {MAX_LEVELS}. Use wider bins, or a bin count."
        )
    return np.arange(start, start + (levels + 1.5) * bins.width, bins.width)


@kernel
def assign_levels(values: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.uint16]:
    """The level, from 1, of each value among evenly spaced lower edges. The end bins are open."""
    levels = np.ones(values.size, dtype=np.uint16)
    top = edges.size - 1
    if top == 0 or edges[top] == edges[0]:
        return levels
    first = edges[0]
    per_unit = top / (edges[top] - first)
    for k in range(values.size):
        # Arithmetic finds the nearest edge, and comparing with it leaves nothing to rounding.
        nearest = np.uint32(min(max((values[k] - first) * per_unit + 0.5, 1.0), top))
        levels[k] = nearest + (values[k] >= edges[nearest])
    return levels


@summing_kernel
def count_levels(
    values: NDArray[np.float64], counts: NDArray[np.float64], edges: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The pixels in each bin, from ascending values and their counts."""
    binned = np.zeros(edges.size)
    start = 0
    for level in range(edges.size):
        stop, beyond = start, values.size
        while stop < beyond:
            middle = (stop + beyond) // 2
            if level + 1 == edges.size or values[middle] < edges[level + 1]:
                stop = middle + 1
            else:
                beyond = middle
        own, total = counts[start:stop], 0.0
        for k in range(own.size):
            total += own[k]
        binned[level], start = total, stop
    return binned
