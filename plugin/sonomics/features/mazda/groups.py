"""The values of each of MaZda's groups of features, in the order of their names."""

from math import log10

import numpy as np
from numpy.typing import NDArray

from sonomics.features.family import Values
from sonomics.features.formulas.cooccurrence import Pair, pair_features
from sonomics.features.formulas.sizes import size_features
from sonomics.features.formulas.statistics import Stat, statistics
from sonomics.features.kept import kept
from sonomics.features.mazda.names import OF_PAIRS, OF_RUNS, PAIR_STEPS, PERCENTS, RUN_STEPS
from sonomics.features.mazda.plane import SCALES, Plane
from sonomics.imaging.haar import BANDS, corners, haar_step
from sonomics.imaging.histogram import level_histogram
from sonomics.texture.along import Walks

Grey = NDArray[np.uint8]

_MOMENTS = np.array([Stat.MEAN, Stat.VARIANCE, Stat.SKEWNESS, Stat.EXCESS_KURTOSIS])
_PAIR_SLOTS = np.array([feature.slot for feature in OF_PAIRS])
_RUN_SLOTS = np.array([feature.slot for feature in OF_RUNS])
_LOG_BASE = np.array([log10(2) if feature.unit == "bit" else 1 for feature in OF_PAIRS])
_FEWEST_COEFFICIENTS = 4

# Of an array without its border: each pixel itself, and its neighbours.
_BEFORE, _MIDDLE, _AFTER = slice(None, -2), slice(1, -1), slice(2, None)
_CROSS = ((_BEFORE, _MIDDLE), (_AFTER, _MIDDLE), (_MIDDLE, _BEFORE), (_MIDDLE, _AFTER))
_ABOVE, _LEVEL = slice(None, -1), slice(1, None)
_PREDICTORS = ((_LEVEL, _BEFORE), (_ABOVE, _BEFORE), (_ABOVE, _MIDDLE), (_ABOVE, _AFTER))


def first_order(plane: Plane) -> Values:
    return np.append(plane.statistics[_MOMENTS], plane.percentiles(*PERCENTS))


def matrices(grey: Grey, plane: Plane, bits: int) -> Values:
    """The features of pairs, then those of runs."""
    lattice, top = plane.lattice, 2**bits
    flat = lattice.place(np.add(grey[plane.inside] >> (8 - bits), 1, dtype=np.uint16))
    walks, positions, rows = Walks(lattice, flat, 1, top), lattice.positions, []
    for offset in lattice.offsets(np.array([*PAIR_STEPS.values()])).tolist():
        found = pair_features(*walks.pairs(slice(None), (offset,), True), 1, top)
        rows.append(found[_PAIR_SLOTS] * (_LOG_BASE if found[Pair.COUNT] else np.nan))
    for offset in lattice.offsets(np.array([*RUN_STEPS.values()])).tolist():
        runs = walks.runs(slice(None), (offset,))
        rows.append(size_features(runs, top, float(positions.size))[_RUN_SLOTS])
    return np.concatenate(rows)


def gradient(grey: Grey, plane: Plane) -> Values:
    usable = _surrounded(plane, (_MIDDLE, _MIDDLE), *_CROSS)
    if not usable.any():
        return np.full(len(_MOMENTS) + 1, np.nan)
    levels = (grey >> 4).astype(np.int16)
    up, down, left, right = (levels[side] for side in _CROSS)
    squares, counts = level_histogram((np.square(down - up) + np.square(right - left))[usable])
    moments = statistics(np.sqrt(squares), counts, counts, 0.0, 1.0)[_MOMENTS]
    return np.append(moments, counts[squares > 0].sum() / counts.sum())


@kept
def autoregression(plane: Plane) -> Values:
    """It ignores the window, so all normalisations share it."""
    sides = ((_LEVEL, _MIDDLE), *_PREDICTORS)
    usable = _surrounded(plane, *sides)
    centred = plane.values - plane.statistics[Stat.MEAN]
    pixels = np.stack([centred[side][usable] for side in sides])
    weights, _, rank, _ = np.linalg.lstsq(pixels[1:].T, pixels[0])
    if rank < len(_PREDICTORS):
        return np.full(len(_PREDICTORS) + 1, np.nan)
    errors = pixels[0] - weights @ pixels[1:]
    return np.append(weights, np.sqrt(np.mean(errors**2)) / plane.statistics[Stat.DEVIATION])


def wavelet_energies(grey: Grey, plane: Plane) -> Values:
    """A block counts if any of its pixels lies in the region."""
    energies = np.full((len(SCALES), len(BANDS)), np.nan)
    smooth, inside = grey.astype(np.float64), plane.inside
    for row in energies:
        bands, inside = haar_step(smooth), np.logical_or.reduce(corners(inside))
        if (count := np.count_nonzero(inside)) < _FEWEST_COEFFICIENTS:
            break
        row[:] = np.square(bands).reshape(len(BANDS), -1) @ inside.ravel() / count
        smooth = bands[0]
    return energies.ravel()


def _surrounded(plane: Plane, *sides: tuple[slice, slice]) -> NDArray[np.bool_]:
    usable: NDArray[np.bool_] = np.logical_and.reduce([plane.inside[side] for side in sides])
    return usable
