"""Nodules of three kinds, whose signs overlap as they do in a clinic.

The figures follow the direction of the TI-RADS signs. They are not fitted to any patients.
"""

from dataclasses import replace
from enum import Enum

import numpy as np

from sonomics.simulation.nodule import Nodule


class Kind(Enum):
    """Diagnosis and composition."""

    CYSTIC = ("benign", "cystic")
    SOLID_BENIGN = ("benign", "solid")
    SUSPICIOUS = ("malignant", "solid")


_MEAN_SUSPICION = {Kind.CYSTIC: -0.3, Kind.SOLID_BENIGN: 0.0, Kind.SUSPICIOUS: 1.0}


def random_nodule(kind: Kind, rng: np.random.Generator) -> Nodule:
    # The signs share one cause, so however many are measured, some cancers still look benign.
    suspicion = rng.normal(_MEAN_SUSPICION[kind], 0.35)

    def sign(benign: float, malignant: float, low: float, high: float) -> float:
        """A value near `benign` at a suspicion of 0, and near `malignant` at 1."""
        share = rng.normal(suspicion, 0.4)
        return float(np.clip(benign + share * (malignant - benign), low, high))

    fluid = rng.uniform(0.55, 1.0) if kind is Kind.CYSTIC else sign(0.02, -0.15, 0, 0.2)
    spiculation = sign(-0.08, 0.12, 0, 0.35)
    encapsulated = kind is not Kind.CYSTIC and not spiculation
    return Nodule(
        diameter_mm=rng.uniform(8, 14),
        height_to_width=sign(0.72, 1.02, 0.55, 1.35),
        tilt_degrees=rng.normal(0, 12),
        lobulation=sign(0.025, 0.065, 0.012, 0.12),
        spiculation=spiculation,
        margin_blur_mm=sign(0.45, 1.2, 0.2, 2.2),
        echogenicity_db=sign(-3.5, -8, -14, 3),
        heterogeneity_db=sign(1.7, 2.7, 1, 4),
        cystic_share=fluid,
        posterior_db=sign(1, -3, -9, 3) + 8 * fluid,
        halo_mm=sign(0.7, 0.2, 0, 1.1) if encapsulated else 0.0,
        foci=round(sign(-1, 3, 0, 9)),
    )


def longitudinal_section(nodule: Nodule, rng: np.random.Generator) -> Nodule:
    """The same nodule cut along the lobe: as deep as before, and longer."""
    elongation = rng.uniform(1.05, 1.3)
    return replace(
        nodule,
        diameter_mm=nodule.diameter_mm * elongation**0.5,
        height_to_width=nodule.height_to_width / elongation,
        tilt_degrees=rng.normal(0, 8),
    )
