"""Whether a peer computed the same numbers, which shows that it did the same work."""

import re

import numpy as np

from sonomics import families

_PIXELS_IN_AGREEMENT = 0.99
_CORRECTED = {"1PR": "GPMT", "GPMT": "OZ0C"}
"""pictologics mislabels the histogram's 10th and 90th percentiles."""
_BY_CONVENTION = re.compile(
    "_morphology_|_spatial_|(firstorder|statistics)_.*(ntile|uartile|Robust)"
)
"""pictologics meshes ambiguous cubes otherwise, and does not interpolate percentiles."""
_CONVENTION_TOLERANCE = 0.01


def compare_values(ours, theirs, tolerance=1e-6, unlike="^$"):
    """How many values or maps were compared, and the names of those that differ.

    Names pair up if they are equal, or else by image and IBSI identifier.
    """
    parts = {name: name.split("_") for name in theirs}
    by_identifier = {(p[0], _CORRECTED.get(p[-1], p[-1])): name for name, p in parts.items()}
    compared, differing = 0, []
    for name in ours:
        other = name if name in theirs else by_identifier.get(_identifier(name))
        if other is None or re.search(unlike, name):
            continue
        loose = other != name and _BY_CONVENTION.search(name)
        allowed = max(tolerance, _CONVENTION_TOLERANCE) if loose else tolerance
        close = np.isclose(ours[name], theirs[other], allowed, tolerance, equal_nan=True)
        compared += 1
        if close.mean() < _PIXELS_IN_AGREEMENT:
            differing.append(name)
    return {"compared": compared, "differing": differing}


def _identifier(column):
    image, family, feature = column.split("_")
    features = families()[family.split("-")[0]].features
    return image, next(each.ibsi for each in features if each.name == feature)
