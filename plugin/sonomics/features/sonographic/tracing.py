"""A contour by marching squares."""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel


@kernel
def trace(cover: NDArray[np.float32], row: int, column: int, points: NDArray[np.complex128]) -> int:
    """Fill `points` clockwise with the places where `cover` is one half, and return their number.

    It starts above an inside cell, and ends there too. The border of `cover` must be outside.
    """
    first_row, first_column = row, column
    down, across = -1, 0  # from the inside cell to its outside neighbour
    for count in range(len(points)):
        inner, outer = cover[row, column], cover[row + down, column + across]
        share = (inner - 0.5) / (inner - outer)
        points[count] = complex(column + share * across, row + share * down)
        if count and row == first_row and column == first_column and down == -1:
            return count + 1
        ahead_row, ahead_column = row + across, column - down
        if cover[ahead_row, ahead_column] <= 0.5:
            down, across = across, -down
        elif cover[ahead_row + down, ahead_column + across] <= 0.5:
            row, column = ahead_row, ahead_column
        else:
            row, column = ahead_row + down, ahead_column + across
            down, across = -across, down
    return len(points)
