"""Nugroho's nine histogram features."""

from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.statistics import Stat, statistics
from sonomics.features.sample import Sample
from sonomics.imaging.histogram import level_histogram


def _compute(sample: Sample, request: Request) -> Values:
    values, counts = level_histogram(sample.grey[sample.inside])
    return statistics(values, counts, counts, 0.0, 1.0)


SMOOTHNESS = Family(
    "smoothness",
    "The histogram of the grey values g on the fixed scale, with mean μ and variance σ². "
    "h is the share of pixels at each of the 256 values.",
    source="Nugroho et al., Communications in Science and Technology 1(2), 2016",
    compute=_compute,
    features=(
        Feature("Mean", "μ", Stat.MEAN, "grey"),
        Feature("Mode", "the most frequent g; the lowest on a tie", Stat.MODE, "grey"),
        Feature("Variance", "σ² = mean (g − μ)²", Stat.VARIANCE, "grey²"),
        Feature("StandardDeviation", "σ", Stat.DEVIATION, "grey"),
        Feature("Skewness", "mean (g − μ)³/σ³; 0 if σ = 0", Stat.SKEWNESS),
        Feature("Kurtosis", "mean (g − μ)⁴/σ⁴ − 3; 0 if σ = 0", Stat.EXCESS_KURTOSIS),
        Feature("Entropy", "−Σ h log₂ h", Stat.ENTROPY, "bit"),
        Feature("Energy", "Σ h²", Stat.UNIFORMITY),
        Feature("Smoothness", "1 − 1/(1 + σ²)", Stat.SMOOTHNESS),
    ),
)
