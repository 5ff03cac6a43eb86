"""What to compute, worked out once from the settings. Columns follow from this alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sonomics.errors import SettingsError
from sonomics.features import Family, Request, Sample
from sonomics.features.catalogue import resolve_family, resolve_features
from sonomics.features.ring import RING, Ring
from sonomics.imaging.filters import Filter, make_filter
from sonomics.imaging.filters.chain import ORIGINAL, image_names
from sonomics.settings import Bins, Settings
from sonomics.settings.model import ImageSpec


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    """One family on one image."""

    family: Family
    request: Request
    columns: tuple[str, ...]
    slots: NDArray[np.intp]

    def run(self, sample: Sample) -> list[float]:
        """The value of each column."""
        computed = np.asarray(self.family.compute(sample, self.request), dtype=np.float64)
        try:
            values: list[float] = computed[self.slots].tolist()
        except IndexError:
            raise SettingsError(
                f"the family {self.family.name} must compute a list with a value for each of its "
                f"{len(self.family.features)} features, and gave {computed}."
            ) from None
        return values


@dataclass(frozen=True, slots=True)
class Branch:
    """A chain of filters, and the tasks for each of its images."""

    chain: tuple[Filter, ...]
    settings: Settings
    tasks: dict[str, tuple[Task, ...]]
    ring: Ring | None = None
    """Where the tasks are carried out, if not in the region itself."""


def plan(settings: Settings, ndim: int, families: Sequence[Family] = ()) -> tuple[Branch, ...]:
    """The work for images with this many dimensions. Unknown names are refused here.

    `families` are the caller's own. Those that the settings do not name are added to them.
    """
    try:
        if families:
            settings = _naming(families, settings)
        shapes = _tasks(ORIGINAL, settings, ndim, families, shape_only=True)
        branches = [Branch((), settings, {ORIGINAL: shapes})]
        branches += [_branch(spec, settings, ndim, families) for spec in settings.images]
    except SettingsError as error:
        raise SettingsError(f"{settings.name}: {error}") from None
    if repeated := [name for name, count in Counter(columns_of(branches)).items() if count > 1]:
        raise SettingsError(f"{settings.name}: two entries both give the column {repeated[0]}.")
    return tuple(part for branch in branches for part in _by_ring(branch))


def _naming(families: Sequence[Family], settings: Settings) -> Settings:
    lists = [settings.features, *(spec.features or {} for spec in settings.images)]
    named = {resolve_family(spelt, families)[0].name for each in lists for spelt in each}
    added = {family.name: () for family in families if family.name not in named}
    return settings.model_copy(update={"features": {**settings.features, **added}})


def _by_ring(branch: Branch) -> list[Branch]:
    """A branch for each place that is measured: the region, or a ring around it."""

    def place(task: Task) -> Ring | None:
        variant = task.request.variants.get(RING)
        return Ring.parse(variant) if variant else None

    def tasks_in(ring: Ring | None) -> dict[str, tuple[Task, ...]]:
        return {
            image: tuple(task for task in tasks if place(task) == ring)
            for image, tasks in branch.tasks.items()
        }

    rings = dict.fromkeys(place(task) for tasks in branch.tasks.values() for task in tasks)
    return [replace(branch, tasks=tasks_in(ring), ring=ring) for ring in rings]


def columns_of(branches: Iterable[Branch]) -> list[str]:
    per_image = (tasks for branch in branches for tasks in branch.tasks.values())
    return [column for tasks in per_image for task in tasks for column in task.columns]


def _branch(spec: ImageSpec, settings: Settings, ndim: int, families: Sequence[Family]) -> Branch:
    chain = tuple(make_filter(*named) for step in spec.filters for named in step.items())
    changes = {key: value for key, value in spec if value is not None and key != "filters"}
    if not all(step.keeps_scale for step in chain):
        # A bound such as that of air means nothing in a filter's response.
        inherited = {"bins": settings.bins, "volume_bins": settings.volume_bins}
        for key, bins in inherited.items():
            if bins and isinstance(bins.start, float):
                changes.setdefault(key, Bins(width=bins.width))
        changes["resegment"] = None
    own = settings.model_copy(update=changes)
    for spelt in spec.features or ():
        if resolve_family(spelt, families)[0].shape_only:
            raise SettingsError(f"{spelt} belongs to no image: list it under the top `features`.")
    images = image_names(chain, ndim)
    tasks = {name: _tasks(name, own, ndim, families, shape_only=False) for name in images}
    return Branch(chain, own, tasks)


def _tasks(
    image: str, settings: Settings, ndim: int, families: Sequence[Family], *, shape_only: bool
) -> tuple[Task, ...]:
    # Measured in its slices, a region that lies in a single one also has a 2D shape.
    dimensions = {ndim, 2} if shape_only and settings.texture.plane_axis is not None else {ndim}
    tasks = (_task(image, spelt, names, families) for spelt, names in settings.features.items())
    return tuple(
        task
        for task in tasks
        if task.family.shape_only == shape_only
        and dimensions.intersection(task.family.dimensions)
        and task.columns
    )


def _task(image: str, spelt: str, names: tuple[str, ...], families: Sequence[Family]) -> Task:
    family, variants = resolve_family(spelt, families)
    features = resolve_features(family, names)
    prefix = f"{image}_{'-'.join([family.name, *variants.values()])}"
    slots = [family.features.index(each) if each.slot is None else each.slot for each in features]
    return Task(
        family,
        Request(frozenset(feature.name for feature in features), variants),
        tuple(f"{prefix}_{feature.name}" for feature in features),
        np.array(slots, dtype=np.intp),
    )
