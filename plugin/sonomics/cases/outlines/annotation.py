"""What every mask and outline file is read into, before its image is."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Protocol, TypeVar

from sonomics.cases import limits
from sonomics.cases.case import Region
from sonomics.cases.masks import missing_region
from sonomics.cases.polygons import Outline
from sonomics.cases.raster import Raster
from sonomics.errors import InputError

Named = TypeVar("Named", Region, Outline)
Wanted = str | int | None

_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Annotation(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def references(self) -> frozenset[str]:
        """The DICOM UIDs of what it was drawn on."""

    @property
    def has_frames(self) -> bool:
        """Whether it says which frames of a loop it is on."""

    def place(self, image: Raster, wanted: Wanted) -> list[Region]:
        """Its regions on the image's grid. A loop comes as a stack of all its frames."""


def distinctly_named(items: Sequence[Named], file_name: str) -> list[Named]:
    """Namesakes are numbered, and their shared name picks them all."""
    limits.REGIONS.check(len(items), file_name)
    given = [_plain(item.name) or str(number) for number, item in enumerate(items, 1)]
    return [_renamed(item, name) for item, name in zip(items, _numbered(given), strict=True)]


def _renamed(item: Named, name: str) -> Named:
    return replace(item, name=name, aliases=(_plain(item.name), *item.aliases))


def _numbered(names: list[str]) -> Iterator[str]:
    counts = Counter(name.casefold() for name in names)
    taken = set(counts)
    for name in names:
        if counts[name.casefold()] > 1:
            number = next(n for n in count(1) if f"{name} {n}".casefold() not in taken)
            name = f"{name} {number}"
            taken.add(name.casefold())
        yield name


def _plain(name: str) -> str:
    """On one line, without what a terminal would obey or a table could not hold."""
    return " ".join(_UNPRINTABLE.sub(" ", name).split())


def pick(candidates: Sequence[Named], wanted: Wanted, file_name: str) -> list[Named]:
    """By name, or else by another name that the file has for them, such as a label value."""
    if wanted is None:
        return list(candidates)
    text = str(wanted).strip().casefold()
    # A spreadsheet column with blanks turns 2 into 2.0.
    names = {text, text.removesuffix(".0")}
    chosen = [each for each in candidates if each.name.casefold() in names] or [
        each for each in candidates if names & {alias.casefold() for alias in each.aliases}
    ]
    if not chosen:
        raise missing_region(file_name, f"region {wanted}", [each.name for each in candidates])
    return chosen


def rasterised(
    outlines: Sequence[Outline], rasterise: Callable[[Outline], Region], file_name: str
) -> list[Region]:
    """A stray stroke does not cost the sound outlines beside it, but each of them reports it."""
    limits.VERTICES.check(sum(len(ring) for each in outlines for ring in each.rings), file_name)
    regions, faults = [], []
    for outline in outlines:
        try:
            regions.append(rasterise(outline))
        except InputError as error:
            faults.append(str(error).rstrip("."))
    if not regions:
        raise InputError(f"{file_name}: {'; '.join(faults)}.")
    notes = tuple(f"left out: {fault}" for fault in faults)
    return [replace(each, notes=each.notes + notes) for each in regions]


def no_area(file_name: str, others: Sequence[str]) -> InputError:
    held = f", only: {', '.join(dict.fromkeys(others))}" if others else ""
    return InputError(f"{file_name} holds no closed outline{held}.")
