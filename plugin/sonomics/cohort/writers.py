"""Tables out, in the format that the extension names. Plain rows in, so pandas is not needed."""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from sonomics.cohort.cells import Cell
from sonomics.errors import CohortError

TABLE_FORMAT = 1
RECORD_KEY = "sonomics"
RECORD_SHEET = "settings"
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH = 1_048_576, 16_384, 32_767

Columns = Mapping[str, Sequence[Cell]]
"""A table by column. A missing cell is None."""
Record = Mapping[str, Any]
"""What a table says about itself: format, version, settings and unit."""

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_columns(columns: Columns, path: Path | None, record: Record | None = None) -> None:
    """Replace `path` whole or not at all. Without a path, CSV goes to standard output."""
    if path is None:
        _print(_delimited(columns, ","))
        return
    check_output(path)
    if record is not None:
        text = [name for name, cells in columns.items() if any(type(c) is str for c in cells)]
        record = {**record, "text_columns": text}
    try:
        with _replacing(path) as draft:
            _WRITERS[path.suffix.lower()](columns, draft, record)
        if path.suffix.lower() in (".csv", ".tsv"):
            _write_sidecar(sidecar(path), record)
    except OSError as error:
        raise _unwritable(path, error) from error


def check_output(path: Path) -> None:
    """Refuse, before any work, a path that a table cannot be written to."""
    if path.suffix.lower() not in _WRITERS:
        raise CohortError(f"{path.name}: a table's name ends in one of {', '.join(_WRITERS)}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            path.open("ab").close()
        (probe := _draft_of(path)).touch()
        probe.unlink()
    except OSError as error:
        raise _unwritable(path, error) from error


def sidecar(path: Path) -> Path:
    """Where a CSV or TSV table keeps its record."""
    return path.with_name(f"{path.name}.settings.json")


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _unwritable(path: Path, error: OSError) -> CohortError:
    return CohortError(
        f"{path} cannot be written: {error.strerror or error}. "
        "Close it in other programs, or choose another path."
    )


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex}.part")


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    draft = _draft_of(path)
    try:
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_sidecar(path: Path, record: Record | None) -> None:
    if record is None:
        path.unlink(missing_ok=True)  # it described the table that was just replaced
        return
    with _replacing(path) as draft:
        draft.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _print(text: str) -> None:
    if not hasattr(sys.stdout, "buffer"):  # a notebook
        sys.stdout.write(text)
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8"))
    sys.stdout.buffer.flush()


def _rows(columns: Columns) -> Iterator[Sequence[Cell]]:
    yield list(columns)
    yield from zip(*columns.values(), strict=True)


def _delimited(columns: Columns, delimiter: str) -> str:
    # Every usual separator is quoted: Excel splits at its locale's, whichever the file uses.
    needs_quotes = re.compile(r'[,;\t"\r\n]|^ ').search

    def field(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else repr(cell)
        text = defuse(cell)
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    return "".join(delimiter.join(map(field, row)) + "\n" for row in _rows(columns))


def _delimited_writer(delimiter: str) -> Callable[[Columns, Path, Record | None], None]:
    def write(columns: Columns, path: Path, record: Record | None) -> None:
        text = _delimited(columns, delimiter)
        # Excel reads anything but ASCII as UTF-8 only after a byte-order mark.
        path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))

    return write


def _write_json(columns: Columns, path: Path, record: Record | None) -> None:
    names, *rows = _rows(columns)
    document = {
        RECORD_KEY: record,
        "columns": names,
        "rows": [dict(zip(names, row, strict=True)) for row in rows],
    }
    path.write_text(json.dumps(document, ensure_ascii=False) + "\n", encoding="utf-8")


def _write_parquet(columns: Columns, path: Path, record: Record | None) -> None:
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table(dict(columns), metadata={RECORD_KEY: json.dumps(record)})
    with path.open("wb") as file:
        parquet.write_table(table, file)


def _write_excel(columns: Columns, path: Path, record: Record | None) -> None:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    length = max(map(len, columns.values()), default=0)
    if len(columns) > EXCEL_COLUMNS or length >= EXCEL_ROWS:
        raise CohortError(
            f"{length} rows of {len(columns)} columns do not fit in Excel. Write .csv or .parquet."
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("features")
    sheet.freeze_panes = "B2"
    # Without a stated size, a reader has to go through the whole sheet just to open the file.
    sheet.calculate_dimension = lambda: f"A1:{get_column_letter(len(columns) or 1)}{length + 1}"
    for row in _rows(columns):
        sheet.append([_excel_cell(sheet, cell) for cell in row])
    if record is not None:
        sheet = workbook.create_sheet(RECORD_SHEET)
        sheet.append([RECORD_KEY, "value (JSON)"])
        for key, value in record.items():
            text = json.dumps(value)
            starts = range(0, len(text), EXCEL_CELL_LENGTH)
            parts = [key, *(text[at : at + EXCEL_CELL_LENGTH] for at in starts)]
            sheet.append([_excel_cell(sheet, part) for part in parts])
    workbook.save(path)


def _excel_cell(sheet: Any, value: Cell) -> Any:
    """Left to itself, openpyxl makes formulas of text and rounds numbers to 16 digits."""
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, bool):
        return value
    is_number = not isinstance(value, str) and math.isfinite(value)
    text = (
        repr(value) if is_number else _NOT_IN_XML.sub(lambda m: f"_x{ord(m[0]):04X}_", str(value))
    )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "n" if is_number else "s"
    return cell


_WRITERS = {
    ".csv": _delimited_writer(","),
    ".tsv": _delimited_writer("\t"),
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
    ".json": _write_json,
}
