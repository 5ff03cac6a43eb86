"""Grey-level dependence features: PyRadiomics' under its names, and IBSI's under its own."""

from collections.abc import Iterator

from sonomics.features.aggregation import UNDIRECTED_VARIANTS, aggregation_of, mean_of
from sonomics.features.family import Family, Request, Values
from sonomics.features.formulas.sizes import SLOTS, Size, size_features
from sonomics.features.sample import SCALES, Sample
from sonomics.features.size_features import declare
from sonomics.texture.lattice import directions
from sonomics.texture.neighbours import count_dependences


def _compute(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    texture, highest = sample.settings.texture, sample.levels(scale).highest
    lattice, flat = sample.placed(scale, max(texture.distances))
    offsets = lattice.offsets(directions(sample.ndim, texture.distances, in_plane=how.in_plane))

    def features() -> Iterator[Values]:
        for part in how.parts(lattice):
            positions = lattice.positions[part]
            tolerance = texture.dependence_tolerance
            cells = count_dependences(flat, positions, offsets, highest, tolerance)
            yield size_features(cells, highest, float(positions.size))

    return mean_of(features(), SLOTS)


GLDM = Family(
    "gldm",
    "M(i,j) counts the pixels of level i that have j − 1 neighbours of the same level, or within "
    "the dependence tolerance of it.",
    source="Sun and Wee, 1983; PyRadiomics; IBSI",
    compute=_compute,
    variants=UNDIRECTED_VARIANTS | SCALES,
    removed=("GrayLevelNonUniformityNormalized", "DependencePercentage"),
    features=declare(
        {
            "DependenceEntropy": (Size.ENTROPY, "FCBV"),
            "DependenceNonUniformity": (Size.SIZE_NON_UNIFORMITY, "Z87G"),
            "DependenceNonUniformityNormalized": (Size.SIZE_NON_UNIFORMITY_NORMALISED, "OKJI"),
            "DependenceVariance": (Size.SIZE_VARIANCE, "DNX2"),
            "GrayLevelNonUniformity": (Size.LEVEL_NON_UNIFORMITY, "FP8K"),
            "GrayLevelVariance": (Size.LEVEL_VARIANCE, "1PFV"),
            "HighGrayLevelEmphasis": (Size.HIGH, "OAE7"),
            "LargeDependenceEmphasis": (Size.LARGE, "IMOQ"),
            "LargeDependenceHighGrayLevelEmphasis": (Size.LARGE_HIGH, "9QMG"),
            "LargeDependenceLowGrayLevelEmphasis": (Size.LARGE_LOW, "NBZI"),
            "LowGrayLevelEmphasis": (Size.LOW, "TL9H"),
            "SmallDependenceEmphasis": (Size.SMALL, "SODN"),
            "SmallDependenceHighGrayLevelEmphasis": (Size.SMALL_HIGH, "JA6D"),
            "SmallDependenceLowGrayLevelEmphasis": (Size.SMALL_LOW, "EQ3F"),
        }
    ),
)

NGLDM = Family(
    "ngldm",
    "The matrix of gldm, with IBSI's names and three more features.",
    source="Sun and Wee, 1983; IBSI",
    compute=_compute,
    variants=UNDIRECTED_VARIANTS | SCALES,
    features=declare(
        {
            "LowDependenceEmphasis": (Size.SMALL, "SODN"),
            "HighDependenceEmphasis": (Size.LARGE, "IMOQ"),
            "LowGrayLevelCountEmphasis": (Size.LOW, "TL9H"),
            "HighGrayLevelCountEmphasis": (Size.HIGH, "OAE7"),
            "LowDependenceLowGrayLevelEmphasis": (Size.SMALL_LOW, "EQ3F"),
            "LowDependenceHighGrayLevelEmphasis": (Size.SMALL_HIGH, "JA6D"),
            "HighDependenceLowGrayLevelEmphasis": (Size.LARGE_LOW, "NBZI"),
            "HighDependenceHighGrayLevelEmphasis": (Size.LARGE_HIGH, "9QMG"),
            "GrayLevelNonUniformity": (Size.LEVEL_NON_UNIFORMITY, "FP8K"),
            "GrayLevelNonUniformityNormalized": (Size.LEVEL_NON_UNIFORMITY_NORMALISED, "5SPA"),
            "DependenceCountNonUniformity": (Size.SIZE_NON_UNIFORMITY, "Z87G"),
            "DependenceCountNonUniformityNormalized": (Size.SIZE_NON_UNIFORMITY_NORMALISED, "OKJI"),
            "DependenceCountPercentage": (Size.PERCENTAGE, "6XV8"),
            "GrayLevelVariance": (Size.LEVEL_VARIANCE, "1PFV"),
            "DependenceCountVariance": (Size.SIZE_VARIANCE, "DNX2"),
            "DependenceCountEntropy": (Size.ENTROPY, "FCBV"),
            "DependenceCountEnergy": (Size.ENERGY, "CAS9"),
        }
    ),
)
