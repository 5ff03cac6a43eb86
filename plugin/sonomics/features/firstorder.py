"""First-order statistics, under PyRadiomics' names."""

from math import prod

from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.statistics import Stat, statistics
from sonomics.features.sample import Sample
from sonomics.imaging.discretise import count_levels


def _compute(sample: Sample, request: Request) -> Values:
    values, counts = sample.histogram
    binned = count_levels(values, counts, sample.edges)
    pixel_size = prod(sample.image.grid.spacing)
    return statistics(values, counts, binned, sample.settings.energy_shift, pixel_size)


FIRSTORDER = Family(
    "firstorder",
    "Statistics of the region's n intensities x, with mean μ and variance σ². Percentiles P "
    "interpolate linearly, h is the share of pixels at each grey level, and c is the energy shift.",
    source="PyRadiomics; IBSI",
    compute=_compute,
    undefined="no intensity lies between the 10th and the 90th percentile",
    features=(
        Feature("10Percentile", "P10", Stat.P10, "intensity", "QG58"),
        Feature("90Percentile", "P90", Stat.P90, "intensity", "8DWT"),
        Feature("Energy", "Σ (x + c)²", Stat.ENERGY, "intensity²", "N8CA"),
        Feature("Entropy", "−Σ h log₂ h", Stat.ENTROPY, "bit", "TLU2"),
        Feature("InterquartileRange", "P75 − P25", Stat.INTERQUARTILE_RANGE, "intensity", "SALO"),
        Feature("Kurtosis", "mean (x − μ)⁴/σ⁴; 0 if σ = 0", Stat.KURTOSIS),
        Feature("Maximum", "max x", Stat.MAXIMUM, "intensity", "84IY"),
        Feature("MeanAbsoluteDeviation", "mean |x − μ|", Stat.MEAN_DEVIATION, "intensity", "4FUA"),
        Feature("Mean", "μ", Stat.MEAN, "intensity", "Q4LE"),
        Feature("Median", "P50", Stat.MEDIAN, "intensity", "Y12H"),
        Feature("Minimum", "min x", Stat.MINIMUM, "intensity", "1GSF"),
        Feature("Range", "max x − min x", Stat.RANGE, "intensity", "2OJQ"),
        Feature(
            "RobustMeanAbsoluteDeviation",
            "mean absolute deviation of the x from P10 to P90",
            Stat.ROBUST_MEAN_DEVIATION,
            "intensity",
            "1128",
        ),
        Feature("RootMeanSquared", "√(mean (x + c)²)", Stat.ROOT_MEAN_SQUARE, "intensity", "5ZWQ"),
        Feature("Skewness", "mean (x − μ)³/σ³; 0 if σ = 0", Stat.SKEWNESS, "", "KE2A"),
        Feature("StandardDeviation", "σ", Stat.DEVIATION, "intensity", default=False),
        Feature(
            "TotalEnergy",
            "Energy × a pixel's area or a voxel's volume",
            Stat.TOTAL_ENERGY,
            "intensity²·lengthᵈ",
        ),
        Feature("Uniformity", "Σ h²", Stat.UNIFORMITY, "", "BJ5W"),
        Feature("Variance", "σ² = mean (x − μ)²", Stat.VARIANCE, "intensity²", "ECT3"),
    ),
)
