"""Columns that a study passes over, and that their owner may expect it to use."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile

import pandas as pd

from sonomics.cohort.columns import CASE_DIAGNOSTICS, RESERVED, USER
from sonomics.cohort.entries import some
from sonomics.cohort.sheets import find_column
from sonomics.features import parse_column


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
