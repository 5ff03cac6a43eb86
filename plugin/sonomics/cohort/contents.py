"""What a folder's files are where their names do not tell, from a glance at their content."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from sonomics.cases import is_series
from sonomics.cases.sources import DICOM_SIGNATURE, head_of, pair_of
from sonomics.cohort.entries import is_image_or_outline
from sonomics.errors import InputError

_MAYBE_DICOM = (".dcm", ".dicom", ".ima")
_DICOM = re.compile(DICOM_SIGNATURE, re.DOTALL)
_DICOM_OUTLINE = re.compile(rb"1\.2\.840\.10008\.5\.1\.4\.1\.1\.(481\.3|66\.4)(?![0-9])")
"""The classes RT Structure Set and Segmentation, which a file names in its first bytes."""
_JSON_OUTLINE = re.compile(rb'"(shapes|imageData|markups|file_name|segmentation)"\s*:')
_SERIES_TAGS = [
    "SeriesInstanceUID",
    "ReferencedSeriesSequence",
    "ReferencedFrameOfReferenceSequence",
]
_DICOM_HEAD, _JSON_HEAD = 300, 2**16

File = PurePosixPath


@dataclass(slots=True)
class Contents:
    files: list[File] = field(default_factory=list)
    """Images, masks and outlines, relative to the root."""
    others: list[File] = field(default_factory=list)
    dicom_outlines: set[File] = field(default_factory=set)
    series: dict[File, list[File]] = field(default_factory=dict)
    """The slices of each folder that holds a DICOM series."""
    damaged: dict[File, str] = field(default_factory=dict)
    """Why an outline file cannot say which images it is for."""


def sort_out(root: Path, files: list[File]) -> Contents:
    contents = Contents()
    slices = defaultdict(list)
    for file in files:
        suffix, is_known = file.suffix.lower(), is_image_or_outline(file)
        head = head_of(root / file, _DICOM_HEAD) if suffix in _MAYBE_DICOM or not is_known else b""
        if _DICOM.match(head) and file.name != "DICOMDIR":
            is_known = True
            if _DICOM_OUTLINE.search(head):
                contents.dicom_outlines.add(file)
            else:
                slices[file.parent].append(file)
        elif suffix == ".json":  # also the format of settings, and of what converters note
            is_known = bool(_JSON_OUTLINE.search(head_of(root / file, _JSON_HEAD)))
        elif suffix == ".img" and pair_of(root / file):
            continue  # it is read through its header
        (contents.files if is_known else contents.others).append(file)
    contents.series = {
        folder: found
        for folder, found in slices.items()
        if folder.name and found[1:] and is_series(root / folder)
    }
    return contents


def named_inside(root: Path, contents: Contents, masks: Iterable[File]) -> dict[File, list[File]]:
    """The images that outline files refer to: COCO's by name, and DICOM's by series."""
    by_name, by_series = defaultdict(list), defaultdict(list)
    for file in contents.files:
        by_name[_composed(file.name).name].append(file)
    for folder, slices in contents.series.items() if contents.dicom_outlines else ():
        for uid in _series_uids(root / slices[0], _SERIES_TAGS[:1]):
            by_series[uid].append(folder)

    images_of = {}
    for mask in masks:
        if mask in contents.dicom_outlines:
            found = [by_series[uid] for uid in sorted(_series_uids(root / mask, _SERIES_TAGS))]
            images_of[mask] = [_nearest(mask, each) for each in found if each][:1]
        elif mask.suffix.lower() == ".json":
            found = [
                [file for file in by_name[name.name] if _ends_alike(file, name)]
                for name in _coco_images(root, mask, contents)
            ]
            images_of[mask] = list(dict.fromkeys(_nearest(mask, each) for each in found if each))
    return {mask: images for mask, images in images_of.items() if images}


def _composed(name: str) -> File:
    """macOS stores an accent apart from its letter, and Windows writes backslashes."""
    return File(normalize("NFC", name).replace("\\", "/"))


def _ends_alike(file: File, name: File) -> bool:
    parts = zip(_composed(str(file)).parts[::-1], name.parts[::-1], strict=False)
    return all(own == named for own, named in parts)


def _nearest(mask: File, images: list[File]) -> File:
    return max(images, key=lambda image: len({image, *image.parents} & set(mask.parents)))


def _coco_images(root: Path, file: File, contents: Contents) -> list[File]:
    from sonomics.cases.outlines.json_files import outlined_pictures

    try:
        return [_composed(name) for name in outlined_pictures(root / file)]
    except InputError as error:
        contents.damaged[file] = str(error)
        return []


def _series_uids(path: Path, tags: list[str]) -> set[str]:
    import pydicom

    from sonomics.cases.formats.dicom_file import guarded

    try:
        with guarded(path):
            dataset = pydicom.dcmread(path, force=True, stop_before_pixels=True, specific_tags=tags)
            return {str(each.value) for each in dataset.iterall() if each.keyword == tags[0]}
    except InputError:
        return set()
