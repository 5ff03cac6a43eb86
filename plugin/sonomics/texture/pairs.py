"""Co-occurrence matrices."""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.texture.lattice import Levels, Positions


@kernel
def count_pairs(
    flat: Levels, positions: Positions, offset: int, lowest: int, highest: int, symmetric: bool
) -> NDArray[np.float64]:
    """How often each level has each other level at the offset. Row 0 stands for `lowest`."""
    # Column 0 takes the neighbours that lie outside, which is cheaper than testing for them.
    counts = np.zeros((highest + 1, highest + 1), dtype=np.uint32)
    ahead = flat[offset:]
    for position in positions:
        counts[flat[position], ahead[position]] += np.uint32(1)

    span = highest - lowest + 1
    used = counts[lowest:, lowest:]
    matrix = np.empty((span, span))
    for i in range(span):
        for j in range(span):
            matrix[i, j] = used[i, j] + used[j, i] if symmetric else used[i, j]
    return matrix
