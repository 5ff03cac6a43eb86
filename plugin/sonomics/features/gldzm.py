"""Grey-level distance-zone features."""

import numpy as np
from numpy.typing import NDArray

from sonomics.features.aggregation import UNDIRECTED_VARIANTS, aggregation_of
from sonomics.features.family import Family, Request, Values
from sonomics.features.formulas.sizes import Size
from sonomics.features.glszm import zone_features, zones_of
from sonomics.features.kept import kept
from sonomics.features.sample import SCALES, Footprint, Sample
from sonomics.features.size_features import declare
from sonomics.imaging.view import relative
from sonomics.texture.depths import depths
from sonomics.texture.lattice import Lattice


def _compute(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    zones = zones_of(sample, scale, how.in_plane)
    of_pixel = _depths(sample.footprint, sample.first_axis, how.in_plane and sample.ndim == 3)
    of_zone = np.full(zones.size.size, of_pixel.max())
    np.minimum.at(of_zone, zones.of_pixel, of_pixel)
    return zone_features(sample, scale, how, of_zone)


@kept
def _depths(footprint: Footprint, first_axis: int, in_plane: bool) -> NDArray[np.uint32]:
    """Of the region's pixels in the outline, whose holes from resegmentation are no border."""
    outline, region = footprint.outline, footprint.region
    axes = [first_axis, *(axis for axis in range(region.inside.ndim) if axis != first_axis)]
    found = depths(Lattice(outline.inside.transpose(axes)), in_plane=in_plane)
    box = relative(region.box, outline.box)
    with_border = tuple(slice(box[axis].start, box[axis].stop + 2) for axis in axes)
    return found[with_border].take(footprint.lattice(1, first_axis).positions)


GLDZM = Family(
    "gldzm",
    "M(i,j) counts the zones of glszm by level i and distance j: the fewest steps along the axes "
    "that lead from the zone out of the outline.",
    source="Thibault et al., 2014; IBSI",
    compute=_compute,
    lane="zones",
    variants=UNDIRECTED_VARIANTS | SCALES,
    features=declare(
        {
            "SmallDistanceEmphasis": (Size.SMALL, "0GBI"),
            "LargeDistanceEmphasis": (Size.LARGE, "MB4I"),
            "LowGrayLevelZoneEmphasis": (Size.LOW, "S1RA"),
            "HighGrayLevelZoneEmphasis": (Size.HIGH, "K26C"),
            "SmallDistanceLowGrayLevelEmphasis": (Size.SMALL_LOW, "RUVG"),
            "SmallDistanceHighGrayLevelEmphasis": (Size.SMALL_HIGH, "DKNJ"),
            "LargeDistanceLowGrayLevelEmphasis": (Size.LARGE_LOW, "A7WM"),
            "LargeDistanceHighGrayLevelEmphasis": (Size.LARGE_HIGH, "KLTH"),
            "GrayLevelNonUniformity": (Size.LEVEL_NON_UNIFORMITY, "VFT7"),
            "GrayLevelNonUniformityNormalized": (Size.LEVEL_NON_UNIFORMITY_NORMALISED, "7HP3"),
            "ZoneDistanceNonUniformity": (Size.SIZE_NON_UNIFORMITY, "V294"),
            "ZoneDistanceNonUniformityNormalized": (Size.SIZE_NON_UNIFORMITY_NORMALISED, "IATH"),
            "ZonePercentage": (Size.PERCENTAGE, "VIWW"),
            "GrayLevelVariance": (Size.LEVEL_VARIANCE, "QK93"),
            "ZoneDistanceVariance": (Size.SIZE_VARIANCE, "7WT1"),
            "ZoneDistanceEntropy": (Size.ENTROPY, "GBDU"),
        }
    ),
)
