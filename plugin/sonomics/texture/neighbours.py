"""What each pixel's neighbours are like: dependences and grey-tone differences.

Both passes take a block of the flat array and add one offset at a time to all of it. Such loops
have no branch and no scattered write, so they vectorise.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, signed
from sonomics.texture.cells import Cells, occupied_cells
from sonomics.texture.lattice import BLOCK, Levels, Positions, next_block

_TURNS = 4


@kernel
def count_dependences(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64], highest: int, tolerance: int
) -> Cells:
    """Pixels by level and dependence: 1 + their neighbours within `tolerance` of their level."""
    table = np.zeros((2 * offsets.size + 2, highest + 1), dtype=np.uint32)
    cells, width = table.ravel(), np.uint32(highest + 1)
    alike = np.empty(min(BLOCK, flat.size), dtype=np.uint16)
    while positions.size:
        start, centre, own, positions = next_block(flat, positions)
        for k in range(centre.size):
            alike[k] = 1
        for offset in offsets:
            behind, ahead = flat[start - offset :], flat[start + offset :]
            if tolerance == 0:  # the usual case, and twice as quick
                for k in range(centre.size):
                    alike[k] += np.uint16(behind[k] == centre[k]) + np.uint16(ahead[k] == centre[k])
            else:
                for k in range(centre.size):
                    least, most = max(centre[k] - tolerance, 1), centre[k] + tolerance
                    alike[k] += (behind[k] >= least) & (behind[k] <= most)
                    alike[k] += (ahead[k] >= least) & (ahead[k] <= most)
        for k in range(own.size):
            at = np.uint32(own[k] - start)
            cells[alike[at] * width + centre[at]] += np.uint32(1)
    return occupied_cells(table)


@kernel
def grey_tone_differences(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64], highest: int, count_lone: bool
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """By level: its pixels, and the sum of their distances from their neighbours' mean level.

    A pixel without neighbours counts, with distance 0, only if `count_lone`.
    """
    pixels = np.zeros(highest + 1, dtype=np.uint32)
    # Pixels in a row tend to share a level. Taking turns at several sums, they need not wait.
    sums = np.zeros((_TURNS, highest + 1))
    # 16-bit sums vectorise twice as widely, and take this many offsets without overflow.
    at_once = 0xFFFF // (2 * highest)
    total = np.empty(min(BLOCK, flat.size), dtype=np.int32)
    part, present = np.empty(total.size, dtype=np.uint16), np.empty(total.size, dtype=np.uint16)
    while positions.size:
        start, centre, own, positions = next_block(flat, positions)
        for k in range(centre.size):
            total[k] = part[k] = present[k] = 0
        for index in range(offsets.size):
            behind, ahead = flat[start - offsets[index] :], flat[start + offsets[index] :]
            for k in range(centre.size):
                part[k] += np.uint16(behind[k] + ahead[k])
                present[k] += np.uint16(behind[k] != 0) + np.uint16(ahead[k] != 0)
            if (index + 1) % at_once == 0 or index + 1 == offsets.size:
                for k in range(centre.size):
                    total[k], part[k] = total[k] + part[k], 0
        for k in range(own.size):
            at = np.uint32(own[k] - start)
            level, around = centre[at], signed(present[at])
            pixels[level] += np.uint32(count_lone | (around != 0))
            sums[k % _TURNS, level] += abs(signed(level) * around - total[at]) / max(around, 1)

    counts, differences = np.empty(highest + 1), np.zeros(highest + 1)
    for each in range(highest + 1):
        counts[each] = pixels[each]
        for turn in range(_TURNS):
            differences[each] += sums[turn, each]
    return counts, differences
