"""The formulas over a co-occurrence matrix.

One pass reduces the matrix to four marginals and three sums, and all formulas work from those.
"""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, summing_kernel
from sonomics.features.formulas.entropy import c_log_c, entropy_bits


class Pair(IntEnum):
    COUNT = 0
    MAXIMUM = auto()
    ENERGY = auto()
    ENTROPY = auto()
    AVERAGE = auto()
    VARIANCE = auto()
    SUM_AVERAGE = auto()
    SUM_VARIANCE = auto()
    SUM_ENTROPY = auto()
    CLUSTER_SHADE = auto()
    CLUSTER_PROMINENCE = auto()
    DIFFERENCE_AVERAGE = auto()
    DIFFERENCE_VARIANCE = auto()
    DIFFERENCE_ENTROPY = auto()
    CONTRAST = auto()
    INVERSE_DIFFERENCE = auto()
    INVERSE_DIFFERENCE_NORMALISED = auto()
    INVERSE_MOMENT = auto()
    INVERSE_MOMENT_NORMALISED = auto()
    INVERSE_VARIANCE = auto()
    CORRELATION = auto()
    AUTOCORRELATION = auto()
    INFORMATION_1 = auto()
    INFORMATION_2 = auto()
    MAXIMAL_CORRELATION = auto()


SLOTS = len(Pair)
_NO_SPREAD = 1e-20
"""A variance below this is the rounding error of weighted counts that all lie at one level."""


@kernel
def pair_features(matrix: NDArray[np.float64], lowest: int, levels: int) -> NDArray[np.float64]:
    """Every `Pair` feature but the maximal correlation, on a scale of `levels` grey levels.

    Row and column 0 of the matrix stand for the level `lowest`.
    """
    span = len(matrix)
    rows, columns = np.zeros(span), np.zeros(span)
    sums, differences = np.zeros(2 * span - 1), np.zeros(span)
    most = squares = logs = 0.0
    for i in range(span):
        for j in range(span):
            count = matrix[i, j]
            if count:
                rows[i] += count
                columns[j] += count
                sums[i + j] += count
                differences[abs(i - j)] += count
                most = max(most, count)
                squares += count * count
                logs += c_log_c(count)

    out = np.zeros(SLOTS)
    total, row_mean, row_variance, _, _, row_entropy = _describe(rows)
    _, column_mean, column_variance, _, _, column_entropy = _describe(columns)
    entropy = entropy_bits(logs, total)
    out[Pair.COUNT] = total
    out[Pair.MAXIMUM] = most / total
    out[Pair.ENERGY] = squares / (total * total)
    out[Pair.ENTROPY] = entropy
    out[Pair.AVERAGE] = row_mean + lowest
    out[Pair.VARIANCE] = row_variance

    _, sum_mean, sum_variance, shade, prominence, sum_entropy = _describe(sums)
    out[Pair.SUM_AVERAGE] = sum_mean + 2 * lowest
    out[Pair.SUM_VARIANCE] = sum_variance
    out[Pair.SUM_ENTROPY] = sum_entropy
    out[Pair.CLUSTER_SHADE] = shade
    out[Pair.CLUSTER_PROMINENCE] = prominence

    _, gap_mean, gap_variance, _, _, gap_entropy = _describe(differences)
    out[Pair.DIFFERENCE_AVERAGE] = gap_mean
    out[Pair.DIFFERENCE_VARIANCE] = gap_variance
    out[Pair.DIFFERENCE_ENTROPY] = gap_entropy
    out[Pair.CONTRAST] = gap_variance + gap_mean * gap_mean
    for gap in range(span):
        share = differences[gap] / total
        out[Pair.INVERSE_DIFFERENCE] += share / (1 + gap)
        out[Pair.INVERSE_DIFFERENCE_NORMALISED] += share / (1 + gap / levels)
        out[Pair.INVERSE_MOMENT] += share / (1 + gap * gap)
        out[Pair.INVERSE_MOMENT_NORMALISED] += share / (1 + gap * gap / (levels * levels))
        out[Pair.INVERSE_VARIANCE] += share / (gap * gap) if gap else 0.0

    covariance = (sum_variance - row_variance - column_variance) / 2
    flat = min(row_variance, column_variance) < _NO_SPREAD
    out[Pair.CORRELATION] = 1.0 if flat else covariance / np.sqrt(row_variance * column_variance)
    out[Pair.AUTOCORRELATION] = covariance + (row_mean + lowest) * (column_mean + lowest)

    information = max(row_entropy + column_entropy - entropy, 0.0)
    if not flat:
        out[Pair.INFORMATION_1] = -information / max(row_entropy, column_entropy)
        out[Pair.INFORMATION_2] = np.sqrt(-np.expm1(-2 * information))
    return out


@summing_kernel
def _describe(counts: NDArray[np.float64]) -> tuple[float, float, float, float, float, float]:
    """Of counts at 0, 1, 2…: their total, mean, central moments 2, 3 and 4, and entropy."""
    total = weighted = logs = 0.0
    for k in range(counts.size):
        total += counts[k]
        weighted += k * counts[k]
        logs += c_log_c(counts[k])
    mean = weighted / total
    second = third = fourth = 0.0
    for k in range(counts.size):
        away = k - mean
        square = counts[k] * away * away
        second += square
        third += square * away
        fourth += square * away * away
    return total, mean, second / total, third / total, fourth / total, entropy_bits(logs, total)
