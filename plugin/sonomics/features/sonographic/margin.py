"""The margin as the picture shows it, and what lies along it."""

import numpy as np

from sonomics.features.sample import Sample
from sonomics.features.sonographic.lesion import RADIUS
from sonomics.features.sonographic.patch import patch_of
from sonomics.features.sonographic.profiles import profiles_of
from sonomics.features.sonographic.signs import CONTRAST_UNIT, sign_family
from sonomics.features.sonographic.smoothing import log_ratio, mean, ramp, ratio, top_mean
from sonomics.features.sonographic.speckle import texture_of


def _margin(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    profiles = profiles_of(patch)
    lines, seen, distinctness = profiles.lines, profiles.seen, profiles.distinctness
    rise = mean(np.ptp(lines, axis=1), seen)
    zone = patch.band(-0.2, 0.2)
    outwards = patch.across_outline(zone).real
    texture, outward = texture_of(patch), patch.lesion.outward[zone]
    crisp = np.abs(texture.across[zone] * outward.real + texture.down[zone] * outward.imag)
    return {
        "Distinctness": mean(distinctness, seen),
        "SideDistinctness": mean(distinctness, profiles.facing(1) + profiles.facing(-1)),
        "IndistinctShare": mean(ramp(distinctness, 1.5, 0.5), seen),
        "Blur": ratio(rise, mean(profiles.slope, seen)) / RADIUS,
        "Circumscription": patch.alignment(zone),
        "Continuity": ratio(abs(outwards.sum()), patch.steepness[zone].sum()),
        "Smoothness": mean(texture.order, zone),
        "Crispness": log_ratio(top_mean(crisp, 0.1), mean(texture.steepness, patch.neighbours)),
    }


def _halo(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    profiles = profiles_of(patch)
    near, far = (patch.band(*limits) & patch.clear for limits in ((0.05, 0.35), (0.45, 0.8)))
    return {
        "DarkRim": profiles.line_strength(-1),
        "Capsule": profiles.line_strength(1),
        "EchogenicRind": mean(patch.echo, near) - mean(patch.echo, far),
    }


MARGIN = sign_family(
    "margin",
    "How well the lesion is set off from its neighbours. The edge is looked for within a fifth of "
    "the radius from the outline.",
    _margin,
    {
        "Distinctness": "how much steeper the edge is than changes of brightness in neighbouring "
        "tissue, in doublings",
        "SideDistinctness": "distinctness of the left and right edges",
        "IndistinctShare": "share of the margin whose edge is less than about twice as steep as "
        "changes in neighbouring tissue",
        "Blur": "width over which the lesion fades into its neighbours, in radii",
        "Circumscription": "whether the picture's edges at the margin run along the outline (1) or "
        "across it (−1)",
        "Continuity": "whether brightness changes the same way all round the margin (1) or at "
        "random (0)",
        "Smoothness": "whether the picture's edges at the margin are long and parallel (1) or "
        "ragged (0)",
        "Crispness": "how much steeper the finest edges along the margin are than the detail of "
        "neighbouring tissue, in doublings",
    },
)

HALO = sign_family(
    "halo",
    f"Lines and bands along the margin. {CONTRAST_UNIT}",
    _halo,
    {
        "DarkRim": "how much darker a thin line along the margin is than both of its sides",
        "Capsule": "how much brighter a thin line along the margin is than both of its sides",
        "EchogenicRind": "how much brighter a thick band in front of and beside the lesion is than "
        "the tissue beyond it",
    },
)
