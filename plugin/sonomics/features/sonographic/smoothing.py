"""Smoothing, resampling and weighted means. On small arrays, a matrix product is fastest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]
Zone = NDArray[np.bool_]

_TRUNCATED_SIGMAS = 4
_BLOCK = 32


def _bell(offsets: NDArray[Any], sigma: float) -> Field:
    squares = np.square(offsets / sigma, dtype=np.float32)
    # Far tails would be denormal numbers, which are slow.
    tail = np.float32(_TRUNCATED_SIGMAS**2)
    bell: Field = np.exp(-0.5 * np.minimum(squares, tail)) * (squares < tail)
    return bell


def read_rows(
    pixels: Field, positions: NDArray[np.float64], sigma: float, *, slope: bool = False
) -> Field:
    """The rows at these positions after a Gaussian blur, or their slope. The ends continue."""
    last, reach = len(pixels) - 1, int(_TRUNCATED_SIGMAS * sigma) + 1
    read = np.empty((len(positions), pixels.shape[1]), dtype=np.float32)
    # In blocks, since each position needs only the rows near it.
    for start in range(0, len(positions), _BLOCK):
        at = positions[start : start + _BLOCK].clip(0, last).astype(np.float32)
        ends = int(at[0]), int(at[-1])
        rows = slice(max(min(ends) - reach, 0), min(max(ends) + reach, last) + 1)
        offsets = np.arange(rows.start, rows.stop, dtype=np.float32) - at[:, None]
        weights = _bell(offsets, sigma)
        weights /= weights.sum(axis=1, keepdims=True)
        if slope:
            weights *= (offsets - (weights * offsets).sum(axis=1, keepdims=True)) / sigma**2
        np.matmul(weights, pixels[rows], out=read[start : start + _BLOCK])
    return read


def blur_matrix(length: int, sigma: float) -> Field:
    bell = _bell(np.arange(1 - length, length, dtype=np.float32), sigma)
    shape, step = (length, length), bell.itemsize
    band = np.ndarray(shape, np.float32, bell, (length - 1) * step, (-step, step))
    matrix: Field = band / band.sum(axis=1, keepdims=True)
    return matrix


def blur(fields: Field, sigma: float) -> Field:
    """A Gaussian blur of one field, or of a stack of them."""
    rows, columns = fields.shape[-2:]
    return blur_matrix(rows, sigma) @ fields @ blur_matrix(columns, sigma).T


def smooth_around(values: NDArray[Any], sigma: float) -> NDArray[np.complex128]:
    """A Gaussian blur along the first axis, which closes on itself."""
    gain = np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(len(values))) ** 2)
    return np.fft.ifft(np.fft.fft(values.T) * gain).T


def mean(values: NDArray[Any], weights: NDArray[Any]) -> float:
    """A weighted mean, or that over a zone; NaN if nothing has weight."""
    if weights.dtype == bool:
        chosen = values[weights]
        return float(chosen.sum() / np.float32(chosen.size))
    return float((values * weights).sum() / weights.sum())


def ratio(top: float, bottom: float) -> float:
    return float(np.divide(top, bottom))


def log_ratio(top: float, bottom: float) -> float:
    return float(np.log2(np.divide(top, bottom)))


def ramp(values: NDArray[Any], none: float, full: float) -> NDArray[Any]:
    """A soft threshold: 0 at `none` and 1 at `full`, so that shares change gradually."""
    return np.clip((values - none) / (full - none), 0, 1)


def top_mean(values: NDArray[Any], share: float) -> float:
    """The mean of the highest values."""
    if values.size == 0:
        return np.nan
    count = max(round(share * values.size), 1)
    return float(np.partition(values, -count)[-count:].mean())
