"""Runs a case through the steps from pixels to features."""

from sonomics.extraction.extractor import Extractor
from sonomics.extraction.measuring import Measurement
from sonomics.extraction.warming import needs_compiling

__all__ = ["Extractor", "Measurement", "needs_compiling"]
