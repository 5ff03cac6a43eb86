"""A cohort listed in a CSV or Excel sheet."""

from pathlib import Path
from unicodedata import normalize

from sonomics.cohort import cells
from sonomics.cohort.columns import FEATURE_NAMES
from sonomics.cohort.entries import Cohort, Entry, name_entries, some
from sonomics.cohort.fields import read_fields
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.sheets import Sheet, read_sheet
from sonomics.errors import CohortError
from sonomics.features import parse_column


def read_manifest(path: Path, options: CohortOptions, *, label_picks_region: bool) -> Cohort:
    """`label` is often a diagnosis, so it is a mask value only if `label_picks_region`."""
    sheet = read_sheet(path)
    _check_columns(sheet)
    own = {name: sheet.find_only(name) for name in ("id", "image", "mask", "region")}
    blank = [""] * len(sheet.row_numbers)
    ids, images, masks, regions = (sheet.columns.get(name or "", blank) for name in own.values())
    frames = _whole_numbers(sheet, sheet.find("frame"))
    labels = _whole_numbers(sheet, sheet.find("label") if label_picks_region else None)
    channels = _whole_numbers(sheet, sheet.find("label_channel") if label_picks_region else None, 0)

    entries = [
        Entry(
            id=ids[at].strip(),
            image=_path(images[at], path.parent),
            mask=_path(masks[at], path.parent),
            region=regions[at].strip() or None,
            frame=frames[at],
            label=labels[at],
            channel=channels[at],
            fields=fields,
        )
        for at, fields in enumerate(read_fields(sheet, options, skip=own.values()))
    ]
    _check_repeats(sheet, entries)
    name_entries(entries)
    typed = own | {"patient": sheet.find("patient") if options.patient_from is None else None}
    headers = {name: header for name, header in typed.items() if header}
    cohort = Cohort(path.parent, entries, sources=[path], remarks=[*sheet.remarks], headers=headers)
    _find_missing_files(cohort, sheet)
    return cohort


def _check_columns(sheet: Sheet) -> None:
    if missing := [repr(name) for name in ("image", "mask") if sheet.find(name) is None]:
        raise CohortError(
            f"{sheet.name} has no {' or '.join(missing)} column. Its headers are: "
            f"{some(sheet.columns, 20)}. To add its columns to a folder of images, use --metadata. "
            + FEATURE_NAMES
        )
    if feature := next(filter(parse_column, sheet.columns), None):
        raise CohortError(
            f"{sheet.name} holds features already, such as {feature}. "
            "Give the manifest or folder that they came from."
        )
    if not sheet.row_numbers:
        raise CohortError(f"{sheet.name} has a header but no rows.")


def _path(cell: str, root: Path) -> str:
    """Windows adds quotes and backslashes, and macOS stores accents apart from their letters."""
    name = cell.strip().strip('"“”').strip().replace("\\", "/").rstrip("/")
    if name.isascii():
        return name
    spellings = (name, normalize("NFC", name), normalize("NFD", name))
    return next((each for each in spellings if _exists(root / each)), name)


def _whole_numbers(sheet: Sheet, column: str | None, lowest: int = 1) -> list[int | None]:
    if column is None:
        return [None] * len(sheet.row_numbers)
    values = cells.numbers(sheet, column)
    for index, value in enumerate(values):
        if value is not None and (float(value) % 1 or float(value) < lowest):
            raise CohortError(
                f"{sheet.where(index, column)}: {value} is not a whole number from {lowest} up. "
                "If the column means something else, such as a diagnosis, rename it."
            )
    return [None if value is None else int(value) for value in values]


def _check_repeats(sheet: Sheet, entries: list[Entry]) -> None:
    first_seen: dict[object, int] = {}
    for number, entry in zip(sheet.row_numbers, entries, strict=True):
        key = entry.id or (entry.image, entry.mask, *entry.choices)
        if (entry.id or entry.image) and (first := first_seen.setdefault(key, number)) != number:
            what = f"the id {entry.id!r}" if entry.id else f"{entry.image} with the same mask"
            raise CohortError(
                f"{sheet.name}: rows {first} and {number} both have {what}. Remove the repeat; "
                "rows of one person differ in 'id' and share a 'patient' column."
            )


def _find_missing_files(cohort: Cohort, sheet: Sheet) -> None:
    lines = []
    for number, entry in zip(sheet.row_numbers, cohort.entries, strict=True):
        causes = [
            f"the {role} {name} does not exist" if name else f"the {role} cell is blank"
            for role, name in (("image", entry.image), ("mask", entry.mask))
            if not (name and _exists(cohort.root / name))
        ]
        if causes:
            entry.problem = f"{sheet.name}, row {number}: {'; '.join(causes)}."
            lines.append(f"  {entry.problem}")
    if lines:
        heading = f"Files are missing. Paths are relative to {cohort.root.resolve()}."
        if len(lines) == len(cohort.entries):
            raise CohortError("\n".join([heading, *lines]))
        cohort.remarks.append("\n".join([heading, *lines]))


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # a name too long, or a folder that may not be entered
        return False
