"""The default validation: how many folds and repeats, and whether the cohort can fill them."""

import numpy as np

from sonomics.errors import StudyError
from sonomics.study.dataset import Dataset
from sonomics.study.folds import Split, grouped_splits

FOLDS = 5
REPEATS = 5
# Repeats average out the luck of the split, of which a large cohort has little.
LARGE_COHORT_PATIENTS = 1000
LARGE_COHORT_REPEATS = 3


def plan_splits(data: Dataset, *, seed: int) -> list[Split]:
    by_class = [len(np.unique(data.groups[data.y == code])) for code in (0, 1)]
    if min(by_class) < FOLDS:
        found = " and ".join(
            f"{count} with {name!r}"
            for count, name in zip(by_class, data.outcome.names, strict=True)
        )
        shared = " Patients who share an image count as one." if data.duplicates else ""
        raise StudyError(
            f"Too few patients for {FOLDS} folds: {found}, in {len(data.y)} usable rows. "
            f"Each class needs at least {FOLDS}.{shared}"
        )
    large = len(np.unique(data.groups)) > LARGE_COHORT_PATIENTS
    repeats = LARGE_COHORT_REPEATS if large else REPEATS
    return grouped_splits(data.y, data.groups, folds=FOLDS, repeats=repeats, seed=seed)
