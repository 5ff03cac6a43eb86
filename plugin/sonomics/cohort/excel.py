"""The cells of an Excel workbook, as the text that a person sees in them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from sonomics.errors import CohortError

TABLE_SHEET, RECORD_SHEET = "features", "settings"


@contextmanager
def open_workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            # openpyxl warns of styles and extensions that it skips; only values matter here.
            warnings.filterwarnings("ignore", module="openpyxl")
            # Its fast mode, which a long table needs, does not see merged cells.
            yield openpyxl.load_workbook(file, read_only=not _has_merges(path), data_only=True)
    except (BadZipFile, KeyError, OSError, ParseError, ValueError) as error:
        raise CohortError(f"{path} is not a whole Excel workbook. Save it as .xlsx.") from error


def visible_sheets(workbook: Any) -> list[Any]:
    """Sonomics' own table comes first, since Excel puts a new pivot table's sheet before it."""
    visible = [each for each in workbook.worksheets if each.sheet_state == "visible"]
    is_own = RECORD_SHEET in workbook
    return sorted(visible, key=lambda each: not (is_own and each.title == TABLE_SHEET))


def excel_rows(worksheet: Any) -> Iterator[list[str]]:
    """A cell that is merged down several rows stands in each of them."""
    from openpyxl.utils.escape import unescape

    if worksheet.parent.read_only:
        worksheet.reset_dimensions()  # some programs state a wrong size, which would cut the table
    tops = {
        (row, merge.min_col): merge.start_cell
        for merge in _merges(worksheet)
        for row in range(merge.min_row + 1, merge.max_row + 1)
    }
    for row in worksheet.iter_rows():
        cells = [tops.get((cell.row, cell.column), cell) for cell in row] if tops else row
        yield [unescape(cell.value) if cell.data_type == "s" else _shown(cell) for cell in cells]


def caption_rows(worksheet: Any) -> set[int]:
    """Those with a cell merged across several headers, as `Size` is above `width` and `height`."""
    return {
        merge.max_row
        for merge in _merges(worksheet)
        if merge.max_col > merge.min_col
        and all(
            worksheet.cell(merge.max_row + 1, column).data_type == "s"
            for column in (merge.min_col, merge.min_col + 1)
        )
    }


def _has_merges(path: Path) -> bool:
    with ZipFile(path) as archive:
        sheets = (name for name in archive.namelist() if "worksheets/" in name)
        return any(b"mergeCell " in archive.read(name) for name in sheets)


def _merges(worksheet: Any) -> Any:
    return () if worksheet.parent.read_only else worksheet.merged_cells.ranges


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # an id that Excel shows as 007
    return str(value)
