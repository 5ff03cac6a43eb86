"""Small spots within the lesion. They are looked for on cells half as wide as the other signs'."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sonomics.features.kept import kept
from sonomics.features.sample import Sample
from sonomics.features.sonographic.patch import Patch, patch_of
from sonomics.features.sonographic.signs import sign_family
from sonomics.features.sonographic.smoothing import (
    Field,
    Zone,
    blur,
    log_ratio,
    mean,
    ramp,
    top_mean,
)
from sonomics.features.sonographic.speckle import SILENT, texture_of

_FINER = 2
_NEGLIGIBLE = 1e-6
_BRIGHTEST = 0.005
_NO_FOCUS, _FOCUS = 3.5, 5.0
"""Prominence, which speckle alone seldom takes above the first."""


@kept
def spots_of(patch: Patch) -> "Spots":
    return Spots(patch)


class Spots:
    def __init__(self, patch: Patch) -> None:
        lesion = patch.lesion
        positions = lesion.lay_out(0, 0, _FINER)
        grey, scanned = patch.read(positions, _FINER)
        rows, columns = (
            np.rint((fine - own[0]) / (own[1] - own[0])).astype(np.intp)
            for fine, own in zip(positions, lesion.positions, strict=True)
        )
        self._body: Zone = scanned & patch.body[rows][:, columns]
        echo = (grey - mean(grey, self._body)) / patch.spread * self._body
        # Only the lesion itself is blurred, or its bright neighbours would count as its spots.
        pair = np.stack([echo, self._body], dtype=np.float32)

        def smoothed(speckles: float, least: float = 0) -> Field:
            total, weight = blur(pair, max(speckles * _FINER * texture_of(patch).length, least))
            blurred: Field = total / (weight + _NEGLIGIBLE)
            return blurred

        self._small, self._medium, self._background = smoothed(0.75), smoothed(2), smoothed(5, 2)

    def _prominence(self, smoothed: Field) -> Field:
        """Height above the background, in standard deviations of speckle. Those are estimated
        from the mean deviation, which a few spots hardly move."""
        height = smoothed - self._background
        return height / (1.25 * mean(np.abs(height), self._body) + 0.02)

    def coarseness(self) -> float:
        broad, fine = self._medium - self._background, self._small - self._medium
        return log_ratio(*(mean(np.abs(band), self._body) + SILENT for band in (broad, fine)))

    def microcysts(self) -> float:
        return top_mean(-self._prominence(self._medium)[self._body], 0.03)

    def foci(self) -> dict[str, float]:
        small = self._prominence(self._small)
        return {
            "Count": self._count(small),
            "Punctate": top_mean(small[self._body], _BRIGHTEST),
            "Coarse": top_mean(self._medium[self._body], 4 * _BRIGHTEST),
        }

    def _count(self, prominence: Field) -> float:
        if not np.isfinite(prominence).all():
            return np.nan
        rows, columns = (self._body & (prominence > _NO_FOCUS)).nonzero()
        near = sliding_window_view(np.pad(prominence, 2), (5, 5))[rows, columns]
        heights = prominence[rows, columns]
        return float(ramp(heights[heights == near.max(axis=(1, 2))], _NO_FOCUS, _FOCUS).sum())


def _measure(sample: Sample) -> dict[str, float]:
    return spots_of(patch_of(sample)).foci()


FOCI = sign_family(
    "foci",
    "Bright spots within the lesion, such as calcifications.",
    _measure,
    {
        "Count": "number of small spots clearly brighter than speckle; a faint one counts in part",
        "Punctate": "how far the brightest small spots stand out, in standard deviations of the "
        "lesion's speckle",
        "Coarse": "how much brighter the brightest larger spots are than the lesion, in standard "
        "deviations of the tissue around it",
    },
)
