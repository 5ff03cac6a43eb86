"""What the panel may ask for, by name. Each takes a `Progress`, and then plain data by keyword."""

from collections.abc import Callable
from typing import Any

import sonomics
from sonomics.cli.worker import cohorts, lesions
from sonomics.cohort.progress import Progress
from sonomics.extraction import needs_compiling
from sonomics.extraction.maps.families import SWEEPS
from sonomics.settings.loading import preset_names
from sonomics.study.replication.paper import paper_names


def choices(progress: Progress) -> dict[str, Any]:
    """What the panel's lists offer."""
    families = sonomics.families()
    return {
        "version": sonomics.__version__,
        "presets": {name: sonomics.load_settings(name).description for name in preset_names()},
        "families": {name: family.description for name, family in families.items()},
        "maps": {
            f"{name}_{feature.name}": feature.formula
            for name in SWEEPS
            for feature in families[name].features
            if feature.default
        },
        "papers": list(paper_names()),
    }


def warm_up(progress: Progress) -> None:
    """Have the kernels for 2D images ready before the first lesion needs them."""
    if needs_compiling():
        progress("Preparing for first use. This happens once, after installing.", 0, 0)
    sonomics.Extractor().warm_up([2])


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (
        choices,
        warm_up,
        lesions.measure,
        lesions.export,
        lesions.collect,
        lesions.make_maps,
        lesions.open_model,
        lesions.predict,
        cohorts.check,
        cohorts.extract,
        cohorts.train,
        cohorts.replicate,
        cohorts.open_case,
        cohorts.sample,
    )
}
