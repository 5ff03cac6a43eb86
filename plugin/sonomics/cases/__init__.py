"""Images, masks and outlines, read into a `Case`."""

from sonomics.cases.case import Case, LengthUnit, Region, Scan
from sonomics.cases.image import Box, Grid, Image

__all__ = ["Box", "Case", "Grid", "Image", "LengthUnit", "Region", "Scan"]
