"""Peng's six sample statistics, and the 13 co-occurrence features that they were compared with."""

from dataclasses import replace
from math import nan, sqrt

import numpy as np

from sonomics.features.family import Family, Feature, Request
from sonomics.features.formulas.statistics import Stat, statistics
from sonomics.features.glcm import GLCM
from sonomics.features.sample import Sample
from sonomics.imaging.discretise import assign_levels

_PENG = "Peng et al., BioMedical Engineering OnLine 16, 2017"


def _sample_statistics(sample: Sample, request: Request) -> tuple[float, ...]:
    values, counts = sample.histogram
    binned = "histogram" in request.variants
    bins = assign_levels(values, sample.edges) if binned else np.floor(values + 0.5)
    firsts = np.diff(bins, prepend=-np.inf).nonzero()[0]
    plain = statistics(values, counts, np.add.reduceat(counts, firsts), 0.0, 1.0).tolist()
    n, variance, excess = plain[Stat.COUNT], plain[Stat.VARIANCE], plain[Stat.EXCESS_KURTOSIS]
    kurtosis = ((n + 1) * excess + 6) * (n - 1) if variance else 0.0
    return (
        plain[Stat.ENTROPY],
        plain[Stat.UNIFORMITY],
        plain[Stat.MEAN],
        sqrt(variance * n / (n - 1)) if n > 1 else nan,
        kurtosis / ((n - 2) * (n - 3)) if n > 3 else nan,
        plain[Stat.SKEWNESS] * sqrt(n * (n - 1)) / (n - 2) if n > 2 else nan,
    )


SAMPLESTATS = Family(
    "samplestats",
    "The region's n intensities x as a sample, with mean μ and z = (x − μ)/s. h is the histogram "
    "of x rounded to whole numbers, or under `binned` that of the settings' bins.",
    source=_PENG,
    compute=_sample_statistics,
    variants={"histogram": ("binned",)},
    undefined="the region has too few pixels: skewness needs 3, and kurtosis 4",
    features=(
        Feature("Entropy", "−Σ h log₂ h", unit="bit"),
        Feature("Uniformity", "Σ h²"),
        Feature("Mean", "μ", unit="intensity"),
        Feature("StandardDeviation", "s = √(Σ (x − μ)²/(n − 1))", unit="intensity"),
        Feature("Kurtosis", "(n(n+1)/(n−1)·Σ z⁴ − 3(n−1)²)/((n−2)(n−3)); 0 if s = 0"),
        Feature("Skewness", "n/((n−1)(n−2))·Σ z³; 0 if s = 0"),
    ),
)

_GLCM_NAMES = {
    "AngularSecondMoment": "JointEnergy",
    "Correlation": "Correlation",
    "Entropy": "JointEntropy",
    "Contrast": "Contrast",
    "InverseDifferenceMoment": "Idm",
    "SumAverage": "SumAverage",
    "SumEntropy": "SumEntropy",
    "SumVariance": "ClusterTendency",
    "Variance": "SumSquares",
    "DifferenceAverage": "DifferenceAverage",
    "Inertia": "Contrast",
    "DifferenceVariance": "DifferenceVariance",
    "DifferenceEntropy": "DifferenceEntropy",
}

HARALICK = Family(
    "haralick",
    "Features of glcm under their older names. Inertia and Contrast are one quantity, which the "
    "paper counts twice.",
    source=f"Haralick et al., 1973, as used by {_PENG}",
    compute=GLCM.compute,
    variants=GLCM.variants,
    undefined=GLCM.undefined,
    features=tuple(replace(*GLCM.pick(stock), name=name) for name, stock in _GLCM_NAMES.items()),
)
