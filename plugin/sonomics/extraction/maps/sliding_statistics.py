"""First-order statistics in a sliding window.

Each pixel is replaced by the rank of its value. As the window moves, one column of ranks is counted
in and one out. A bit per rank, and a bit per word of those, lead to the occupied ranks in order, so
no window is ever sorted.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, signed
from sonomics.extraction.maps.windows import Offsets, Sweep, Totals, Windows
from sonomics.features.formulas.statistics import SLOTS, statistics
from sonomics.imaging.discretise import assign_levels
from sonomics.texture.lattice import Levels

# A de Bruijn number: its top six bits differ under every shift.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_SHIFT_OF = np.argsort([(_DE_BRUIJN << shift) >> 58 & 63 for shift in range(64)])


def statistics_sweep(
    windows: Windows,
    values: NDArray[Any],
    edges: NDArray[np.float64],
    shift: float,
    pixel_size: float,
) -> Sweep:
    """For a value per pixel of the sample, in bins with these lower edges."""
    distinct, rank = np.unique(values, return_inverse=True)
    value_of = np.concatenate([distinct[:1], distinct], dtype=np.float64)  # rank 0 is "outside"
    level_of = assign_levels(value_of, edges)
    ranks = np.zeros(windows.lattice.size, dtype=np.uint32)
    ranks[windows.lattice.positions] = rank + 1
    column, width = windows.columns(-windows.radii(), windows.radii())

    def add(centres: Offsets, totals: Totals) -> None:
        slide_ranks(ranks, value_of, level_of, centres, column, width, shift, pixel_size, totals)

    return Sweep(SLOTS, add)


@kernel
def slide_ranks(
    ranks: NDArray[np.uint32],
    value_of: NDArray[np.float64],
    level_of: Levels,
    centres: Offsets,
    column: Offsets,
    width: int,
    shift: float,
    pixel_size: float,
    totals: Totals,
) -> None:
    held = np.zeros(value_of.size, dtype=np.int32)
    seen = np.zeros(value_of.size // 64 + 1, dtype=np.int64)
    seen_words = np.zeros(seen.size // 64 + 1, dtype=np.int64)
    occupied = np.empty(column.size * width + 1, dtype=np.uint32)
    values, counts = np.empty(occupied.size), np.empty(occupied.size)
    binned = np.empty(occupied.size)
    start = stop = 0
    for index, centre in enumerate(centres):
        for leaving in range(start, min(stop, centre)):
            for offset in column:
                held[ranks[np.uint64(leaving + offset)]] -= 1
        for entering in range(max(stop, centre), centre + width):
            for offset in column:
                rank = ranks[np.uint64(entering + offset)]
                held[rank] += 1
                seen[rank >> 6] |= 1 << (rank & 63)
                seen_words[rank >> 12] |= 1 << (rank >> 6 & 63)
        start, stop = centre, centre + width

        found = _list_occupied(held, seen, seen_words, occupied)
        bins = level = 0
        in_bin = 0.0
        for k in range(found):
            rank = occupied[k]
            values[k], counts[k] = value_of[rank], held[rank]
            is_new = level_of[rank] != level
            level = level_of[rank]
            bins += is_new
            in_bin = binned[bins - 1] = in_bin * (not is_new) + held[rank]
        features = statistics(values[:found], counts[:found], binned[:bins], shift, pixel_size)
        for slot in range(SLOTS):
            totals[index, slot] = features[slot]
        totals[index, SLOTS] = 1


@kernel
def _list_occupied(
    held: NDArray[np.int32],
    seen: NDArray[np.int64],
    seen_words: NDArray[np.int64],
    occupied: NDArray[np.uint32],
) -> int:
    """List the ranks that the window holds, and count them. Bits of the others are cleared."""
    found = 0
    for group in range(seen_words.size):
        words = seen_words[group]
        while words:
            word = 64 * group + _lowest_bit(words)
            words &= words - 1
            bits, kept = seen[word], 0
            while bits:
                bit = _lowest_bit(bits)
                bits &= bits - 1
                rank = occupied[np.uint32(found)] = np.uint32(64 * word + bit)
                is_held = signed((held[rank] != 0) & (rank != 0))
                kept |= is_held << bit
                found += is_held
            seen[word] = kept
            seen_words[group] ^= signed(kept == 0) << (word & 63)
    return found


@kernel
def _lowest_bit(bits: int) -> int:
    return int(_SHIFT_OF[(bits & -bits) * _DE_BRUIJN >> 58 & 63])
