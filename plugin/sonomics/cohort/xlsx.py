"""Sheets of plain cells as an .xlsx file.

Python's Excel writers round numbers to 16 digits, one short of what a float needs, and take
longer than measuring the cohort did. Cells that are only ever numbers or text need little XML.
"""

import math
import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import count, islice, product
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

from sonomics.cohort.cells import Cell
from sonomics.cohort.grid import Columns, length_of, rows_of
from sonomics.errors import CohortError

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf xfId="0"/><xf xfId="0" numFmtId="49" applyNumberFormat="1"/>'
    '<xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_TEXT, _HEADER = 1, 2  # among the cellXfs above; a cell formatted as text stays text when edited
_FROZEN = '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>'
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_WIDTHS = range(12, 61)  # in characters
_LARGEST_CELL = 150  # bytes of XML, on average


def check_fits(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows >= MAX_ROWS:
        raise CohortError(
            f"{rows:,} rows of {columns:,} columns do not fit in Excel, which holds "
            f"{MAX_ROWS - 1:,} of {MAX_COLUMNS:,}. Write .csv or .parquet."
        )


def write_workbook(sheets: Mapping[str, Columns], path: Path) -> None:
    """Each sheet has a frozen header. No cell is a formula."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in _package(list(sheets)).items():
            archive.writestr(name, _DECLARATION + text)
        for number, columns in enumerate(sheets.values(), 1):
            check_fits(length_of(columns), len(columns))
            is_huge = length_of(columns) * len(columns) * _LARGEST_CELL > 2**31
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w", force_zip64=is_huge) as part:
                part.writelines(text.encode() for text in _sheet(columns))


def _package(names: list[str]) -> dict[str, str]:
    """The parts that say what the workbook holds."""
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(names) + 1)}
    parts["styles.xml"] = "styles"
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="application/'
        f'vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relations(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{part}"/>'
        for n, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _sheet(columns: Columns) -> Iterator[str]:
    names = ("".join(each) for size in count(1) for each in product(ascii_uppercase, repeat=size))
    letters = list(islice(names, len(columns) or 1))
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{_width([name, *cells[:20]])}" customWidth="1"/>'
        for n, (name, cells) in enumerate(columns.items(), 1)
    )
    yield (
        f'{_DECLARATION}<worksheet {_MAIN}><dimension ref="A1:{letters[-1]}'
        f'{length_of(columns) + 1}"/><sheetViews><sheetView workbookViewId="0">{_FROZEN}'
        f"</sheetView></sheetViews>{widths and f'<cols>{widths}</cols>'}<sheetData>"
    )
    header = (_cell(f"{x}1", name, _HEADER) for x, name in zip(letters, columns, strict=False))
    yield f'<row r="1">{"".join(header)}</row>'
    for number, row in enumerate(rows_of(columns), 2):
        y = str(number)
        cells = [
            f'<c r="{x}{y}"><v>{value!r}</v></c>'
            if type(value) is float and math.isfinite(value)
            else _cell(x + y, value, _TEXT)
            for x, value in zip(letters, row, strict=True)
        ]
        yield f'<row r="{y}">{"".join(cells)}</row>'
    yield "</sheetData></worksheet>"


def _width(cells: list[object]) -> int:
    longest = max(len(cell) for cell in cells if isinstance(cell, str))
    return min(max(longest + 2, _WIDTHS[0]), _WIDTHS[-1])


def _cell(place: str, value: Cell, style: int) -> str:
    if value is None:
        return ""
    if isinstance(value, int):
        kind = "b" if isinstance(value, bool) else "n"
        return f'<c r="{place}" t="{kind}"><v>{value:d}</v></c>'
    text = str(value)
    if len(text.encode("utf-16-le", "surrogatepass")) > 2 * MAX_CELL_LENGTH:  # as Excel counts
        raise CohortError(f"The text for cell {place} is too long for Excel. Write .csv instead.")
    text = escape(_NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text), quote=False)
    return (
        f'<c r="{place}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    )
