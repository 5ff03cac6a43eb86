"""The formulas over a level × size matrix. A size is a run's length, a zone's area, and so on."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features.formulas.entropy import c_log_c, entropy_bits
from sonomics.texture.cells import Cells


class Size(IntEnum):
    SMALL = 0
    LARGE = auto()
    LOW = auto()
    HIGH = auto()
    SMALL_LOW = auto()
    SMALL_HIGH = auto()
    LARGE_LOW = auto()
    LARGE_HIGH = auto()
    LEVEL_NON_UNIFORMITY = auto()
    LEVEL_NON_UNIFORMITY_NORMALISED = auto()
    SIZE_NON_UNIFORMITY = auto()
    SIZE_NON_UNIFORMITY_NORMALISED = auto()
    LEVEL_VARIANCE = auto()
    SIZE_VARIANCE = auto()
    PERCENTAGE = auto()
    ENTROPY = auto()
    ENERGY = auto()


SLOTS = len(Size)


@kernel
def size_features(cells: Cells, highest: int, pixels: float) -> NDArray[np.float64]:
    """Every `Size` feature of a matrix that covers this many pixels."""
    out = np.zeros(SLOTS)
    by_level = np.zeros(highest + 1)
    total = level_sum = size_sum = of_size = size_squares = logs = 0.0
    for k in range(len(cells)):
        size, level, count = cells[k, 0], cells[k, 1], cells[k, 2]
        large, high = size * size, level * level
        small, low = 1 / large, 1 / high
        out[Size.SMALL] += count * small
        out[Size.LARGE] += count * large
        out[Size.LOW] += count * low
        out[Size.HIGH] += count * high
        out[Size.SMALL_LOW] += count * small * low
        out[Size.SMALL_HIGH] += count * small * high
        out[Size.LARGE_LOW] += count * large * low
        out[Size.LARGE_HIGH] += count * large * high
        out[Size.ENERGY] += count * count
        total += count
        level_sum += count * level
        size_sum += count * size
        logs += c_log_c(count)
        by_level[np.uint32(level)] += count
        of_size += count
        if k + 1 == len(cells) or cells[k + 1, 0] != size:
            size_squares += of_size * of_size
            of_size = 0.0

    level_mean, size_mean = level_sum / total, size_sum / total
    for k in range(len(cells)):
        size, level, count = cells[k, 0], cells[k, 1], cells[k, 2]
        out[Size.LEVEL_VARIANCE] += count * (level - level_mean) * (level - level_mean)
        out[Size.SIZE_VARIANCE] += count * (size - size_mean) * (size - size_mean)
    for count in by_level:
        out[Size.LEVEL_NON_UNIFORMITY] += count * count
    out[Size.SIZE_NON_UNIFORMITY] = size_squares
    for slot in range(SLOTS):
        out[slot] /= total

    out[Size.LEVEL_NON_UNIFORMITY_NORMALISED] = out[Size.LEVEL_NON_UNIFORMITY] / total
    out[Size.SIZE_NON_UNIFORMITY_NORMALISED] = out[Size.SIZE_NON_UNIFORMITY] / total
    out[Size.ENERGY] /= total
    out[Size.PERCENTAGE] = total / pixels
    out[Size.ENTROPY] = entropy_bits(logs, total)
    return out
