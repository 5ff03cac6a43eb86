"""The intensity-volume histogram: the share of a region that reaches each intensity."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.sample import Sample
from sonomics.imaging.discretise import assign_levels, bin_edges


class _Scale(NamedTuple):
    """The intensities first + k·step, for k from 0 to `steps`."""

    places: Values
    """The k of each value of the sample's histogram."""
    steps: float
    first: float
    step: float
    gap: float = 1.0
    """From one k to the next; 0 on a continuous scale."""


def _compute(sample: Sample, request: Request) -> list[float]:
    scale = _scale(sample)
    up_to = np.concatenate(([0.0], sample.histogram.counts.cumsum()))
    n = up_to[-1]
    # Whole tenths keep rounding away from a value that lies exactly on a limit.
    v10, v90 = 1 - up_to[(10 * scale.places).searchsorted([scale.steps, 9 * scale.steps])] / n
    last_left_out = scale.places[(10 * up_to[1:]).searchsorted([9 * n, n])]
    i10, i90 = scale.first + (last_left_out + scale.gap) * scale.step
    return [v10, v90, i10, i90, v10 - v90, i10 - i90]


def _scale(sample: Sample) -> _Scale:
    values, bins = sample.histogram.values, sample.settings.volume_bins
    low, high = _range(sample)
    if bins is None:
        if (values != values.round()).any():
            return _Scale(values - low, high - low, low, 1.0, gap=0.0)
        return _Scale(values - ceil(low), floor(high) - ceil(low), ceil(low), 1.0)

    if bins.count:
        low, high = values[0], values[-1]
    edges = bin_edges(low, high, bins, sample.pixels.dtype, as_pyradiomics=False)
    places = assign_levels(values, edges).astype(np.float64) - 1
    if bins.width is None:
        return _Scale(places, edges.size - 1, 1.0, 1.0)
    steps = max(ceil(round((high - edges[0]) / bins.width, 9)) - 1, 0)
    return _Scale(places.clip(max=steps), steps, edges[0] + bins.width / 2, bins.width)


def _range(sample: Sample) -> tuple[float, float]:
    """That of the resegmentation, where it has one; else that of the region."""
    lowest, highest = sample.histogram.values[[0, -1]].tolist()
    how = sample.settings.resegment
    low, high = how.range if how and how.range_in == "absolute" else (None, None)
    return (
        lowest if low is None else min(low, lowest),
        highest if high is None else max(high, highest),
    )


IVH = Family(
    "ivh",
    "ν(g) is the share of pixels with an intensity of at least g, and γ(g) rises from 0 to 1 over "
    "the range of the resegmentation, or else of the region. With `volume_bins`, g is a bin's "
    "centre (by width) or number (by count).",
    source="El Naqa et al., 2009; IBSI",
    compute=_compute,
    features=(
        Feature("VolumeAtIntensity10", "V10 = ν at the lowest g with γ ≥ 0.1", ibsi="BC2M"),
        Feature("VolumeAtIntensity90", "V90 = ν at the lowest g with γ ≥ 0.9", ibsi="BC2M"),
        Feature("IntensityAtVolume10", "I10 = lowest g with ν ≤ 0.1", None, "intensity", "GBPN"),
        Feature("IntensityAtVolume90", "I90 = lowest g with ν ≤ 0.9", None, "intensity", "GBPN"),
        Feature("VolumeDifference", "V10 − V90", ibsi="DDTU"),
        Feature("IntensityDifference", "I10 − I90", None, "intensity", "CNV2"),
    ),
)
