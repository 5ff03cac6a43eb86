"""Entries and their results, laid out as the feature table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics import __version__
from sonomics.cohort.cells import Cell
from sonomics.cohort.columns import FAILED, OK, RESERVED, USER
from sonomics.cohort.entries import Cohort, Entry, unused
from sonomics.cohort.grid import TABLE_FORMAT, Column
from sonomics.cohort.measuring import Result
from sonomics.features import parse_column
from sonomics.settings import Settings

Row = tuple[Entry, Result]

_NO_SCALE = "no pixel size, so sizes are blank: the table's are in mm"


@dataclass(frozen=True, slots=True)
class FeatureTable:
    """A table without pandas, which would double the time to extract one image."""

    cohort: Cohort
    cells: dict[str, list[Cell]]
    """The columns before the features."""
    features: dict[str, NDArray[np.float64]]
    record: dict[str, Any]

    @property
    def columns(self) -> dict[str, Column]:
        return {**self.cells, **self.features}

    @property
    def failures(self) -> dict[str, str]:
        """The cause, by id."""
        pairs = zip(self.cells["id"], self.cells["cause"], strict=True)
        return {str(id_): str(cause) for id_, cause in pairs if cause}

    def summary(self) -> str:
        total, failed = len(self.cells["id"]), len(self.failures)
        lines = [f"Measured {total - failed} of {total} regions."]
        if failed:
            lines[0] += f" {failed} failed; the table's 'cause' column says why:"
            lines += [f"  {id_}: {cause}" for id_, cause in list(self.failures.items())[:10]]
        if failed > 10:
            lines.append(f"  and {failed - 10} more")
        if {"mm", "px"} <= set(units := self.cells["unit"]):
            lines.append(f"{units.count('px')} rows have {_NO_SCALE}.")
        return "\n".join(lines)


def keep_largest(rows: list[Row]) -> list[Row]:
    """Of an image's outlines in several mask files, the largest. Unreadable masks keep a row."""
    best: dict[tuple[str, int | None], Row] = {}
    for row in rows:
        key = row[0].image, row[0].frame
        if row[1].size and (key not in best or _rank(row) > _rank(best[key])):
            best[key] = row
    return [row for row in rows if not row[1].size or best[row[0].image, row[0].frame] is row]


def _rank(row: Row) -> tuple[bool, int]:
    return not row[0].incidental, row[1].size


def assemble(
    cohort: Cohort, rows: list[Row], settings: Settings, features: Sequence[str]
) -> FeatureTable:
    """`features` are the columns that the table has even if every row failed."""
    entries, results = [entry for entry, _ in rows], [result for _, result in rows]
    unit = "mm" if any(result.unit == "mm" for result in results) else "px"
    unscaled = [result.unit not in (None, unit) for result in results]

    columns: dict[str, list[Cell]] = {"id": _ids(rows)}
    if any(entry.patient for entry in entries):
        columns["patient"] = [entry.patient for entry in entries]
    columns["image"] = [entry.image or None for entry in entries]
    columns["mask"] = [entry.mask or None for entry in entries]
    columns["region"] = [result.region for result in results]
    diagnostics = _diagnostics(results)
    columns |= _own_columns(entries, reserved={*RESERVED, *diagnostics})
    columns["status"] = [FAILED if result.cause else OK for result in results]
    columns["cause"] = [result.cause for result in results]
    columns["unit"] = [result.unit for result in results]
    columns["notes"] = [
        "; ".join(entry.notes + result.notes + (_NO_SCALE,) * lacks_scale) or None
        for entry, result, lacks_scale in zip(entries, results, unscaled, strict=True)
    ]
    columns["image_digest"] = [result.image_digest for result in results]
    columns["mask_digest"] = [result.mask_digest for result in results]
    columns |= diagnostics

    record = {"format": TABLE_FORMAT, "version": __version__, "settings": settings.to_dict()}
    record |= {"unit": unit} | ({"left_out": cohort.left_out} if cohort.left_out else {})
    return FeatureTable(cohort, columns, _feature_columns(results, features, unscaled), record)


def _ids(rows: list[Row]) -> list[Cell]:
    """The entry's id, with the region's name where the entry has several rows."""
    counts = Counter(entry.id for entry, _ in rows)
    taken = set(counts)
    return [
        entry.id if counts[entry.id] == 1 else unused(f"{entry.id}:{result.region}", taken)
        for entry, result in rows
    ]


def _diagnostics(results: list[Result]) -> dict[str, list[Cell]]:
    names = dict.fromkeys(name for result in results for name in result.diagnostics)
    return {name: [result.diagnostics.get(name) for result in results] for name in names}


def _own_columns(entries: list[Entry], reserved: set[str]) -> dict[str, list[Cell]]:
    """A user's column named like one of ours, such as `status`, becomes `user.status`."""
    names = dict.fromkeys(name for entry in entries for name in entry.fields)
    taken = {*names, *reserved}
    return {
        unused(USER + name, taken) if name in reserved else name: [
            entry.fields.get(name) for entry in entries
        ]
        for name in names
    }


def _feature_columns(
    results: list[Result], features: Sequence[str], unscaled: list[bool]
) -> dict[str, NDArray[np.float64]]:
    rows_with: dict[tuple[str, ...], list[int]] = {}
    for row, result in enumerate(results):
        rows_with.setdefault(result.names, []).append(row)
    names = dict.fromkeys([*features, *(name for each in rows_with for name in each)])
    position = {name: at for at, name in enumerate(names)}

    matrix = np.full((len(results), len(names)), np.nan)
    for each, rows in rows_with.items():
        places = np.array([position[name] for name in each], dtype=np.intp)
        for row in rows:
            matrix[row, places] = results[row].values
    if any(unscaled):
        matrix[np.ix_(unscaled, [_has_length(name) for name in names])] = np.nan
    return dict(zip(names, matrix.T, strict=True))


def _has_length(name: str) -> bool:
    column = parse_column(name)
    return column is not None and "length" in column.unit
