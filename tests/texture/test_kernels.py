"""Each kernel beside a plain, slow statement of what it counts."""

from collections import Counter
from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from sonomics.features.formulas.maximal_correlation import maximal_correlation
from sonomics.texture import along
from sonomics.texture.along import Walks
from sonomics.texture.cells import tally_cells
from sonomics.texture.lattice import Lattice, directions
from sonomics.texture.neighbours import count_dependences, grey_tone_differences
from sonomics.texture.zones import find_zones


@st.composite
def level_images(draw):
    """Levels from 1, with 0 outside. Some are larger than one block of the vectorised passes."""
    shape = draw(st.sampled_from([(1, 9), (5, 7), (41, 60), (3, 4, 5), (7, 18, 17)]))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    levels = rng.integers(1, draw(st.sampled_from([2, 3, 4, 30])), shape, dtype=np.uint16)
    levels[rng.random(shape) < draw(st.sampled_from([0, 0.3, 0.9]))] = 0
    levels.flat[0] = 1
    return levels


def lay_out(levels):
    lattice = Lattice(levels > 0)
    steps = directions(levels.ndim)
    at = {tuple(index): int(levels[tuple(index)]) for index in np.argwhere(levels).tolist()}
    return lattice, lattice.place(levels[levels > 0]), steps.tolist(), lattice.offsets(steps), at


def moved(index, step, times=1):
    return tuple(i + times * s for i, s in zip(index, step, strict=True))


def counted(cells):
    assert (np.diff(cells[:, 0]) >= 0).all()
    return {(size, level): count for size, level, count in cells.tolist()}


def test_there_are_4_directions_in_2d_and_13_in_3d():
    assert [len(directions(ndim)) for ndim in (2, 3)] == [4, 13]
    assert len(directions(3, in_plane=True)) == 4
    assert len(directions(3, (2,))) == (5**3 - 3**3) // 2


def dense(pairs):
    matrix = pairs.matrix if pairs.matrix.size else np.zeros((pairs.span, pairs.span))
    for i, j, count in pairs.cells:
        matrix[int(i), int(j)] += count
    return matrix


@given(level_images(), st.data())
def test_pairs_and_runs(levels, data):
    lattice, flat, steps, offsets, at = lay_out(levels)
    chosen = data.draw(st.lists(st.sampled_from(range(len(steps))), min_size=1, unique=True))
    weights = [data.draw(st.sampled_from([1.0, 0.5])) for _ in chosen]
    highest = int(levels.max())
    pairs, runs = np.zeros((highest, highest)), Counter()
    for (step, weight), (index, level) in product(
        zip(np.array(steps)[chosen].tolist(), weights, strict=True), at.items()
    ):
        if moved(index, step) in at:
            pairs[level - 1, at[moved(index, step)] - 1] += weight
        if at.get(moved(index, step, -1)) != level:
            length = 1
            while at.get(moved(index, step, length)) == level:
                length += 1
            runs[length, level] += weight
    walks, whole = Walks(lattice, flat, 1, highest), slice(None)
    weighted = list(zip(offsets[chosen].tolist(), weights, strict=True))
    assert counted(walks.weighted_runs(whole, weighted)) == runs
    # Without room for a table, the pairs come as cells.
    room = data.draw(st.sampled_from([0, 2**16]))
    with mock.patch.multiple(along, _SMALL_TABLE=room, _CELLS_PER_PAIR=0):
        assert (dense(walks.weighted_pairs(whole, weighted, False)) == pairs).all()
        assert (dense(walks.weighted_pairs(whole, weighted, True)) == pairs + pairs.T).all()
    assert counted(walks.weighted_runs(whole, weighted)) == runs  # now as they came with the pairs


@given(level_images())
def test_zones(levels):
    lattice, flat, *_ = lay_out(levels)
    expected = Counter()
    for level in np.unique(levels[levels > 0]):
        labels, _ = ndimage.label(levels == level, np.ones((3,) * levels.ndim))
        expected.update((size, level) for size in np.bincount(labels.ravel())[1:])
    zones = find_zones(flat, lattice)
    assert counted(tally_cells(zones.size, zones.level)) == expected


@given(level_images(), st.integers(0, 2))
def test_dependences_and_grey_tones(levels, tolerance):
    lattice, flat, _, offsets, at = lay_out(levels)
    highest = int(levels.max())
    dependences, sums = Counter(), np.zeros(highest + 1)
    steps = [step for step in product((-1, 0, 1), repeat=levels.ndim) if any(step)]
    for index, level in at.items():
        around = [at[near] for step in steps if (near := moved(index, step)) in at]
        dependences[1 + sum(abs(other - level) <= tolerance for other in around), level] += 1
        sums[level] += abs(level - sum(around) / len(around)) if around else 0
    positions = lattice.positions
    assert counted(count_dependences(flat, positions, offsets, highest, tolerance)) == dependences
    pixels, differences = grey_tone_differences(flat, positions, offsets, highest, True)
    assert pixels.sum() == len(at)
    assert differences == pytest.approx(sums)


@pytest.mark.parametrize("levels", [2, 3, 5, 18, 64, 300])
def test_maximal_correlation_is_the_second_singular_value(levels):
    rng = np.random.default_rng(levels)
    gap = np.abs(np.subtract.outer(np.arange(levels), np.arange(levels)))
    for spread, pairs, symmetric in product((0.7, 3, 1e3), (0.3, 2, 500), (True, False, True)):
        matrix = rng.poisson(pairs * np.exp(-((gap / spread) ** 2))).astype(float)
        matrix[0, 1] += 1
        matrix = matrix + matrix.T if symmetric else matrix
        used = matrix[matrix.any(axis=1)][:, matrix.any(axis=0)]
        scaled = used / np.sqrt(np.outer(used.sum(axis=1), used.sum(axis=0)))
        expected = [*np.linalg.svd(scaled, compute_uv=False), 0][1]
        cells = np.column_stack([*matrix.nonzero(), matrix[matrix > 0]])
        for pairs_as in ((matrix, np.empty((0, 3))), (np.empty((0, 0)), cells)):
            assert maximal_correlation(*pairs_as, levels) == pytest.approx(expected, abs=1e-7)


def test_grey_tones_of_the_highest_levels_do_not_overflow():
    levels = np.full((3, 3, 3), 8192, dtype=np.uint16)
    levels[1, 1, 1] = 1
    lattice, flat, _, offsets, _ = lay_out(levels)
    _, differences = grey_tone_differences(flat, lattice.positions, offsets, 8192, True)
    assert differences[1] == 8191
