"""Matrices that are counted afresh in each window, by the kernels that count a region.

A window's edge cuts runs, zones and neighbourhoods, so a step changes more than one column of them.
Each window is copied to a small lattice of its own, with its levels lowered to start at 1, which
keeps the tables as small as its range.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel, signed
from sonomics.extraction.maps.windows import Offsets, Totals
from sonomics.features.formulas.cooccurrence import Pair, pair_features
from sonomics.features.formulas.grey_tones import grey_tone_features
from sonomics.features.formulas.maximal_correlation import maximal_correlation
from sonomics.features.formulas.sizes import size_features
from sonomics.texture.along import count_runs
from sonomics.texture.cells import Cells, occupied_cells
from sonomics.texture.lattice import Levels, Positions
from sonomics.texture.neighbours import count_dependences, grey_tone_differences
from sonomics.texture.zones import alike_before, join_alike


class Patch(NamedTuple):
    """Where a window's pixels come from, and where they go."""

    flat: Levels
    sources: Offsets
    """Of each pixel from the centre, in `flat`."""
    places: Positions
    """Of each pixel in the small lattice."""
    size: int
    offsets: Offsets
    """Of each direction in the small lattice."""


@kernel
def _cut(patch: Patch, centre: int) -> tuple[Levels, Positions, int, int]:
    """A window's levels and positions, by how much the levels are lowered, and their highest."""
    levels = np.zeros(patch.size, dtype=np.uint16)
    positions = np.empty(patch.places.size, dtype=np.uint32)
    flat, sources, places = patch.flat, patch.sources, patch.places
    found, below, highest = 0, 2**16 - 1, 0
    for k in range(places.size):
        level = levels[places[k]] = flat[np.uint64(centre + sources[k])]
        positions[found] = places[k]
        found += level != 0
        below = min(below, signed(np.uint16(level - 1)))  # "outside" wraps round
        highest = max(highest, signed(level))
    for k in range(found):
        levels[positions[k]] -= below
    return levels, positions[:found], below, highest - below


@kernel
def are_flat(patch: Patch, centres: Offsets) -> NDArray[np.bool_]:
    """Whether each window holds just one level."""
    flat = np.empty(centres.size, dtype=np.bool_)
    for index, centre in enumerate(centres):
        flat[index] = _cut(patch, centre)[3] == 1
    return flat


@kernel
def _add(row: NDArray[np.float64], features: NDArray[np.float64]) -> None:
    for slot in range(features.size):
        row[slot] += features[slot]
    row[-1] += 1


@kernel
def _add_sizes(
    row: NDArray[np.float64], cells: Cells, below: int, span: int, pixels: float
) -> None:
    for k in range(len(cells)):
        cells[k, 1] += below
    _add(row, size_features(cells, below + span, pixels))


@kernel
def add_merged_pairs(
    patch: Patch,
    centres: Offsets,
    weights: NDArray[np.float64],
    top: int,
    symmetric: bool,
    with_mcc: bool,
    totals: Totals,
) -> None:
    """Weighted counts would not cancel exactly as a window slides."""
    for index, centre in enumerate(centres):
        levels, positions, below, span = _cut(patch, centre)
        if positions.size == 0:
            continue
        merged = np.zeros((span, span))
        for direction, offset in enumerate(patch.offsets):
            for position in positions:
                i, j = levels[position], levels[position + offset]
                if j:
                    merged[i - 1, j - 1] += weights[direction]
                    merged[j - 1, i - 1] += weights[direction] * symmetric
        pairs = merged, np.empty((0, 3)), len(merged)
        features = pair_features(*pairs, below + 1, top)
        if features[Pair.COUNT]:
            features[Pair.MAXIMAL_CORRELATION] = maximal_correlation(*pairs) if with_mcc else 0.0
            _add(totals[index], features)


