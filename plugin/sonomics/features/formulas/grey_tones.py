"""The formulas over a neighbourhood grey-tone difference matrix."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel


class Tone(IntEnum):
    COARSENESS = 0
    CONTRAST = auto()
    BUSYNESS = auto()
    COMPLEXITY = auto()
    STRENGTH = auto()


SLOTS = len(Tone)
FLAT_COARSENESS = 1e6
"""Stands for the infinite coarseness of a flat region, in IBSI and PyRadiomics alike."""


@kernel
def grey_tone_features(
    pixels: NDArray[np.float64], differences: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Every `Tone` feature, from the pixel count and the summed difference of each level."""
    occupied = np.empty(pixels.size, dtype=np.uint16)
    levels = 0
    n = total = weighted = 0.0
    for level in range(pixels.size):
        occupied[levels] = level
        levels += pixels[level] != 0
        n += pixels[level]
        total += differences[level]
        weighted += pixels[level] * differences[level]
    weighted /= n

    # Each sum is over ordered pairs of levels and is symmetric, so it is twice that over i < j.
    contrast = busyness = complexity = strength = 0.0
    for a in range(levels):
        i = occupied[a]
        for j in occupied[a + 1 : levels]:
            gap = float(j - i)
            both = pixels[i] + pixels[j]
            contrast += pixels[i] * pixels[j] * gap * gap
            busyness += abs(i * pixels[i] - j * pixels[j])
            complexity += gap * (pixels[i] * differences[i] + pixels[j] * differences[j]) / both
            strength += both * gap * gap

    out = np.zeros(SLOTS)
    out[Tone.COARSENESS] = 1 / weighted if weighted else FLAT_COARSENESS
    out[Tone.COMPLEXITY] = 2 * complexity / n
    if levels > 1:
        out[Tone.CONTRAST] = 2 * contrast / (n * n) / (levels * (levels - 1)) * total / n
    if busyness:
        out[Tone.BUSYNESS] = weighted / (2 * busyness / n)
    if total:
        out[Tone.STRENGTH] = 2 * strength / n / total
    return out
