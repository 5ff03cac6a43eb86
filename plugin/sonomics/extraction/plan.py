"""What to compute, worked out once from the settings. Columns follow from this alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomics.errors import SettingsError
from sonomics.features import Family, Request, Sample
from sonomics.features.catalogue import resolve_family, resolve_features
from sonomics.settings import Settings


@dataclass(frozen=True, slots=True)
class Task:
    """One family on one image."""

    family: Family
    request: Request
    columns: tuple[str, ...]
    slots: NDArray[np.intp]

    def run(self, sample: Sample) -> list[float]:
        """The value of each column."""
        computed = np.asarray(self.family.compute(sample, self.request), dtype=np.float64)
        values: list[float] = computed[self.slots].tolist()
        return values


def plan_tasks(settings: Settings, ndim: int) -> tuple[Task, ...]:
    """The tasks for images with this many dimensions. Unknown names are refused here."""
    try:
        tasks = [_task("original", spelt, names) for spelt, names in settings.features.items()]
    except SettingsError as error:
        raise SettingsError(f"{settings.name}: {error}") from None
    return tuple(task for task in tasks if ndim in task.family.dimensions)


def _task(image: str, spelt: str, names: tuple[str, ...]) -> Task:
    family, variants = resolve_family(spelt)
    features = resolve_features(family, names)
    prefix = f"{image}_{'-'.join([family.name, *variants.values()])}"
    slots = [family.features.index(each) if each.slot is None else each.slot for each in features]
    return Task(
        family,
        Request(frozenset(feature.name for feature in features), variants),
        tuple(f"{prefix}_{feature.name}" for feature in features),
        np.array(slots, dtype=np.intp),
    )
