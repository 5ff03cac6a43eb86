"""Grey-level co-occurrence features, under PyRadiomics' names, and Clausi's three of them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sonomics.features.aggregation import (
    DIRECTED_VARIANTS,
    Aggregation,
    aggregation_of,
    mean_of,
    paper_aggregation,
    step_lengths,
)
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.cooccurrence import SLOTS, Pair, pair_features
from sonomics.features.formulas.maximal_correlation import maximal_correlation
from sonomics.features.sample import FIXED_SCALE, SCALES, Sample
from sonomics.settings import Texture
from sonomics.texture.along import Pairs
from sonomics.texture.lattice import Steps, directions


def cooccurrence(
    sample: Sample, scale: str | None, how: Aggregation, texture: Texture, *, with_mcc: bool
) -> Values:
    """Every `Pair` feature of a sample."""
    _, lowest, highest, top = sample.levels(scale)

    def features(pairs: Pairs) -> Values | None:
        values = pair_features(*pairs, lowest, top)
        if not values[Pair.COUNT]:
            return None
        if with_mcc:
            flat = lowest == highest
            values[Pair.MAXIMAL_CORRELATION] = 1.0 if flat else maximal_correlation(*pairs)
        return values

    return mean_of(map(features, _matrices(sample, scale, how, texture)), SLOTS)


def _matrices(
    sample: Sample, scale: str | None, how: Aggregation, texture: Texture
) -> Iterator[Pairs]:
    """One at a time, since with thousands of levels each is large."""
    walks = sample.walks(scale, max(texture.distances))
    steps = directions(sample.ndim, texture.distances, in_plane=how.in_plane)
    offsets = walks.lattice.offsets(steps).tolist()
    weights = list(zip(offsets, pair_weights(steps, sample, texture).tolist(), strict=True))
    for part in how.parts(walks.lattice):
        if how.merged:
            yield walks.weighted_pairs(part, weights, texture.symmetric)
        else:
            for offset in offsets:
                yield walks.pairs(part, (offset,), texture.symmetric)


def pair_weights(steps: Steps, sample: Sample, texture: Texture) -> Values:
    """What a pair along each step counts for, where directions are merged."""
    if texture.weighting is None or texture.weighting == "no_weighting":
        return np.ones(len(steps))
    return np.exp(-(step_lengths(steps, sample.spacing, texture.weighting) ** 2))


def _glcm(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    texture = sample.settings.texture
    return cooccurrence(sample, scale, how, texture, with_mcc="MCC" in request.features)


PAPER_TEXTURE = Texture.model_construct()


def _clausi(sample: Sample, request: Request) -> Values:
    return cooccurrence(
        sample, FIXED_SCALE, paper_aggregation(sample), PAPER_TEXTURE, with_mcc=False
    )


_NO_PAIRS = "no two pixels of the region are neighbours"

GLCM = Family(
    "glcm",
    "p(i,j) is the share of neighbouring pairs with levels i and j, of N levels. pₓ is its "
    "marginal, with mean μ and variance σ²; p₊ and p₋ are those of i + j and |i − j|. "
    "H is entropy.",
    source="Haralick et al., 1973; PyRadiomics; IBSI",
    compute=_glcm,
    lane="directions",
    leads=True,
    variants=DIRECTED_VARIANTS | SCALES,
    undefined=_NO_PAIRS,
    removed=("Dissimilarity", "Homogeneity1", "Homogeneity2", "SumVariance"),
    features=(
        Feature("Autocorrelation", "Σ i·j·p", Pair.AUTOCORRELATION, "level²", "QWB0"),
        Feature("ClusterProminence", "Σ (i+j−2μ)⁴ p", Pair.CLUSTER_PROMINENCE, "level⁴", "AE86"),
        Feature("ClusterShade", "Σ (i+j−2μ)³ p", Pair.CLUSTER_SHADE, "level³", "7NFM"),
        Feature("ClusterTendency", "Σ (i+j−2μ)² p", Pair.SUM_VARIANCE, "level²", "DG8W"),
        Feature("Contrast", "Σ (i−j)² p", Pair.CONTRAST, "level²", "ACUI"),
        Feature("Correlation", "(Σ i·j·p − μ²)/σ²; 1 if σ = 0", Pair.CORRELATION, "", "NI2N"),
        Feature("DifferenceAverage", "Σ |i−j| p", Pair.DIFFERENCE_AVERAGE, "level", "TF7R"),
        Feature("DifferenceEntropy", "H(p₋)", Pair.DIFFERENCE_ENTROPY, "bit", "NTRS"),
        Feature("DifferenceVariance", "variance of p₋", Pair.DIFFERENCE_VARIANCE, "level²", "D3YU"),
        Feature("Id", "Σ p/(1 + |i−j|)", Pair.INVERSE_DIFFERENCE, "", "IB1Z"),
        Feature("Idm", "Σ p/(1 + (i−j)²)", Pair.INVERSE_MOMENT, "", "WF0Z"),
        Feature("Idmn", "Σ p/(1 + (i−j)²/N²)", Pair.INVERSE_MOMENT_NORMALISED, "", "1QCO"),
        Feature("Idn", "Σ p/(1 + |i−j|/N)", Pair.INVERSE_DIFFERENCE_NORMALISED, "", "NDRX"),
        Feature("Imc1", "(H(p) − 2H(pₓ))/H(pₓ); 0 if σ = 0", Pair.INFORMATION_1, "", "R8DG"),
        Feature("Imc2", "√(1 − exp(−2·(2H(pₓ) − H(p))))", Pair.INFORMATION_2, "", "JN9H"),
        Feature("InverseVariance", "Σ p/(i−j)² over i ≠ j", Pair.INVERSE_VARIANCE, "", "E8JP"),
        Feature("JointAverage", "μ", Pair.AVERAGE, "level", "60VM"),
        Feature("JointEnergy", "Σ p²", Pair.ENERGY, "", "8ZQL"),
        Feature("JointEntropy", "H(p) = −Σ p log₂ p", Pair.ENTROPY, "bit", "TU9B"),
        Feature(
            "MCC",
            "second singular value of p(i,j)/√(pₓ(i)·pₓ(j)); 1 for a flat region",
            Pair.MAXIMAL_CORRELATION,
        ),
        Feature("MaximumProbability", "max p", Pair.MAXIMUM, "", "GYBY"),
        Feature("SumAverage", "Σ (i+j) p", Pair.SUM_AVERAGE, "level", "ZGXS"),
        Feature("SumEntropy", "H(p₊)", Pair.SUM_ENTROPY, "bit", "P6QZ"),
        Feature("SumSquares", "σ²", Pair.VARIANCE, "level²", "UR99"),
    ),
)

CLAUSI = Family(
    "clausi",
    "Clausi's inverse differences: as in glcm, but on the fixed scale (level = grey value + 1, "
    "N = 256), at distance 1, averaged over directions.",
    source="Clausi, 2002, as used by Nugroho et al., 2016",
    compute=_clausi,
    lane="fixed scale",
    leads=True,
    undefined=_NO_PAIRS,
    features=GLCM.pick("Id", "Idn", "Idmn"),
)
