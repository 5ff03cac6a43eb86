"""The XML files of DDTI, the thyroid ultrasound database of Pedraza et al. (2015)."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from sonomics.cases import limits
from sonomics.cases.polygons import Outline, from_corner
from sonomics.errors import InputError

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True, slots=True)
class DdtiCase:
    """One patient's file."""

    name: str
    fields: dict[str, str]
    """number, age, sex, tirads and the rest, as written; blank where the file gives none."""
    marks: dict[int, tuple[str, ...]]
    """The drawings on each image number, as JSON. A broken one costs only its own image."""

    def outlines(self, image: int) -> tuple[Outline, ...]:
        """The outlines on one image, named "1", "2", ... Arrows are not outlines."""
        if image not in self.marks:
            marked = ", ".join(map(str, self.marks)) or "none"
            raise InputError(f"{self.name} has no outline for image {image}; it marks: {marked}.")
        try:
            shapes = [shape for text in self.marks[image] if text for shape in json.loads(text)]
            polygons = [
                from_corner([(float(point["x"]), float(point["y"])) for point in shape["points"]])
                for shape in shapes
                if shape.get("regionType") != "arrow"
            ]
        except _DAMAGE as error:
            raise InputError(
                f"{self.name}: the outline of image {image} is truncated or damaged JSON. "
                "Draw it again."
            ) from error
        if not polygons:
            cause = "has only arrows, no outline" if shapes else "has an empty outline"
            raise InputError(f"{self.name}: image {image} {cause}.")
        limits.REGIONS.check(len(polygons), self.name)
        return tuple(Outline(str(n), (ring,)) for n, ring in enumerate(polygons, 1))

    def outlines_on(self, image_name: str) -> tuple[Outline, ...]:
        """The outlines on the image whose file is called `<case>_<number>`."""
        match = re.fullmatch(r"(.*)_(\d+)", Path(image_name).stem)
        if match is None:
            if len(self.marks) == 1:
                return self.outlines(next(iter(self.marks)))
            raise InputError(
                f"{self.name} marks {len(self.marks)} images, and the name {image_name!r} does "
                "not say which this is. Name the file <case>_<number>.jpg."
            )
        if match[1].isdigit() and match[1] not in (Path(self.name).stem, self.fields.get("number")):
            raise InputError(f"{image_name} is of case {match[1]}, but {self.name} is not.")
        return self.outlines(int(match[2]))


def read_ddti(path: str | os.PathLike[str]) -> DdtiCase:
    from defusedxml import DefusedXmlException, ElementTree

    path = Path(path)
    try:
        limits.FILE_BYTES.check(path.stat().st_size, path)
        root = ElementTree.fromstring(path.read_bytes().lstrip())
    except DefusedXmlException as error:
        raise InputError(f"{path} declares XML entities, which are never expanded.") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is truncated or damaged XML: {error}.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    if root.tag != "case":
        raise InputError(f"{path} is not a DDTI case: its root is <{root.tag}>, not <case>.")

    marks: dict[int, tuple[str, ...]] = {}
    for mark in root.iterfind("mark"):
        number = mark.findtext("image", "").strip()
        if not number.isdecimal() or len(number) > 9:
            raise InputError(f"{path} has a mark whose image number is {number!r}.")
        drawings = (svg.text.strip() for svg in mark.iterfind("svg") if svg.text)
        marks[int(number)] = (*marks.get(int(number), ()), *drawings)
    fields = {each.tag: " ".join((each.text or "").split()) for each in root if each.tag != "mark"}
    return DdtiCase(path.name, fields, marks)
