"""What MaZda calls each feature."""

from dataclasses import replace
from typing import Any

from sonomics.features.family import Family, Feature
from sonomics.features.glcm import GLCM
from sonomics.features.glrlm import GLRLM
from sonomics.features.mazda.plane import DISTANCES, SCALES
from sonomics.imaging.haar import BANDS


def _renamed(family: Family, **stock_names: str) -> list[Feature]:
    return [replace(*family.pick(stock), name=name) for name, stock in stock_names.items()]


def _prefixed(prefixes: dict[str, Any], features: list[Feature]) -> list[Feature]:
    """Entropies are in decimal digits, where the stock ones are in bits."""
    return [
        Feature(prefix + each.name, f"({each.formula})·log₁₀ 2")
        if each.unit == "bit"
        else Feature(prefix + each.name, each.formula, unit=each.unit)
        for prefix in prefixes
        for each in features
    ]


def _moments(prefix: str, x: str, unit: str) -> list[Feature]:
    return [
        Feature(f"{prefix}Mean", f"μ = mean {x}", unit=unit),
        Feature(f"{prefix}Variance", f"σ² = mean ({x} − μ)²", unit=f"{unit}²"),
        Feature(f"{prefix}Skewness", f"mean ({x} − μ)³/σ³; 0 if σ = 0"),
        Feature(f"{prefix}Kurtosis", f"mean ({x} − μ)⁴/σ⁴ − 3; 0 if σ = 0"),
    ]


PERCENTS = (1, 10, 50, 90, 99)
# Steps are (row, column), and each points forwards in memory. MaZda's y points up.
PAIR_STEPS = {
    f"S({x},{y})": max((-y, x), (y, -x))
    for d in DISTANCES
    for x, y in ((d, 0), (0, d), (d, d), (d, -d))
}
RUN_STEPS = {"Horzl_": (0, 1), "Vertl_": (1, 0), "45dgr_": (1, -1), "135dr_": (1, 1)}
OF_PAIRS = _renamed(
    GLCM,
    AngScMom="JointEnergy",
    Contrast="Contrast",
    Correlat="Correlation",
    SumOfSqs="SumSquares",
    InvDfMom="Idm",
    SumAverg="SumAverage",
    SumVarnc="ClusterTendency",
    SumEntrp="SumEntropy",
    Entropy="JointEntropy",
    DifVarnc="DifferenceVariance",
    DifEntrp="DifferenceEntropy",
)
OF_RUNS = _renamed(
    GLRLM,
    RLNonUni="RunLengthNonUniformity",
    GLevNonU="GrayLevelNonUniformity",
    LngREmph="LongRunEmphasis",
    ShrtREmp="ShortRunEmphasis",
    Fraction="RunPercentage",
)

FEATURES = (
    *_moments("", "v", "intensity"),
    *(
        Feature(f"Perc.{percent:02}%", f"the ⌈{percent}·n/100⌉-th smallest v", unit="intensity")
        for percent in PERCENTS
    ),
    *_prefixed(PAIR_STEPS, OF_PAIRS),
    *_prefixed(RUN_STEPS, OF_RUNS),
    *_moments("Gr", "G", "level"),
    Feature("GrNonZeros", "share of pixels with G > 0"),
    *(
        Feature(f"Teta{k}", f"least-squares weight of the {side} neighbour in predicting v − μ")
        for k, side in enumerate(("left", "upper left", "upper", "upper right"), 1)
    ),
    Feature("Sigma", "root mean squared error of that prediction, over σ"),
    *(
        Feature(f"WavEn{band}_s-{k}", f"mean square of band {band} at scale {k}", unit="grey²")
        for k in SCALES
        for band in BANDS
    ),
)
