"""A simulated B-mode picture of a thyroid nodule."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomics.simulation.neck import LOBE_DEPTH_MM, View, draw_neck
from sonomics.simulation.nodule import Nodule, draw_nodule
from sonomics.simulation.scanner import Scanner

_DEFAULT_SCANNER = Scanner()


@dataclass(frozen=True, eq=False)
class UltrasoundPhantom:
    pixels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    """The nodule's true outline."""
    spacing_mm: float


def simulate_ultrasound(
    nodule: Nodule,
    *,
    scanner: Scanner = _DEFAULT_SCANNER,
    view: View | str = View.TRANSVERSE,
    seed: int = 0,
) -> UltrasoundPhantom:
    """Scan a nodule. The seed fixes the neck, the speckle, and where lobes, fluid and foci lie."""
    neck_rng, nodule_rng, speckle_rng = np.random.default_rng(seed).spawn(3)
    plane = scanner.plane
    tissue = draw_neck(plane, View(view), neck_rng)
    mask = draw_nodule(tissue.backscatter_db, nodule, plane, LOBE_DEPTH_MM, nodule_rng)
    pixels = scanner.display(scanner.envelope(tissue, speckle_rng))
    return UltrasoundPhantom(pixels, mask, scanner.spacing_mm)
