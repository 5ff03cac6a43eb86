"""A table in memory: plain columns, so that writing one needs no pandas."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from sonomics.cohort.cells import Cell

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Column: TypeAlias = "Sequence[Cell] | NDArray[np.float64]"
"""Cells, with None for a missing one. Features are arrays, a quarter of the size, with NaN."""
Columns = Mapping[str, Column]
Record = Mapping[str, Any]
"""What a table says about itself: format, version, settings and unit."""

TABLE_FORMAT = 1
RECORD_KEY = "sonomics"

_BLOCK_ROWS = 256


def cells_of(column: Column) -> Sequence[Cell]:
    if isinstance(column, Sequence):
        return column
    return [value if value == value else None for value in column.tolist()]


def length_of(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def rows_of(columns: Columns) -> Iterator[Sequence[Cell]]:
    """A block at a time, so that a long table is never held as Python numbers."""
    for start in range(0, length_of(columns), _BLOCK_ROWS):
        block = (cells_of(column[start : start + _BLOCK_ROWS]) for column in columns.values())
        yield from zip(*block, strict=True)
