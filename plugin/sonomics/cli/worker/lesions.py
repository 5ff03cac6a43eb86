"""The panel's requests about one image. `lesion` holds the fields of a `Drawn`."""

from pathlib import Path
from typing import Any

import numpy as np

import sonomics
from sonomics.api.drawn import Drawn
from sonomics.cases.image import corner_of
from sonomics.cohort.grid import cells_of
from sonomics.cohort.progress import Progress
from sonomics.cohort.writers import write_columns
from sonomics.report.wording import in_plain_words

Data = dict[str, Any]


def measure(progress: Progress, lesion: Data, settings: str | None, families: list[str]) -> Data:
    drawn = Drawn(**lesion)
    table = drawn.extract(drawn.settings(settings, families), progress)
    scratch = ("image", "mask", "region")
    return {
        "cells": {name: cells for name, cells in table.cells.items() if name not in scratch},
        "features": {name: cells_of(values) for name, values in table.features.items()},
        "record": table.record,
    }


def export(progress: Progress, path: str, cells: Data, features: Data, record: Data) -> str:
    """Write what `measure` gave."""
    write_columns(cells | features, Path(path), record)
    return path


def collect(progress: Progress, lesion: Data, folder: str, patient: str, diagnosis: str) -> str:
    drawn = Drawn(**lesion)
    (mask,) = drawn.regions.values()
    return sonomics.add_to_cohort(
        folder, drawn.image, mask, patient=patient, diagnosis=diagnosis, spacing=drawn.spacing
    )


def make_maps(
    progress: Progress, lesion: Data, settings: str | None, features: list[str], radius: int
) -> list[Data]:
    """Each map covers its region's box, and goes to a file beside the image."""
    drawn, written = Drawn(**lesion), list[Data]()
    for region, maps in drawn.map(drawn.settings(settings), features, radius, progress).items():
        for name in maps:
            path = Path(drawn.image).with_name(f"map{len(written)}.npy")
            np.save(path, maps.over_region(name).astype(np.float32))
            corner = [int(at) for at in corner_of(maps.region.box)]
            written.append({"region": region, "name": name, "file": str(path), "corner": corner})
    return written


def open_model(progress: Progress, path: str) -> Data:
    return describe(sonomics.load_model(path))


def predict(progress: Progress, lesion: Data, path: str, covariates: Data) -> Data:
    model = sonomics.load_model(path)
    regions = Drawn(**lesion).predict(model, covariates)
    for scored in regions.values():
        for driver in scored["drivers"]:
            driver["meaning"] = in_plain_words(driver["feature"]).meaning
    return {"model": describe(model), "regions": regions}


def describe(model: "sonomics.Model") -> Data:
    shown = {"target", "classes", "threshold", "performance", "simulated", "covariates"}
    return model.file.model_dump(mode="json", include=shown)
