"""What PyRadiomics' output flags ask of a table."""

import os
from ast import literal_eval
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import nan
from pathlib import Path
from typing import Any, Literal

from sonomics.cohort.assembly import FeatureTable
from sonomics.cohort.cells import Cell
from sonomics.cohort.columns import CASE_DIAGNOSTICS
from sonomics.cohort.entries import Cohort
from sonomics.cohort.grid import Columns, rows_of
from sonomics.cohort.writers import (
    WRITERS,
    check_writable,
    format_of,
    json_array,
    write_columns,
    write_lines,
)
from sonomics.errors import CohortError


@dataclass(frozen=True, slots=True, kw_only=True)
class Style:
    format: Literal["csv", "json", "txt"] | None = None
    """One of PyRadiomics' formats, with its headers, whatever the file's extension."""
    skip_nans: bool = False
    paths: Literal["absolute", "relative", "basename"] | None = None
    """By default, paths are shown as the user gave them."""

    def check(self, path: Path) -> None:
        """Refuse, before any work, a path that the table cannot be written to."""
        if self.format is None:
            format_of(path)
        elif path.suffix.lower() in WRITERS.keys() - {f".{self.format}"}:
            raise CohortError(f"{path.name} is no name for --format {self.format}. Change one.")
        check_writable(path)

    def write(self, table: FeatureTable, path: Path | None) -> None:
        """Without a path, to standard output."""
        columns: Columns = table.columns | {
            role: [self._shown(name, table.cohort) for name in table.columns[role]]
            for role in ("image", "mask")
            if self.paths
        }
        if self.format is None:
            write_columns(columns, path, table.record)
            return
        headers = {"image": "Image", "mask": "Mask"} | table.cohort.headers
        columns = {headers.get(name, name): column for name, column in columns.items()}
        if self.format == "csv":
            write_columns(columns, path, table.record, ".csv")
        elif self.format == "json":
            cases = ({n: _as_json(n, v) for n, v in case.items()} for case in self._cases(columns))
            write_lines(chain(json_array(cases), "\n"), path)
        else:
            write_lines(self._lines(columns, table), path)

    def _shown(self, name: Cell, cohort: Cohort) -> Cell:
        if name is None:
            return None
        path = Path(os.path.abspath(cohort.root / str(name)))  # noqa: PTH100 - links stay as typed
        if self.paths == "basename":
            return path.name
        if self.paths == "relative" and path.drive == cohort.root.absolute().drive:
            path = Path(os.path.relpath(path, cohort.root))
        return path.as_posix()

    def _cases(self, columns: Columns) -> Iterator[dict[str, Cell]]:
        for row in rows_of(columns):
            cells = zip(columns, row, strict=True)
            yield {name: cell for name, cell in cells if cell is not None or not self.skip_nans}

    def _lines(self, columns: Columns, table: FeatureTable) -> Iterator[str]:
        for number, case in enumerate(self._cases(columns), 1):
            for name, cell in case.items():
                blank = nan if name in table.features else ""
                text = " ".join(str(blank if cell is None else cell).splitlines())
                yield f"Case-{number}_{name}: {text}\n"


def _as_json(name: str, cell: Cell) -> Any:
    """A diagnostic that a cell spells as a tuple or a dict is an array or an object in JSON."""
    if name.startswith(CASE_DIAGNOSTICS) and isinstance(cell, str) and cell.startswith(("(", "{")):
        return literal_eval(cell)
    return cell
