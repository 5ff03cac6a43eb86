"""The panel's requests about cohorts. `options` holds fields of `CohortOptions`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

import sonomics
from sonomics.api.extract import open_cohort, tabulate_cohort
from sonomics.api.viewing import Viewed, view_case, view_sample
from sonomics.cli.worker.lesions import Data, describe
from sonomics.cohort.cells import is_missing
from sonomics.cohort.columns import CASE_DIAGNOSTICS, RESERVED
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.pool import Pool
from sonomics.cohort.progress import Progress
from sonomics.study.outcome import spelling

_MOST_CLASSES = 12


def check(progress: Progress, cohort: str, settings: str | None, options: Data, page: str) -> Data:
    found = sonomics.check(cohort, settings=settings, progress=progress, **options)
    found.save(page, progress=progress)
    return {"rows": found.rows, "problems": list(map(asdict, found.problems)), "page": page}


def extract(
    progress: Progress, cohort: str, settings: str | None, options: Data, output: str
) -> Data:
    chosen = CohortOptions(**options)
    with Pool(chosen.jobs) as pool:
        table = tabulate_cohort(Path(cohort), settings, chosen, Path(output), progress, pool)
    values = {
        name: sorted(value for value in set(map(spelling, cells)) if not is_missing(value))
        for name, cells in table.cells.items()
        if name not in (*RESERVED, chosen.spacing_column, "frame")
        and not name.startswith(CASE_DIAGNOSTICS)
    }
    return {
        "table": output,
        "images": str(table.cohort.root),
        "rows": len(table.cells["id"]),
        "problems": [
            {"id": id_, "severity": "error", "message": cause}
            for id_, cause in table.failures.items()
        ],
        "outcomes": {name: own for name, own in values.items() if 2 <= len(own) <= _MOST_CLASSES},
    }


def train(progress: Progress, source: str, target: str, output: str, options: Data) -> Data:
    study = sonomics.train(source, target, output=output, progress=progress, **options)
    return _study_in(Path(output), study.model)


def replicate(
    progress: Progress, paper: str, cohort: str, target: str, output: str, options: Data
) -> Data:
    found = sonomics.replicate(paper, cohort, target, output=output, progress=progress, **options)
    return {"report": str(Path(output, "report.html")), "auc": found.auc}


def open_case(
    progress: Progress, cohort: str, settings: str | None, options: Data, case: str, scratch: str
) -> Data:
    """`case` is a row's id, which for one of a mask's regions starts with its entry's."""
    chosen = None if settings is None else sonomics.load_settings(settings)
    read = open_cohort(Path(cohort), chosen, CohortOptions(**options))
    entries = [each for each in read.entries if f"{case}:".startswith(f"{each.id}:")]
    if not entries:
        raise sonomics.CohortError(f"{case} is no longer in the cohort. Check it again.")
    entry = max(entries, key=lambda each: len(each.id))
    viewed = view_case(
        read.root / entry.image,
        read.root / entry.mask,
        region=entry.region,
        frame=entry.frame,
        spacing=entry.spacing_mm,
    )
    return _handed_over(viewed, Path(scratch))


def sample(progress: Progress, folder: str, scratch: str) -> Data:
    """The sample cohort is trained on once, and kept in the folder."""
    root = Path(folder)
    if not (root / "model.sonomics").exists():
        sonomics.demo(root, progress=progress)
    return {
        "case": _handed_over(view_sample(), Path(scratch)),
        "cohort": str(root / "sample_cases" / "cohort.csv"),
        "study": _study_in(root, sonomics.load_model(root)),
    }


def _study_in(folder: Path, model: "sonomics.Model") -> Data:
    files = {"report": str(folder / "report.html"), "path": str(folder / "model.sonomics")}
    return files | {"model": describe(model)}


def _handed_over(viewed: Viewed, scratch: Path) -> Data:
    image = viewed.image
    if image.GetDimension() == 2:
        image = sitk.JoinSeries([image])
    shape = image.GetSize()[::-1]
    arrays: list[Any] = [sitk.GetArrayViewFromImage(image)]
    arrays += [mask.reshape(shape).view(np.uint8) for mask in viewed.masks.values()]
    np.savez(path := scratch / "case.npz", *arrays)
    to_lps = np.eye(4)
    to_lps[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    to_lps[:3, 3] = image.GetOrigin()
    return {
        "file": str(path),
        "regions": list(viewed.masks),
        "to_lps": to_lps.tolist(),
        "problem": viewed.problem,
    }
