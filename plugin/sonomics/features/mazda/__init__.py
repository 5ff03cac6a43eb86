"""The 279 features of the program MaZda, under its own names and in the order of its reports."""

import numpy as np

from sonomics.features.family import Family, Request, Values
from sonomics.features.mazda import groups, names
from sonomics.features.mazda.plane import NORMALISATIONS, Plane, planes_of
from sonomics.features.sample import Sample


def _compute(sample: Sample, request: Request) -> Values:
    rows = np.array([_of_plane(plane, request) for plane in planes_of(sample)])
    defined = (~np.isnan(rows)).sum(axis=0)
    means: Values = np.nansum(rows, axis=0) / np.where(defined, defined, np.nan)
    return means


def _of_plane(plane: Plane, request: Request) -> Values:
    window = plane.window(request.variants.get("normalisation"))
    if "outliers" in request.variants:
        plane = plane.trimmed(window)
    grey = plane.grey(window)
    bits = int(request.variants.get("depth", "6bit").removesuffix("bit"))
    return np.concatenate(
        [
            groups.first_order(plane),
            groups.matrices(grey, plane, bits),
            groups.gradient(grey, plane),
            groups.autoregression(plane),
            groups.wavelet_energies(grey, plane),
        ]
    )


MAZDA = Family(
    "mazda",
    "MaZda's features of v = intensity + 1, as whole numbers. A window on v is cut into 64 levels "
    "for pairs and runs (or as the depth says), 16 for the gradient G and 256 for the Haar "
    "wavelet. The window is the image's whole range of bits, or else μ ± 3σ or the 1st to 99th "
    "percentile of the region. Pixels beyond it are clipped, or under `trimmed` left out. "
    "S(x,y) pairs pixels x to the right and y upwards; p and M are as in glcm and glrlm. "
    "In 3D, each slice is measured alone and the values are averaged.",
    source="MaZda 4.6, as used by Abbasian Ardakani et al., Polish Journal of Radiology 83, 2018",
    compute=_compute,
    variants={
        "normalisation": NORMALISATIONS,
        "depth": ("4bit", "5bit", "7bit", "8bit"),
        "outliers": ("trimmed",),
    },
    undefined="the region is too small for this offset or scale, or too regular to fit a model to",
    features=names.FEATURES,
)
