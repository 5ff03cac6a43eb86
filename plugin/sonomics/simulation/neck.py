"""The front of the neck as ultrasound sees it: skin, fat, strap muscle, gland and what adjoins."""

from enum import StrEnum

import numpy as np

from sonomics.simulation.plane import Field, Plane, inside, line, paint
from sonomics.simulation.scanner import Tissue

LOBE_DEPTH_MM = 15.0
"""The middle of the thyroid lobe, on the picture's midline."""


class View(StrEnum):
    TRANSVERSE = "transverse"
    LONGITUDINAL = "longitudinal"


def draw_neck(plane: Plane, view: View, rng: np.random.Generator) -> Tissue:
    """One lobe of a normal thyroid, with its surroundings."""
    bent = plane.warped(rng, by_mm=0.6, over_mm=8)
    if rng.random() < 0.5:  # the other side of the neck
        bent = Plane(bent.y, -bent.x)
    fibres = plane.noise(rng, 0.35, 2.6)
    lumps = plane.noise(rng, 0.9, 1.8)
    muscle = -12 + 3.2 * fibres + 2 * np.maximum(fibres, 0) ** 2
    echo = -3 + 3.5 * lumps + 2 * fibres
    attenuation = np.full_like(echo, 0.6)

    def fascia(distance: Field, level_db: float, width_mm: float = 0.45) -> None:
        """A sheet that reflects like a mirror, so it shows where it faces the probe."""
        down, across = np.gradient(distance)
        facing = down**2 / (down**2 + across**2 + 1e-12)
        paint(echo, line(distance, width_mm) * (0.15 + 0.85 * facing), level_db + 4.5 * lumps)

    def organ(distance: Field, level_db: Field | float, wall_db: float = 10) -> None:
        paint(echo, inside(distance, 0.3), level_db)
        fascia(distance, wall_db)

    depth = LOBE_DEPTH_MM
    parenchyma = plane.noise(rng, 0.8, 1.4)
    if view is View.TRANSVERSE:
        organ(bent.ellipse((depth + 15, 4), (4.5, 11)), muscle - 1)  # longus colli
        paint(echo, inside(bent.y - 10, 1.0), muscle)  # strap muscles
        organ(bent.ellipse((5.5, 20), (4.2, 13)), muscle + 1, 9)  # sternocleidomastoid
        lobe = bent.ellipse((depth + 0.3, 0), (8.6, 12.5))
        isthmus = bent.ellipse((depth + 2.5, -19), (10.5, 15))
        organ(-np.logaddexp(-lobe, -isthmus), parenchyma)

        carotid = bent.ellipse((depth + 2, 15), (3.2, 3.2))
        organ(carotid - 0.4, -3, 12)
        paint(echo, inside(carotid, 0.5), -23 + 2 * fibres)
        paint(attenuation, inside(carotid), 0.15)

        trachea = bent.ellipse((depth + 4.5, -19.5), (8.5, 8.5))
        organ(trachea, -15, 8)  # cartilage
        air = trachea + 1.3
        paint(echo, inside(air), -4 + 4 * fibres)  # reverberation
        fascia(air, 20, 0.6)
        paint(attenuation, inside(air + 0.4), 2.2)
    else:
        organ(depth + 10 - bent.y, muscle + 2)  # longus colli
        organ(depth + 14.5 - bent.y, -6 + 3 * lumps, 14)  # spine
        paint(attenuation, inside(depth + 15 - bent.y), 4.0)
        organ(bent.y - 7 - 0.012 * bent.x**2, muscle, 6)  # strap muscles
        organ(bent.ellipse((depth + 0.3, 4), (8.6, 25)), parenchyma)

    # The probe flattens the outer layers.
    fat = plane.y + 0.5 * (bent.y - plane.y) - rng.uniform(2.6, 3.6)
    fascia(fat - 1.4 + 0.04 * bent.x, 3, 0.3)  # between the strap muscles
    organ(fat, -7 + 3 * fibres + 2 * lumps, 13)
    organ(np.broadcast_to(plane.y - 1.1, echo.shape), 6 + 1.5 * fibres, 10)  # skin
    return Tissue(echo, attenuation)
