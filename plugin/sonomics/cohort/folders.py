"""A cohort as a folder: images paired with their masks by name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from sonomics.cases import OUTLINE_SUFFIXES
from sonomics.cohort.cells import Cell
from sonomics.cohort.contents import Contents, named_inside
from sonomics.cohort.entries import Entry, stem
from sonomics.cohort.layout import groups_of, in_mask_folder, is_split
from sonomics.errors import CohortError

_MASK_WORD = r"mask|tumou?r|lesion|seg|segmentation|label|roi|roiset|rtstruct|gt|annotation|other"
_MASK_NAMES = (
    re.compile(rf"(?:(?P<base>.*)[ _.-])?(?P<word>{_MASK_WORD})(?:[ _-]?\d+)?"),
    re.compile(r"(?P<word>mask|segmentation|seg|label)[ _-]?(?P<base>.+)"),
)
_SURELY_A_MASK = re.compile(r"(^|[ _.-])(mask|seg|segmentation|label|gt)$")
_IMAGE_WORD = re.compile(r"(^|[ _.-])(image|img)$|^(image|img|volume)[ _-]?|^bus_|_0000$")
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}

_Key = tuple[tuple[str, ...], str]
_Images = dict[PurePosixPath, list[PurePosixPath]]


def list_files(root: Path) -> list[PurePosixPath]:
    """Every visible file below the root, relative to it, with 2 before 10."""

    def visible(name: str) -> bool:
        is_hidden = name.startswith((".", "~$")) or name.endswith((".journal", ".journal-wal"))
        return not is_hidden and name.lower() not in _SYSTEM_FILES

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


def pair_files(root: Path, contents: Contents) -> list[Entry]:
    """An entry for each image with each of its masks, and one with a problem for any other file."""
    files = _with_series(contents)
    images_of = _images_by_name(files, contents.dicom_outlines)
    # big_tumor.png is an image, whatever its name suggests, if big_tumor_mask.png is there.
    outlined = {image for images in images_of.values() for image in images}
    masks = {file for file in files if _may_be_mask(file, contents) and file not in outlined}

    stray = [file for file in files if file in masks and not images_of[file]]
    named = named_inside(root, contents, stray)
    below = _images_below(file for file in files if file not in masks)
    for mask in stray:
        images_of[mask] = named.get(mask) or _only_image_near(mask, below, contents)
    masks_of = defaultdict(list)
    for file in files:
        for image in images_of[file] if file in masks else ():
            masks_of[image].append(file)

    entries = []
    for file in files:
        for mask in masks_of[file]:
            entries.append(_pair(file, mask, [] if mask in named else images_of[mask]))
        if not (masks_of[file] or (file in masks and images_of[file])):
            entries.append(_unpaired(file, contents))
    return entries


def _with_series(contents: Contents) -> list[PurePosixPath]:
    """A series' folder stands for its slices, unless they are outlined one by one."""
    if not contents.series:
        return contents.files
    folder_of = {file: folder for folder, slices in contents.series.items() for file in slices}
    one_by_one = {
        folder_of.get(image)
        for mask, images in _images_by_name(contents.files, set()).items()
        for image in images
        if stem(image).casefold() in _image_names(mask)
        and folder_of.get(mask) in (None, folder_of.get(image))
    }
    whole = {file: folder for file, folder in folder_of.items() if folder not in one_by_one}
    return list(dict.fromkeys(whole.get(file, file) for file in contents.files))


def _images_by_name(files: list[PurePosixPath], outlines: set[PurePosixPath]) -> _Images:
    """For each file, the images whose mask its name says that it is."""
    by_name: dict[_Key, list[PurePosixPath]] = defaultdict(list)
    by_short_name: dict[_Key, list[PurePosixPath]] = defaultdict(list)
    for file in files:
        is_called_a_mask = _SURELY_A_MASK.search(stem(file).casefold())
        if not (_only_a_mask(file) or is_called_a_mask or file in outlines):
            name = stem(file).casefold()
            by_name[groups_of(file), name].append(file)
            by_short_name[groups_of(file), _IMAGE_WORD.sub("", name)].append(file)

    images_of = {}
    for file in files:
        keys = [(groups_of(file), name) for name in _image_names(file)]
        found = (index[key] for key in keys for index in (by_name, by_short_name) if key in index)
        images_of[file] = next(found, [])
    return images_of


def _images_below(images: Iterable[PurePosixPath]) -> _Images:
    below = defaultdict(list)
    for image in images:
        for folder in (image, *image.parents):
            below[folder].append(image)
    return below


def _only_image_near(
    mask: PurePosixPath, below: _Images, contents: Contents
) -> list[PurePosixPath]:
    """A case's own folder pairs what names do not: p1/ct/ and p1/Segmentation.seg.nrrd.

    A mask that is named after something else may be that of an image which is missing.
    """
    folder = mask.parent.parent if in_mask_folder(mask) else mask.parent
    images = below.get(folder, [])
    is_nameless = not {"", folder.name.casefold()}.isdisjoint(_image_names(mask))
    is_its = is_nameless or folder in contents.series or mask in contents.dicom_outlines
    return images if is_its and len(images) == 1 else []


def _may_be_mask(file: PurePosixPath, contents: Contents) -> bool:
    return file in contents.dicom_outlines or any(True for _ in _image_names(file))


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


def _unpaired(file: PurePosixPath, contents: Contents) -> Entry:
    if _may_be_mask(file, contents):
        problem = contents.damaged.get(file, f"{file} is a mask without an image.")
        return Entry(image="", mask=str(file), problem=problem)
    problem = f"{file} has no mask, such as {stem(file)}_mask.png beside it or masks/{file.name}."
    return Entry(image=str(file), mask="", problem=problem)


def add_folder_columns(entries: Iterable[Entry]) -> None:
    """One level of subfolders is the column `class`; several are folder_1, folder_2 and so on.

    A level of train/ and test/ is no class, but the column `split`.
    """
    groups = [(entry, groups_of(PurePosixPath(entry.image or entry.mask))) for entry in entries]
    levels = list(zip_longest(*{names for _, names in groups}, fillvalue=""))
    split = next((at for at, level in enumerate(levels) if all(map(is_split, level))), None)
    depth = len(levels) - (split is not None)
    columns = ["class"] if depth == 1 else [f"folder_{level + 1}" for level in range(depth)]
    if split is not None:
        columns.insert(split, "split")
    for entry, names in groups:
        own: dict[str, Cell] = dict(zip(columns, names, strict=False))
        entry.fields = own | entry.fields
