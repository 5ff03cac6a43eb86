"""Grey-level size-zone features, under PyRadiomics' names."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sonomics.features.aggregation import UNDIRECTED_VARIANTS, Aggregation, aggregation_of, mean_of
from sonomics.features.family import Family, Request, Values
from sonomics.features.formulas.sizes import SLOTS, Size, size_features
from sonomics.features.kept import kept
from sonomics.features.sample import SCALES, Sample
from sonomics.features.size_features import declare
from sonomics.texture.cells import tally_cells
from sonomics.texture.zones import Zones, find_zones


@kept
def zones_of(sample: Sample, scale: str | None, in_plane: bool) -> Zones:
    lattice, flat = sample.placed(scale)
    return find_zones(flat, lattice, in_plane=in_plane)


def zone_features(
    sample: Sample, scale: str | None, how: Aggregation, sizes: NDArray[np.uint32]
) -> Values:
    """Every `Size` feature of the zones, given a size for each."""
    zones = zones_of(sample, scale, how.in_plane)

    def features() -> Iterator[Values]:
        for part in how.parts(sample.placed(scale)[0]):
            of_pixel = zones.of_pixel[part]
            own = slice(of_pixel[0], of_pixel.max() + 1) if how.per_slice else slice(None)
            cells = tally_cells(sizes[own], zones.level[own])
            yield size_features(cells, sample.levels(scale).highest, float(of_pixel.size))

    return mean_of(features(), SLOTS)


def _compute(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    return zone_features(sample, scale, how, zones_of(sample, scale, how.in_plane).size)


GLSZM = Family(
    "glszm",
    "M(i,j) counts the zones of level i and j pixels. Pixels that touch by a corner are connected.",
    source="Thibault et al., 2009; PyRadiomics; IBSI",
    compute=_compute,
    lane="zones",
    variants=UNDIRECTED_VARIANTS | SCALES,
    features=declare(
        {
            "GrayLevelNonUniformity": (Size.LEVEL_NON_UNIFORMITY, "JNSA"),
            "GrayLevelNonUniformityNormalized": (Size.LEVEL_NON_UNIFORMITY_NORMALISED, "Y1RO"),
            "GrayLevelVariance": (Size.LEVEL_VARIANCE, "BYLV"),
            "HighGrayLevelZoneEmphasis": (Size.HIGH, "5GN9"),
            "LargeAreaEmphasis": (Size.LARGE, "48P8"),
            "LargeAreaHighGrayLevelEmphasis": (Size.LARGE_HIGH, "J17V"),
            "LargeAreaLowGrayLevelEmphasis": (Size.LARGE_LOW, "YH51"),
            "LowGrayLevelZoneEmphasis": (Size.LOW, "XMSY"),
            "SizeZoneNonUniformity": (Size.SIZE_NON_UNIFORMITY, "4JP3"),
            "SizeZoneNonUniformityNormalized": (Size.SIZE_NON_UNIFORMITY_NORMALISED, "VB3A"),
            "SmallAreaEmphasis": (Size.SMALL, "5QRC"),
            "SmallAreaHighGrayLevelEmphasis": (Size.SMALL_HIGH, "HW1V"),
            "SmallAreaLowGrayLevelEmphasis": (Size.SMALL_LOW, "5RAI"),
            "ZoneEntropy": (Size.ENTROPY, "GU8N"),
            "ZonePercentage": (Size.PERCENTAGE, "P30P"),
            "ZoneVariance": (Size.SIZE_VARIANCE, "3NSA"),
        }
    ),
)
