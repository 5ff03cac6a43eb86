"""LabelMe's JSON files. The picture that they name or embed is never opened."""

import base64
import io
import math
from pathlib import Path

import numpy as np
from pydantic import Field

from sonomics.cases.case import Region
from sonomics.cases.formats.pictures import opened
from sonomics.cases.outlines.annotation import distinctly_named, no_area
from sonomics.cases.outlines.record import Coordinate, Record
from sonomics.cases.outlines.sketch import Sketch
from sonomics.cases.polygons import Outline, Ring, ellipse, from_corner, rectangle
from sonomics.errors import InputError

_NOT_AREAS = ("line", "linestrip", "point", "points")
_POLYGONS = ("polygon", "rectangle", "oriented_rectangle", "rotation")
_NOT_REGIONS = ("__ignore__", "_background_")


class Shape(Record):
    label: str
    points: list[tuple[Coordinate, Coordinate]]
    shape_type: str | None = None
    group_id: str | None = None
    mask: str | None = None

    @property
    def kind(self) -> str:
        return (self.shape_type or "polygon").lower()

    def ring(self) -> Ring:
        if self.kind == "circle" and len(self.points) == 2:
            (x, y), radius = self.points[0], math.dist(*self.points)
            return ellipse(x - radius, y - radius, x + radius, y + radius)
        if self.kind == "rectangle" and len(self.points) == 2:
            return rectangle(*self.points[0], *self.points[1])
        if self.kind not in _POLYGONS:
            raise InputError(f"is a {self.kind} of {len(self.points)} points, which is not read")
        return from_corner(self.points)

    def patch(self) -> Region | None:
        """A painted shape is a PNG file, whose first pixel lies at the first point."""
        try:
            stream = io.BytesIO(base64.b64decode(self.mask or ""))
            with opened(stream, "PNG", "its mask") as picture:
                painted = np.asarray(picture.convert("L"))
            x, y = self.points[0]
        except (InputError, ValueError, IndexError) as error:
            raise InputError("has a damaged mask") from error
        return Region.from_mask(self.label, painted, (int(y), int(x)))


class LabelMe(Record):
    shapes: list[Shape]
    rows: int | None = Field(None, alias="imageHeight")
    columns: int | None = Field(None, alias="imageWidth")

    def drawn_on(self, image: Path, name: str) -> Sketch:
        """Shapes with one label and one group are the parts of one region."""
        groups: dict[object, list[Shape]] = {}
        for index, shape in enumerate(self.shapes):
            if shape.kind not in _NOT_AREAS and shape.label not in _NOT_REGIONS:
                key = (shape.label, shape.group_id) if shape.group_id else index
                groups.setdefault(key, []).append(shape)
        if not groups:
            raise no_area(name, [f"{shape.label} ({shape.kind})" for shape in self.shapes])
        outlines = [_outline(parts, number) for number, parts in enumerate(groups.values(), 1)]
        size = (self.rows, self.columns) if self.rows and self.columns else None
        return Sketch(name, distinctly_named(outlines, name), size, is_upright=True)


def _outline(parts: list[Shape], number: int) -> Outline:
    name = parts[0].label or str(number)
    try:
        rings = tuple(part.ring() for part in parts if part.kind != "mask")
        patches = tuple(filter(None, (part.patch() for part in parts if part.kind == "mask")))
    except InputError as error:
        return Outline(name, (), fault=str(error))
    return Outline(name, rings, patches)
