"""A region's intensities in order, which is all that first-order statistics need."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel


class Histogram(NamedTuple):
    """Ascending values, and how often each occurs. A value may stand more than once."""

    values: NDArray[np.float64]
    counts: NDArray[np.float64]


def histogram(values: NDArray[np.float64]) -> Histogram:
    """Whole numbers in a narrow range are counted, which is far quicker than sorting them."""
    distinct, counts = _count_whole_numbers(values, values.min(), values.max())
    if counts.size:
        return Histogram(distinct, counts)
    return Histogram(np.sort(values), np.ones(values.size))


def level_histogram(levels: NDArray[np.unsignedinteger[Any]]) -> Histogram:
    """The histogram of grey levels, in which each occupied level stands once."""
    counts = np.bincount(levels)
    occupied = counts.nonzero()[0]
    return Histogram(occupied.astype(np.float64), counts[occupied].astype(np.float64))


@kernel
def _count_whole_numbers(
    values: NDArray[np.float64], lowest: float, highest: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gives empty arrays at the first fraction, or if the table would cost more than a sort."""
    nothing = np.empty(0)
    if highest - lowest > 4 * values.size or lowest != np.floor(lowest):
        return nothing, nothing
    table = np.zeros(int(highest - lowest) + 1, dtype=np.uint32)
    for value in values:
        if value != np.floor(value):
            return nothing, nothing
        table[np.uint32(value - lowest)] += np.uint32(1)

    distinct, counts = np.empty(table.size), np.empty(table.size)
    found = 0
    for above in range(table.size):
        distinct[found] = lowest + above
        counts[found] = table[above]
        found += table[above] != 0
    return distinct[:found], counts[:found]
