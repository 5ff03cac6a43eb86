"""The features of IBSI's morphology that also use intensities, and so belong to an image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box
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
        size = body_of(sample.footprint, spacing).mesh(closed=True).volume
    else:
        size = SHAPE2D.compute(sample, request)[Outline.AREA]

    masses = np.where(region.inside, sample.image.over(region.box), np.float64(0))
    shift = (_centre(masses, region.box) - _centre(outline.inside, outline.box)) * spacing
    found = [size * sample.values.mean(), float(np.linalg.norm(shift))]
    flat = sample.histogram.values[0] == sample.histogram.values[-1]
    if flat or request.features.isdisjoint(("MoransI", "GearysC")):
        return [*found, np.nan, np.nan]
    return [*found, *autocorrelation(sample.values, sample.inside, sample.spacing)]


def _centre(masses: NDArray[Any], box: Box) -> Values:
    """The centre of mass, as indices of the image."""
    sheet = masses.sum(axis=0, dtype=np.float64)
    lines = [masses.reshape(len(masses), -1).sum(axis=1, dtype=np.float64)]
    lines += [sheet] if sheet.ndim == 1 else [sheet.sum(axis=1), sheet.sum(axis=0)]
    moments = [
        line @ np.arange(side.start, side.stop) for line, side in zip(lines, box, strict=True)
    ]
    centre: Values = np.array(moments) / (sheet.sum() or np.nan)
    return centre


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
