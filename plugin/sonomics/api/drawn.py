"""Measure, map and score regions that a viewer has drawn, each of which comes in its own file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sonomics.api.map import feature_maps
from sonomics.api.predict import Model
from sonomics.cases import peek
from sonomics.cohort.assembly import FeatureTable
from sonomics.cohort.entries import Cohort, Entry
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.progress import Progress
from sonomics.cohort.run import run_cohort
from sonomics.errors import InputError
from sonomics.extraction.maps import FeatureMaps
from sonomics.settings import Settings, SettingsSource, default_preset, load_settings

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Drawn:
    """An image and the regions drawn on it."""

    image: str
    regions: Mapping[str, str]
    """By name, a mask of 0 and 1, or a file with one outline."""
    spacing: float | None = None
    modality: str | None = None

    def settings(self, source: SettingsSource | None, families: Sequence[str] = ()) -> Settings:
        """The settings named, or else the image's preset. `families` replace their features."""
        chosen = load_settings(source or default_preset(self.modality, peek(self.image).ndim))
        if families:
            images = (spec.model_copy(update={"features": None}) for spec in chosen.images)
            distinct = {spec.model_dump_json(): spec for spec in images}
            changes = {"features": dict.fromkeys(families, ()), "images": (*distinct.values(),)}
            chosen = chosen.model_copy(update=changes)
        return chosen

    def extract(self, settings: Settings, progress: Progress) -> FeatureTable:
        """A row per region. If none can be measured, that is an error."""
        label = settings.mask.label and 1
        entries = [
            Entry(id=name, image=self.image, mask=mask, label=label, spacing_mm=self.spacing)
            for name, mask in self.regions.items()
        ]
        table = run_cohort(Cohort(Path(), entries), settings, CohortOptions(), progress)
        if len(table.failures) == len(entries):
            raise InputError(" ".join(dict.fromkeys(table.failures.values())))
        return table

    def map(
        self, settings: Settings, features: Sequence[str], radius: int, progress: Progress
    ) -> dict[str, FeatureMaps]:
        """Each region's maps."""
        mapper = partial(feature_maps, features=features, radius=radius, progress=progress)
        return self._each(partial(mapper, settings=_with_label_one(settings)))

    def predict(self, model: Model, covariates: Mapping[str, object]) -> dict[str, dict[str, Any]]:
        """Each region's prediction."""
        settings = _with_label_one(model.require_settings())
        model = Model(model.file.model_copy(update={"settings": settings.to_dict()}))
        return self._each(partial(model.predict_lesion, covariates=covariates))

    def _each(self, job: Callable[..., Result]) -> dict[str, Result]:
        results = {}
        for name, mask in self.regions.items():
            try:
                results[name] = job(self.image, mask, spacing=self.spacing)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return results


def _with_label_one(settings: Settings) -> Settings:
    """The region is chosen already, whichever label a PyRadiomics parameter file names."""
    if settings.mask.label is None:
        return settings
    mask = settings.mask.model_copy(update={"label": 1, "channel": 0})
    return settings.model_copy(update={"mask": mask})
