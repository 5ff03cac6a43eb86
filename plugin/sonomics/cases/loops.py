"""Masks on cine loops. They are placed on the stack of frames, and measured frame by frame."""

from dataclasses import replace

from sonomics.cases import limits
from sonomics.cases.case import Region
from sonomics.cases.image import Grid, corner_of
from sonomics.cases.raster import Raster
from sonomics.errors import InputError


def stack_of(one_frame: Raster, chosen: int | None) -> Raster:
    """The whole loop, without its pixels."""
    grid = Grid.plain((one_frame.frames, *one_frame.grid.shape))
    return replace(one_frame, grid=grid, space=one_frame.stack_space, frame=chosen).without_pixels()


def frames_of(
    regions: list[Region], chosen: int | None, mask_name: str
) -> list[tuple[int, Region]]:
    """A 2D region for each frame that a region is drawn on, with that frame's number."""
    drawn = []
    for region in regions:
        first, *corner = corner_of(region.box)
        for number, inside in enumerate(region.inside, first + 1):
            if flat := Region.from_mask(region.name, inside, tuple(corner)):
                drawn.append((number, replace(flat, notes=region.notes)))
    numbers = sorted({number for number, _ in drawn})
    if chosen is not None:
        if chosen not in numbers:
            listed = ", ".join(map(str, numbers[:20]))
            raise InputError(f"{mask_name} is empty on frame {chosen}; it is drawn on: {listed}.")
        drawn = [(number, region) for number, region in drawn if number == chosen]
    limits.FRAMES.check(len(drawn), mask_name)
    if len(numbers) == 1:
        return drawn
    return [(number, replace(each, name=f"{each.name} frame {number}")) for number, each in drawn]
