"""Public data sets whose own layout says more than the file names: DDTI, BrEaST and BUSI."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sonomics.cases import read_ddti, read_scan
from sonomics.cohort import cells
from sonomics.cohort.entries import Cohort, Entry, some, stem
from sonomics.cohort.metadata import join_metadata
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.sheets import Sheet, fold
from sonomics.errors import InputError

_DDTI_IMAGE = re.compile(r"(?P<case>\d+)_\d+")
_BREAST_WORKBOOK = re.compile(r"BrEaST-Lesions-USG-clinical-data.*\.xlsx", re.IGNORECASE)
_BUSI_NORMAL = re.compile(r"(.*/)?normal \(\d+\)_mask\.png")
_BREAST_IMAGE = re.compile(r"case\d{3}")


def ddti_entries(root: Path, files: list[PurePosixPath]) -> list[Entry]:
    """An entry for each <case>_<n>.jpg that has <case>.xml beside it. The case is the patient."""
    present = set(files)
    images_of = defaultdict(list)
    for file in files:
        match = _DDTI_IMAGE.fullmatch(stem(file))
        if match and (xml := file.with_name(f"{match['case']}.xml")) in present:
            images_of[xml].append(file)

    described = {xml: _ddti_fields(root / xml) for xml in images_of}
    names = dict.fromkeys(name for fields in described.values() for name in fields)
    text = {name: [fields.get(name) or "" for fields in described.values()] for name in names}
    sheet = Sheet("DDTI", text, list(range(1, len(described) + 1)))
    columns = {name: cells.inferred(sheet, name) for name in names}
    return [
        Entry(
            image=str(image),
            mask=str(xml),
            patient=xml.stem,
            fields={name: values[at] for name, values in columns.items()},
        )
        for at, (xml, images) in enumerate(images_of.items())
        for image in images
    ]


def _ddti_fields(path: Path) -> dict[str, str]:
    try:
        return dict(read_ddti(path).fields)
    except InputError:
        return {}  # reading the outlines fails in the same way, and puts the cause in the row


def breast_workbook(paths: Iterable[Path], entries: list[Entry]) -> Path | None:
    """BrEaST's clinical workbook, if it is among the paths and the images are BrEaST's."""
    workbook = next((path for path in paths if _BREAST_WORKBOOK.fullmatch(path.name)), None)
    named_so = all(_BREAST_IMAGE.fullmatch(stem(each.image)) for each in entries if each.image)
    return workbook if named_so else None


def describe_breast(cohort: Cohort, workbook: Path, options: CohortOptions) -> CohortOptions:
    """Add what BrEaST's authors state: one image per patient, and a pixel size in centimetres."""
    remark = f"BrEaST: one patient per image, columns from {workbook.name}"
    if options.spacing is None or fold(str(options.spacing)) == "pixel_size":
        options = replace(options, spacing="Pixel_size", spacing_unit="cm")
        remark += ", Pixel_size in cm"
    cohort.remarks.append(remark + ".")
    join_metadata(cohort, workbook, options)

    for entry in cohort.entries:
        entry.patient = stem(entry.image) or None
    _leave_out(cohort, lambda e: not e.mask and e.fields.get("Classification") == "normal")
    return options


def leave_out_busi_normals(cohort: Cohort) -> None:
    """BUSI gives each image of normal tissue a blank mask."""
    _leave_out(
        cohort,
        lambda e: (
            bool(e.image and _BUSI_NORMAL.fullmatch(e.mask)) and _is_blank(cohort.root / e.mask)
        ),
    )


def _is_blank(mask: Path) -> bool:
    try:
        return not read_scan(mask).image.pixels.any()
    except InputError:
        return False  # its row will name the cause


def _leave_out(cohort: Cohort, is_normal: Callable[[Entry], bool]) -> None:
    if normal := {entry.id: entry.image for entry in cohort.entries if is_normal(entry)}:
        cohort.left_out |= dict.fromkeys(
            normal.values(), "normal tissue, with no lesion to outline"
        )
        cohort.entries = [entry for entry in cohort.entries if entry.id not in normal]
        cohort.remarks.append(f"Left out as normal, with no lesion: {some(normal.values())}.")
