"""The user's own columns, from a manifest or a metadata sheet."""

from collections.abc import Collection

from sonomics.cohort import cells
from sonomics.cohort.cells import Cell
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.sheets import Sheet, fold
from sonomics.errors import CohortError


def read_fields(
    sheet: Sheet, options: CohortOptions, skip: Collection[str | None] = ()
) -> list[dict[str, Cell]]:
    """Each row's cells by column: numbers where the column holds numbers, else text as typed."""
    identifiers = {
        sheet.find_only(name) for name in ("id", "patient", options.patient_from or "id")
    }
    spacing = sheet.find_only(options.spacing_column) if options.spacing_column else None
    rows: list[dict[str, Cell]] = [{} for _ in sheet.row_numbers]
    for column in sheet.columns:
        if column in skip:
            continue
        if column == spacing:
            values = _pixel_sizes(sheet, column)
        elif column in identifiers:
            values = cells.identifiers(sheet, column)
        else:
            values = cells.inferred(sheet, column)
        name = "patient" if fold(column) == "patient" and column in identifiers else column
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows


def _pixel_sizes(sheet: Sheet, column: str) -> list[Cell]:
    sizes = cells.numbers(sheet, column)
    for index, size in enumerate(sizes):
        if size is not None and float(size) <= 0:
            raise CohortError(
                f"{sheet.where(index, column)}: a pixel size of {size} is impossible. "
                "Leave the cell blank if it is unknown."
            )
    return sizes
