"""How a study is validated: which rows each model is fitted to, and which it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sonomics.cohort.cells import is_missing
from sonomics.cohort.entries import some
from sonomics.cohort.layout import is_split
from sonomics.errors import StudyError
from sonomics.study.dataset import Dataset
from sonomics.study.folds import Codes, Split, grouped_splits
from sonomics.study.outcome import spelling
from sonomics.study.predictors import cells_of

FOLDS = 5
REPEATS = 5
# Repeats average out the luck of the split, of which a large cohort has little.
LARGE_COHORT_PATIENTS = 1000
LARGE_COHORT_REPEATS = 3
_NEVER_TESTED = {"train", "training"}
NO_FOLDS = "none"
USE_ALL_ROWS = f"To cross-validate on all the rows, add --folds {NO_FOLDS}."

Kind = Literal["cross-validation", "test cohort", "leave-one-site-out", "own folds"]


@dataclass(frozen=True, slots=True)
class Design:
    kind: Kind = "cross-validation"
    splits: Sequence[Split] = ()
    names: Sequence[str] = ()
    """What each split holds out, where the user named it: a site, or a fold."""
    withheld: Sequence[str] = ()
    """The ids of rows that a model was denied, as their patient or image was in its test."""


def plan_splits(data: Dataset, *, seed: int) -> list[Split]:
    _require_patients(data, np.arange(len(data.y)), f"for {FOLDS} folds")
    large = len(np.unique(data.groups)) > LARGE_COHORT_PATIENTS
    repeats = LARGE_COHORT_REPEATS if large else REPEATS
    return grouped_splits(data.y, data.groups, folds=FOLDS, repeats=repeats, seed=seed)


def as_divided(data: Dataset) -> Design | None:
    """The test that the cohort's own column of train, val and test sets aside, if it has one.

    Validation rows are trained on, unless there are no test rows.
    """
    divisions = {}
    for column in map(str, data.table.select_dtypes(exclude="number")):
        cells = [spelling(cell) for cell in cells_of(data.table, column)]
        values = set(cells)
        if len(values) > 1 and all(is_split(value) or not value for value in values):
            held = [v for v in values if v.startswith("test")] or [
                v for v in values if v.startswith("val")
            ]
            if held:
                divisions[column] = {min(held): np.isin(cells, held)}
    if not divisions:
        return None
    if len(divisions) > 1:
        raise StudyError(
            f"The columns {some(list(divisions))} each set rows aside for a test. Choose one with "
            f"--folds. {USE_ALL_ROWS}"
        )
    try:
        return holding_out(data, divisions.popitem()[1], "own folds")
    except StudyError as error:
        raise StudyError(f"{error} {USE_ALL_ROWS}") from None


def by_column(data: Dataset, column: str, kind: Kind) -> Design:
    """Holds out each of the column's values in turn, other than "train"."""
    values = np.array([spelling(cell) for cell in cells_of(data.table, column)])
    if blank := [id_ for id_, value in zip(data.ids, values, strict=True) if is_missing(value)]:
        raise StudyError(f"{column!r} decides the folds, and is blank for {some(blank)}.")
    if len(set(values)) < 2:
        raise StudyError(f"{column!r} decides the folds, and is {str(values[0])!r} in every row.")
    names = sorted(set(values.tolist()) - _NEVER_TESTED, key=lambda name: (len(name), name))
    return holding_out(data, {name: values == name for name in names}, kind)


def holding_out(data: Dataset, tests: dict[str, NDArray[np.bool_]], kind: Kind) -> Design:
    """Each test's model is fitted to the other rows, less those that share a patient or image."""
    splits, withheld = [], np.zeros(len(data.y), dtype=bool)
    for name, tested in tests.items():
        related = np.isin(data.groups, data.groups[tested])
        withheld |= related & ~tested
        splits.append(Split(np.flatnonzero(~related), np.flatnonzero(tested)))
        _require_patients(data, splits[-1].train, f"to train on when {name!r} is held out")
    scored = {code for split in splits for code in data.y[split.test].tolist()}
    for code, name in enumerate(data.outcome.names):
        if code not in scored:
            raise StudyError(f"No usable test row has the outcome {name!r}. Each class needs one.")
    return Design(kind, splits, list(tests), [data.ids[row] for row in np.flatnonzero(withheld)])


def _require_patients(data: Dataset, rows: Codes, purpose: str) -> None:
    names, y, groups = data.outcome.names, data.y[rows], data.groups[rows]
    by_class = [len(np.unique(groups[y == code])) for code in range(len(names))]
    if min(by_class) < FOLDS:
        found = " and ".join(
            f"{count} with {name!r}" for count, name in zip(by_class, names, strict=True)
        )
        shared = " Patients who share an image count as one." if data.duplicates else ""
        merge = " Merge classes with --positive." if len(names) > 2 else ""
        raise StudyError(
            f"Too few patients {purpose}: {found}, in {len(rows)} usable rows. "
            f"Each class needs at least {FOLDS}.{shared}{merge}"
        )
