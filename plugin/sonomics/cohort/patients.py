"""Which patient each row belongs to. Never a guess, since a wrong one leaks into validation."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from sonomics.cohort.cells import Cell, is_missing, name_key, without_point_zero
from sonomics.cohort.layout import groups_of
from sonomics.cohort.sheets import find_column
from sonomics.errors import CohortError, suggest

if TYPE_CHECKING:
    import pandas as pd

_PLACEHOLDER = "{patient}"
_CHOICES = (
    "a column, 'folder', a file-name pattern such as '{patient}_*', "
    "or 'image' if each image is of another patient"
)


def patients_of(table: "pd.DataFrame", patient_from: str | None = None) -> "pd.Series[str]":
    """The patient of each row of a table, as text."""
    import pandas as pd

    columns = {
        str(name): column.astype(object).where(column.notna(), None).tolist()
        for name, column in table.items()
        if column.dtype.kind != "f" or find_column(str(name), [patient_from or "patient"])
    }
    if patient_from is None and find_column("patient", columns) is None:
        raise CohortError(
            "Nothing names the patients, and images of one patient must stay in one fold. "
            f"Say where they come from with --patient-from: {_CHOICES}."
        )
    patients = name_patients(columns, patient_from or "patient")
    ids = columns.get("id") or range(1, len(table) + 1)
    if unnamed := [str(id_) for id_, name in zip(ids, patients, strict=True) if name is None]:
        raise CohortError(
            f"{len(unnamed)} of {len(table)} rows name no patient ({', '.join(unnamed[:5])}). "
            f"Fill them in, or use --patient-from: {_CHOICES}."
        )
    spelling: dict[str, str] = {}
    names = [spelling.setdefault(_person(name), name) for name in map(str, patients)]
    return pd.Series(names, index=table.index, name="patient", dtype=str)


def _person(name: str) -> str:
    """'P1' and 'p1' are one person typed twice, as are 007 and 7.0. Apart, they could leak."""
    key = without_point_zero(name_key(name))
    return key.lstrip("0") if key.isdecimal() else key


def name_patients(columns: Mapping[str, Sequence[Cell]], source: str) -> list[str | None]:
    """Each row's patient according to `--patient-from`; None where its cell names no one."""
    if source != "image" and (column := find_column(source, columns)):
        return [_name(cell) for cell in columns[column]]
    if source not in ("image", "folder") and _PLACEHOLDER not in source:
        raise CohortError(
            f"--patient-from takes {_CHOICES}. There is no column {source!r}. "
            + suggest(source, columns)
        )
    if "image" not in columns:
        if source == "image" and columns:
            return [str(row + 1) for row in range(len(next(iter(columns.values()))))]
        raise CohortError(f"--patient-from {source} needs the table's 'image' column.")
    images = [_text(cell) for cell in columns["image"]]
    if source == "image":
        return images
    name_of = _folder_name if source == "folder" else _pattern_matcher(source)
    return [image and name_of(PurePosixPath(image.replace("\\", "/"))) for image in images]


def is_in_the_path(source: str) -> bool:
    """Whether `--patient-from` finds the patient in the image's folder or file name."""
    return source == "folder" or _PLACEHOLDER in source


def _text(cell: Cell) -> str | None:
    return None if cell is None else str(cell).strip() or None


def _name(cell: Cell) -> str | None:
    """A row that says 'unknown' could be anyone's. NA may be someone's initials."""
    text = _text(cell)
    return None if text is None or (is_missing(text) and text != "NA") else text


def _folder_name(path: PurePosixPath) -> str:
    if not (folders := groups_of(path)):
        raise CohortError(f"--patient-from folder: {path} is not in a patient's folder.")
    return folders[-1]  # the name alone, so that benign/p1 and malignant/p1 are one patient


def _pattern_matcher(pattern: str) -> Callable[[PurePosixPath], str]:
    if pattern.count(_PLACEHOLDER) > 1:
        raise CohortError(f"--patient-from {pattern!r} may hold {_PLACEHOLDER} only once.")
    wildcards = {_PLACEHOLDER: "([^/]+?)", "*": "[^/]*?", "?": "[^/]"}
    parts = re.split(r"(\{patient\}|\*|\?)", pattern.replace("\\", "/"))
    body = "".join(wildcards.get(part, re.escape(part)) for part in parts)
    expression = re.compile(rf"(?:^|/){body}(?:\.[a-z]+(?:\.gz)?)?$", re.IGNORECASE)

    def name_of(path: PurePosixPath) -> str:
        if not (match := expression.search(str(path))):
            raise CohortError(f"--patient-from {pattern!r} does not match {path}.")
        return match[1]

    return name_of
