"""Columns that a study passes over, and that their owner may expect it to use."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile

import pandas as pd

from sonomics.cohort.columns import CASE_DIAGNOSTICS, RESERVED, USER
from sonomics.cohort.entries import some
from sonomics.cohort.layout import is_split
from sonomics.cohort.sheets import find_column
from sonomics.features import parse_column
from sonomics.study.outcome import spelling
from sonomics.study.predictors import cells_of


def unused_numbers(table: pd.DataFrame, named: Iterable[str]) -> Iterator[str]:
    """A remark on what may be another program's features."""
    names: Iterable[str] = map(str, table)
    if "image_digest" in table:  # Sonomics' own table has the clinical columns first
        names = dropwhile(lambda name: not parse_column(name), names)
    known = [*RESERVED, *named]
    numeric = set(map(str, table.select_dtypes("number")))
    if unused := [
        name
        for name in names
        if name in numeric
        and not (parse_column(name) or name.startswith(CASE_DIAGNOSTICS))
        and not find_column(name.removeprefix(USER), known)
    ]:
        yield (
            f"Not used, as Sonomics knows no feature of that name: {some(unused)}. "
            "To use such a column, give it to --covariate."
        )


def unused_splits(table: pd.DataFrame) -> Iterator[str]:
    """A remark on each column that sets rows aside for a test."""
    for name in map(str, table.select_dtypes(exclude="number")):
        values = set(map(spelling, cells_of(table, name))) - {""}
        if len(values) > 1 and all(map(is_split, values)):
            yield (
                f"The column {name!r} divides the rows into {', '.join(sorted(values))}, but the "
                f"model is trained on them all. To hold parts out, add --folds {name!r}."
            )
