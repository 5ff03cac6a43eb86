"""The band of tissue around a region, on which any family can be computed: `glcm-ring3mm`."""

import re
from dataclasses import dataclass

import numpy as np

from sonomics.cases import Grid, Region
from sonomics.cases.image import corner_of
from sonomics.errors import SettingsError, UndefinedError
from sonomics.features.sample import Footprint
from sonomics.imaging.view import Margin, grow

RING = "ring"
"""The kind of these variants."""

_SPELLING = re.compile(r"ring([0-9]{1,4}(?:\.[0-9]{1,3})?)(mm|px)")
_ROUNDING = 1 + 1e-6
"""Lets a ring of 0.3 mm hold three pixels of 0.1 mm."""


@dataclass(frozen=True, slots=True)
class Ring:
    width: float
    unit: str

    @classmethod
    def parse(cls, variant: str) -> "Ring":
        match = _SPELLING.fullmatch(variant)
        if match is None or not float(match[1]):
            raise SettingsError(
                f"{variant!r} is no ring. Give a width above 0 and its unit, as in ring3mm, "
                "ring2.5mm or ring5px."
            )
        return cls(float(match[1]), match[2])

    def __str__(self) -> str:
        return f"{RING}{self.width:.10g}{self.unit}"

    def reach(self, grid: Grid) -> Margin:
        """Its width in pixels, along each axis."""
        return tuple(int(self.width * _ROUNDING / step) for step in self._steps(grid))

    def around(self, outline: Region, footprint: Footprint, grid: Grid) -> Region:
        """The scanned pixels outside the outline that lie within `width` of a pixel inside it."""
        from scipy.ndimage import distance_transform_edt

        box = grow(outline.box, self.reach(grid), grid.shape)
        outside = ~outline.within(box)
        near = distance_transform_edt(outside, self._steps(grid)) <= self.width * _ROUNDING
        inside = np.logical_and.reduce([outside, near, footprint.tissue(box)])
        if (ring := Region.from_mask(outline.name, inside, corner_of(box))) is None:
            raise UndefinedError(f"no scanned pixel lies in {self} around the region")
        return ring

    def _steps(self, grid: Grid) -> tuple[float, ...]:
        return grid.spacing if self.unit == "mm" else (1.0,) * grid.ndim
