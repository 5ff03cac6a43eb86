"""A study's lesions measured again on other outlines, for the stability filter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from sonomics.api.extract import open_cohort
from sonomics.cases import Region, Scan
from sonomics.cohort import CohortOptions
from sonomics.cohort.progress import Progress
from sonomics.errors import InputError, StudyError
from sonomics.extraction import Extractor
from sonomics.settings import Settings
from sonomics.study.dataset import Dataset
from sonomics.study.forms import Matrix
from sonomics.study.outlines import perturb
from sonomics.study.predictors import cells_of, feature_matrix, ids_of

PERTURBED_OUTLINES = 2


def readers_readings(data: Dataset, tables: Sequence[pd.DataFrame]) -> Matrix:
    """A reader's row belongs to the lesion with its id, or else to the only one on its image."""
    readings = _blank(data, len(tables))
    own_images = _sole_lesions(data.table)
    for number, table in enumerate(tables):
        ids = ids_of(table)
        values, images = feature_matrix(table, data.features, ids), _sole_lesions(table)
        by_id = {id_: row for row, id_ in enumerate(ids)} if "id" in table else {}
        by_image = {own_images[image]: row for image, row in images.items() if image in own_images}
        for row, id_ in enumerate(data.ids):
            if (match := by_id.get(id_, by_image.get(row))) is not None:
                readings[row, number, : len(data.features)] = values[match]
        if np.isnan(readings[:, number]).all():
            raise StudyError(f"Reader {number + 2} shares no id or image with the training cohort.")
    return readings


def perturbed_readings(
    data: Dataset, path: Path, settings: Settings, options: CohortOptions, progress: Progress
) -> Matrix:
    """An outline that cannot be measured once perturbed gives no reading."""
    readings, extractor = _blank(data, PERTURBED_OUTLINES), Extractor(settings)
    for row, scan, region in _lesions(data, path, extractor, options):
        generator = np.random.default_rng([side.start for side in region.box])
        for number in range(PERTURBED_OUTLINES):
            with suppress(InputError):
                values = extractor.measure(scan, perturb(scan, region, generator)).values
                readings[row, number, : len(data.features)] = [values[n] for n in data.features]
        progress("Measuring perturbed outlines", row + 1, len(data.ids))
    return readings


def _blank(data: Dataset, readings: int) -> Matrix:
    return np.full((len(data.X), readings, data.X.shape[1]), np.nan)


def _sole_lesions(table: pd.DataFrame) -> dict[str, int]:
    images = cells_of(table, "image_digest")
    counts = Counter(images)
    return {image: row for row, image in enumerate(images) if image and counts[image] == 1}


def _lesions(
    data: Dataset, path: Path, extractor: Extractor, options: CohortOptions
) -> Iterator[tuple[int, Scan, Region]]:
    cohort = open_cohort(path, extractor.settings, options)
    entries = {entry.id: entry for entry in cohort.entries}
    for row, (id_, name) in enumerate(zip(data.ids, cells_of(data.table, "region"), strict=True)):
        if entry := entries.get(id_) or entries.get(id_.removesuffix(f":{name}")):
            case = extractor.read(
                cohort.root / entry.image,
                cohort.root / entry.mask,
                region=entry.region,
                frame=entry.frame,
                spacing=entry.spacing_mm,
                label=entry.label,
                channel=entry.channel,
            )
            for region in case.regions:
                if region.name == name:
                    yield row, case.scan_of(region), region
