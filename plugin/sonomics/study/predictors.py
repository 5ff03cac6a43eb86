"""The columns that a model reads, and their values as a matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sonomics.cohort.cells import is_missing, to_number
from sonomics.errors import StudyError
from sonomics.settings.typed import Section
from sonomics.study.forms import Matrix
from sonomics.study.outcome import spelling

if TYPE_CHECKING:
    import pandas as pd

# More categories than this are names or free text, which must not reach a model file.
MAX_CATEGORIES = 12
MIN_SITE_ROWS = 5


class Covariate(Section):
    """A clinical column: a number, or one of some categories."""

    name: str
    categories: list[str] | None = None
    is_site: bool = False
    """Whether it only picks the harmonisation. It may then not be blank."""

    @property
    def labels(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name} = {category}" for category in self.categories]

    def encode(self, cells: Sequence[object], ids: Sequence[str]) -> Matrix:
        if self.categories is None:
            return _numbers(self.name, cells, ids)[:, None]
        encoded = np.full((len(cells), len(self.categories)), np.nan)
        for row, value in enumerate(map(spelling, cells)):
            if value in self.categories:
                encoded[row] = [value == category for category in self.categories]
            elif self.is_site or not _is_blank(value):
                raise StudyError(
                    f"{ids[row]}: {self.name!r} is {value!r}, and the model knows only "
                    f"{', '.join(self.categories)}."
                )
        return encoded


def learn_covariate(name: str, cells: Sequence[object]) -> Covariate:
    present = [value for value in map(spelling, cells) if not _is_blank(value)]
    if not present:
        raise StudyError(f"The covariate {name!r} is blank in every row.")
    if 2 * sum(to_number(value) is not None for value in present) >= len(present):
        return Covariate(name=name)
    categories = sorted(set(present))
    if len(categories) > MAX_CATEGORIES:
        raise StudyError(
            f"The covariate {name!r} has {len(categories)} different texts. "
            f"Give numbers, or at most {MAX_CATEGORIES} categories."
        )
    return Covariate(name=name, categories=categories)


def learn_site(name: str, cells: Sequence[object]) -> Covariate:
    sites = Counter(value for value in map(spelling, cells) if not _is_blank(value))
    if len(sites) < 2:
        raise StudyError(f"Harmonising needs two sites, and {name!r} names {len(sites)}.")
    if small := [site for site, count in sites.items() if count < MIN_SITE_ROWS]:
        raise StudyError(
            f"Harmonising needs {MIN_SITE_ROWS} lesions from each site, and {name!r} is "
            f"{small[0]!r} in {sites[small[0]]}. Merge that site with a similar one."
        )
    return Covariate(name=name, categories=sorted(sites), is_site=True)


def cells_of(table: "pd.DataFrame", column: str) -> list[Any]:
    """A column's cells, with None for the missing ones and for an absent column."""
    if column not in table:
        return [None] * len(table)
    pairs = zip(table[column].tolist(), table[column].isna().tolist(), strict=True)
    return [None if missing else cell for cell, missing in pairs]


def ids_of(table: "pd.DataFrame") -> list[str]:
    cells = cells_of(table, "id")
    return [f"row {row}" if cell is None else str(cell) for row, cell in enumerate(cells, 1)]


def require_features(features: Sequence[str], columns: Iterable[object], subject: str) -> None:
    counts = Counter(columns)
    if missing := [name for name in features if counts[name] != 1]:
        raise StudyError(
            f"The model needs each of its {len(features)} features once, and "
            f"{subject} lacks or repeats {len(missing)}: {', '.join(missing[:5])}."
        )


def feature_matrix(table: "pd.DataFrame", features: Sequence[str], ids: Sequence[str]) -> Matrix:
    columns = table[list(features)]
    if all(dtype.kind in "biuf" for dtype in columns.dtypes):
        X = columns.to_numpy(dtype=float, na_value=np.nan)
    else:
        X = np.column_stack([_numbers(name, cells_of(columns, name), ids) for name in features])
    return np.where(np.isfinite(X), X, np.nan)


def with_covariates(
    X: Matrix,
    covariates: Sequence[Covariate],
    cells: Mapping[str, Sequence[object]],
    ids: Sequence[str],
) -> Matrix:
    return np.hstack([X, *(each.encode(cells[each.name], ids) for each in covariates)])


def _is_blank(value: str) -> bool:
    # In a clinical column, as under "calcifications", "none" is a finding.
    return is_missing(value) and value != "none"


def _numbers(column: str, cells: Sequence[object], ids: Sequence[str]) -> Matrix:
    values = np.full(len(cells), np.nan)
    for row, text in enumerate(map(spelling, cells)):
        if (number := to_number(text)) is not None:
            values[row] = number
        elif not is_missing(text):
            raise StudyError(
                f"{ids[row]}: {column!r} is {text!r}, and the column otherwise holds numbers. "
                "Type a plain number, or leave the cell blank."
            )
    return values
