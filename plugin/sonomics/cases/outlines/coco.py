"""COCO's instance annotations: one file for many pictures."""

from collections import Counter
from functools import cached_property
from pathlib import Path, PurePath, PureWindowsPath

import numpy as np

from sonomics.cases import limits
from sonomics.cases.case import Region
from sonomics.cases.outlines.annotation import distinctly_named, no_area
from sonomics.cases.outlines.record import Coordinate, Record
from sonomics.cases.outlines.sketch import Sketch
from sonomics.cases.polygons import Outline, from_corner
from sonomics.errors import InputError

_LONGEST_RUN_BITS = 35


class Picture(Record):
    id: str
    file_name: str
    height: int | None = None
    width: int | None = None

    @property
    def path(self) -> PurePath:
        return PureWindowsPath(self.file_name.casefold())  # It takes both kinds of slash.


class Category(Record):
    id: str
    name: str


class Runs(Record):
    """Background and foreground in turn, down the columns."""

    size: tuple[int, int]
    counts: list[int] | str

    def patch(self) -> Region | None:
        rows, columns = self.size
        limits.PIXELS.check(rows * columns, "is run-length coded, and")
        counts = _unpacked(self.counts) if isinstance(self.counts, str) else self.counts
        if min(rows, columns) < 1 or sum(counts) != rows * columns or min(counts) < 0:
            raise InputError("has run lengths that do not add up to its size")
        is_foreground = np.arange(len(counts)) % 2 == 1
        return Region.from_mask("", np.repeat(is_foreground, counts).reshape(columns, rows).T)


class Instance(Record):
    image_id: str
    category_id: str = ""
    segmentation: list[list[Coordinate]] | Runs | None = None

    def outline(self, name: str, shape: tuple[int, int] | None) -> Outline:
        drawn = self.segmentation
        try:
            if not drawn:
                raise InputError("has a box but no segmentation")
            if isinstance(drawn, Runs):
                if shape and drawn.size != shape:
                    raise InputError("has a mask of another size than its picture")
                return Outline(name, (), tuple(filter(None, [drawn.patch()])))
            if any(len(ring) % 2 for ring in drawn):
                raise InputError("has an odd number of coordinates")
        except InputError as error:
            return Outline(name, (), fault=str(error))
        return Outline(name, tuple(map(from_corner, drawn)))


class Coco(Record):
    images: list[Picture]
    annotations: list[Instance]
    categories: tuple[Category, ...] = ()

    def drawn_on(self, image: Path, name: str) -> Sketch:
        picture = self._picture(image, name)
        shape = (picture.height, picture.width) if picture.height and picture.width else None
        names = {category.id: category.name for category in self.categories}
        instances = self._by_picture.get(picture.id, [])
        limits.REGIONS.check(len(instances), name)
        outlines = [
            each.outline(names.get(each.category_id) or str(number), shape)
            for number, each in enumerate(instances, 1)
        ]
        if not outlines:
            raise no_area(f"{name}, for {image.name},", [])
        return Sketch(name, distinctly_named(outlines, name), shape)

    def _picture(self, image: Path, name: str) -> Picture:
        """By file name. Among namesakes, the one that shares most of the image's folders."""
        if len(self.images) == 1 and not image.is_file():  # An image in memory has no name.
            return self.images[0]
        path = PureWindowsPath(str(image.absolute()).casefold())
        namesakes = self._by_stem.get(path.stem, [])
        likeness = [_likeness(each.path, path) for each in namesakes]
        most = max(likeness, default=None)
        best = [each for each, like in zip(namesakes, likeness, strict=True) if like == most]
        if len(best) != 1:
            raise InputError(
                f"{name} lists {len(self.images)} pictures, and {len(best) or 'none'} of them by "
                f"the name {image.name}. Give the image under the name that it has there."
            )
        if self._id_counts[best[0].id] > 1:
            raise InputError(f"{name} gives the id {best[0].id} to several pictures.")
        return best[0]

    @cached_property
    def _id_counts(self) -> Counter[str]:
        return Counter(picture.id for picture in self.images)

    @cached_property
    def _by_stem(self) -> dict[str, list[Picture]]:
        pictures: dict[str, list[Picture]] = {}
        for picture in self.images:
            pictures.setdefault(picture.path.stem, []).append(picture)
        return pictures

    @cached_property
    def _by_picture(self) -> dict[str, list[Instance]]:
        instances: dict[str, list[Instance]] = {}
        for instance in self.annotations:
            instances.setdefault(instance.image_id, []).append(instance)
        return instances


def _likeness(listed: PurePath, given: PurePath) -> tuple[int, bool]:
    folders = zip(listed.parent.parts[::-1], given.parent.parts[::-1], strict=False)
    shared = [*(ours == theirs for ours, theirs in folders), False].index(False)
    return shared, listed.suffix == given.suffix


def _unpacked(text: str) -> list[int]:
    """Signed numbers in five bits a character; from the fourth on, relative to the last but one."""
    counts: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or shift > _LONGEST_RUN_BITS:
            raise InputError("has damaged run lengths")
        value |= (code & 31) << shift
        shift += 5
        if not code & 32:
            value -= (1 << shift) if code & 16 else 0
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
