"""Finds lesions of a cohort that can be pictured without the edges of their frames."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sonomics.api.extract import open_cohort
from sonomics.cohort import CohortOptions
from sonomics.cohort.entries import Cohort
from sonomics.extraction import Extractor
from sonomics.report.replication.pictures import Example, example_of
from sonomics.study.dataset import Dataset

PER_CLASS = 4
_MOST_TRIED = 40


def find_examples(
    path: Path, options: CohortOptions, table: pd.DataFrame, data: Dataset
) -> list[Example]:
    """Some lesions of each class, of different patients, at random but always the same."""
    cohort, rows = open_cohort(path, None, options), table.set_index("id")
    one_a_patient = np.random.default_rng(0).permutation(np.unique(data.groups, True)[1])
    examples: list[Example] = []
    for code in (0, 1):
        candidates = one_a_patient[data.y[one_a_patient] == code][:_MOST_TRIED]
        found = (
            example
            for row in candidates
            for example in _read(cohort, rows.loc[data.ids[row]].to_dict(), int(row))
        )
        examples += islice(found, PER_CLASS)
    return examples


def _read(cohort: Cohort, cells: dict[Any, Any], row: int) -> Iterator[Example]:
    files = cells["image"], cells["mask"]
    entries = [entry for entry in cohort.entries if (entry.image, entry.mask) == files]
    # Of several entries for one pair of files, the table does not say which gave this row.
    if len(entries) == 1:
        entry, (image, mask) = entries[0], (cohort.root / name for name in files)
        case = Extractor().read(
            image, mask, region=entry.region, frame=entry.frame, spacing=entry.spacing_mm
        )
        for region in case.regions:
            is_wanted = len(case.regions) == 1 or region.name == str(cells["region"])
            if is_wanted and (example := example_of(case.scan_of(region), region, row)):
                yield example
