"""Haji's 45 run-length features, of the image and of two levels of its Haar transform."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region
from sonomics.features.aggregation import Aggregation, mean_of
from sonomics.features.family import Family, Request, Values
from sonomics.features.glrlm import GLRLM, run_lengths
from sonomics.features.sample import Sample
from sonomics.imaging.haar import BANDS, corners, haar_step
from sonomics.texture.along import Walks
from sonomics.texture.lattice import Lattice

_GALLOWAY = GLRLM.pick(
    "ShortRunEmphasis",
    "LongRunEmphasis",
    "RunPercentage",
    "GrayLevelNonUniformity",
    "RunLengthNonUniformity",
)
_SLOTS: NDArray[np.intp] = np.array([feature.slot for feature in _GALLOWAY])
_DEPTHS = (1, 2)
_PREFIXES = ("", *(f"{band}{depth}" for depth in _DEPTHS for band in BANDS))
_AVERAGED = Aggregation(in_plane=False, per_slice=False)


def quantise(bands: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row of signed coefficients on 0…255, with 0 at 128 and the largest at an end."""
    largest = np.abs(bands).max(axis=1, keepdims=True)
    largest[largest == 0] = 1
    quantised: NDArray[np.float64] = np.minimum(np.floor(128 * bands / largest) + 128, 255)
    return quantised


def _compute(sample: Sample, request: Request) -> Values:
    height, width = sample.inside.shape[-2:]
    greys, masks = sample.grey.reshape(-1, height, width), sample.inside.reshape(-1, height, width)
    slices = [
        _of_slice(grey[region.box], region.inside)
        for grey, mask in zip(greys, masks, strict=True)
        if (region := Region.from_mask("", mask))
    ]
    return np.concatenate(
        [
            mean_of((rows[k] for rows in slices if k < len(rows)), len(_SLOTS))
            for k in range(len(_PREFIXES))
        ]
    )


def _of_slice(plane: NDArray[Any], inside: NDArray[np.bool_]) -> list[Values]:
    """Five values for the plane and for each band, as deep as the region has a whole block."""
    rows = [_five(Lattice(inside), plane[inside])]
    for _ in _DEPTHS:
        bands, inside = haar_step(plane), np.logical_and.reduce(corners(inside))
        if not inside.any():
            break
        lattice = Lattice(inside)
        rows += [_five(lattice, grey) for grey in quantise(bands[:, inside])]
        plane = bands[0]
    return rows


def _five(lattice: Lattice, grey: NDArray[Any]) -> Values:
    flat = lattice.place(grey.astype(np.uint16) + 1)
    return run_lengths(Walks(lattice, flat, 1, 256), _AVERAGED).take(_SLOTS)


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
