"""Grey-level run-length features, under PyRadiomics' names, and Dasarathy's four of them."""

import numpy as np

from sonomics.features.aggregation import (
    DIRECTED_VARIANTS,
    Aggregation,
    aggregation_of,
    mean_of,
    paper_aggregation,
    step_lengths,
)
from sonomics.features.family import Family, Request, Values
from sonomics.features.formulas.sizes import SLOTS, Size, size_features
from sonomics.features.sample import FIXED_SCALE, SCALES, Sample
from sonomics.features.size_features import declare
from sonomics.texture.along import Walks
from sonomics.texture.lattice import Steps, directions


def run_lengths(walks: Walks, how: Aggregation, weights: Values | None = None) -> Values:
    """Every `Size` feature of the runs. A direction with weight 0 is left out."""
    lattice, highest = walks.lattice, walks.highest
    offsets = lattice.offsets(directions(len(lattice.shape), in_plane=how.in_plane)).tolist()
    each = [1.0] * len(offsets) if weights is None else weights.tolist()
    counted = [(offset, weight) for offset, weight in zip(offsets, each, strict=True) if weight]
    rows = []
    for part in how.parts(lattice) if counted else ():
        pixels = float(lattice.positions[part].size)
        if how.merged:
            merged = walks.weighted_runs(part, counted)
            rows.append(size_features(merged, highest, pixels * sum(each)))
        else:
            for offset, _ in counted:
                rows.append(size_features(walks.runs(part, (offset,)), highest, pixels))
    return mean_of(rows, SLOTS)


def run_weights(steps: Steps, sample: Sample) -> Values:
    """What a run along each step counts for, where directions are merged."""
    norm = sample.settings.texture.weighting
    if norm is None or norm == "no_weighting":
        return np.ones(len(steps))
    return step_lengths(steps, sample.spacing, norm)


def _glrlm(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    walks = sample.walks(scale, 1)
    steps = directions(sample.ndim, in_plane=how.in_plane)
    weights = run_weights(steps, sample)
    if "aggregation" not in request.variants:
        # PyRadiomics leaves out a direction along which the region is one pixel thick; IBSI not.
        weights *= walks.lattice.has_line_of_two(steps)
    return run_lengths(walks, how, weights)


def _dasarathy(sample: Sample, request: Request) -> Values:
    return run_lengths(sample.walks(FIXED_SCALE, 1), paper_aggregation(sample))


GLRLM = Family(
    "glrlm",
    "M(i,j) counts the runs of level i and length j along a direction.",
    source="Galloway, 1975; PyRadiomics; IBSI",
    compute=_glrlm,
    lane="directions",
    variants=DIRECTED_VARIANTS | SCALES,
    undefined="no straight line meets two pixels of the region",
    features=declare(
        {
            "GrayLevelNonUniformity": (Size.LEVEL_NON_UNIFORMITY, "R5YN"),
            "GrayLevelNonUniformityNormalized": (Size.LEVEL_NON_UNIFORMITY_NORMALISED, "OVBL"),
            "GrayLevelVariance": (Size.LEVEL_VARIANCE, "8CE5"),
            "HighGrayLevelRunEmphasis": (Size.HIGH, "G3QZ"),
            "LongRunEmphasis": (Size.LARGE, "W4KF"),
            "LongRunHighGrayLevelEmphasis": (Size.LARGE_HIGH, "3KUM"),
            "LongRunLowGrayLevelEmphasis": (Size.LARGE_LOW, "IVPO"),
            "LowGrayLevelRunEmphasis": (Size.LOW, "V3SW"),
            "RunEntropy": (Size.ENTROPY, "HJ9O"),
            "RunLengthNonUniformity": (Size.SIZE_NON_UNIFORMITY, "W92Y"),
            "RunLengthNonUniformityNormalized": (Size.SIZE_NON_UNIFORMITY_NORMALISED, "IC23"),
            "RunPercentage": (Size.PERCENTAGE, "9ZK5"),
            "RunVariance": (Size.SIZE_VARIANCE, "SXLW"),
            "ShortRunEmphasis": (Size.SMALL, "22OV"),
            "ShortRunHighGrayLevelEmphasis": (Size.SMALL_HIGH, "GD3A"),
            "ShortRunLowGrayLevelEmphasis": (Size.SMALL_LOW, "HTZT"),
        }
    ),
)

DASARATHY = Family(
    "dasarathy",
    "The joint emphases of run length and grey level: as in glrlm, but on the fixed scale "
    "(level = grey value + 1), averaged over directions.",
    source="Dasarathy and Holder, 1991, as used by Nugroho et al., 2016",
    compute=_dasarathy,
    lane="fixed scale",
    features=GLRLM.pick(
        "ShortRunLowGrayLevelEmphasis",
        "ShortRunHighGrayLevelEmphasis",
        "LongRunLowGrayLevelEmphasis",
        "LongRunHighGrayLevelEmphasis",
    ),
)
