"""Smoothing, resampling and weighted means."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel

Field = NDArray[np.float32]
Zone = NDArray[np.bool_]

_TRUNCATED_SIGMAS = 3.5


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
    read = np.zeros((len(positions), pixels.shape[1]), dtype=np.float32)
    _add_rows(np.ascontiguousarray(pixels), positions, float(sigma), slope, read)
    return read


@kernel
def _add_rows(
    pixels: Field, positions: NDArray[np.float64], sigma: float, slope: bool, read: Field
) -> None:
    last, reach = len(pixels) - 1, _TRUNCATED_SIGMAS * sigma
    bell = np.empty(int(2 * reach) + 2)
    for k in range(len(positions)):
        at = min(max(positions[k], 0.0), float(last))
        first, stop = max(math.ceil(at - reach), 0), min(int(at + reach), last) + 1
        total = centre = 0.0
        for row in range(first, stop):
            bell[row - first] = math.exp(-0.5 * ((row - at) / sigma) ** 2)
            total += bell[row - first]
            centre += bell[row - first] * row
        target = read[k]
        for row in range(first, stop):
            factor = (row - centre / total) / sigma**2 if slope else 1.0
            weight, source = np.float32(factor * bell[row - first] / total), pixels[row]
            for column in range(len(target)):
                target[column] += weight * source[column]


def blur_matrix(length: int, sigma: float) -> Field:
    bell = _bell(np.arange(1 - length, length, dtype=np.float32), sigma)
    shape, step = (length, length), bell.itemsize
    band = np.ndarray(shape, np.float32, bell, (length - 1) * step, (-step, step))
    matrix: Field = band / band.sum(axis=1, keepdims=True)
    return matrix


def blur(fields: Field, sigma: float) -> Field:
    """A Gaussian blur of one field, or of a stack. On small arrays, matrix products are fastest."""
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
        return float(chosen.sum()) / chosen.size if chosen.size else np.nan
    return float((values * weights).sum() / weights.sum())


def ratio(top: float, bottom: float) -> float:
    return float(np.divide(top, bottom))


def log_ratio(top: float, bottom: float) -> float:
    return float(np.log2(np.divide(top, bottom)))


def ramp(values: NDArray[Any], none: float, full: float) -> NDArray[Any]:
    """A soft threshold: 0 at `none` and 1 at `full`, so that shares change gradually."""
    ramped: NDArray[Any] = np.clip((values - none) / (full - none), 0, 1)
    return ramped


def top_mean(values: NDArray[Any], share: float) -> float:
    """The mean of the highest values."""
    if values.size == 0:
        return np.nan
    count = max(round(share * values.size), 1)
    return float(np.partition(values, -count)[-count:].mean())
