"""How deep pixels and zones lie in an outline, in steps along the axes: 1 on its border."""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.texture.lattice import Lattice, Positions


def depths(lattice: Lattice, *, in_plane: bool) -> NDArray[np.uint32]:
    """For each pixel of the lattice's box and border, its city-block distance from the outside."""
    flat = np.zeros(lattice.size, dtype=np.uint32)
    _two_sweeps(flat, lattice.positions, lattice.strides[1 if in_plane else 0 :])
    return flat.reshape(lattice.shape)


@kernel
def _two_sweeps(flat: NDArray[np.uint32], positions: Positions, strides: NDArray[np.int64]) -> None:
    """The shortest way out can take all its forward steps first, so two sweeps find it."""
    across, down = strides[0], strides[-2]  # the same in a plane
    for at in positions:
        beside = min(flat[np.uint32(at - across)], flat[np.uint32(at - down)])
        flat[at] = min(beside, flat[np.uint32(at - 1)]) + 1
    for at in positions[::-1]:
        beside = min(flat[np.uint32(at + across)], flat[np.uint32(at + down)])
        flat[at] = min(flat[at], min(beside, flat[np.uint32(at + 1)]) + 1)
