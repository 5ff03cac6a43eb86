"""Grey callipers and text.

A beam is several pixels wide, so even the smallest calcification fades sideways. A bright line or
dot that falls back to its surroundings within one pixel, on its left and on its right, was drawn.
From such pixels a mark is followed along whatever is as bright and thin, such as a cross's bar.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, signed

REACH = 12
"""How far from a pixel anything that decides it can lie."""

_WIDEST = 3
_FOLLOWED = REACH - 2 * _WIDEST
_BORDER = _FOLLOWED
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
    # The border repeats the edge, so that no window has to check where it is.
    padded = np.pad(grey, _BORDER, "edge")
    reached = np.zeros(padded.shape, dtype=np.uint8)
    if not _find(padded, contrast, reached):
        return None
    return reached[_BORDER:-_BORDER, _BORDER:-_BORDER] > 0


@kernel
def _find(grey: NDArray[np.uint8], contrast: int, reached: NDArray[np.uint8]) -> int:
    """Sets `reached` to 1 where a stroke is abrupt, and to 1 more with each step along the mark."""
    height, width = grey.shape
    queue = np.empty(grey.size, dtype=np.int32)
    found = 0
    for row in range(_BORDER, height - _BORDER):
        line = grey[row]
        for first in range(_BORDER, width - _BORDER):
            if signed(line[first]) - signed(line[first - 1]) >= contrast:
                for column in range(first, first + _stroke_width(line, first, contrast)):
                    if not reached[row, column]:
                        reached[row, column], queue[found] = 1, row * width + column
                        found += 1
    done = 0
    while done < found:
        y, x = queue[done] // width, queue[done] % width
        done += 1
        if reached[y, x] > _FOLLOWED:
            break
        for row in range(max(y - 1, _BORDER), min(y + 2, height - _BORDER)):
            for column in range(max(x - 1, _BORDER), min(x + 2, width - _BORDER)):
                if not reached[row, column] and _is_ink(grey, reached, row, column, contrast // 2):
                    reached[row, column], queue[found] = reached[y, x] + 1, row * width + column
                    found += 1
    return found


@inlined
def _stroke_width(line: NDArray[np.uint8], first: int, contrast: int) -> int:
    """Of the stroke that starts with a step up at `first`; 0 if it is not abrupt on both sides."""
    rise, left = (
        signed(line[first]) - signed(line[first - 1]),
        min(line[first - 2], line[first - 1]),
    )
    width, peak = 0, 0.0
    for last in range(first, first + _WIDEST):
        peak = max(peak, float(line[last]))
        fall, right = (
            signed(line[last]) - signed(line[last + 1]),
            min(line[last + 1], line[last + 2]),
        )
        if fall >= max(contrast, _ABRUPT * (peak - right)) and rise >= _ABRUPT * (peak - left):
            width = last - first + 1
    return width


@inlined
def _is_ink(
    grey: NDArray[np.uint8], reached: NDArray[np.uint8], row: int, column: int, slack: int
) -> bool:
    """As bright as the strokes nearby, and thin: every square around it has a darker pixel."""
    own = signed(grey[row, column])
    for y in range(row - _FOLLOWED, row + _FOLLOWED + 1):
        for x in range(column - _FOLLOWED, column + _FOLLOWED + 1):
            if reached[y, x] == 1 and signed(grey[y, x]) - slack > own:
                return False
    side = _WIDEST + 2
    for top in range(row - side + 1, row + 1):
        for left in range(column - side + 1, column + 1):
            darkest = own
            for y in range(top, top + side):
                for x in range(left, left + side):
                    darkest = min(darkest, signed(grey[y, x]))
            if own - darkest < slack:
                return False
    return True
