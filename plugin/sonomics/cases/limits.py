"""How much input is read. Each limit is checked from a header, before anything is decoded."""

import math
from dataclasses import dataclass

from sonomics.errors import InputError


@dataclass(frozen=True, slots=True)
class Limit:
    most: int
    what: str

    def check(self, count: int, name: object) -> None:
        if count > self.most:
            raise InputError(f"{name} has {count:,} {self.what}; the limit is {self.most:,}.")


PIXELS = Limit(80_000_000, "pixels in one picture")
VOXELS = Limit(2**31, "voxels")
FRAMES = Limit(20_000, "frames or slices")
SEGMENT_FRAMES = Limit(200_000, "frames of segments")
REGIONS = Limit(1_000, "regions")
VERTICES = Limit(5_000_000, "vertices")
CROSSINGS = Limit(5_000_000, "crossings of an edge with a row of pixels")
FILE_BYTES = Limit(2**29, "bytes of outlines")
ARCHIVE_FILES = Limit(20_000, "files")
HEADER_BYTES = Limit(2**22, "or more bytes of header")


def check_size(shape: tuple[int, ...], name: object, channels: int = 1) -> None:
    """For a shape in array order."""
    PIXELS.check(math.prod(shape[-2:]), name)
    FRAMES.check(math.prod(shape[:-2]), name)
    VOXELS.check(math.prod(shape) * channels, name)
