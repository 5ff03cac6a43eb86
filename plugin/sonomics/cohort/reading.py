"""From a path and options to a cohort that is ready to measure."""

import re
from pathlib import Path

from sonomics.cohort.contents import sort_out
from sonomics.cohort.entries import Cohort, Entry, is_image_or_outline, name_entries, some
from sonomics.cohort.folders import add_folder_columns, list_files, pair_files
from sonomics.cohort.manifest import read_manifest
from sonomics.cohort.metadata import join_metadata
from sonomics.cohort.options import MM_PER_UNIT, CohortOptions
from sonomics.cohort.patients import name_patients
from sonomics.cohort.published import (
    breast_workbook,
    ddti_entries,
    describe_breast,
    leave_out_busi_normals,
)
from sonomics.cohort.sheets import find_column
from sonomics.errors import CohortError, suggest

_MANIFEST_NAME = re.compile(r"(cohort|manifest)\.(csv|tsv|xlsx)", re.IGNORECASE)
_UNIT_IN_HEADER = re.compile(r"(?<![a-z])(mm|cm|um)(?![a-z])")


def read_cohort(path: Path, options: CohortOptions, *, label_picks_region: bool = False) -> Cohort:
    """Read a manifest or a folder, without opening any image."""
    if path.is_dir() and not (manifests := _manifests_in(path)):
        cohort, options = _read_folder(path, options)
    elif path.is_dir():
        cohort = read_manifest(manifests[0], options, label_picks_region=label_picks_region)
        cohort.remarks.insert(0, f"Reading the folder's manifest, {manifests[0].name}.")
    elif is_image_or_outline(path):
        raise CohortError(f"{path} is one image. Give its mask too, or a manifest or folder.")
    else:
        cohort = read_manifest(path, options, label_picks_region=label_picks_region)

    if options.metadata is not None:
        metadata = Path(options.metadata)
        if metadata.resolve() not in (source.resolve() for source in cohort.sources):
            join_metadata(cohort, metadata, options)
    _set_patients(cohort.entries, options.patient_from)
    spacing_column = _set_spacing(cohort.entries, options)
    _blank_incidental(cohort, keep=spacing_column)
    return cohort


def _manifests_in(folder: Path) -> list[Path]:
    manifests = sorted(path for path in folder.glob("*") if _MANIFEST_NAME.fullmatch(path.name))
    if len(manifests) > 1:
        raise CohortError(f"{folder} holds {some(p.name for p in manifests)}. Name the one to use.")
    return manifests


def _read_folder(root: Path, options: CohortOptions) -> tuple[Cohort, CohortOptions]:
    contents = sort_out(root, list_files(root))
    entries = ddti_entries(root, contents.files)
    used = {name for entry in entries for name in (entry.image, entry.mask)}
    contents.files = [file for file in contents.files if str(file) not in used]
    entries += pair_files(root, contents)
    if not any(entry.image and entry.mask for entry in entries):
        raise CohortError(
            " ".join(contents.damaged.values())
            or f"{root} holds no image with a mask. Name them like x.png and x_mask.png, put them "
            "in images/ and masks/, or list them in a manifest."
        )
    add_folder_columns(entries)
    name_entries(entries)
    cohort = Cohort(root, entries, remarks=list(contents.damaged.values()))
    leave_out_busi_normals(cohort)

    others = [root / file for file in contents.others]
    given = [] if options.metadata is None else [Path(options.metadata)]
    if workbook := breast_workbook([*given, *others], entries):
        options = describe_breast(cohort, workbook, options)
    read = {path.resolve() for path in (*cohort.sources, *given)}
    if ignored := [path.name for path in others if path.resolve() not in read]:
        cohort.remarks.append(f"Not read, as neither image nor mask: {some(ignored)}.")
    return cohort, options


def _column_names(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(name for entry in entries for name in entry.fields))


def _set_patients(entries: list[Entry], source: str | None) -> None:
    columns = {name: [e.fields.get(name) for e in entries] for name in _column_names(entries)}
    columns["id"] = [entry.id for entry in entries]
    columns["image"] = [entry.image or None for entry in entries]
    if "patient" not in columns:
        if source is None:
            return
        if any(entry.patient for entry in entries):
            columns["patient"] = [entry.patient for entry in entries]
    for entry, patient in zip(entries, name_patients(columns, source or "patient"), strict=True):
        entry.patient = patient
        if source in (None, "patient"):
            entry.fields.pop("patient", None)


def _set_spacing(entries: list[Entry], options: CohortOptions) -> str | None:
    """Returns the column that gave the pixel sizes."""
    if options.spacing_column is None:
        for entry in entries:
            entry.spacing_mm = options.spacing_mm
        return None
    names = _column_names(entries)
    column = find_column(options.spacing_column, names)
    if column is None and options.spacing is None:
        return None
    if column is None:
        hint = suggest(options.spacing_column, names) if names else "Add one with --metadata."
        raise CohortError(f"--spacing: the cohort has no column {options.spacing!r}. {hint}")

    stated = _UNIT_IN_HEADER.search(column.lower().replace("µ", "u"))
    if stated and stated[1] != options.spacing_unit:
        raise CohortError(
            f"The column {column!r} seems to be in {stated[1]}, not {options.spacing_unit}. "
            f"Use --spacing-unit {stated[1]}, or rename it."
        )
    for entry in entries:
        size = entry.fields.get(column)
        if isinstance(size, str):
            raise CohortError(f"--spacing: the column {column!r} holds {size!r}, not a number.")
        entry.spacing_mm = None if size is None else size * MM_PER_UNIT[options.spacing_unit]
    return column


def _blank_incidental(cohort: Cohort, keep: str | None) -> None:
    """A diagnosis belongs to the image's main lesion. On the others it would be a guess."""
    incidental = [entry for entry in cohort.entries if entry.incidental and entry.fields]
    for entry in incidental:
        entry.fields = {name: v if name == keep else None for name, v in entry.fields.items()}
        entry.notes += ("a further lesion: what is known of the main one is not copied to it",)
    if incidental:
        cohort.remarks.append(
            "Masks named _other get rows without the main lesion's class or clinical columns: "
            f"{some((entry.id for entry in incidental), 3)}."
        )
