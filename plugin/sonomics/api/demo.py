"""The whole job on a simulated cohort."""

import os
from pathlib import Path

from sonomics.api.extract import extract_cohort
from sonomics.api.train import Study, train
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.errors import CohortError
from sonomics.simulation import write_sample_cases


def demo(
    output: str | os.PathLike[str] = "sonomics-demo", *, progress: bool | Progress = True
) -> Study:
    """Simulate thyroid scans, extract their features, and train a classifier on them.

    The folder gets `sample_cases/`, `features.csv` and the four files of a study.
    """
    folder = Path(output)
    cases = folder / "sample_cases"
    taken = [name for name in ("features.csv", "model.sonomics") if (folder / name).exists()]
    if taken and not cases.is_dir():
        raise CohortError(f"The demo would replace {folder / taken[0]}. Choose another folder.")
    with progress_bar(progress) as report:
        report("Simulating thyroid scans", 0, 0)
        try:
            manifest = write_sample_cases(cases)
        except OSError as error:
            raise CohortError(f"Cannot write to {folder}: {error.strerror}.") from error
    table = extract_cohort(manifest, output=folder / "features.csv", progress=progress)
    return train(table, "diagnosis", output=folder, progress=progress)
