"""Statistics of a histogram: of intensities, of grey levels or of anything else."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, summing_kernel
from sonomics.features.formulas.entropy import c_log_c, entropy_bits


class Stat(IntEnum):
    COUNT = 0
    MEAN = auto()
    VARIANCE = auto()
    DEVIATION = auto()
    SKEWNESS = auto()
    KURTOSIS = auto()
    EXCESS_KURTOSIS = auto()
    SMOOTHNESS = auto()
    MINIMUM = auto()
    P10 = auto()
    P25 = auto()
    MEDIAN = auto()
    P75 = auto()
    P90 = auto()
    MAXIMUM = auto()
    RANGE = auto()
    INTERQUARTILE_RANGE = auto()
    MEAN_DEVIATION = auto()
    ROBUST_MEAN_DEVIATION = auto()
    ENERGY = auto()
    TOTAL_ENERGY = auto()
    ROOT_MEAN_SQUARE = auto()
    ENTROPY = auto()
    UNIFORMITY = auto()
    MODE = auto()


SLOTS = len(Stat)
_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])


@kernel
def statistics(
    values: NDArray[np.float64],
    counts: NDArray[np.float64],
    binned: NDArray[np.float64],
    shift: float,
    pixel_size: float,
) -> NDArray[np.float64]:
    """Every `Stat` of ascending values with these counts, none of them 0.

    Entropy and uniformity are those of `binned`, the counts by grey level. `shift` is added to the
    values for the energies alone.
    """
    out = np.empty(SLOTS)
    n, mean, deviation, variance, third, fourth = _moments(values, counts)
    out[Stat.COUNT] = n
    out[Stat.MEAN] = mean
    out[Stat.VARIANCE] = variance
    out[Stat.DEVIATION] = np.sqrt(variance)
    out[Stat.SKEWNESS] = third / (variance * np.sqrt(variance)) if variance else 0.0
    out[Stat.KURTOSIS] = fourth / (variance * variance) if variance else 0.0
    out[Stat.EXCESS_KURTOSIS] = out[Stat.KURTOSIS] - 3 if variance else 0.0
    out[Stat.SMOOTHNESS] = variance / (1 + variance)
    out[Stat.MEAN_DEVIATION] = deviation

    mean_square = variance + (mean + shift) * (mean + shift)
    out[Stat.ENERGY] = n * mean_square
    out[Stat.TOTAL_ENERGY] = n * mean_square * pixel_size
    out[Stat.ROOT_MEAN_SQUARE] = np.sqrt(mean_square)

    p10, p25, median, p75, p90 = _percentiles(values, counts, n)
    out[Stat.MINIMUM] = values[0]
    out[Stat.P10] = p10
    out[Stat.P25] = p25
    out[Stat.MEDIAN] = median
    out[Stat.P75] = p75
    out[Stat.P90] = p90
    out[Stat.MAXIMUM] = values[-1]
    out[Stat.RANGE] = values[-1] - values[0]
    out[Stat.INTERQUARTILE_RANGE] = p75 - p25

    first, stop = 0, values.size
    while values[first] < p10:
        first += 1
    while values[stop - 1] > p90:
        stop -= 1
    out[Stat.ROBUST_MEAN_DEVIATION] = (
        _moments(values[first:stop], counts[first:stop])[2] if first < stop else np.nan
    )

    most = 0.0
    for k in range(values.size):
        if counts[k] > most:
            most = counts[k]
            out[Stat.MODE] = values[k]
    logs = squares = 0.0
    for count in binned:
        logs += c_log_c(count)
        squares += count * count
    out[Stat.ENTROPY] = entropy_bits(logs, n)
    out[Stat.UNIFORMITY] = squares / (n * n)
    return out


@summing_kernel
def _moments(
    values: NDArray[np.float64], counts: NDArray[np.float64]
) -> tuple[float, float, float, float, float, float]:
    """The count, the mean, the mean absolute deviation and the central moments 2, 3 and 4."""
    n = total = 0.0
    for k in range(values.size):
        n += counts[k]
        total += counts[k] * values[k]
    mean = values[0] if values[0] == values[-1] else total / n
    first = second = third = fourth = 0.0
    for k in range(values.size):
        away = values[k] - mean
        square = counts[k] * away * away
        first += counts[k] * abs(away)
        second += square
        third += square * away
        fourth += square * away * away
    return n, mean, first / n, second / n, third / n, fourth / n


@kernel
def _percentiles(
    values: NDArray[np.float64], counts: NDArray[np.float64], n: float
) -> tuple[float, float, float, float, float]:
    """At each of `_SHARES`, linear between the two nearest ranks."""
    found = np.empty(_SHARES.size)
    k, passed = 0, counts[0]
    for index in range(_SHARES.size):
        rank = _SHARES[index] * (n - 1)
        below = np.floor(rank)
        if n == values.size:
            k, passed = int(below), below + 1
        while passed <= below:
            k += 1
            passed += counts[k]
        above = values[k] if passed > below + 1 else values[min(k + 1, values.size - 1)]
        found[index] = values[k] + (above - values[k]) * (rank - below)
    return found[0], found[1], found[2], found[3], found[4]
