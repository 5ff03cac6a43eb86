"""Haji's 45 run-length features, of the image and of two levels of its Haar transform."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region
from sonomics.compiled import kernel
from sonomics.features.family import Family, Request, Values
from sonomics.features.glrlm import GLRLM
from sonomics.features.sample import Sample
from sonomics.imaging.haar import BANDS, corners, haar_step

_GALLOWAY = GLRLM.pick(
    "ShortRunEmphasis",
    "LongRunEmphasis",
    "RunPercentage",
    "GrayLevelNonUniformity",
    "RunLengthNonUniformity",
)
_DEPTHS = (1, 2)
_LEVELS = 256
_PREFIXES = ("", *(f"{band}{depth}" for depth in _DEPTHS for band in BANDS))


def quantise(bands: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row of signed coefficients on 0…255, with 0 at 128 and the largest at an end."""
    largest = np.abs(bands).max(axis=1, keepdims=True)
    largest[largest == 0] = 1
    quantised: NDArray[np.float64] = np.minimum(np.floor(128 * bands / largest) + 128, 255)
    return quantised


def _compute(sample: Sample, request: Request) -> Values:
    height, width = sample.inside.shape[-2:]
    greys, masks = sample.grey.reshape(-1, height, width), sample.inside.reshape(-1, height, width)
    sums, slices = np.zeros((len(_PREFIXES), len(_GALLOWAY))), np.zeros((len(_PREFIXES), 1))
    for grey, mask in zip(greys, masks, strict=True):
        if region := Region.from_mask("", mask):
            rows = _of_slice(grey[region.box], region.inside)
            sums[: len(rows)] += rows
            slices[: len(rows)] += 1
    return (sums / np.where(slices, slices, np.nan)).ravel()


def _of_slice(plane: NDArray[Any], inside: NDArray[np.bool_]) -> Values:
    """Five values for the plane and for each band, as deep as the region has a whole block."""
    rows = [_five(plane[inside][None], inside)]
    for _ in _DEPTHS:
        bands, inside = haar_step(plane), np.logical_and.reduce(corners(inside))
        if not inside.any():
            break
        kept = bands.reshape(len(BANDS), -1).compress(inside.ravel(), axis=1)
        rows.append(_five(quantise(kept), inside))
        plane = bands[0]
    return np.concatenate(rows)


def _five(greys: NDArray[Any], inside: NDArray[np.bool_]) -> Values:
    """For each row of grey values, which belong to the pixels `inside`."""
    height, width = inside.shape
    # One blank column parts the rows on both sides, and a blank row lies above them.
    framed = np.zeros((height + 1, width + 1), bool)
    framed[1:, 1:] = inside
    found = np.zeros((len(greys), len(_GALLOWAY)))
    offsets = np.array([1, width, width + 1, width + 2], np.uint64)
    positions = framed.ravel().nonzero()[0].view(np.uint64)
    _add_directions(greys.astype(np.uint8, order="C"), positions, offsets, max(inside.shape), found)
    return found / len(offsets)


@kernel
def _add_directions(
    greys: NDArray[np.uint8],
    positions: NDArray[np.uint64],
    offsets: NDArray[np.uint64],
    longest: int,
    found: Values,
) -> None:
    """These features need only the runs by level and by length, and not their whole matrix,
    which on a small slice has more cells than the slice has pixels."""
    size = positions[-1] + np.uint64(1)
    level, length = np.zeros(size, np.uint16), np.zeros(size, np.uint32)
    for image in range(len(greys)):
        for k in range(positions.size):
            level[positions[k]] = greys[image, k] + 1
        for offset in offsets:
            by_level, reaching = np.zeros(_LEVELS + 1, np.uint32), np.zeros(longest + 2, np.uint32)
            for at in positions:
                goes_on = level[at] == level[at - offset]
                length[at] = length[at - offset] * goes_on + 1
                by_level[level[at]] += not goes_on
                reaching[length[at]] += 1
            runs = float(reaching[1])
            short = long = of_levels = of_lengths = 0.0
            for reach in range(1, longest + 1):
                count = float(reaching[reach] - reaching[reach + 1])
                short += count / (reach * reach)
                long += count * reach * reach
                of_lengths += count * count
            for starts in by_level:
                of_levels += float(starts) * starts
            found[image, 0] += short / runs
            found[image, 1] += long / runs
            found[image, 2] += runs / positions.size
            found[image, 3] += of_levels / runs
            found[image, 4] += of_lengths / runs


WAVELETGLRLM = Family(
    "waveletglrlm",
    "Galloway's five run-length features on the fixed scale, of the image and of the eight bands "
    "of two Haar steps. The 2×2 blocks start at the corner of the region's box, and count only if "
    "they lie wholly inside the region. A band W is quantised to min(⌊128·W/max |W|⌋ + 128, 255). "
    "In 3D, each slice is measured alone and the values are averaged.",
    source="Haji and Yousif, Brazilian Archives of Biology and Technology 62, 2019",
    compute=_compute,
    lane="wavelets",
    undefined="the region holds no whole block of this band (2×2 pixels, or 4×4 at level 2)",
    features=tuple(
        replace(
            feature,
            name=prefix + feature.name,
            formula=f"{feature.formula}, of {f'band {prefix}' if prefix else 'the image'}",
            slot=None,
            ibsi=None,
        )
        for prefix in _PREFIXES
        for feature in _GALLOWAY
    ),
)
