"""Convolution along one axis at a time, which most filters are made of."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel

Floats = NDArray[np.floating[Any]]

_GROUP = 6  # taps applied in one sweep
_BLOCK = 1024  # sums that stay in the fastest cache between sweeps


def as_floats(pixels: NDArray[Any], precision: type[np.floating[Any]] = np.float64) -> Floats:
    """Pixels as the kernels take them, copied only if need be."""
    return np.require(pixels, precision, ["C", "W", "A"])


def convolve(pixels: Floats, taps: Floats, axis: int, onto: Floats | None = None) -> Floats:
    """The convolution wherever all taps fit, so shorter by `len(taps) - 1` along the axis.

    Products are added in the order of the taps, to `onto` if that is given.
    """
    used = taps.nonzero()[0]
    length = pixels.shape[axis] - taps.size + 1
    return weighted_sums(pixels, taps[used], taps.size - 1 - used, axis, length, onto)


def convolve_each(pixels: Floats, taps_by_axis: Iterable[tuple[int, Floats]]) -> Floats:
    for axis, taps in taps_by_axis:
        pixels = convolve(pixels, taps, axis)
    return pixels


def weighted_sums(
    pixels: Floats,
    weights: Floats,
    shifts: NDArray[np.intp],
    axis: int,
    length: int,
    onto: Floats | None = None,
) -> Floats:
    """Σ weight × pixel[i + shift], for each i below `length` along the axis, in their precision."""
    before, after = pixels.shape[:axis], pixels.shape[axis + 1 :]
    sums = np.empty((*before, length, *after), pixels.dtype) if onto is None else onto
    lines = prod(before)
    add = _add_singles if pixels.dtype == np.float32 else _add_doubles
    add(
        pixels.reshape(lines, -1),
        weights.astype(pixels.dtype),
        shifts * prod(after),
        sums.reshape(lines, -1),
        onto is not None,
    )
    return sums


def _add_products(
    lines: Floats, weights: Floats, offsets: NDArray[np.intp], sums: Floats, begun: bool
) -> None:
    """In memory, a step along any axis is a fixed offset, so one loop vectorises for them all."""
    groups = -(-weights.size // _GROUP)
    w = np.zeros((groups, _GROUP), weights.dtype)
    at = np.full((groups, _GROUP), offsets[0], np.uint64)
    for tap in range(weights.size):
        w[tap // _GROUP, tap % _GROUP] = weights[tap]
        at[tap // _GROUP, tap % _GROUP] = offsets[tap]
    zero = weights.dtype.type(0)
    for row in range(sums.shape[0]):
        for start in range(0, sums.shape[1], _BLOCK):
            stop = min(start + _BLOCK, sums.shape[1])
            for k in range(groups):
                w0, w1, w2, w3, w4, w5 = w[k, 0], w[k, 1], w[k, 2], w[k, 3], w[k, 4], w[k, 5]
                a0, a1, a2, a3, a4, a5 = at[k, 0], at[k, 1], at[k, 2], at[k, 3], at[k, 4], at[k, 5]
                adding = begun or k > 0
                for i in range(np.uint64(start), np.uint64(stop)):
                    sums[row, i] = (
                        (sums[row, i] if adding else zero)
                        + w0 * lines[row, i + a0]
                        + w1 * lines[row, i + a1]
                        + w2 * lines[row, i + a2]
                        + w3 * lines[row, i + a3]
                        + w4 * lines[row, i + a4]
                        + w5 * lines[row, i + a5]
                    )


_add_doubles = kernel(_add_products)
_add_singles = kernel(_add_products)
