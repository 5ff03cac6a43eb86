"""The window around each pixel of a region, and the loop that takes a kernel through them all."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features import Sample
from sonomics.texture.lattice import Lattice, Steps

Offsets = NDArray[np.int64]
"""Places in a lattice's flat array, or steps from one to another."""
Totals = NDArray[np.float64]
"""A row per window: each feature's sum over its directions and slices, and last their number."""

_FEWEST_PER_BATCH = 2048
_MOST_BATCHES = 256


class Sweep(NamedTuple):
    """How one family is computed in windows."""

    slots: int
    add: Callable[[Offsets, Totals], None]
    """Adds the features of the windows with these centres, which ascend, to their totals."""
    per_slice: bool = False
    """`add` looks at one slice of each window, and is called for every slice."""


class Windows:
    """`sample` holds the pixels that count, and `is_centre` says which of them get a window."""

    def __init__(self, sample: Sample, is_centre: NDArray[np.bool_]) -> None:
        self.sample = sample
        self.radius = sample.settings.maps.radius
        self.lattice: Lattice = sample.footprint.lattice(self.radius, sample.first_axis)
        self.centres: Offsets = self.lattice.positions[is_centre].astype(np.int64)

    def radii(self, *, per_slice: bool = False) -> NDArray[np.int64]:
        """How far a window, or one slice of it, reaches along each axis."""
        radii = np.full(self.sample.ndim, self.radius, dtype=np.int64)
        if per_slice or self.sample.in_plane:
            radii[0] = 0
        return radii

    def columns(self, first: NDArray[np.int64], last: NDArray[np.int64]) -> tuple[Offsets, int]:
        """A box around a centre, as the offsets of its first column and the number of columns."""
        shape = np.maximum(last - first + 1, 0)
        return self.lattice.offsets(box_steps(first, (*shape[:-1], 1))), int(shape[-1])

    def run(self, sweep: Sweep, slots: NDArray[np.intp], pool: Executor) -> NDArray[np.float64]:
        """A row for each of these slots, with a value per centre; NaN where a window has none."""
        depth = int(self.radii()[0]) if sweep.per_slice else 0
        values = np.empty((slots.size, self.centres.size))
        # A batch starts its sums afresh, so its size must not follow the number of threads.
        size = max(_FEWEST_PER_BATCH, self.centres.size // _MOST_BATCHES)

        def fill(start: int) -> None:
            centres = self.centres[start : start + size]
            totals = np.zeros((centres.size, sweep.slots + 1))
            for plane in range(-depth, depth + 1):
                sweep.add(centres + plane * self.lattice.strides[0], totals)
            _write_means(totals, slots, values, start)

        list(pool.map(fill, range(0, self.centres.size, size)))
        return values


@kernel
def _write_means(
    totals: Totals, slots: NDArray[np.intp], values: NDArray[np.float64], start: int
) -> None:
    for block in range(0, len(totals), 64):  # turned a block at a time, which stays in the cache
        rows = totals[block : block + 64]
        for row, slot in enumerate(slots):
            means = values[row, start + block :]
            for k in range(len(rows)):
                means[k] = rows[k, slot] / rows[k, -1]


def box_steps(first: NDArray[np.int64], shape: tuple[int, ...]) -> Steps:
    """The step to each pixel of a box, in array order."""
    steps: Steps = np.indices(shape).reshape(len(shape), -1).T + first
    return steps
