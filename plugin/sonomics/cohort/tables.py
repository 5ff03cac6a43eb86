"""Tables as DataFrames, to and from files. `attrs["sonomics"]` travels with them."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sonomics.cohort import cells
from sonomics.cohort.cells import Cell
from sonomics.cohort.columns import RESERVED
from sonomics.cohort.excel import RECORD_SHEET, excel_rows, open_workbook
from sonomics.cohort.grid import RECORD_KEY, TABLE_FORMAT, Column, Columns, Record
from sonomics.cohort.sheets import Sheet, fold, read_bytes, read_sheet
from sonomics.cohort.writers import restore, sidecar, write_columns
from sonomics.errors import CohortError
from sonomics.features import parse_column


def write_table(table: pd.DataFrame, path: str | PathLike[str] | None) -> None:
    """Write csv, tsv, xlsx, parquet or json, atomically. Without a path, CSV to standard output."""
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise CohortError(f"The table has two columns named {repeated!r}. Rename one.")
    columns = {str(name): _plain(column) for name, column in table.items()}
    write_columns(columns, None if path is None else Path(path), table.attrs.get(RECORD_KEY))


def read_table(path: str | PathLike[str]) -> pd.DataFrame:
    """A table that Sonomics wrote, also after a spreadsheet program has saved it again."""
    path = Path(path)
    reader = {".json": _read_json, ".parquet": _read_parquet}.get(path.suffix.lower(), _read_sheet)
    columns, record = reader(path)
    return to_frame(columns, record and {k: v for k, v in record.items() if k != "text_columns"})


def to_frame(columns: Columns, record: Record | None) -> pd.DataFrame:
    table = pd.DataFrame({name: _series(name, values) for name, values in columns.items()})
    if record is not None:
        table.attrs[RECORD_KEY] = dict(record)
    return table


def _series(name: str, values: Column) -> "pd.Series[Any]":
    if not isinstance(values, Sequence):
        return pd.Series(values)
    kinds = set(map(type, values))
    if parse_column(name) and str not in kinds:
        return pd.Series(values, dtype=float)
    if kinds == {int, type(None)}:
        return pd.Series(values, dtype="Int64")  # an outcome of 1 must not turn into 1.0
    if kinds <= {type(None)}:
        return pd.Series([*values, ""]).iloc[:-1]  # pandas' own type for text, in any release
    return pd.Series(values)


def _plain(column: "pd.Series[Any]") -> list[Cell]:
    convert = (lambda value: value) if column.dtype.kind in "biuf" else str
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if missing else convert(value) for value, missing in pairs]


def _checked(record: Any, path: Path) -> Record | None:
    if record is None:
        return None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise CohortError(f"{path}: the table's settings are damaged. Extract the table again.")
    if record["format"] > TABLE_FORMAT:
        raise CohortError(
            f"{path} is in table format {record['format']}, from Sonomics {record.get('version')}. "
            f"This release reads up to format {TABLE_FORMAT}: update Sonomics."
        )
    return record


def _parse_json(text: str | bytes, path: Path) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise CohortError(f"{path} is not valid JSON: {error}.") from error


def _read_json(path: Path) -> tuple[Columns, Record | None]:
    document = _parse_json(read_bytes(path), path)
    try:
        record = _checked(document.get(RECORD_KEY), path)
        rows = document["rows"]
        names = dict.fromkeys([*document["columns"], *(name for row in rows for name in row)])
        return {name: [row.get(name) for row in rows] for name in names}, record
    except (AttributeError, KeyError, TypeError):
        raise CohortError(f"{path} is not a Sonomics table of 'columns' and 'rows'.") from None


def _read_parquet(path: Path) -> tuple[Columns, Record | None]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path))).read()
    except (OSError, pyarrow.ArrowException) as error:
        raise CohortError(f"{path} is not a whole Parquet file.") from error
    stored = (table.schema.metadata or {}).get(RECORD_KEY.encode(), b"null")
    return table.to_pydict(), _checked(_parse_json(stored, path), path)


def _read_sheet(path: Path) -> tuple[Columns, Record | None]:
    sheet = read_sheet(path)
    is_excel = path.suffix.lower() == ".xlsx"
    record = _checked(_excel_record(path) if is_excel else _sidecar_record(path), path)
    text_columns = record.get("text_columns", ()) if record else ()
    original = str if is_excel else restore

    columns: dict[str, Sequence[Cell]] = {}
    for title, column in sheet.columns.items():
        name = (
            fold(title) if fold(title) in RESERVED and sheet.find(fold(title)) == title else title
        )
        name = original(name)
        if name in text_columns:
            columns[name] = [original(cell) or None for cell in column]
        else:
            values = _values(sheet, title, name)
            columns[name] = [original(v) if isinstance(v, str) else v for v in values]
    return columns, record


def _values(sheet: Sheet, title: str, name: str) -> list[Cell]:
    if name in RESERVED:
        return cells.texts(sheet, title)
    return cells.numbers(sheet, title) if parse_column(name) else cells.inferred(sheet, title)


def _sidecar_record(path: Path) -> Any:
    beside = sidecar(path)
    return _parse_json(read_bytes(beside), beside) if beside.exists() else None


def _excel_record(path: Path) -> Any:
    with open_workbook(path) as workbook:
        rows = list(excel_rows(workbook[RECORD_SHEET])) if RECORD_SHEET in workbook else []
    if not rows or rows[0][:1] != [RECORD_KEY]:
        return None
    record: dict[str, Any] = {}
    for name, *parts in filter(any, rows[1:]):
        section, _, key = name.rpartition(".")
        within = record.setdefault(section, {}) if section else record
        within[key] = _parse_json("".join(parts), path)
    return record
