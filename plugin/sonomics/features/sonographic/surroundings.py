"""The tissue around the lesion. A benign one pushes its layers aside; a cancer breaks them up."""

from sonomics.features.sample import Sample
from sonomics.features.sonographic.patch import patch_of
from sonomics.features.sonographic.signs import sign_family
from sonomics.features.sonographic.smoothing import log_ratio, mean, ratio
from sonomics.features.sonographic.speckle import texture_of


def _measure(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    ring = patch.band(0.15, 0.6)
    texture = texture_of(patch)
    near, far = (patch.band(*limits) & patch.clear for limits in ((0.1, 0.4), (0.5, 0.85)))
    return {
        "Layering": ratio(mean(texture.level, ring), mean(texture.steepness, ring)),
        "Order": mean(texture.order, ring),
        "Wrapping": patch.alignment(ring),
        "Coarseness": log_ratio(mean(texture.blotches, ring), mean(texture.detail, ring)),
        "Haze": log_ratio(mean(texture.steepness, far), mean(texture.steepness, near)),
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
