"""Co-occurrence features in a sliding window, one direction at a time.

As the window moves, one column of pairs is counted in and one out. That keeps the matrix, its four
marginals and the sums over its cells up to date, so the formulas never pass over the matrix.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, signed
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
    reach, places = -column[0], np.empty(column.size, dtype=np.uint32)
    for k in range(column.size):
        places[k] = column[k] + reach
    rows, gaps = np.zeros(size, dtype=np.int64), np.zeros(size, dtype=np.int64)
    columns = rows if symmetric else np.zeros(size, dtype=np.int64)
    sums = np.zeros(2 * size, dtype=np.int64)
    cells_of_count = np.zeros(most_pairs + 1, dtype=np.int64)
    c_log_c_of = np.array([c_log_c(float(count)) for count in range(most_pairs + 1)])
    weights = gap_weights(size, levels)
    stacks = np.empty((_SMALL + 1, _SMALL * _SMALL * LANES if with_mcc else 0))
    owners = np.empty((_SMALL + 1, LANES), dtype=np.int64)
    waiting = np.zeros(_SMALL + 1, dtype=np.int64)
    occupied = np.empty(size, dtype=np.uint32)

    counts = matrix, cells_of_count, rows, columns, sums, gaps
    lowest, highest, widest, most = size, 0, 0, 0
    pairs = start = stop = 0
    for index in range(centres.size + 1):
        # After the last window, everything is counted out and nothing in.
        centre = centres[index] if index < centres.size else stop
        end = centre + width if index < centres.size else stop
        for at in range(start, min(stop, centre)):
            here, ahead = flat[at - reach :], flat[at - reach + step :]
            for offset in places:
                if here[offset] and ahead[offset]:
                    _count(counts, here[offset], ahead[offset], signed(-1), symmetric)
                    pairs -= 1
        for at in range(max(stop, centre), end):
            here, ahead = flat[at - reach :], flat[at - reach + step :]
            for offset in places:
                i, j = signed(here[offset]), signed(ahead[offset])
                if i and j:
                    count = _count(counts, here[offset], ahead[offset], signed(1), symmetric)
                    pairs += 1
                    most, widest = max(most, count), max(widest, abs(i - j))
                    lowest, highest = min(lowest, i, j), max(highest, i, j)
        start, stop = centre, end
        if pairs == 0:
            continue
        while cells_of_count[most] == 0:
            most -= 1
        while rows[lowest] + columns[lowest] == 0:
            lowest += 1
        while rows[highest] + columns[highest] == 0:
            highest -= 1
        while gaps[widest] == 0:
            widest -= 1
        squares, logs = 0, 0.0
        for times in range(most + 1):
            squares += cells_of_count[times] * times * times
            logs += cells_of_count[times] * c_log_c_of[times]

        out, n = totals[index], float(pairs * (1 + symmetric))
        of_rows = spread(rows[lowest : highest + 1], n)
        of_columns = of_rows if symmetric else spread(columns[lowest : highest + 1], n)
        of_sums = spread(sums[2 * lowest : 2 * highest + 1], float(pairs))
        cells = n, float(most), float(squares), logs
        add_joint_features(out, cells, of_rows, of_columns, of_sums, lowest)
        add_gap_features(out, gaps[: widest + 1], float(pairs), weights)
        out[SLOTS] += 1

        if with_mcc and highest > lowest:
            found = 0
            for level in range(lowest, highest + 1):
                occupied[found] = level
                found += rows[level] + columns[level] != 0
            if found > _SMALL:
                alone = np.empty(found * found)
                _gather(matrix, occupied[:found], symmetric, alone, signed(1))
                dense, no_cells = alone.reshape(found, found), np.empty((0, 3))
                out[Pair.MAXIMAL_CORRELATION] += maximal_correlation(dense, no_cells, len(dense))
                continue
            lane = waiting[found]
            _gather(matrix, occupied[:found], symmetric, stacks[found][lane:], signed(LANES))
            owners[found, lane] = index
            waiting[found] = (lane + 1) % LANES
            if lane + 1 == LANES:
                _add_correlations(stacks[found], found, owners[found], totals)
    for found in range(_SMALL + 1):
        if waiting[found]:
            _add_correlations(stacks[found], found, owners[found][: waiting[found]], totals)


@inlined
def _count(counts: tuple[NDArray[Any], ...], i: int, j: int, sign: int, symmetric: bool) -> int:
    """Count one pair in or out, and give the new count of its cell."""
    matrix, cells_of_count, rows, columns, sums, gaps = counts
    low, high = min(i, j), max(i, j)
    rows[i] += sign
    columns[j] += sign
    sums[i + j] += sign
    gaps[high - low] += sign
    if symmetric:  # the pair and its mirror image lie in two like cells, or both in one
        cell, cells, change = (low, high), 1 + (i != j), sign * (1 + (i == j))
    else:
        cell, cells, change = (i, j), 1, sign
    before = matrix[cell]
    after = matrix[cell] = before + change
    cells_of_count[np.uint32(before)] -= cells
    cells_of_count[np.uint32(after)] += cells
    return int(after)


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
        totals[owners[lane], Pair.MAXIMAL_CORRELATION.value] += correlation
