"""Moran's I and Geary's C, exactly, without visiting every pair of pixels.

A pair's weight depends only on the offset between its pixels. So a sum Σ w·aₖ·bₗ over all pairs is
a sum over frequencies, of the spectra of a, b and w on a grid twice as wide as the region.
"""

import numpy as np
from numpy.typing import NDArray


def autocorrelation(
    values: NDArray[np.float64], inside: NDArray[np.bool_], spacing: NDArray[np.float64]
) -> tuple[float, float]:
    """Moran's I and Geary's C of the values of the pixels `inside`, which must not all be equal."""
    from scipy import fft

    halves = [fft.next_fast_len(max(length - 1, 1), real=True) for length in inside.shape]
    offsets = (np.arange(half + 1) * step for half, step in zip(halves, spacing, strict=True))
    squares = np.asarray(sum(along**2 for along in np.ix_(*offsets)))
    squares.flat[0] = np.inf
    # The weights are even along each axis, and so is their spectrum: one corner of it is enough.
    weights = fft.dctn(1 / np.sqrt(squares), type=1)
    weights[1:-1] *= 2  # for the negative frequencies, which the real transform leaves out
    unfold = np.ix_(*(np.r_[: half + 1, half - 1 : 0 : -1] for half in halves[1:]))

    scores = (values - values.mean()) / values.std()
    fields = np.zeros((3, *inside.shape))
    fields[0], fields[1][inside], fields[2][inside] = inside, scores, scores * scores
    total = products = own = 0.0
    # One frequency of the first axis at a time, which keeps memory low and the cache warm.
    planes = fft.rfft(fields, 2 * halves[0], axis=1).swapaxes(0, 1)
    for spectra, corner in zip(planes, weights, strict=True):
        for axis in range(1, inside.ndim):
            spectra = fft.fft(spectra, 2 * halves[axis], axis)
        weighted = spectra[:2] * corner[unfold]
        total += np.vdot(weighted[0], spectra[0]).real
        products += np.vdot(weighted[1], spectra[1]).real
        own += np.vdot(weighted[0], spectra[2]).real
    return products / total, (1 - 1 / values.size) * (own - products) / total
