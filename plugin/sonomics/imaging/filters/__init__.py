"""Denoisers and filters, by the names that settings use."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from sonomics.errors import SettingsError, suggest
from sonomics.imaging.filters.base import Filter

__all__ = ["Filter", "make_filter"]

# Each module is imported when first used, as some need SciPy or scikit-image.
_HOMES: dict[str, str] = {
    "mean": "mean.Mean",
    "median": "median.Median",
    "wiener": "wiener.Wiener",
    "clahe": "clahe.Clahe",
    "gaborbank": "gaborbank.GaborBank",
    "log": "log.RecursiveLog",
    "wavelet": "wavelet.Wavelet",
    "square": "pointwise.Square",
    "squareroot": "pointwise.SquareRoot",
    "logarithm": "pointwise.Logarithm",
    "exponential": "pointwise.Exponential",
    "gradient": "gradient.Gradient",
    "lbp2d": "lbp2d.Lbp2D",
    "lbp3d": "lbp3d.Lbp3D",
    "laplacian": "laplacian.Laplacian",
    "laws": "laws.Laws",
    "gabor": "gabor.Gabor",
    "atrous": "atrous.Atrous",
    "simoncelli": "spectral.Simoncelli",
    "riesz": "spectral.Riesz",
}


def make_filter(name: str, parameters: Mapping[str, Any]) -> Filter:
    if name not in _HOMES:
        raise SettingsError(f"there is no filter {name!r}. {suggest(name, _HOMES)}")
    module, _, attribute = _HOMES[name].partition(".")
    kind: type[Filter] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return kind.checked(parameters, f"filter {name}")
