"""A cohort as a folder: images paired with their masks by name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from sonomics.cases import OUTLINE_SUFFIXES
from sonomics.cohort.cells import Cell
from sonomics.cohort.entries import Entry, stem
from sonomics.cohort.layout import groups_of, in_mask_folder
from sonomics.errors import CohortError

_MASK_WORD = r"mask|tumou?r|lesion|seg|segmentation|label|roi|gt|other"
_MASK_NAMES = (
    re.compile(rf"(?:(?P<base>.*)[ _.-])?(?P<word>{_MASK_WORD})(?:[ _-]?\d+)?"),
    re.compile(r"(?P<word>mask|seg|label)[ _-]?(?P<base>.+)"),
)
_IMAGE_WORD = re.compile(r"(^|[ _.-])(image|img)$|^(image|img)[ _-]?|_0000$")
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}

_Key = tuple[tuple[str, ...], str]


def list_files(root: Path) -> list[PurePosixPath]:
    """Every visible file below the root, relative to it, with 2 before 10."""

    def visible(name: str) -> bool:
        return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES

    def refuse(error: OSError) -> None:
        raise CohortError(f"{error.filename} cannot be read: {error.strerror}.")

    files = []
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder).relative_to(root)
        above = {(root / parent).resolve() for parent in (here, *here.parents)}
        folders[:] = [
            name for name in folders if visible(name) and Path(folder, name).resolve() not in above
        ]
        files += [PurePosixPath(*here.parts, name) for name in names if visible(name)]
    return sorted(files, key=_natural_order)


def _natural_order(path: PurePosixPath) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).casefold()), str(path)


def pair_files(files: list[PurePosixPath]) -> list[Entry]:
    """An entry for each image with each of its masks, and one with a problem for any other file."""
    by_name: dict[_Key, list[PurePosixPath]] = defaultdict(list)
    by_short_name: dict[_Key, list[PurePosixPath]] = defaultdict(list)
    for file in files:
        if not _only_a_mask(file):
            name = stem(file).casefold()
            by_name[groups_of(file), name].append(file)
            by_short_name[groups_of(file), _IMAGE_WORD.sub("", name)].append(file)

    images_of: dict[PurePosixPath, list[PurePosixPath]] = {}
    for file in files:
        keys = [(groups_of(file), name) for name in _image_names(file)]
        found = (index[key] for key in keys for index in (by_name, by_short_name) if key in index)
        images_of[file] = next(found, [])
    # big_tumor.png is an image, whatever its name suggests, if big_tumor_mask.png is there.
    outlined = {image for images in images_of.values() for image in images}
    masks_of = defaultdict(list)
    for file in files:
        for image in images_of[file] if file not in outlined else ():
            masks_of[image].append(file)

    entries = []
    for file in files:
        if masks_of[file]:
            entries += [_pair(file, mask, images_of[mask]) for mask in masks_of[file]]
        elif file in outlined or not images_of[file]:
            entries.append(_unpaired(file))
    return entries


def _only_a_mask(file: PurePosixPath) -> bool:
    return in_mask_folder(file) or file.name.lower().endswith((*OUTLINE_SUFFIXES, ".seg.nrrd"))


def _mask_names(file: PurePosixPath) -> Iterator[re.Match[str]]:
    return filter(None, (pattern.fullmatch(stem(file).casefold()) for pattern in _MASK_NAMES))


def _image_names(file: PurePosixPath) -> Iterator[str]:
    """What the image would be called if this file were its mask."""
    if _only_a_mask(file):
        yield stem(file).casefold()
    yield from (match["base"] or "" for match in _mask_names(file))


def _pair(image: PurePosixPath, mask: PurePosixPath, rivals: list[PurePosixPath]) -> Entry:
    entry = Entry(image=str(image), mask=str(mask))
    entry.incidental = stem(mask) != stem(image) and any(
        match["word"] == "other" for match in _mask_names(mask)
    )
    if len(rivals) > 1:
        entry.problem = (
            f"{mask} could belong to {' or '.join(map(str, rivals))}. "
            "Keep one of them, or list the pairs in a manifest."
        )
    return entry


def _unpaired(file: PurePosixPath) -> Entry:
    if any(True for _ in _image_names(file)):
        return Entry(image="", mask=str(file), problem=f"{file} is a mask without an image.")
    problem = f"{file} has no mask, such as {stem(file)}_mask.png beside it or masks/{file.name}."
    return Entry(image=str(file), mask="", problem=problem)


def add_folder_columns(entries: Iterable[Entry]) -> None:
    """One level of subfolders is the column `class`; several are folder_1, folder_2 and so on."""
    groups = [(entry, groups_of(PurePosixPath(entry.image or entry.mask))) for entry in entries]
    depth = max((len(names) for _, names in groups), default=0)
    columns = ["class"] if depth == 1 else [f"folder_{level + 1}" for level in range(depth)]
    for entry, names in groups:
        own: dict[str, Cell] = dict(zip(columns, names, strict=False))
        entry.fields = own | entry.fields
