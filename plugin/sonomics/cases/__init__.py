"""Images, masks and outlines, read into a `Case`."""

from sonomics.cases.case import Case, LengthUnit, Region, Scan
from sonomics.cases.ddti import DdtiCase, read_ddti
from sonomics.cases.formats import IMAGE_SUFFIXES, OUTLINE_SUFFIXES, ImageSource
from sonomics.cases.image import Box, Grid, Image
from sonomics.cases.masks import MaskRules
from sonomics.cases.raster import Header
from sonomics.cases.reading import peek, read_case, read_scan
from sonomics.cases.sources import files_of, is_series

__all__ = [
    "IMAGE_SUFFIXES",
    "OUTLINE_SUFFIXES",
    "Box",
    "Case",
    "DdtiCase",
    "Grid",
    "Header",
    "Image",
    "ImageSource",
    "LengthUnit",
    "MaskRules",
    "Region",
    "Scan",
    "files_of",
    "is_series",
    "peek",
    "read_case",
    "read_ddti",
    "read_scan",
]
