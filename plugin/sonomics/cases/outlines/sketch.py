"""Outlines in the pixels of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from sonomics.cases.alignment import reshaped
from sonomics.cases.case import Region
from sonomics.cases.outlines.annotation import Wanted, pick, rasterised
from sonomics.cases.polygons import Outline, lifted
from sonomics.cases.raster import Raster, frame_index, long_sides, size_text
from sonomics.errors import InputError


@dataclass(frozen=True, slots=True)
class Sketch:
    name: str
    outlines: Sequence[Outline]
    shape: tuple[int, ...] | None = None
    """That of the picture drawn on, if the file says."""
    is_upright: bool = False
    """Whether the drawing tool is known to follow a picture's EXIF orientation."""
    references: frozenset[str] = frozenset()

    @property
    def has_frames(self) -> bool:
        return any(each.frame for each in self.outlines)

    def place(self, image: Raster, wanted: Wanted) -> list[Region]:
        outlines = pick(self.outlines, wanted, self.name)
        is_stack = image.frames > 1 and self.has_frames
        shape = image.grid.shape[1:] if is_stack else long_sides(image.grid.shape)
        self._check_fits(image, shape)
        if not is_stack and len(frames := {each.frame for each in outlines} - {None}) > 1:
            raise InputError(
                f"{self.name} has outlines on {len(frames)} frames, but {image.name} is a single "
                "picture. Choose one `region`."
            )

        def rasterise(outline: Outline) -> Region:
            region = outline.rasterise(shape)
            if not is_stack:
                return reshaped(region, shape, image.grid.shape)
            index = frame_index(image.name, image.frames, outline.frame or image.frame)
            return lifted(region, 0, index)

        return rasterised(outlines, rasterise, self.name)

    def _check_fits(self, image: Raster, shape: tuple[int, ...]) -> None:
        if len(shape) != 2:
            raise InputError(f"{self.name} holds 2D outlines, but {image.name} is not a 2D image.")
        if self.shape and self.shape != shape:
            raise InputError(
                f"{self.name} was drawn on a {size_text(self.shape)} picture, but {image.name} is "
                f"{size_text(shape)}. Draw it on this image, at its full size."
            )
        size_tells = self.shape and image.orientation >= 5 and shape[0] != shape[1]
        if image.orientation != 1 and not (self.is_upright or size_tells):
            raise InputError(
                f"{image.name} has EXIF Orientation {image.orientation}, and {self.name} does not "
                "say which way up it was drawn. Save the picture as drawn on, without the tag."
            )
