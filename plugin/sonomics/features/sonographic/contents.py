"""What fills the lesion: its brightness, its fluid, and a lymph node's hilum."""

import numpy as np

from sonomics.features.kept import kept
from sonomics.features.sample import Sample
from sonomics.features.sonographic.foci import spots_of
from sonomics.features.sonographic.patch import Patch, patch_of
from sonomics.features.sonographic.signs import CONTRAST_UNIT, sign_family
from sonomics.features.sonographic.smoothing import Field, log_ratio, mean, ramp, top_mean
from sonomics.features.sonographic.speckle import texture_of

_SOLID, _FLUID = 0.42, 0.22
"""Grey values above black, as shares of that of tissue."""


@kept
def _fluid(patch: Patch) -> Field:
    """From 0 to 1 for each cell. A shadow is black too, but no echoes return from beyond it."""
    tissue = max(top_mean(patch.fine[patch.body], 0.25), 0) - patch.black
    grey = (patch.fine - patch.black) / tissue
    beyond = np.maximum.accumulate((grey * patch.scanned)[::-1], axis=0)[::-1]
    fluid: Field = ramp(grey, _SOLID, _FLUID) * ramp(beyond, _SOLID, 2 * _SOLID)
    return fluid


def _echogenicity(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    lesion, body = patch.lesion, patch.body
    level = mean(patch.echo, body)
    at_its_depth = patch.neighbours & lesion.inside.any(axis=1, keepdims=True)
    solid = mean(patch.echo, body * (1.01 - _fluid(patch)))
    core = patch.scanned & (lesion.inwardness > 0.3)
    blotches = mean(np.square(patch.coarse - mean(patch.coarse, core)), core) ** 0.5
    texture = texture_of(patch)
    return {
        "AgainstNeighbours": level,
        "AgainstSides": level - mean(patch.echo, at_its_depth),
        "SolidPart": solid,
        "Heterogeneity": blotches,
        "InternalEchoes": log_ratio(
            mean(texture.detail, core), mean(texture.detail, patch.neighbours)
        ),
        "Coarseness": spots_of(patch).coarseness(),
    }


def _composition(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    return {
        "CysticShare": mean(_fluid(patch), patch.scanned & patch.lesion.inside),
        "Microcysts": spots_of(patch).microcysts(),
    }


def _lymph_node(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    spread, excess = patch.lesion.moments
    middle = patch.body & (patch.lesion.inwardness > 0.5)
    cortex = mean(patch.coarse, patch.body & ~middle)
    return {
        "Roundness": ((spread - abs(excess)) / (spread + abs(excess))) ** 0.5,
        "HilumBrightness": top_mean(patch.coarse[middle], 0.5) - cortex,
        "HilumShare": mean(ramp(patch.coarse - cortex, 0.25, 0.75), middle),
    }


ECHOGENICITY = sign_family(
    "echogenicity",
    f"The lesion's brightness. {CONTRAST_UNIT}",
    _echogenicity,
    {
        "AgainstNeighbours": "brightness against the tissue in front and beside; below 0 is "
        "hypoechoic",
        "AgainstSides": "brightness against the tissue at the same depth",
        "SolidPart": "brightness of the part that is not fluid, against the tissue in front and "
        "beside",
        "Heterogeneity": "how much brightness differs between patches within the lesion",
        "InternalEchoes": "strength of the fine echo pattern against that of neighbouring tissue, "
        "in doublings",
        "Coarseness": "strength of the lesion's coarse echoes against its fine ones, in doublings",
    },
)

COMPOSITION = sign_family(
    "composition",
    "Fluid within the lesion.",
    _composition,
    {
        "CysticShare": "share of the lesion that is nearly black and has echoes beyond it, as a "
        "shadow has not",
        "Microcysts": "how far small dark spaces stand out from the lesion's echo pattern, as in a "
        "spongiform nodule",
    },
)

LYMPHNODE = sign_family(
    "lymphnode",
    f"A normal node is oval, with a bright hilum in a dark cortex. {CONTRAST_UNIT}",
    _lymph_node,
    {
        "Roundness": "short axis over long axis; 1 is round",
        "HilumBrightness": "the brighter half of the lesion's middle against its cortex",
        "HilumShare": "share of the lesion's middle that is clearly brighter than its cortex",
    },
    source="lymph node sonography",
)
