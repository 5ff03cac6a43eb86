"""Intensity peaks: the brightest cubic centimetre around a pixel of the region."""

from math import cbrt, pi

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box
from sonomics.compiled import kernel
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.sample import Sample
from sonomics.imaging.view import grow, relative

RADIUS_MM = 10 * cbrt(3 / (4 * pi))

_FEW_ROWS = 64
"""A ball with up to this many rows is summed faster directly than by FFT."""
_BLOCK = 1024


def _compute(sample: Sample, request: Request) -> list[float]:
    grid, region = sample.image.grid, sample.footprint.region
    reach = tuple(
        min(int(RADIUS_MM / step), length - 1)
        for step, length in zip(grid.spacing, grid.shape, strict=True)
    )
    offsets = (np.arange(-n, n + 1) * step for n, step in zip(reach, grid.spacing, strict=True))
    ball = np.asarray(sum(along**2 for along in np.ix_(*offsets))) <= RADIUS_MM**2

    around = grow(region.box, reach, grid.shape)
    pixels = sample.image.over(around).astype(np.float64, copy=False)
    within = relative(region.box, around)
    # The sums' rounding errors follow the size of the values, so take away what they share.
    base = sample.histogram.values[-1]
    sums = _ball_sums(pixels - base, ball, within)[region.inside]
    if pixels.shape == tuple(np.add(region.inside.shape, ball.shape) - 1):
        means = base + sums / np.count_nonzero(ball)
    else:
        means = base + sums / _ball_sums(np.ones(pixels.shape), ball, within)[region.inside].round()
    return [means[pixels[within][region.inside] == base].max(), means.max()]


def _ball_sums(pixels: Values, ball: NDArray[np.bool_], wanted: Box) -> Values:
    """Pixels beyond the array count as 0."""
    is_small = np.count_nonzero(ball.any(axis=-1)) <= _FEW_ROWS
    return (_by_rows if is_small else _by_fft)(pixels, ball, wanted)


def _by_rows(pixels: Values, ball: NDArray[np.bool_], wanted: Box) -> Values:
    """Each row of the ball adds the difference of two running sums along the image's row."""
    shape = [side.stop - side.start for side in wanted]
    padded = np.zeros(np.add(shape, ball.shape))
    place = (
        slice(width // 2 - side.start, width // 2 - side.start + length)
        for side, width, length in zip(wanted, ball.shape, pixels.shape, strict=True)
    )
    padded[tuple(place)] = pixels
    widths = ball.sum(axis=-1)
    rows = np.argwhere(widths)
    strides = np.array(padded.strides[:-1]) // padded.itemsize
    starts = rows @ strides + (ball.shape[-1] - widths[widths > 0]) // 2
    _add_rows(padded.reshape(-1), padded.shape[-1], starts, starts + widths[widths > 0])
    return padded[tuple(slice(length) for length in shape)]


@kernel
def _add_rows(
    flat: Values, width: int, starts: NDArray[np.int64], stops: NDArray[np.int64]
) -> None:
    """In place, each pixel becomes the sum of the stretches that lie these offsets after it."""
    for row in range(0, flat.size, width):
        total = 0.0
        for at in range(row, row + width):
            flat[np.uint64(at)], total = total, total + flat[np.uint64(at)]
    sums, end = np.empty(_BLOCK), flat.size - stops[-1]
    for first in range(0, end, _BLOCK):
        count = min(_BLOCK, end - first)
        sums[:] = 0
        for k in range(starts.size):
            low, high = flat[first + starts[k] :], flat[first + stops[k] :]
            for at in range(count):
                sums[at] += high[at] - low[at]
        for at in range(count):
            flat[np.uint64(first + at)] = sums[at]


def _by_fft(pixels: Values, ball: NDArray[np.bool_], wanted: Box) -> Values:
    """Its cost does not grow with the ball."""
    from scipy import fft

    shape, shifted = [], []
    for side, length, width in zip(wanted, pixels.shape, ball.shape, strict=True):
        reach = width // 2
        unwrapped = max(side.stop + reach, length - side.start + reach, width)
        shape.append(fft.next_fast_len(unwrapped, real=True))
        shifted.append(slice(side.start + reach, side.stop + reach))
    spectrum = fft.rfftn(pixels, shape)
    response = fft.rfft(ball, shape[-1])
    for axis in range(ball.ndim - 1):  # one axis at a time, which skips the lines of padding
        response = fft.fft(response, shape[axis], axis)
    spectrum *= response
    sums: Values = fft.irfftn(spectrum, shape, overwrite_x=True)[tuple(shifted)]
    return sums


LOCALINTENSITY = Family(
    "localintensity",
    "m is the image's mean within 6.2 mm of a pixel, inside the region or not: a ball of 1 cm³, "
    "or in 2D its central disc. Without a pixel size, the radius is 6.2 pixels.",
    source="Wahl et al., 2009; IBSI",
    compute=_compute,
    features=(
        Feature("LocalPeak", "max m over the region's brightest pixels", None, "intensity", "VJGA"),
        Feature("GlobalPeak", "max m over the region", None, "intensity", "0F91"),
    ),
)
