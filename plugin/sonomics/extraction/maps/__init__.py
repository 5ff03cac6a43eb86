"""Feature maps: each pixel gets the region features of the window around it."""

from sonomics.extraction.maps.mapping import map_region
from sonomics.extraction.maps.result import FeatureMaps

__all__ = ["FeatureMaps", "map_region"]
