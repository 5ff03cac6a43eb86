"""Joins a test cohort to the training one, so that whoever is in both can be found."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from sonomics.api.extract import open_cohort
from sonomics.api.table_source import TableSource, is_table
from sonomics.cases import peek
from sonomics.cohort import CohortOptions
from sonomics.cohort.columns import OK
from sonomics.cohort.entries import some
from sonomics.cohort.sheets import find_column
from sonomics.errors import StudyError
from sonomics.study.dataset import Dataset
from sonomics.study.design import Design, holding_out
from sonomics.study.predictors import cells_of, ids_of

_APART = "test/"
_NUMBERED = re.compile(r"dicom-\d+")


def join_test(
    tables: tuple[pd.DataFrame, pd.DataFrame],
    sources: tuple[TableSource, TableSource],
    options: CohortOptions,
) -> pd.DataFrame:
    """One table, indexed from 0, with the training rows first."""
    training, test = (table.assign(id=ids_of(table)) for table in tables)
    columns = list(map(str, training))
    test = test.rename(columns=lambda name: find_column(str(name), columns) or name)
    if set(training["id"]) & set(test["id"]):
        test["id"] = _APART + test["id"]
    if options.patient_from == "image":
        # Two cohorts may well name their files alike. Identical images are found by content.
        if "image" in training and "image" in test:
            test["image"] = _APART + test["image"]
    elif options.patient_from is None and not any(map(is_table, sources)):
        test = _renumbered(training, test, sources, options)
    return pd.concat([training, test], ignore_index=True)


def external_design(data: Dataset, training_rows: int) -> Design:
    """A patient who shares an image with the test is withheld. A shared name alone is unclear."""
    tested, patients = data.table.index.to_numpy() >= training_rows, np.array(data.patients)
    repeats = np.isin(data.ids, [id_ for same in data.duplicates for id_ in same])
    certain = set(patients[repeats & tested]) & set(patients[repeats & ~tested])
    if shared := sorted((set(patients[tested]) & set(patients[~tested])) - certain):
        raise StudyError(
            f"{len(shared)} patients are named in both cohorts: {some(shared)}. If they are the "
            "same people, remove them from one; if not, name them apart. Or extract both as one "
            "cohort, with a column that says train or test, and give that to --folds."
        )
    return holding_out(data, {"test": tested}, "test cohort")


def _renumbered(
    training: pd.DataFrame,
    test: pd.DataFrame,
    sources: tuple[TableSource, TableSource],
    options: CohortOptions,
) -> pd.DataFrame:
    """Each extraction numbers its DICOM patients from 1, so only the headers tell who is who."""
    names = cells_of(test, "patient")
    if not any(
        name and _NUMBERED.fullmatch(name) for name in [*names, *cells_of(training, "patient")]
    ):
        return test
    known, keys = (
        _dicom_keys(t, s, options) for t, s in zip((training, test), sources, strict=True)
    )
    name_of = dict(zip(known, cells_of(training, "patient"), strict=True))
    apart = (_APART + name if name and _NUMBERED.fullmatch(name) else name for name in names)
    return test.assign(
        patient=[(key and name_of.get(key)) or name for key, name in zip(keys, apart, strict=True)]
    )


def _dicom_keys(
    table: pd.DataFrame, source: TableSource, options: CohortOptions
) -> list[str | None]:
    assert not isinstance(source, pd.DataFrame)
    root = open_cohort(Path(source), None, options).root
    rows = zip(table["image"], table["status"], strict=True)
    return [peek(root / image).patient_key if status == OK else None for image, status in rows]
