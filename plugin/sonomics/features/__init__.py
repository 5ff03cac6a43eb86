"""The feature families, and the catalogue that declares each feature once."""

from sonomics.features.catalogue import Column, families, parse_column
from sonomics.features.family import Family, Feature, Request
from sonomics.features.sample import Footprint, Sample

__all__ = [
    "Column",
    "Family",
    "Feature",
    "Footprint",
    "Request",
    "Sample",
    "families",
    "parse_column",
]
