"""Moran's I and Geary's C, exactly, without visiting every pair of pixels.

A pair's weight depends only on the offset between its pixels. So a sum Σ w·aₖ·bₗ over all pairs is
a sum over frequencies, of the spectra of a, b and w. As w is even along each axis, the even and the
odd part of a and b do not mix, and their spectra are real: a cosine and a sine transform.
"""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import summing_kernel

Field = NDArray[np.float64]
Transform = tuple[str, int, int]
"""SciPy's function, its type, and the length that it pads to."""

_SHORT = 128
"""Up to this length, multiplying by a transform's matrix is faster than its FFT."""
_BLOCK = 10_000
"""Spectra are finished and summed about this many frequencies at a time, which stay in cache."""


def autocorrelation(
    values: Field, inside: NDArray[np.bool_], spacing: Field
) -> tuple[float, float]:
    """Moran's I and Geary's C of the values of the pixels `inside`, which must not all be equal."""
    from scipy.fft import next_fast_len

    longest = [max(n - 1, 1) if n <= _SHORT else next_fast_len(n - 1, True) for n in inside.shape]
    offsets = (np.arange(most + 1) * step for most, step in zip(longest, spacing, strict=True))
    squares = np.asarray(sum(along**2 for along in np.ix_(*offsets)))
    squares.flat[0] = np.inf
    weights = 1 / np.sqrt(squares)
    for axis, most in enumerate(longest):
        weights = _along(axis, weights, ("dct", 1, most + 1))
        weights.swapaxes(0, axis)[[0, -1]] /= 2  # other frequencies stand for their negatives too

    parities = np.array(list(product((0, 1), repeat=inside.ndim)))
    signs = (-1.0) ** (parities @ parities.T)
    parts = np.tensordot(signs, _corners((values - values.mean()) / values.std(), inside), 1)
    sums = np.zeros(3)
    for part, odd in zip(parts, parities.tolist(), strict=True):
        _add_pairs(part, odd, weights, sums)
    total, products, own = sums.tolist()
    return products / total, (1 - 1 / values.size) * (own - products) / total


def _corners(scores: Field, inside: NDArray[np.bool_]) -> Field:
    """The fields 1, x and x² in each corner of the box, with axes that run out from its middle."""
    mask = np.pad(inside, [(0, length % 2) for length in inside.shape])
    image = np.zeros(mask.shape)
    image[mask] = scores
    halves = [length // 2 for length in mask.shape]
    corners = np.empty((2**mask.ndim, 3, *halves))
    sides = product(*((slice(half, None), slice(half - 1, None, -1)) for half in halves))
    for fields, side in zip(corners, sides, strict=True):
        fields[0], fields[1] = mask[side], image[side]
        np.square(fields[1], out=fields[2])
    return corners


def _add_pairs(parts: Field, odd: list[int], weights: Field, sums: Field) -> None:
    """Add to Σ w, Σ w·xₖ·xₗ and Σ w·xₖ² the fields' part that is odd along just these axes."""
    # Cosines lack the highest frequency, and sines the lowest.
    weights = weights[tuple(slice(1, None) if sine else slice(-1) for sine in odd)]
    first, *later = (
        ("dst" if sine else "dct", 2, length)
        for sine, length in zip(odd, weights.shape, strict=True)
    )
    planes = _along(1, parts, first)
    step = _BLOCK // weights[0].size + 1
    for start in range(0, len(weights), step):
        spectra = planes[:, start : start + step]
        for axis, transform in enumerate(later, 2):
            spectra = _along(axis, spectra, transform)
        _add_products(spectra.ravel(), weights[start : start + step].ravel(), sums)


@summing_kernel
def _add_products(spectra: Field, weights: Field, sums: Field) -> None:
    ones, values, squares = spectra, spectra[weights.size :], spectra[2 * weights.size :]
    total = products = own = 0.0
    for k in range(weights.size):
        total += weights[k] * ones[k] * ones[k]
        products += weights[k] * values[k] * values[k]
        own += weights[k] * ones[k] * squares[k]
    sums[0] += total
    sums[1] += products
    sums[2] += own


def _along(axis: int, field: Field, transform: Transform) -> Field:
    if transform[2] > _SHORT:
        return _by_fft(axis, field, transform)
    before, (length, *after) = field.shape[:axis], field.shape[axis:]
    matrix = _matrix(transform, length)
    if after:
        return (matrix.T @ field.reshape(*before, length, -1)).reshape(*before, -1, *after)
    return (field.reshape(-1, length) @ matrix).reshape(*before, -1)


@lru_cache(maxsize=32)
def _matrix(transform: Transform, length: int) -> Field:
    return _by_fft(1, np.eye(length), transform)


def _by_fft(axis: int, field: Field, transform: Transform) -> Field:
    from scipy import fft

    name, kind, length = transform
    spectra: Field = getattr(fft, name)(field, kind, length, axis)
    return spectra
