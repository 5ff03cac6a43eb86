"""The formulas over a co-occurrence matrix.

One pass reduces the matrix to four marginals and three sums, and all formulas work from those.
A sliding window keeps the same marginals and sums up to date, and shares the formulas.
"""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, signed
from sonomics.features.formulas.entropy import c_log_c, entropy_bits
from sonomics.texture.cells import Cells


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


Counts = NDArray[np.float64] | NDArray[np.int64]
Spread = tuple[float, float, float, float, float]
"""Of a marginal: its mean, its central moments 2, 3 and 4, and its entropy."""


@kernel
def pair_features(
    matrix: NDArray[np.float64], occupied: Cells, span: int, lowest: int, levels: int
) -> NDArray[np.float64]:
    """Every `Pair` feature but the maximal correlation, on a scale of `levels` grey levels.

    It takes the fields of `Pairs`, whose row and column 0 stand for the level `lowest`.
    """
    rows, columns = np.zeros(span), np.zeros(span)
    sums, gaps = np.zeros(2 * span - 1), np.zeros(span)
    cells, used = (0.0, 0.0, 0.0, 0.0), np.empty(span + 1, dtype=np.uint32)
    for i in range(len(matrix)):
        found = 0
        for j in range(span):  # listing them first spares a branch that cannot be predicted
            used[np.uint32(found)] = j
            found += matrix[i, j] != 0
        for k in range(found):
            cells = _add_cell(
                cells, rows, columns, sums, gaps, i, signed(used[k]), matrix[i, used[k]]
            )
    for k in range(len(occupied)):
        i, j = int(occupied[k, 0]), int(occupied[k, 1])
        cells = _add_cell(cells, rows, columns, sums, gaps, i, j, occupied[k, 2])

    out, total = np.zeros(SLOTS), cells[0]
    of_rows, of_columns = spread(rows, total), spread(columns, total)
    add_joint_features(out, cells, of_rows, of_columns, spread(sums, total), lowest)
    add_gap_features(out, gaps, total, gap_weights(span, levels))
    return out


@inlined
def _add_cell(
    cells: tuple[float, float, float, float],
    rows: NDArray[np.float64],
    columns: NDArray[np.float64],
    sums: NDArray[np.float64],
    gaps: NDArray[np.float64],
    i: int,
    j: int,
    count: float,
) -> tuple[float, float, float, float]:
    rows[i] += count
    columns[j] += count
    sums[i + j] += count
    gaps[abs(i - j)] += count
    total, most, squares, logs = cells
    return total + count, max(most, count), squares + count * count, logs + c_log_c(count)


@inlined
def add_joint_features(
    out: NDArray[np.float64],
    cells: tuple[float, float, float, float],
    rows: Spread,
    columns: Spread,
    sums: Spread,
    lowest: int,
) -> None:
    """`cells` holds the total and the largest of the counts c, Σ c² and Σ c·log₂ c."""
    total, most, squares, logs = cells
    row_mean, row_variance, _, _, row_entropy = rows
    column_mean, column_variance, _, _, column_entropy = columns
    sum_mean, sum_variance, shade, prominence, sum_entropy = sums
    entropy = entropy_bits(logs, total)
    out[Pair.COUNT] += total
    out[Pair.MAXIMUM] += most / total
    out[Pair.ENERGY] += squares / (total * total)
    out[Pair.ENTROPY] += entropy
    out[Pair.AVERAGE] += row_mean + lowest
    out[Pair.VARIANCE] += row_variance
    out[Pair.SUM_AVERAGE] += sum_mean + 2 * lowest
    out[Pair.SUM_VARIANCE] += sum_variance
    out[Pair.SUM_ENTROPY] += sum_entropy
    out[Pair.CLUSTER_SHADE] += shade
    out[Pair.CLUSTER_PROMINENCE] += prominence

    covariance = (sum_variance - row_variance - column_variance) / 2
    flat = min(row_variance, column_variance) < _NO_SPREAD
    out[Pair.CORRELATION] += 1.0 if flat else covariance / np.sqrt(row_variance * column_variance)
    out[Pair.AUTOCORRELATION] += covariance + (row_mean + lowest) * (column_mean + lowest)

    information = max(row_entropy + column_entropy - entropy, 0.0)
    if not flat:
        out[Pair.INFORMATION_1] -= information / max(row_entropy, column_entropy)
        out[Pair.INFORMATION_2] += np.sqrt(1 - np.exp(-2 * information))


@kernel
def gap_weights(span: int, levels: int) -> NDArray[np.float64]:
    """What a pair adds to each of the five inverse features, by the gap between its levels."""
    weights = np.empty((span, 5))
    for gap in range(span):
        weights[gap, 0] = 1 / (1 + gap)
        weights[gap, 1] = 1 / (1 + gap / levels)
        weights[gap, 2] = 1 / (1 + gap * gap)
        weights[gap, 3] = 1 / (1 + gap * gap / (levels * levels))
        weights[gap, 4] = 1 / (gap * gap) if gap else 0.0
    return weights


@inlined
def add_gap_features(
    out: NDArray[np.float64], gaps: Counts, total: float, weights: NDArray[np.float64]
) -> None:
    """The features of the pairs' counts by |i − j|."""
    mean, variance, _, _, entropy = spread(gaps, total)
    out[Pair.DIFFERENCE_AVERAGE] += mean
    out[Pair.DIFFERENCE_VARIANCE] += variance
    out[Pair.DIFFERENCE_ENTROPY] += entropy
    out[Pair.CONTRAST] += variance + mean * mean
    difference = normalised_difference = moment = normalised_moment = inverse_variance = 0.0
    for gap in range(gaps.size):
        difference += gaps[gap] * weights[gap, 0]
        normalised_difference += gaps[gap] * weights[gap, 1]
        moment += gaps[gap] * weights[gap, 2]
        normalised_moment += gaps[gap] * weights[gap, 3]
        inverse_variance += gaps[gap] * weights[gap, 4]
    share = 1 / total
    out[Pair.INVERSE_DIFFERENCE] += difference * share
    out[Pair.INVERSE_DIFFERENCE_NORMALISED] += normalised_difference * share
    out[Pair.INVERSE_MOMENT] += moment * share
    out[Pair.INVERSE_MOMENT_NORMALISED] += normalised_moment * share
    out[Pair.INVERSE_VARIANCE] += inverse_variance * share


@inlined
def spread(counts: Counts, total: float) -> Spread:
    """Of counts at 0, 1, 2…"""
    weighted = logs = 0.0
    for k in range(counts.size):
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
    share = 1 / total
    return mean, second * share, third * share, fourth * share, entropy_bits(logs, total)
