"""What typed cells mean: numbers, missing values, or text that stays as it is."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

from sonomics.cohort.sheets import Sheet
from sonomics.errors import CohortError

Cell = str | int | float | None

_MISSING = {"", "-", "–", "—", ".", "?", "#n/a", "n/a", "n.a.", "na", "nan", "none", "null"}
_MISSING |= {"missing", "not applicable", "not available", "unknown"}
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_IDENTIFIER = re.compile(r"0[0-9]+|\+[0-9]+|[0-9]{16,}|[0-9]+[eE][0-9]+")
"""Digits that a number would not give back: 007, 1E5, a telephone or a long record number."""
_ROUNDED_ID = re.compile(r"[1-9]([.,][0-9]+)?E\+[0-9]{2}")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def is_missing(cell: str) -> bool:
    """Whether the cell is blank, or one of the words that people type for a missing value."""
    return cell.strip().casefold() in _MISSING


def to_number(cell: str, *, decimal_comma: bool = False) -> int | float | None:
    """The number in a cell, or None. 1,234 is one only where the comma is known to be decimal."""
    cell = cell.strip().replace("−", "-")
    if decimal_comma or not _THOUSANDS.fullmatch(cell):
        cell = cell.replace(",", ".")
    if not _NUMBER.fullmatch(cell) or not math.isfinite(number := float(cell)):
        return None
    return int(cell) if _INTEGER.fullmatch(cell) and abs(number) < 2**63 else number


def numbers(sheet: Sheet, column: str) -> list[Cell]:
    """A column that has to hold numbers."""
    values: list[Cell] = []
    mixed = _has_both_marks(sheet.columns[column])
    for index, cell in enumerate(sheet.columns[column]):
        number = to_number(cell, decimal_comma=sheet.decimal_comma)
        doubtful = mixed and _THOUSANDS.fullmatch(cell.strip().replace(".", ","))
        if doubtful or (number is None and not is_missing(cell)):
            raise _not_a_number(sheet, index, column)
        values.append(number)
    return values


def texts(sheet: Sheet, column: str) -> list[Cell]:
    """macOS stores an accent apart from its letter; the two spellings become one."""
    return [normalize("NFC", cell.strip()) or None for cell in sheet.columns[column]]


def identifiers(sheet: Sheet, column: str) -> list[Cell]:
    """Text as typed. Excel saves a long number as 1.23457E+11, which many people then share."""
    for index, cell in enumerate(sheet.columns[column]):
        if _ROUNDED_ID.fullmatch(cell.strip()):
            raise CohortError(
                f"{sheet.where(index, column)}: {cell.strip()!r} is a long id that a spreadsheet "
                "program has rounded. Restore the column from its source, formatted as text."
            )
    return texts(sheet, column)


def name_key(name: str) -> str:
    """One spelling for a name, whatever its case, its spaces and the way its accents are stored."""
    return " ".join(normalize("NFC", name).split()).casefold()


def without_point_zero(id_: str) -> str:
    """The id 7 becomes 7.0 in a program that takes its column for numbers."""
    return re.sub(r"^([0-9]+)[.,]0$", r"\1", id_)


def inferred(sheet: Sheet, column: str) -> list[Cell]:
    """Numbers if the column holds nothing else, and otherwise its text."""
    cells = [cell.strip() for cell in sheet.columns[column]]
    present = {cell for cell in cells if not is_missing(cell)}
    are_numbers = all(_is_quantity(cell, sheet.decimal_comma) for cell in present)
    if not present or not are_numbers or _has_both_marks(present):
        return texts(sheet, column)
    return numbers(sheet, column)


def _has_both_marks(cells: Iterable[str]) -> bool:
    """Beside 0,5 in one column, 1.234 may be a thousand, and so may 1,234 beside 0.5."""
    text = "".join(cells)
    return "," in text and "." in text


def _is_quantity(cell: str, decimal_comma: bool) -> bool:
    if _IDENTIFIER.fullmatch(cell) or ("," in cell and not decimal_comma):
        return False
    return to_number(cell, decimal_comma=decimal_comma) is not None


def _not_a_number(sheet: Sheet, index: int, column: str) -> CohortError:
    return CohortError(
        f"{sheet.where(index, column)}: {sheet.columns[column][index].strip()!r} is not a plain "
        "number. Type one, such as 1234.5, or leave the cell blank."
    )
