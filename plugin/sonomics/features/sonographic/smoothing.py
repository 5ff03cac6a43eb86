"""Smoothing, resampling and weighted means. On small arrays, a matrix product is the fastest way."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]
Zone = NDArray[np.bool_]

LONGEST = 320
"""No side of a field that is blurred has more cells."""
_TRUNCATED_SIGMAS = 4


def _bell(offsets: NDArray[Any], sigma: float) -> Field:
    squares = np.square(offsets / sigma, dtype=np.float32)
    near = squares < _TRUNCATED_SIGMAS**2
    bell: Field = np.exp(-0.5 * squares, out=np.zeros_like(squares), where=near)
    return bell


def taps(positions: NDArray[np.float64], length: int, sigma: float) -> Field:
    """Row k holds the weights that read an axis at `positions[k]`. Its ends continue."""
    reach = int(_TRUNCATED_SIGMAS * sigma) + 1
    pixels = np.rint(positions).astype(np.intp)[:, None] + np.arange(-reach, reach + 1)
    weights = _bell(pixels - positions[:, None], sigma)
    weights /= weights.sum(axis=1, keepdims=True)
    matrix = np.zeros((len(positions), length), dtype=np.float32)
    places = pixels.clip(0, length - 1) + length * np.arange(len(positions))[:, None]
    np.add.at(matrix.ravel(), places.ravel(), weights.ravel())
    return matrix


@cache
def _band(sigma: float) -> Field:
    cells = np.arange(LONGEST)
    return _bell(cells - cells[:, None], sigma)


def blur_matrix(length: int, sigma: float) -> Field:
    block = _band(sigma)[:length, :length]
    matrix: Field = block / block.sum(axis=1, keepdims=True)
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
