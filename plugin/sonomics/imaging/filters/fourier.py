"""Convolution with kernels that do not separate, through the Fourier transform."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sonomics.cases import Box
from sonomics.imaging.filters.base import padded
from sonomics.imaging.filters.separable import as_floats
from sonomics.imaging.view import Boundary, Margin, View


def complex_responses(
    source: View, box: Box, kernels: Iterable[NDArray[Any]], margin: Margin, boundary: Boundary
) -> Iterator[NDArray[np.complex128]]:
    """The image convolved with each kernel, over the box. They share one transform of the image.

    A kernel extends `margin` from its centre along each of the image's axes.
    """
    pixels = as_floats(padded(source, box, margin, boundary))
    axes = [axis for axis, more in enumerate(margin) if more]
    lengths = [fft.next_fast_len(pixels.shape[axis]) for axis in axes]
    spectrum = fft.fftn(pixels, lengths, axes)
    for taps in kernels:
        response = spectrum * fft.fftn(taps, lengths, axes)
        for axis in axes:  # what is cut after one axis need not be transformed along the next
            first = 2 * margin[axis]
            kept = slice(first, first + box[axis].stop - box[axis].start)
            response = fft.ifft(response, axis=axis, overwrite_x=True)
            response = response[(*[slice(None)] * axis, kept)]
        yield response
