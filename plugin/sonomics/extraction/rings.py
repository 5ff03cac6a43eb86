"""From a prepared region to the ring around it."""

from sonomics.cases import LengthUnit
from sonomics.errors import InputError, UndefinedError
from sonomics.extraction.prepare import Prepared
from sonomics.features import Footprint
from sonomics.features.ring import Ring
from sonomics.imaging.resegment import resegmented
from sonomics.settings import Settings


def ring_footprint(
    prepared: Prepared, ring: Ring, unit: LengthUnit, settings: Settings
) -> Footprint:
    """The ring is a region of its own, and is resegmented like one."""
    grid = prepared.image.grid
    if ring.unit == "mm" and unit != "mm":
        raise InputError(
            f"{ring} is a width in mm, but the image has no pixel size. Give one with --spacing, "
            "or give the width in pixels, as in ring5px."
        )
    if (
        settings.crop_margin is not None
        and (needed := max(ring.reach(grid))) > settings.crop_margin
    ):
        raise InputError(f"{ring} needs a crop_margin of {needed} pixels, or none.")
    whole = ring.around(prepared.outline, prepared.footprint, grid)
    rest = resegmented(prepared.image, whole, settings.resegment) if settings.resegment else whole
    if rest is None:
        raise UndefinedError(f"resegmentation leaves nothing of {ring}")
    shape = rest if settings.resegment and settings.resegment.shape else whole
    return prepared.footprint.moved_to(rest, shape)
