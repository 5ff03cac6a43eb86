"""What each pixel's neighbours are like: dependences and grey-tone differences.

Both passes take a block of the flat array and add one offset at a time to all of it. Such loops
have no branch and no scattered write, so they vectorise.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.texture.cells import Cells, occupied_cells
from sonomics.texture.lattice import BLOCK, Levels, Positions


@kernel
def count_dependences(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64], highest: int, tolerance: int
) -> Cells:
    """Pixels by level and dependence: 1 + their neighbours within `tolerance` of their level."""
    table = np.zeros((2 * offsets.size + 2, highest + 1), dtype=np.uint32)
    alike = np.empty(BLOCK, dtype=np.uint16)
    least = np.empty(BLOCK, dtype=np.uint16)
    width = np.empty(BLOCK, dtype=np.uint16)
    done = 0
    while done < positions.size:
        start = np.int64(positions[done])
        centre = flat[start : min(start + BLOCK, positions[-1] + 1)]
        for k in range(centre.size):
            alike[k] = 1
            least[k] = max(centre[k] - tolerance, 1)
            width[k] = centre[k] + tolerance - least[k]
        for offset in offsets:
            behind, ahead = flat[start - offset :], flat[start + offset :]
            for k in range(centre.size):  # a level below `least` wraps round to a large number
                alike[k] += np.uint16(np.uint16(behind[k] - least[k]) <= width[k])
                alike[k] += np.uint16(np.uint16(ahead[k] - least[k]) <= width[k])
        for position in positions[done:]:
            at = np.uint32(position - start)
            if at >= BLOCK:
                break
            table[alike[at], centre[at]] += np.uint32(1)
            done += 1
    return occupied_cells(table)


@kernel
def grey_tone_differences(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64], highest: int, count_lone: bool
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """By level: its pixels, and the sum of their distances from their neighbours' mean level.

    A pixel without neighbours counts, with distance 0, only if `count_lone`.
    """
    pixels = np.zeros(highest + 1)
    differences = np.zeros(highest + 1)
    total = np.empty(BLOCK, dtype=np.int32)
    present = np.empty(BLOCK, dtype=np.int16)
    done = 0
    while done < positions.size:
        start = np.int64(positions[done])
        centre = flat[start : min(start + BLOCK, positions[-1] + 1)]
        for k in range(centre.size):
            total[k] = present[k] = 0
        for offset in offsets:
            behind, ahead = flat[start - offset :], flat[start + offset :]
            for k in range(centre.size):
                total[k] += np.uint16(behind[k] + ahead[k])
                present[k] += np.int16(behind[k] != 0) + np.int16(ahead[k] != 0)
        for position in positions[done:]:
            at = np.uint32(position - start)
            if at >= BLOCK:
                break
            level = centre[at]
            if present[at]:
                pixels[level] += 1
                differences[level] += abs(level - total[at] / present[at])
            elif count_lone:
                pixels[level] += 1
            done += 1
    return pixels, differences
