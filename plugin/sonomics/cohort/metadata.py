"""Joining a clinical spreadsheet to a cohort: by file name or id, never by position."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from sonomics.cohort.cells import name_key, to_number, without_point_zero
from sonomics.cohort.entries import Cohort, Entry, is_image_or_outline, some, stem, without_suffix
from sonomics.cohort.fields import read_fields
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.patients import is_in_the_path, name_patients
from sonomics.cohort.sheets import Sheet, read_sheet
from sonomics.errors import CohortError

# Ages and serial numbers can equal ids by chance, so bare numbers need a header that says so.
_ID_HEADER = re.compile(r"(?i:(^|[\W_])id([\W_]|$)|case|patient|subject|image|file|name)|I[Dd]$")


@dataclass(frozen=True, slots=True)
class _Join:
    """One way to join: the sheet's rows that a column gives each entry, both by index."""

    column: str
    rows: dict[int, list[int]]
    certain: bool
    """The column holds whole file names, or is the `id` of both a manifest and the sheet."""

    @property
    def repeats(self) -> list[int] | None:
        return next((rows for rows in self.rows.values() if len(rows) > 1), None)

    def contradicts(self, other: "_Join") -> bool:
        return any(rows[0] not in other.rows.get(at, rows) for at, rows in self.rows.items())


def join_metadata(cohort: Cohort, path: Path, options: CohortOptions) -> None:
    """Add the sheet's columns to the entries that it names."""
    sheet = read_sheet(path)
    join = _best_join(sheet, cohort, options.patient_from)
    is_own = join.column in (sheet.find("id"), sheet.find("image"), sheet.find("mask"))
    fields = read_fields(sheet, options, skip=[join.column] if is_own else [])

    unmatched = []
    for at, entry in enumerate(cohort.entries):
        if at not in join.rows:
            entry.notes += (f"no row in {sheet.name}",)
            entry.fields = entry.fields | {n: None for n in fields[0] if n not in entry.fields}
            unmatched.append(entry.id)
            continue
        row = join.rows[at][0]
        for name, value in fields[row].items():
            known = entry.fields.get(name)
            if known is None:
                entry.fields[name] = value
            elif value is not None and value != known and _key(str(value)) != _key(str(known)):
                raise CohortError(
                    f"{sheet.where(row, name)} says {value!r}, but the cohort says {known!r} for "
                    f"{entry.id}. Correct one, or rename the column."
                )

    cohort.sources.append(path)
    remark = f"Joined {sheet.name} by its column {join.column!r}."
    if unmatched:
        remark += f" It has no row for {some(unmatched)}."
    used = {rows[0] for rows in join.rows.values()}
    if spare := [str(n) for at, n in enumerate(sheet.row_numbers) if at not in used]:
        remark += f" Rows that match no image: {some(spare)}."
    cohort.remarks += [remark, *sheet.remarks]


def _best_join(sheet: Sheet, cohort: Cohort, patient_from: str | None) -> _Join:
    joins = list(_joins(sheet, cohort))
    if not joins and patient_from and is_in_the_path(patient_from):  # a row per patient, perhaps
        patients = name_patients({"image": [e.image or None for e in cohort.entries]}, patient_from)
        for entry, patient in zip(cohort.entries, patients, strict=True):
            entry.patient = patient
        joins = list(_joins(sheet, cohort))
    if not joins:
        example = cohort.entries[0]
        raise CohortError(
            f"No column of {sheet.name} tells the cohort's images apart by file name or id, such "
            f"as {example.image!r} or {example.id!r}. Its headers are: {', '.join(sheet.columns)}. "
            "If it has a row per patient, say where the files name them, as with "
            "--patient-from '{patient}_*' or --patient-from folder."
        )
    most = max(len(join.rows) for join in joins)
    joins = [join for join in joins if 2 * len(join.rows) >= most]
    joins = [join for join in joins if join.certain] or joins
    best = max(joins, key=lambda join: (len(join.rows), join.repeats is None))
    if rows := best.repeats:
        first, second = (sheet.row_numbers[at] for at in rows[:2])
        raise CohortError(
            f"{sheet.name}: rows {first} and {second} both describe "
            f"{sheet.columns[best.column][rows[0]].strip()!r}. Remove the repeat."
        )
    if rival := next((join for join in joins if best.contradicts(join)), None):
        raise CohortError(
            f"{sheet.name}: the columns {best.column!r} and {rival.column!r} both match the "
            "images, but not alike. Give the file names, with their extension, in one column."
        )
    return best


def _joins(sheet: Sheet, cohort: Cohort) -> Iterator[_Join]:
    entries = cohort.entries
    indexes = {
        "image": _file_index(entries, lambda entry: entry.image),
        "mask": _file_index(entries, lambda entry: entry.mask),
        "id": _index(entries, lambda entry: entry.id),
        "patient": _index(entries, lambda e: str(e.fields.get("patient") or e.patient or "")),
    }
    has_own_ids = cohort.sources and any(entry.id != stem(entry.image) for entry in entries)
    id_column = sheet.find("id") if has_own_ids else None
    for column, cells in sheet.columns.items():
        keys = [_key(cell) for cell in cells]
        for kind, index in indexes.items():
            rows, matched = defaultdict(list), []
            for row, key in enumerate(_as_named(keys, index)):
                # A path from another computer still ends in the file's name.
                for at in index.get(key) or index.get(key.rpartition("/")[2], []):
                    rows[at].append(row)
                    matched.append(key)
            if not rows or (_all_numbers(matched) and not _ID_HEADER.search(column)):
                continue
            if _key(column) in index and re.search(r"\d", column):
                raise CohortError(
                    f"{sheet.name} starts with the row of {column}. Add a first row that names "
                    "the columns."
                )
            whole_names = all(is_image_or_outline(PurePosixPath(key)) for key in matched)
            yield _Join(column, rows, whole_names or (kind == "id" and column == id_column))


def _as_named(keys: list[str], index: dict[str, list[int]]) -> list[str]:
    """A column that was taken for numbers holds 7 or 7.0 for 007, if no other name means 7."""
    digits = [without_point_zero(key) for key in keys]
    if not all(re.fullmatch(r"0|[1-9][0-9]*|", each) for each in digits):
        return keys
    names = defaultdict(list)
    for name in filter(str.isdecimal, index):
        names[name.lstrip("0") or "0"].append(name)
    return [
        key if key in index or len(names[each]) != 1 else names[each][0]
        for key, each in zip(keys, digits, strict=True)
    ]


def _all_numbers(keys: list[str]) -> bool:
    return all(to_number(key) is not None for key in keys)


def _key(text: str) -> str:
    return name_key(text).strip('"').replace("\\", "/").removeprefix("./")


def _index(entries: list[Entry], name_of: Callable[[Entry], str]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for at, entry in enumerate(entries):
        if name := name_of(entry):
            index[_key(name)].append(at)
    return index


def _file_index(entries: list[Entry], file_of: Callable[[Entry], str]) -> dict[str, list[int]]:
    """Entries by each name that only their file has: benign/1.png and malignant/1.png share 1."""
    by_file = _index(entries, file_of)
    files_called = defaultdict(set)
    for file in by_file:
        for name in (file, file.rpartition("/")[2], stem(file), without_suffix(file)):
            files_called[name].add(file)
    return {name: by_file[files.pop()] for name, files in files_called.items() if len(files) == 1}
