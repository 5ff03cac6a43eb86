"""The tissue around the lesion. A benign one pushes its layers aside; a cancer breaks them up."""

import numpy as np

from sonomics.features.sample import Sample
from sonomics.features.sonographic.lesion import RADIUS
from sonomics.features.sonographic.patch import patch_of
from sonomics.features.sonographic.signs import sign_family
from sonomics.features.sonographic.smoothing import blur, log_ratio, mean, ratio


def _measure(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    ring = patch.band(0.15, 0.6)
    fine = np.abs(patch.echo - patch.coarse)
    coarse = np.abs(patch.coarse - blur(patch.echo, 0.2 * RADIUS))
    near, far = (patch.band(*limits) & patch.clear for limits in ((0.1, 0.4), (0.5, 0.85)))
    return {
        "Layering": ratio(-mean(patch.grain.real, ring), mean(patch.steepness, ring)),
        "Order": mean(patch.order, ring),
        "Wrapping": patch.alignment(ring),
        "Coarseness": log_ratio(mean(coarse, ring), mean(fine, ring)),
        "Haze": log_ratio(mean(patch.steepness, far), mean(patch.steepness, near)),
    }


SURROUNDINGS = sign_family(
    "surroundings",
    "The tissue within about half a radius of the lesion.",
    _measure,
    {
        "Layering": "whether the tissue's lines lie level (1) or upright (−1)",
        "Order": "whether its lines are long and parallel (1) or broken up (0)",
        "Wrapping": "whether its lines curve round the lesion (1) or radiate from it (−1)",
        "Coarseness": "strength of broad patches against that of fine detail, in doublings",
        "Haze": "how much less detail the tissue has next to the lesion than farther away, in "
        "doublings",
    },
)
