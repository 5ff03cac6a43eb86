"""Zones: the connected patches of one grey level."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.texture.lattice import BLOCK, Lattice, Levels, Positions, directions

_FIRST_BIT = np.frexp(np.arange(2**13) & -np.arange(2**13))[1].astype(np.uint8)
"""The lowest bit of each set of neighbours, counted from 1."""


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
def apart_sets(ndim: int, in_plane: bool) -> NDArray[np.uint16]:
    """For each bit set of alike earlier neighbours, those that are not connected with its first."""
    steps = directions(ndim, in_plane=in_plane)
    touching = (np.abs(steps[:, None] - steps).max(axis=2) <= 1) @ 2 ** np.arange(len(steps))
    sets = np.arange(2 ** len(steps))
    within_reach = np.zeros_like(sets)
    for bit, others in enumerate(touching):
        within_reach |= others * (sets >> bit & 1)
    connected = sets & -sets
    for _ in steps:
        connected = sets & within_reach[connected]
    apart: NDArray[np.uint16] = (sets & ~connected).astype(np.uint16)
    return apart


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
    apart: NDArray[np.uint16],
) -> tuple[NDArray[np.uint32], Levels, NDArray[np.uint32]]:
    """Union-find. Alike neighbours that touch are joined already, so one of them is enough.

    Most pixels simply take their first alike neighbour's label, which needs no branch. The few
    that join two labels are noted, and dealt with afterwards.
    """
    back = np.zeros(offsets.size + 1, dtype=np.uint32)  # by `_FIRST_BIT`; the pixel itself for none
    for index in range(offsets.size):
        back[index + 1] = offsets[index]
    label_at = np.empty(flat.size, dtype=np.uint32)
    level = np.empty(positions.size + 1, dtype=np.uint16)
    joints = np.empty(positions.size + 1, dtype=np.uint32)
    labels = waiting = 0
    for k in range(positions.size):
        position = positions[k]
        bits = alike[position]
        label_at[position] = labels
        label_at[position] = label_at[np.uint32(position - back[_FIRST_BIT[bits]])]
        level[np.uint32(labels)], joints[np.uint32(waiting)] = flat[position], position
        labels += bits == 0
        waiting += apart[bits] != 0

    parent = np.empty(labels, dtype=np.uint32)
    for each in range(labels):
        parent[each] = each
    for position in joints[:waiting]:
        bits = apart[alike[position]]
        while bits:
            label = parent[label_at[position]]
            other = parent[label_at[np.uint32(position - back[_FIRST_BIT[bits]])]]
            bits = apart[bits]
            while label != other:  # Rem's algorithm: climb both trees, and splice on the way
                if parent[label] < parent[other]:
                    label, other = other, label
                above = parent[label]
                parent[label] = parent[other]
                label = other if above == label else above

    zones = 0
    for each in range(labels):  # a parent precedes its children, so it has its zone by now
        above = parent[each]
        parent[each], level[zones] = zones, level[each]
        parent[each] = parent[above]
        zones += above == each
    of_pixel = np.empty(positions.size, dtype=np.uint32)
    size = np.zeros(zones, dtype=np.uint32)
    for k in range(positions.size):
        zone = parent[label_at[positions[k]]]
        of_pixel[k] = zone
        size[zone] += np.uint32(1)
    return of_pixel, level[:zones], size
