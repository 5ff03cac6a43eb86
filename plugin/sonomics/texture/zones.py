"""Zones: the connected patches of one grey level."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.texture.lattice import BLOCK, Lattice, Levels, Positions, directions

_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(2**13)], dtype=np.int8)


class Zones(NamedTuple):
    """Zones are numbered in the order of their first pixels."""

    of_pixel: NDArray[np.uint32]
    level: Levels
    size: NDArray[np.uint32]


def find_zones(flat: Levels, lattice: Lattice, *, in_plane: bool = False) -> Zones:
    """Pixels that touch, also by a corner, and have one level are one zone."""
    ndim = len(lattice.shape)
    offsets = lattice.offsets(directions(ndim, in_plane=in_plane))
    alike = alike_before(flat, lattice.positions, offsets)
    return Zones(*join_alike(flat, lattice.positions, alike, offsets, apart_sets(ndim, in_plane)))


@cache
def apart_sets(ndim: int, in_plane: bool) -> NDArray[np.int64]:
    """For each earlier neighbour, the bit set of the others that it does not touch."""
    steps = directions(ndim, in_plane=in_plane)
    apart: NDArray[np.int64] = np.abs(steps[:, None] - steps).max(axis=2) > 1
    return apart @ 2 ** np.arange(len(steps), dtype=np.int64)


@kernel
def alike_before(
    flat: Levels, positions: Positions, offsets: NDArray[np.int64]
) -> NDArray[np.uint16]:
    """For each pixel, the bit set of its earlier neighbours that have its level."""
    alike = np.zeros(flat.size, dtype=np.uint16)
    end = positions[-1] + 1
    for start in range(positions[0], end, BLOCK):
        centre = flat[start : min(start + BLOCK, end)]
        bits = alike[start:]
        for index in range(offsets.size):
            neighbour = flat[start - offsets[index] :]
            bit = np.uint16(1 << index)
            for k in range(centre.size):
                bits[k] |= bit if neighbour[k] == centre[k] else np.uint16(0)
    return alike


@kernel
def join_alike(
    flat: Levels,
    positions: Positions,
    alike: NDArray[np.uint16],
    offsets: NDArray[np.int64],
    apart: NDArray[np.int64],
) -> tuple[NDArray[np.uint32], Levels, NDArray[np.uint32]]:
    """Union-find. Alike neighbours that touch are joined already, so one of them is enough."""
    label_at = np.empty(flat.size, dtype=np.uint32)
    parent = np.empty(positions.size, dtype=np.uint32)
    level = np.empty(positions.size, dtype=np.uint16)
    labels = 0
    for position in positions:
        bits = np.int64(alike[position])
        if bits == 0:
            label_at[position] = parent[labels] = labels
            level[labels] = flat[position]
            labels += 1
            continue
        index = np.uint8(_LOWEST_BIT[bits])
        label = label_at[np.uint32(position - offsets[index])]
        bits &= apart[index]
        while bits:
            index = np.uint8(_LOWEST_BIT[bits])
            bits &= apart[index]
            other = label_at[np.uint32(position - offsets[index])]
            while label != other:  # Rem's algorithm: climb both trees, and splice on the way
                if parent[label] < parent[other]:
                    label, other = other, label
                above = parent[label]
                parent[label] = parent[other]
                label = other if above == label else above
        label_at[position] = label

    zones = 0
    for each in range(labels):  # a parent precedes its children, so it has its zone by now
        if parent[each] == each:
            parent[each] = zones
            level[zones] = level[each]
            zones += 1
        else:
            parent[each] = parent[parent[each]]
    of_pixel = np.empty(positions.size, dtype=np.uint32)
    size = np.zeros(zones, dtype=np.uint32)
    for k in range(positions.size):
        zone = parent[label_at[positions[k]]]
        of_pixel[k] = zone
        size[zone] += np.uint32(1)
    return of_pixel, level[:zones], size
