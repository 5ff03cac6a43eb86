"""Spreadsheets as people save them, read into text cells. The one reader of CSV and Excel."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from sonomics.cohort.excel import caption_rows, excel_rows, open_workbook, visible_sheets
from sonomics.errors import CohortError

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf-8", "windows-1252"]  # in this order, unless a byte-order mark names another
_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOP_ROWS = 30  # enough to get past a title and see the shape of the table

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet program shows it, and its cells."""


@dataclass(frozen=True, slots=True)
class Sheet:
    """Named columns of text. Blank rows, blank columns and a title above the header are gone."""

    name: str
    columns: dict[str, list[str]]
    row_numbers: list[int]
    decimal_comma: bool = False
    """The file is of a dialect in which 0,1 is a number."""
    remarks: tuple[str, ...] = ()
    """On further sheets of its workbook that seem to continue it."""

    def find(self, name: str) -> str | None:
        return find_column(name, self.columns)

    def find_only(self, name: str) -> str | None:
        """Like `find`, where two spellings of the name would be ambiguous."""
        matches = [column for column in self.columns if fold(column) == fold(name)]
        if matches[1:]:
            raise CohortError(f"{self.name} has two columns named {matches[1]!r}. Rename one.")
        return next(iter(matches), None)

    def where(self, index: int, column: str) -> str:
        return f"{self.name}, row {self.row_numbers[index]}, column {column!r}"


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of that name, whatever its case and spaces."""
    matches = [column for column in columns if fold(column) == fold(name)]
    return name if name in matches else next(iter(matches), None)


def fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def read_sheet(path: Path, *, top_only: bool = False) -> Sheet:
    """The table in a CSV, TSV or Excel file. The content decides which it is."""
    limit = _TOP_ROWS if top_only else None
    data = read_bytes(path)
    if not data:
        raise CohortError(f"{path} is empty.")
    if data.startswith(_OLD_EXCEL_MAGIC):
        raise CohortError(f"{path} is an .xls or locked workbook. Save it as plain .xlsx or CSV.")
    if data.startswith(_ZIP_MAGIC):
        return _read_workbook(path, limit)
    lines, delimiter = _text_rows(path, data)
    return _tabulate(path.name, _filled(lines, limit), (), decimal_comma=delimiter != ",")


def _read_workbook(path: Path, limit: int | None) -> Sheet:
    with open_workbook(path) as workbook:
        remaining = iter(visible_sheets(workbook))
        rows: list[Row] = []
        captions: set[int] = set()
        for worksheet in remaining:
            rows = _filled(excel_rows(worksheet), limit) or rows
            if any(_count(row) > 1 for _, row in rows):  # else a cover page or notes
                captions = caption_rows(worksheet)
                break
        sheet = _tabulate(path.name, rows, captions, decimal_comma=False)
        header = set(map(fold, sheet.columns))
        remarks = tuple(
            f"{path.name}: the sheet {other.title!r} has the same columns, and is not read. "
            f"To include its rows, move them to {worksheet.title!r}."
            for other in remaining
            if any(header <= set(map(fold, row)) for row in islice(excel_rows(other), _TOP_ROWS))
        )
    return replace(sheet, remarks=remarks)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise CohortError(f"{path} does not exist.") from None
    except OSError as error:
        raise CohortError(f"{path} cannot be read: {error.strerror}.") from error


def _text_rows(path: Path, data: bytes) -> tuple[Iterator[list[str]], str]:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup
    if text is None or "\0" in text or decoded.contains_replacement_characters:
        raise CohortError(f"{path} is not a table. Save it as CSV UTF-8 or as .xlsx.")
    if stated := re.match(r'"?sep=(.)"?[^\r\n]*(\r\n?|\n)', text, re.IGNORECASE):
        text, delimiter = "\n" + text[stated.end() :], stated[1]
    else:
        unquoted = re.sub(r'(?<!\w)"[^"]*"', "", text)
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(unquoted, each))
    return _split(path, text, delimiter), delimiter


def _regularity(unquoted: str, delimiter: str) -> tuple[int, int]:
    """How many of the top rows this delimiter splits alike, and into how many cells."""
    lines = islice(io.StringIO(unquoted, newline=None), _TOP_ROWS)
    widths = Counter(line.count(delimiter) for line in lines)
    return max(((rows, width) for width, rows in widths.items() if width), default=(0, 0))


def _split(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    # Space after a closing quote is harmless, but a strict reader would stop at it.
    edge = re.escape(delimiter)
    text = re.sub(rf'((?:^|{edge}) *+"(?:[^"]++|"")*+") *', r"\1", text, flags=re.MULTILINE)
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise CohortError(
            f"{path.name}, line {line + 1}: a quotation mark is not closed or is misplaced."
        ) from error


def _filled(rows: Iterable[list[str]], limit: int | None) -> list[Row]:
    filled = ((number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row)))
    return list(islice(filled, limit))


def _count(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _tabulate(
    name: str, rows: list[Row], captions: Collection[int], *, decimal_comma: bool
) -> Sheet:
    if not rows:
        raise CohortError(f"{name} is empty.")
    # A title has one cell, or far fewer than the rows below it; the header is the first full row.
    counts = [_count(row) for _, row in rows[:_TOP_ROWS]]
    full = [at for at, count in enumerate(counts) if 2 * count > max(counts)]
    start = next((at for at in full if rows[at][0] not in captions), full[0])
    header = [cell.strip() for cell in rows[start][1]]
    body = [(number, row) for number, row in rows[start + 1 :] if row != rows[start][1]]

    for number, row in body:
        if any(map(str.strip, row[len(header) :])):
            raise CohortError(
                f"{name}, row {number} has {len(row)} cells but the header has {len(header)}. "
                "Name every column, and quote cells that hold the separator."
            )
    columns: dict[str, list[str]] = {}
    for at, title in enumerate(header):
        cells = [row[at] if at < len(row) else "" for _, row in body]
        if title in columns:
            raise CohortError(f"{name} has two columns named {title!r}. Rename one.")
        if title or any(map(str.strip, cells)):
            columns[title or f"column_{at + 1}"] = cells
    return Sheet(name, columns, [number for number, _ in body], decimal_comma)
