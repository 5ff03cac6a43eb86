"""A cohort before any pixel is read: what to measure, and what the user knows about it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath

from sonomics.cases import IMAGE_SUFFIXES, OUTLINE_SUFFIXES
from sonomics.cohort.cells import Cell

_SUFFIXES = (*IMAGE_SUFFIXES, *OUTLINE_SUFFIXES, ".seg.nrrd")
_SUFFIX = re.compile(f"({'|'.join(map(re.escape, _SUFFIXES))})$", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class Entry:
    """One image with one mask file. It becomes a row for each outline in the mask."""

    id: str = ""
    image: str
    mask: str
    """Like `image`, as the table shows it: relative to the cohort's root, or blank if absent."""
    region: str | None = None
    frame: int | None = None
    label: int | None = None
    channel: int | None = None
    spacing_mm: float | None = None
    patient: str | None = None
    fields: dict[str, Cell] = field(default_factory=dict)
    """The user's own columns."""
    incidental: bool = False
    """A further lesion, which what is known about the image's main one does not describe."""
    notes: tuple[str, ...] = ()
    problem: str | None = None
    """Why it cannot be measured, where that is known already."""

    @property
    def choices(self) -> tuple[str | int | None, ...]:
        """What tells it from other entries with the same files."""
        return self.region, self.label, self.channel, self.frame


@dataclass(slots=True)
class Cohort:
    root: Path
    entries: list[Entry]
    sources: list[Path] = field(default_factory=list)
    """The spreadsheets that it was read from."""
    remarks: list[str] = field(default_factory=list)
    """What the user should hear before the work starts."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Images that get no row, each with the reason."""
    headers: dict[str, str] = field(default_factory=dict)
    """How the manifest spells the columns that the table has too, such as `Image`."""

    def files(self) -> list[Path]:
        """Its spreadsheets, images and masks."""
        names = {name for entry in self.entries for name in (entry.image, entry.mask) if name}
        return [*self.sources, *(self.root / name for name in names)]


def stem(path: str | PurePosixPath) -> str:
    """The file's name without its image or outline extension, which may be double."""
    return without_suffix(str(path).rpartition("/")[2])


def without_suffix(path: str) -> str:
    return _SUFFIX.sub("", path)


def is_image_or_outline(path: PurePath) -> bool:
    return stem(path.name) != path.name


def name_entries(entries: Sequence[Entry]) -> None:
    """Give each entry that has no id the shortest one that tells it from the others."""
    taken = {entry.id for entry in entries if entry.id}
    choices = [(entry, _possible_ids(entry)) for entry in entries if not entry.id]
    uses = Counter(name for _, names in choices for name in set(names))
    for entry, names in choices:
        unique = (name for name in names if uses[name] == 1 and name not in taken)
        entry.id = unused(next(unique, names[-1]), taken)


def _possible_ids(entry: Entry) -> list[str]:
    files = [name for name in (entry.image, entry.mask) if name] or ["row"]
    names = [stem(name) for name in files]
    names += [without_suffix(name) for name in files]
    parts = [str(part) for part in entry.choices if part is not None]
    return [*names, ":".join([names[0], *parts])]


def unused(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken. It is added to `taken`."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}~{number}"
    taken.add(free)
    return free


def some(names: Iterable[str], limit: int = 5) -> str:
    """A list short enough for a message."""
    names = list(names)
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
