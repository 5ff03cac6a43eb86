"""Grey callipers and text.

A beam is several pixels wide, so even the smallest calcification fades sideways. A bright line or
dot that falls back to its surroundings within one pixel, on its left and on its right, was drawn.
From such pixels a mark is followed along whatever is as bright and thin, such as a cross's bar.
"""

import numpy as np
from numpy.typing import NDArray

REACH = 12
"""How far from a pixel anything that decides it can lie."""

_WIDEST = 3
_FOLLOWED = REACH - 2 * _WIDEST
_LEAST_CONTRAST = 56
_ABOVE_SPECKLE = 4
_ABRUPT = 0.7
"""The share of its height that a stroke gains in one step. A blob of σ = 1 pixel gains half."""


def least_contrast(grey: NDArray[np.uint8]) -> int:
    """The step that a stroke must make: well above nine in ten sideways steps in this tissue."""
    steps = np.abs(np.subtract(grey[::2, 1:], grey[::2, :-1], dtype=np.int16))
    if steps.size == 0:
        return _LEAST_CONTRAST
    usual = int(np.bincount(steps.ravel()).cumsum().searchsorted(0.9 * steps.size))
    return max(_LEAST_CONTRAST, _ABOVE_SPECKLE * usual)


def strokes(grey: NDArray[np.uint8], contrast: int) -> NDArray[np.bool_] | None:
    """The pixels of drawn marks; None if there are none."""
    steps = np.subtract(grey[:, 1:], grey[:, :-1], dtype=np.int16)
    up, down = steps >= contrast, steps <= -contrast
    if not (up.any() and down.any()):
        return None
    drawn = np.zeros(grey.shape, dtype=bool)
    for width in range(1, _WIDEST + 1):
        rows, before = (up[:, :-width] & down[:, width:]).nonzero()
        # Two pixels on the left of each candidate, its own, and two on its right.
        columns = (before[:, None] + np.arange(-1, width + 3)).clip(0, grey.shape[1] - 1)
        across = grey[rows[:, None], columns].astype(np.int16)
        peak = across[:, 2:-2].max(axis=1)
        left = across[:, 2] - across[:, 1] >= _ABRUPT * (peak - across[:, :2].min(axis=1))
        right = across[:, -3] - across[:, -2] >= _ABRUPT * (peak - across[:, -2:].min(axis=1))
        drawn[rows[left & right, None], columns[left & right, 2:-2]] = True
    if not drawn.any():
        return None

    from scipy import ndimage

    height = ndimage.white_tophat(grey, _WIDEST + 2)
    ink = ndimage.maximum_filter(grey * drawn, 2 * _FOLLOWED + 1)
    alike = (height >= contrast // 2) & (grey >= ink.astype(np.int16) - contrast // 2)
    found: NDArray[np.bool_] = ndimage.binary_dilation(drawn, np.ones((3, 3)), _FOLLOWED, alike)
    return found
