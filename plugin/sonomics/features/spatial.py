"""The features of IBSI's morphology that also use intensities, and so belong to an image."""

from math import dist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region
from sonomics.cases.image import corner_of
from sonomics.compiled import summing_kernel
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.autocorrelation import autocorrelation
from sonomics.features.formulas.outline import Outline
from sonomics.features.sample import Sample
from sonomics.features.shape2d import SHAPE2D
from sonomics.features.solid.body import body_of


def _compute(sample: Sample, request: Request) -> list[float]:
    outline, region = sample.footprint.outline, sample.footprint.region
    spacing = sample.image.grid.spacing
    if sample.ndim == 3:
        body = body_of(sample.footprint, spacing)
        size, centre = body.closed_mesh.volume, body.centre + corner_of(outline.box)
    else:
        size = SHAPE2D.compute(sample, request)[Outline.AREA]
        centre = _centre(outline, outline.inside)

    weighted = _centre(region, sample.image.over(region.box)) * spacing
    shift = dist(weighted, centre * spacing)
    found = [size * sample.values.sum() / sample.values.size, shift]
    flat = sample.histogram.values[0] == sample.histogram.values[-1]
    if flat or request.features.isdisjoint(("MoransI", "GearysC")):
        return [*found, np.nan, np.nan]
    return [*found, *autocorrelation(sample.values, sample.inside, sample.spacing)]


def _centre(region: Region, masses: NDArray[Any]) -> Values:
    """The centre of mass, as indices of the image. `masses` covers the region's box."""
    shape = (-1, *masses.shape[-2:])
    total, *moments = _moments(
        np.require(masses, np.float64, ["C", "W"]).reshape(shape), region.inside.reshape(shape)
    )
    centre: Values = np.array(moments[-masses.ndim :]) / (total or np.nan) + corner_of(region.box)
    return centre


@summing_kernel
def _moments(masses: Values, inside: NDArray[np.bool_]) -> tuple[float, float, float, float]:
    """The sums of the masses inside, times 1, z, y and x."""
    total = by_z = by_y = by_x = 0.0
    for z in range(inside.shape[0]):
        for y in range(inside.shape[1]):
            row = 0.0
            for x in range(inside.shape[2]):
                mass = masses[z, y, x]
                mass = mass if inside[z, y, x] else 0.0
                row += mass
                by_x += mass * np.int32(x)
            total, by_z, by_y = total + row, by_z + row * z, by_y + row * y
    return total, by_z, by_y, by_x


SPATIAL = Family(
    "spatial",
    "Where the n intensities x, with mean μ, lie. A pair of pixels k ≠ l has the weight "
    "w = 1/distance, and W = Σ w.",
    source="Moran, 1950; Geary, 1954; IBSI",
    compute=_compute,
    undefined="the region's intensities are all equal, or add up to 0",
    features=(
        Feature(
            "IntegratedIntensity",
            "μ × the outline's mesh volume, or in 2D its area",
            unit="intensity·lengthᵈ",
            ibsi="99N0",
        ),
        Feature(
            "CenterOfMassShift",
            "distance from the outline's centre to the region's centre weighted by x",
            unit="length",
            ibsi="KLMA",
        ),
        Feature("MoransI", "n/W · Σ w(xₖ − μ)(xₗ − μ) / Σ (x − μ)²", ibsi="N365"),
        Feature("GearysC", "(n − 1)/(2W) · Σ w(xₖ − xₗ)² / Σ (x − μ)²", ibsi="NPT7"),
    ),
)
