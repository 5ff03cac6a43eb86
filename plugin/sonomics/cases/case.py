"""A scan and the regions outlined on it: the one kind of input inside Sonomics."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases.image import Box, Image, corner_of, relative, tight_box
from sonomics.cases.raster import Raster
from sonomics.errors import InputError

LengthUnit = Literal["mm", "px"]


@dataclass(frozen=True, slots=True, eq=False)
class Scan:
    """One grey 2D image or 3D volume, with what its file says about it."""

    image: Image
    name: str = "image"
    """How messages refer to it: the file's name, where it has one."""
    unit: LengthUnit = "px"
    """The unit of the grid's spacing: pixels, where nothing gives the scale."""
    modality: str | None = None
    """DICOM's code, such as US or CT."""
    patient_key: str | None = field(default=None, repr=False)
    """Equal for scans of one DICOM patient. It identifies them, so it never reaches an output."""
    notes: tuple[str, ...] = ()
    """What the reader had to interpret, in the user's words."""
    raster: Raster | None = field(default=None, repr=False)
    """The pixels as decoded, with their colours and the geometry that masks refer to."""
    is_rescaled: bool = False
    """Whether its spacing has been chosen, so that the screen's calibration no longer applies."""

    def as_raster(self) -> Raster:
        grid = self.image.grid
        return self.raster or Raster(self.name, self.image.pixels, grid, space=grid)


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    """One outlined lesion, on its scan's grid."""

    name: str
    box: Box
    """The tightest box around the region, in the scan's array."""
    inside: NDArray[np.bool_]
    """Which pixels of the box belong to the region. C-contiguous."""
    notes: tuple[str, ...] = ()
    drawn: "Drawing | None" = field(default=None, repr=False)
    """Kept for PyRadiomics' resampling and diagnostics, which go by the mask's grid."""
    aliases: tuple[str, ...] = field(default=(), repr=False)
    """Other names that pick it. They may identify the patient, so they never reach an output."""

    @classmethod
    def from_mask(
        cls, name: str, mask: NDArray[Any], corner: tuple[int, ...] | None = None
    ) -> Self | None:
        """The non-zero pixels of an array whose first pixel is at `corner`; None if it has none."""
        box = tight_box(mask)
        if box is None:
            return None
        inside = mask[box].astype(bool, order="C")
        if corner:
            box = tuple(
                slice(side.start + offset, side.stop + offset)
                for side, offset in zip(box, corner, strict=True)
            )
        return cls(name, box, inside)

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.inside))

    def keeping(self, inside: NDArray[np.bool_]) -> "Region | None":
        """A part of the region, from a mask over its box; None if that is empty."""
        return Region.from_mask(self.name, inside, corner_of(self.box))

    def count_parts(self) -> int:
        """The number of separate pieces. Pixels that share a corner are joined."""
        from sonomics.cases.parts import count_parts  # which loads Numba

        return count_parts(self.inside)

    def within(self, box: Box) -> NDArray[np.bool_]:
        """The region as a mask over any box."""
        mask = np.zeros([side.stop - side.start for side in box], dtype=bool)
        shared = tuple(
            slice(max(own.start, side.start), min(own.stop, side.stop))
            for own, side in zip(self.box, box, strict=True)
        )
        if all(side.start < side.stop for side in shared):
            mask[relative(shared, box)] = self.inside[relative(shared, self.box)]
        return mask


class Drawing(NamedTuple):
    """A mask as it was stored, and a region on that mask's own grid."""

    mask: Image
    region: Region


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """A scan with one or more regions."""

    scan: Scan
    regions: tuple[Region, ...]
    scans: tuple[Scan, ...] = field(default=(), repr=False)
    """Each region's own, where they lie on several frames of a loop or at several scales."""

    def scan_of(self, region: Region) -> Scan:
        """What one of the regions is measured on. `scan` is that of the first."""
        return self.scans[self.regions.index(region)] if self.scans else self.scan

    def to_sitk(self) -> tuple[sitk.Image, dict[str, sitk.Image]]:
        """The scan, and a 0/1 mask per region name, as SimpleITK volumes on one grid."""
        if self.scans:
            raise InputError(
                f"{self.scan.name}: the regions lie on several frames or at several scales. "
                "Choose one `region` or `frame`."
            )
        grid = self.scan.image.grid
        masks = {each.name: Image(each.within(grid.whole), grid).to_sitk() for each in self.regions}
        return self.scan.image.to_sitk(), masks
