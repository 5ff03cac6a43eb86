"""Shape and orientation, from the outline alone."""

import numpy as np
from numpy.typing import NDArray

from sonomics.features.sample import Sample
from sonomics.features.sonographic.lesion import Lesion, Points, lesion_of
from sonomics.features.sonographic.signs import sign_family

_LOBES = 0.2
_SPIKES = 0.07
"""Finer detail is the reader's hand."""
_ANGLES = np.linspace(0, 2 * np.pi, 96, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def _measure(sample: Sample) -> dict[str, float]:
    lesion = lesion_of(sample)
    spread, excess = lesion.moments
    coarse, fine = (_turns(lesion.smoothed(radii)) for radii in (_LOBES, _SPIKES))
    return {
        "HeightToWidth": ((spread - excess.real) / (spread + excess.real)) ** 0.5,
        "Tilt": abs(excess.imag) / spread,
        "Irregularity": _outside_ellipse(lesion),
        "Indentation": _indentation(lesion.contour),
        "Lobulation": _inward(coarse),
        "Spiculation": _inward(fine),
        "Angularity": float(np.abs(fine - coarse).sum() / (2 * np.pi)),
    }


def _turns(contour: Points) -> NDArray[np.float64]:
    """The change of direction at each point; negative where the outline bends inwards."""
    steps = np.roll(contour, -1) - contour
    return np.angle(steps * np.roll(steps, 1).conj())


def _inward(turns: NDArray[np.float64]) -> float:
    return float(np.maximum(-turns, 0).sum() / (2 * np.pi))


def _outside_ellipse(lesion: Lesion) -> float:
    spread, excess = lesion.moments
    cells = lesion.cells
    form = spread * np.abs(cells) ** 2 - (excess.conjugate() * cells**2).real
    # The ellipse with the lesion's axes and its area.
    limit = cells.size / np.pi * (spread**2 - abs(excess) ** 2) ** 0.5
    return float(np.mean(form > limit))


def _indentation(contour: Points) -> float:
    """The hull joins the points that reach farthest in each direction."""
    corners = contour[(_DIRECTIONS @ [contour.real, contour.imag]).argmax(axis=1)]
    return 1 - _area(contour) / max(_area(corners), _area(contour))


def _area(points: Points) -> float:
    return float((points.conj() * np.roll(points, -1)).imag.sum() / 2)


OUTLINE = sign_family(
    "outline",
    "Shape and orientation. The radius is that of the circle with the lesion's area.",
    _measure,
    {
        "HeightToWidth": "extent along the beam over extent across it; above 1 is taller than wide",
        "Tilt": "how obliquely the lesion lies: 0 if it is level, upright or round, and towards 1 "
        "if it is long and at 45°",
        "Irregularity": "share of the lesion that lies outside the best-fitting oval",
        "Indentation": "share of the area within a band stretched round the lesion that is not "
        "lesion",
        "Lobulation": "how far the outline bends inwards between large lobes, in full turns",
        "Spiculation": "how far the outline bends inwards between spikes and small lobes too, in "
        "full turns",
        "Angularity": "how much of the outline's bending happens at corners and not in gentle "
        "curves, in full turns",
    },
    shape_only=True,
)
