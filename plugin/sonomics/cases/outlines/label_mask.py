"""Masks of pixels, reduced to their regions so that no whole mask is held beside the scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sonomics.cases.alignment import align, match_orientation
from sonomics.cases.case import Region
from sonomics.cases.image import corner_of, tight_box
from sonomics.cases.mask_shapes import check_filled, check_not_inverted, without_border
from sonomics.cases.masks import MaskRules, find_regions
from sonomics.cases.outlines.annotation import Wanted, distinctly_named, pick
from sonomics.cases.raster import Raster, long_sides
from sonomics.errors import InputError


@dataclass(slots=True)
class LabelMask:
    raster: Raster
    rules: MaskRules
    regions: Sequence[Region] | None = None
    """On the mask's own grid. A picture's wait for the image, whose orientation may turn it."""
    references: frozenset[str] = frozenset()

    @classmethod
    def reduced(cls, raster: Raster, rules: MaskRules) -> "LabelMask":
        if raster.segments or len(long_sides(raster.grid.shape)) == 3:
            return cls(raster.without_pixels(), rules, _regions(raster))
        return cls(raster, rules)

    @property
    def name(self) -> str:
        return self.raster.name

    @property
    def has_frames(self) -> bool:
        return len(long_sides(self.raster.grid.shape)) == 3

    def place(self, image: Raster, wanted: Wanted) -> list[Region]:
        mask, regions = self.raster, self.regions
        if image.orientation != 1 and (regions or mask.segments):
            raise InputError(
                f"{image.name} has EXIF Orientation {image.orientation}, which the program that "
                f"made {mask.name} may have ignored. Save the picture as drawn on, without the tag."
            )
        if regions is None:
            mask = match_orientation(mask, image)
            regions = _regions(mask)
        if image.frames > 1 and self.has_frames and image.space is None:
            mask = replace(mask, space=None)  # Time has no place in space.
        picked = align(pick(regions, wanted, mask.name), mask, image, self.rules)
        placed = [without_border(region, image.grid.shape) for region in picked]
        for region in placed:
            check_not_inverted(region, image.grid.shape, mask.name)
        if len(regions) == 1 and not mask.segments:
            check_filled(placed[0], mask.name)
        return placed


def _regions(mask: Raster) -> list[Region]:
    return _segments(mask) if mask.segments else find_regions(mask)


def _segments(mask: Raster) -> list[Region]:
    layers = mask.pixels if mask.has_colour else mask.pixels[..., np.newaxis]
    box = (tight_box(layers) or (slice(0, 1),) * layers.ndim)[:-1]
    regions, empty = [], []
    for segment in mask.segments:
        if segment.layer >= layers.shape[-1]:
            raise InputError(f"{mask.name} is damaged: {segment.name} is on a layer that it lacks.")
        values = layers[box][..., segment.layer]
        inside = values if segment.value is None else values == segment.value
        if region := Region.from_mask(segment.name, inside, corner_of(box)):
            regions.append(replace(region, aliases=(str(segment.value),)))
        else:
            empty.append(segment.name)
    if not regions:
        raise InputError(f"{mask.name}: the mask is empty.")
    notes = (f"left out as empty: {', '.join(empty)}",) if empty else ()
    return distinctly_named([replace(each, notes=notes) for each in regions], mask.name)
