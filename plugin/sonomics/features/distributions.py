"""IBSI's statistics of a region's intensities, and the same of its grey levels."""

from enum import IntEnum, auto

import numpy as np

from sonomics.compiled import kernel, summing_kernel
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.statistics import SLOTS, Stat, statistics
from sonomics.features.sample import Sample
from sonomics.imaging.discretise import count_levels


class _More(IntEnum):
    """The slots after those of `Stat`."""

    MEDIAN_DEVIATION = SLOTS
    VARIATION = auto()
    QUARTILE_DISPERSION = auto()
    MODE = auto()
    STEEPEST_RISE = auto()
    STEEPEST_RISE_LEVEL = auto()
    STEEPEST_FALL = auto()
    STEEPEST_FALL_LEVEL = auto()


def _describe(values: Values, counts: Values, binned: Values) -> Values:
    found = statistics(values, counts, binned, 0.0, 1.0)
    mean, quartiles = found[Stat.MEAN], found[Stat.P75] + found[Stat.P25]
    more = (
        _distance_from(found[Stat.MEDIAN], values, counts) / found[Stat.COUNT],
        found[Stat.DEVIATION] / mean if mean else np.nan,
        found[Stat.INTERQUARTILE_RANGE] / quartiles if quartiles else np.nan,
    )
    return np.concatenate((found, more))


@summing_kernel
def _distance_from(median: float, values: Values, counts: Values) -> float:
    total = 0.0
    for k in range(values.size):
        total += counts[k] * abs(values[k] - median)
    return total


def _of_intensities(sample: Sample, request: Request) -> Values:
    return _describe(*sample.histogram, binned=np.ones(1))


def _of_levels(sample: Sample, request: Request) -> Values:
    values, counts = sample.histogram
    by_level = count_levels(values, counts, sample.edges)
    occupied = by_level.nonzero()[0]
    by_level = by_level[: occupied[-1] + 1]
    found = _describe(occupied.astype(np.float64) + 1, by_level[occupied], by_level)
    return np.concatenate((found, _mode_and_slopes(by_level, found[Stat.MEAN])))


@kernel
def _mode_and_slopes(counts: Values, mean: float) -> tuple[float, float, float, float, float]:
    """The mode nearest the mean, then the steepest rise and fall, each with its first level."""
    mode, rise, fall, rise_at, fall_at = 0, -np.inf, np.inf, 0, 0
    for k in range(counts.size):
        nearer = abs(k + 1 - mean) < abs(mode + 1 - mean)
        if counts[k] > counts[mode] or (counts[k] == counts[mode] and nearer):
            mode = k
        before, after = max(k - 1, 0), min(k + 1, counts.size - 1)
        slope = (counts[after] - counts[before]) / max(after - before, 1)
        if slope > rise:
            rise, rise_at = slope, k
        if slope < fall:
            fall, fall_at = slope, k
    return mode + 1.0, rise, rise_at + 1.0, fall, fall_at + 1.0


# Name, formula, slot, unit (with x for that of the values), and the identifiers of both families.
_SHARED = (
    ("Mean", "μ", Stat.MEAN, "x", "Q4LE", "X6K6"),
    ("Variance", "σ² = mean (x − μ)²", Stat.VARIANCE, "x²", "ECT3", "CH89"),
    ("Skewness", "mean (x − μ)³/σ³; 0 if σ = 0", Stat.SKEWNESS, "", "KE2A", "88K1"),
    ("ExcessKurtosis", "mean (x − μ)⁴/σ⁴ − 3; 0 if σ = 0",
     Stat.EXCESS_KURTOSIS, "", "IPH6", "C3I7"),
    ("Median", "P50", Stat.MEDIAN, "x", "Y12H", "WIFQ"),
    ("Minimum", "min x", Stat.MINIMUM, "x", "1GSF", "1PR8"),
    ("10Percentile", "P10", Stat.P10, "x", "QG58", "GPMT"),
    ("90Percentile", "P90", Stat.P90, "x", "8DWT", "OZ0C"),
    ("Maximum", "max x", Stat.MAXIMUM, "x", "84IY", "3NCY"),
    ("InterquartileRange", "P75 − P25", Stat.INTERQUARTILE_RANGE, "x", "SALO", "WR0O"),
    ("Range", "max x − min x", Stat.RANGE, "x", "2OJQ", "5Z3W"),
    ("MeanAbsoluteDeviation", "mean |x − μ|", Stat.MEAN_DEVIATION, "x", "4FUA", "D2ZX"),
    ("RobustMeanAbsoluteDeviation", "mean absolute deviation of the x from P10 to P90",
     Stat.ROBUST_MEAN_DEVIATION, "x", "1128", "WRZB"),
    ("MedianAbsoluteDeviation", "mean |x − P50|", _More.MEDIAN_DEVIATION, "x", "N72L", "4RNL"),
    ("CoefficientOfVariation", "σ/μ", _More.VARIATION, "", "7TET", "CWYJ"),
    ("QuartileCoefficientOfDispersion", "(P75 − P25)/(P75 + P25)",
     _More.QUARTILE_DISPERSION, "", "9S40", "SLWD"),
)  # fmt: skip

STATISTICS = Family(
    "statistics",
    "Statistics of the region's intensities x, with mean μ and variance σ². Percentiles P "
    "interpolate linearly.",
    source="IBSI",
    compute=_of_intensities,
    undefined="its divisor is 0, or no intensity lies between the 10th and the 90th percentile",
    features=(
        *(
            Feature(name, formula, slot, unit.replace("x", "intensity"), ibsi)
            for name, formula, slot, unit, ibsi, _ in _SHARED
        ),
        Feature("Energy", "Σ x²", Stat.ENERGY, "intensity²", "N8CA"),
        Feature("RootMeanSquared", "√(mean x²)", Stat.ROOT_MEAN_SQUARE, "intensity", "5ZWQ"),
    ),
)

HISTOGRAM = Family(
    "histogram",
    "The same statistics of the grey levels x. h is the share of pixels at each level, and g the "
    "gradient of their count over the levels from 1, by central differences.",
    source="IBSI",
    compute=_of_levels,
    undefined="no level lies between the 10th and the 90th percentile",
    features=(
        *(
            Feature(name, formula, slot, unit.replace("x", "level"), ibsi)
            for name, formula, slot, unit, _, ibsi in _SHARED
        ),
        Feature("Mode", "commonest level; of several, the nearest μ", _More.MODE, "level", "AMMC"),
        Feature("Entropy", "−Σ h log₂ h", Stat.ENTROPY, "bit", "TLU2"),
        Feature("Uniformity", "Σ h²", Stat.UNIFORMITY, "", "BJ5W"),
        Feature("MaximumGradient", "max g", _More.STEEPEST_RISE, "1/level", "12CE"),
        Feature("MaximumGradientLevel", "argmax g", _More.STEEPEST_RISE_LEVEL, "level", "8E6O"),
        Feature("MinimumGradient", "min g", _More.STEEPEST_FALL, "1/level", "VQB3"),
        Feature("MinimumGradientLevel", "argmin g", _More.STEEPEST_FALL_LEVEL, "level", "RHQZ"),
    ),
)