@kernel
def add_runs(
    patch: Patch,
    centres: Offsets,
    longest: int,
    line_of: NDArray[np.uint32],
    skip_thin: bool,
    weights: NDArray[np.float64],
    merged: bool,
    totals: Totals,
) -> None:
    """With `skip_thin`, a direction counts only if one of its lines meets two pixels."""
    last_met = np.full(line_of.shape, -1, dtype=np.int64)
    for index, centre in enumerate(centres):
        levels, positions, below, span = _cut(patch, centre)
        if positions.size == 0:
            continue
        shape = (longest + 1, span + 1) if merged else (0, 0)
        used, counts, pixels = np.zeros(shape, dtype=np.uint32), np.zeros(shape), 0.0
        for direction, offset in enumerate(patch.offsets):
            if skip_thin and not _meets_two(
                positions, line_of[direction], last_met[direction], index
            ):
                continue
            cells = count_runs(levels, positions, offset, span, longest)
            if not merged:
                _add_sizes(totals[index], cells, below, span, float(positions.size))
                continue
            pixels += weights[direction] * positions.size
            for k in range(len(cells)):
                cell = int(cells[k, 0]), int(cells[k, 1])
                used[cell] = 1
                counts[cell] += weights[direction] * cells[k, 2]
        if pixels:
            cells = occupied_cells(used)
            for k in range(len(cells)):
                cells[k, 2] = counts[int(cells[k, 0]), int(cells[k, 1])]
            _add_sizes(totals[index], cells, below, span, pixels)


@kernel
def _meets_two(
    positions: Positions, line_of: NDArray[np.uint32], last_met: NDArray[np.int64], window: int
) -> bool:
    for position in positions:
        if last_met[line_of[position]] == window:
            return True
        last_met[line_of[position]] = window
    return False


@kernel
def add_zones(patch: Patch, centres: Offsets, apart: NDArray[np.uint16], totals: Totals) -> None:
    for index, centre in enumerate(centres):
        levels, positions, below, span = _cut(patch, centre)
        if positions.size == 0:
            continue
        alike = alike_before(levels, positions, patch.offsets)
        _, zone_levels, sizes = join_alike(levels, positions, alike, patch.offsets, apart)

        # The table has rows only for the sizes that occur.
        row_of = np.zeros(positions.size + 1, dtype=np.uint32)
        size_of, rows = np.empty(sizes.size), 0
        for size in sizes:
            row_of[size] = 1
        for size in range(row_of.size):
            if row_of[size]:
                row_of[size], size_of[rows] = rows, size
                rows += 1
        table = np.zeros((rows, span + 1), dtype=np.uint32)
        for zone in range(sizes.size):
            table[row_of[sizes[zone]], zone_levels[zone]] += np.uint32(1)
        cells = occupied_cells(table)
        for k in range(len(cells)):
            cells[k, 0] = size_of[int(cells[k, 0])]
        _add_sizes(totals[index], cells, below, span, float(positions.size))


@kernel
def add_dependences(patch: Patch, centres: Offsets, tolerance: int, totals: Totals) -> None:
    for index, centre in enumerate(centres):
        levels, positions, below, span = _cut(patch, centre)
        if positions.size:
            cells = count_dependences(levels, positions, patch.offsets, span, tolerance)
            _add_sizes(totals[index], cells, below, span, float(positions.size))


@kernel
def add_grey_tones(patch: Patch, centres: Offsets, count_lone: bool, totals: Totals) -> None:
    for index, centre in enumerate(centres):
        levels, positions, below, span = _cut(patch, centre)
        if positions.size == 0:
            continue
        pixels, sums = grey_tone_differences(levels, positions, patch.offsets, span, count_lone)
        if pixels.any():
            by_level = np.zeros((2, below + span + 1))
            for level in range(span + 1):
                by_level[0, below + level], by_level[1, below + level] = pixels[level], sums[level]
            _add(totals[index], grey_tone_features(by_level[0], by_level[1]))
