"""Co-occurrence features in a sliding window, one direction at a time.

As the window moves, one column of pairs is counted in and one out. That keeps the matrix, its four
marginals and the sums over its cells up to date, so the formulas never pass over the matrix.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.extraction.maps.windows import Offsets, Totals
from sonomics.features.formulas.cooccurrence import (
    SLOTS,
    Pair,
    add_gap_features,
    add_joint_features,
    gap_weights,
    spread,
)
from sonomics.features.formulas.entropy import c_log_c
from sonomics.features.formulas.maximal_correlation import maximal_correlation
from sonomics.features.formulas.small_correlations import LANES, maximal_correlations
from sonomics.texture.lattice import Levels

_SMALL = 24
"""Matrices of up to this many occupied levels wait for others of their size."""


@kernel
def slide_pairs(
    flat: Levels,
    centres: Offsets,
    column: Offsets,
    width: int,
    step: int,
    matrix: NDArray[np.int32],
    levels: int,
    symmetric: bool,
    with_mcc: bool,
    totals: Totals,
) -> None:
    """Pairs start in `width` columns like `column`, and end a `step` further.

    `matrix` is zeros, with a row for every level and for 0, and is left so. If `symmetric`, it
    keeps only the cells on and above its diagonal.
    """
    size, most_pairs = len(matrix), 2 * column.size * width
    rows, sums, gaps = np.zeros(size), np.zeros(2 * size), np.zeros(size)
    columns = rows if symmetric else np.zeros(size)
    cells_of_count = np.zeros(most_pairs + 1, dtype=np.int32)
    c_log_c_of = np.array([c_log_c(float(count)) for count in range(most_pairs + 1)])
    weights = gap_weights(size, levels)
    stacks = np.empty((_SMALL + 1, _SMALL * _SMALL * LANES if with_mcc else 0))
    owners = np.empty((_SMALL + 1, LANES), dtype=np.int64)
    waiting = np.zeros(_SMALL + 1, dtype=np.int64)
    occupied = np.empty(size, dtype=np.uint32)

    total = most = squares = highest = widest = start = stop = 0
    lowest, logs, each = size, 0.0, 2 if symmetric else 1
    for index in range(centres.size + 1):
        # After the last window, everything is counted out and nothing in.
        centre = centres[index] if index < centres.size else stop
        end = centre + width if index < centres.size else stop
        leaving, entering = (-1, start, min(stop, centre)), (1, max(stop, centre), end)
        start, stop = centre, end
        for sign, first, after in (leaving, entering):
            for at in range(first, after):
                for offset in column:
                    i, j = flat[np.uint64(at + offset)], flat[np.uint64(at + offset + step)]
                    low, high = min(i, j), max(i, j)
                    if low == 0:
                        continue
                    rows[i] += sign
                    columns[j] += sign
                    sums[i + j] += sign * each
                    gaps[high - low] += sign * each
                    total += sign * each
                    row, col = (low, high) if symmetric else (i, j)
                    copies = 1 + (symmetric & (i != j))
                    before = np.uint32(matrix[row, col])
                    count = np.uint32(before + sign * (each + 1 - copies))
                    matrix[row, col] = count
                    cells_of_count[before] -= 1
                    cells_of_count[count] += 1
                    squares += copies * (np.int64(count) ** 2 - np.int64(before) ** 2)
                    logs += copies * (c_log_c_of[count] - c_log_c_of[before])
                    most, widest = max(most, np.int64(count)), max(widest, np.int64(high - low))
                    lowest, highest = min(lowest, np.int64(low)), max(highest, np.int64(high))
        if total == 0:
            continue
        while cells_of_count[most] == 0:
            most -= 1
        while rows[lowest] + columns[lowest] == 0:
            lowest += 1
        while rows[highest] + columns[highest] == 0:
            highest -= 1
        while gaps[widest] == 0:
            widest -= 1
        if most == total:  # no rounding error may pass for the entropy of a flat window
            logs = c_log_c_of[total]

        out, n = totals[index], float(total)
        of_rows = spread(rows[lowest : highest + 1], n)
        of_columns = of_rows if symmetric else spread(columns[lowest : highest + 1], n)
        of_sums = spread(sums[2 * lowest : 2 * highest + 1], n)
        cells = n, float(most), float(squares), logs
        add_joint_features(out, cells, of_rows, of_columns, of_sums, lowest)
        add_gap_features(out, gaps[: widest + 1], n, weights)
        out[SLOTS] += 1

        if with_mcc and highest > lowest:
            found = 0
            for level in range(lowest, highest + 1):
                occupied[found] = level
                found += rows[level] + columns[level] != 0
            if found > _SMALL:
                alone = np.empty(found * found)
                _gather(matrix, occupied[:found], symmetric, alone, np.int64(1))
                out[Pair.MAXIMAL_CORRELATION] += maximal_correlation(alone.reshape(found, found))
                continue
            lane = waiting[found]
            _gather(matrix, occupied[:found], symmetric, stacks[found][lane:], np.int64(LANES))
            owners[found, lane] = index
            waiting[found] = (lane + 1) % LANES
            if lane + 1 == LANES:
                _add_correlations(stacks[found], found, owners[found], totals)
    for found in range(_SMALL + 1):
        if waiting[found]:
            _add_correlations(stacks[found], found, owners[found][: waiting[found]], totals)


@kernel
def _gather(
    matrix: NDArray[np.int32],
    occupied: NDArray[np.uint32],
    symmetric: bool,
    into: NDArray[np.float64],
    stride: int,
) -> None:
    """Write the occupied rows and columns to every `stride`th place."""
    at = 0
    for i in occupied:
        for j in occupied:
            into[np.uint64(at)] = matrix[min(i, j), max(i, j)] if symmetric else matrix[i, j]
            at += stride


@kernel
def _add_correlations(
    room: NDArray[np.float64], size: int, owners: NDArray[np.int64], totals: Totals
) -> None:
    stack = room[: size * size * LANES].reshape(size, size, LANES)
    for lane, correlation in enumerate(maximal_correlations(stack, owners.size)):
        totals[owners[lane], Pair.MAXIMAL_CORRELATION] += correlation
