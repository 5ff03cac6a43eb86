"""The shape of a 2D region. Its outline joins the midpoints between inside and outside pixels."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel


class Outline(IntEnum):
    AREA = 0
    PIXEL_AREA = auto()
    PERIMETER = auto()
    PERIMETER_PER_AREA = auto()
    SPHERICITY = auto()
    DISPROPORTION = auto()
    DIAMETER = auto()
    MAJOR_AXIS = auto()
    MINOR_AXIS = auto()
    ELONGATION = auto()


SLOTS = len(Outline)


@kernel
def outline_features(
    padded: NDArray[np.uint8], row_spacing: float, column_spacing: float
) -> NDArray[np.float64]:
    """Every `Outline` feature of a 0/1 mask with a border of zeros."""
    out = np.empty(SLOTS)
    pixels, major, minor = _principal_variances(padded, row_spacing, column_spacing)
    out[Outline.PIXEL_AREA] = pixels * row_spacing * column_spacing
    out[Outline.MAJOR_AXIS] = 4 * np.sqrt(major)
    out[Outline.MINOR_AXIS] = 4 * np.sqrt(minor)
    out[Outline.ELONGATION] = np.sqrt(minor / major)

    # Marching squares. Each 2×2 cell cuts off corners, or is halved. A cut corner takes an eighth
    # of a pixel from the area, or adds one where it is the outside that is cut off.
    convex = concave = level = upright = 0
    for row in range(padded.shape[0] - 1):
        top, bottom = padded[row], padded[row + 1]
        for column in range(top.size - 1):
            a, b, c, d = top[column], top[column + 1], bottom[column], bottom[column + 1]
            inside = a + b + c + d
            halved = inside == 2
            convex += (inside == 1) + 2 * (halved & (a == d))
            concave += inside == 3
            level += halved & (a == b)
            upright += halved & (a == c)
    area = (pixels - (convex - concave) / 8) * row_spacing * column_spacing
    corner = np.hypot(row_spacing, column_spacing) / 2
    perimeter = (convex + concave) * corner + level * column_spacing + upright * row_spacing
    out[Outline.AREA] = area
    out[Outline.PERIMETER] = perimeter
    out[Outline.PERIMETER_PER_AREA] = perimeter / area
    out[Outline.SPHERICITY] = 2 * np.sqrt(np.pi * area) / perimeter
    out[Outline.DISPROPORTION] = 1 / out[Outline.SPHERICITY]
    out[Outline.DIAMETER] = _diameter(padded, row_spacing, column_spacing)
    return out


@kernel
def _principal_variances(
    mask: NDArray[np.uint8], row_spacing: float, column_spacing: float
) -> tuple[float, float, float]:
    """The pixel count, and the two eigenvalues of the covariance of the pixel centres."""
    n = r = c = rr = rc = cc = 0
    for row in range(mask.shape[0]):
        count = total = squares = 0
        for column in range(mask.shape[1]):
            inside = 1 if mask[row, column] else 0
            count += inside
            total += inside * column
            squares += inside * column * column
        n += count
        r += count * row
        rr += count * row * row
        c += total
        rc += total * row
        cc += squares
    down = (rr - r * (r / n)) / n * row_spacing * row_spacing
    across = (cc - c * (c / n)) / n * column_spacing * column_spacing
    both = (rc - r * (c / n)) / n * row_spacing * column_spacing
    half_gap = np.hypot((down - across) / 2, both)
    return n, (down + across) / 2 + half_gap, max((down + across) / 2 - half_gap, 0.0)


@kernel
def _diameter(mask: NDArray[np.uint8], row_spacing: float, column_spacing: float) -> float:
    """The farthest points of the outline belong to the first pixel of a row and the last of one."""
    rows, firsts, lasts = np.empty(len(mask)), np.empty(len(mask)), np.empty(len(mask))
    found = 0
    for row in range(len(mask)):
        first, last = 0, mask.shape[1] - 1
        while first <= last and not mask[row, first]:
            first += 1
        while first <= last and not mask[row, last]:
            last -= 1
        rows[found], firsts[found], lasts[found] = row, first, last
        found += first <= last

    farthest = 0.0
    for a in range(found):
        for b in range(a + 1):
            down = (rows[a] - rows[b]) * row_spacing
            across = max(lasts[a] - firsts[b], lasts[b] - firsts[a]) * column_spacing
            # The outline lies half a pixel beyond each centre, along one axis or the other.
            taller, wider = down + row_spacing, across + column_spacing
            farthest = max(farthest, max(taller**2 + across**2, down**2 + wider**2))
    return farthest**0.5  # type: ignore[no-any-return]
