"""Run-length matrices."""

import numpy as np

from sonomics.compiled import kernel
from sonomics.texture.cells import Cells, occupied_cells
from sonomics.texture.lattice import Levels, Positions


@kernel
def count_runs(
    flat: Levels, positions: Positions, offset: int, highest: int, longest: int
) -> Cells:
    """The runs along an offset, by length and level. None is longer than `longest`.

    Each pixel takes the length so far from the one before it. Counting those gives the runs of at
    least each length, and their differences the runs of exactly it, so no loop seeks a run's end.
    """
    first = positions[0]
    here, before = flat[first : positions[-1] + 1], flat[first - offset :]
    so_far_before = np.zeros(here.size + offset, dtype=np.uint16)
    so_far = so_far_before[offset:]
    if offset == 1:  # each length needs the last, so carry it in a register
        length = np.uint16(0)
        for k in range(here.size):
            length = so_far[k] = np.uint16(length * (before[k] == here[k]) + 1)
    else:
        for k in range(here.size):
            so_far[k] = so_far_before[k] * (before[k] == here[k]) + 1

    table = np.zeros((longest + 2, highest + 1), dtype=np.uint32)
    for position in positions:
        at = np.uint32(position - first)
        table[so_far[at], here[at]] += np.uint32(1)

    length_found, longer = 0, True
    while longer:
        length_found += 1
        longer = False
        for each in range(highest + 1):
            longer |= table[length_found + 1, each] != 0
            table[length_found, each] -= table[length_found + 1, each]
    return occupied_cells(table[: length_found + 1])
