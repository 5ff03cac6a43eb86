"""One step of the decimated Haar transform, as the published methods define it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BANDS = ("LL", "LH", "HL", "HH")

_SIGNS = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]) / 4


def corners(plane: NDArray[Any]) -> NDArray[Any]:
    """The four pixels of each 2×2 block, stacked. An odd last row or column is dropped."""
    rows, columns = plane.shape[0] // 2, plane.shape[1] // 2
    blocks = plane[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
    return blocks.transpose(1, 3, 0, 2).reshape(4, rows, columns)


def haar_step(plane: NDArray[Any]) -> NDArray[np.float64]:
    """The four `BANDS`, stacked, each half as high and wide as the plane."""
    blocks = corners(plane)
    bands: NDArray[np.float64] = _SIGNS @ blocks.reshape(4, blocks[0].size)
    return bands.reshape(blocks.shape)
