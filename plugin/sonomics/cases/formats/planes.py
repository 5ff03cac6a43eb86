"""Builds a volume a slice at a time, so that it is never in memory twice."""

import math
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from typing import Any

import numpy as np
from numpy.typing import NDArray


def stacked(planes: Iterable[tuple[int, NDArray[Any]]], count: int) -> NDArray[Any]:
    """From slices and their indices. Blank ones stay unwritten, and so take no memory."""
    volume = None
    for index, plane in planes:
        if volume is None:
            volume = np.zeros((count, *plane.shape), plane.dtype)
        elif plane.dtype != volume.dtype:
            volume = volume.astype(np.promote_types(volume.dtype, plane.dtype), copy=False)
        if plane.item(0) or plane.any():
            volume[index] = plane
    if volume is None:
        raise EOFError("it has no slices")
    return volume


def rescaled(stored: NDArray[Any], slope: float, intercept: float) -> NDArray[Any]:
    """Whole numbers stay whole, so that a CT in HU takes the memory that it takes on disk."""
    if (slope, intercept) == (1, 0):
        return stored
    if stored.dtype.kind in "ui" and slope % 1 == 0 and intercept % 1 == 0:
        ends = [end * int(slope) + int(intercept) for end in (int(stored.min()), int(stored.max()))]
        for dtype in (np.int16, np.int32):
            if np.iinfo(dtype).min <= min(ends) and max(ends) <= np.iinfo(dtype).max:
                # What wraps around on the way wraps back, as the result fits.
                wrapped = np.array([int(slope) % 2**32, int(intercept) % 2**32]).astype(dtype)
                return np.asarray(stored.astype(dtype) * wrapped[0] + wrapped[1])
    with np.errstate(over="ignore", invalid="ignore"):
        values = stored.astype(np.float64) * slope + intercept
        # Single precision holds more digits than 16 bits can have measured.
        return values.astype(np.float32) if stored.dtype.itemsize <= 2 else values


def read_planes(
    stream: BufferedIOBase, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Iterator[NDArray[Any]]:
    """The slices of raw voxels, each valid until the next is read."""
    plane = np.empty(shape[-2:], dtype)
    for _ in range(math.prod(shape[:-2])):
        if stream.readinto(plane.reshape(-1).view(np.uint8).data) < plane.nbytes:
            raise EOFError("it ends before its last slice")
        yield plane.astype(dtype.newbyteorder("="), copy=False)
    stream.read(1)  # gzip compares its checksum only at the end.
