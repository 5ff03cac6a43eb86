"""The sheets of an Excel table: features, failures, dictionary and settings."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sonomics.cohort.cells import Cell
from sonomics.cohort.columns import LEADING
from sonomics.cohort.excel import RECORD_SHEET, TABLE_SHEET
from sonomics.cohort.grid import RECORD_KEY, Columns, Record
from sonomics.cohort.xlsx import MAX_CELL_LENGTH, write_workbook
from sonomics.features import parse_column
from sonomics.features.catalogue import resolve_family

_DICTIONARY = ("column", "image", "family", "feature", "formula", "unit", "IBSI id", "source")


def write_excel(columns: Columns, path: Path, record: Record | None) -> None:
    sheets = {TABLE_SHEET: columns}
    if "cause" in columns:
        failed = [row for row, cause in enumerate(columns["cause"]) if cause]
        shown = [name for name in (*LEADING, "cause") if name in columns]
        sheets["failures"] = {name: [columns[name][row] for row in failed] for name in shown}
    if described := list(_described(columns, (record or {}).get("unit", "length"))):
        sheets["dictionary"] = _by_column(_DICTIONARY, described)
    if record is not None:
        sheets[RECORD_SHEET] = _record_sheet(record)
    write_workbook(sheets, path)


def _described(columns: Columns, length_unit: str) -> Iterator[list[Cell]]:
    for name in columns:
        if column := parse_column(name):
            family = resolve_family(column.family)[0]
            (feature,) = family.pick(column.feature)
            spelt = "-".join([column.family, *column.variants])
            unit = column.unit.replace("length", length_unit)
            facts = (feature.name, feature.formula, unit, feature.ibsi, family.source)
            yield [name, column.image, spelt, *(fact or None for fact in facts)]


def _record_sheet(record: Record) -> Columns:
    """A row per setting, as `settings.bins`. JSON too long for a cell goes on in the next."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        is_nested = key == "settings" and value
        flat |= {f"{key}.{name}": v for name, v in value.items()} if is_nested else {key: value}
    rows: list[list[Cell]] = []
    for key, value in flat.items():
        text = json.dumps(value)
        starts = range(0, len(text), MAX_CELL_LENGTH)
        rows.append([key, *(text[at : at + MAX_CELL_LENGTH] for at in starts)])
    continued = [f"continued {n}" for n in range(1, max(map(len, rows), default=0) - 1)]
    return _by_column([RECORD_KEY, "value (JSON)", *continued], rows)


def _by_column(names: Sequence[str], rows: list[list[Cell]]) -> Columns:
    return {
        name: [row[at] if at < len(row) else None for row in rows] for at, name in enumerate(names)
    }
