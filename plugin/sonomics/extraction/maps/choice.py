"""Which features are mapped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sonomics.errors import SettingsError, suggest
from sonomics.extraction.maps.families import SWEEPS
from sonomics.extraction.plan import Branch, Task, plan
from sonomics.features import Family
from sonomics.features.catalogue import resolve_family, resolve_features
from sonomics.settings import Settings


def choose(settings: Settings, ndim: int, names: Sequence[str] = ()) -> list[Branch]:
    """The plan for the settings' features that have a local meaning, or for those named.

    A name is a family, `<family>_<Feature>` or a whole column's name.
    """
    wanted = [each for name in names for each in _expand(name)]
    if wanted:
        features: dict[str, tuple[str, ...]] = {}
        for _, family, feature in wanted:
            features[family] = (*features.get(family, ()), feature)
        images = [spec.model_copy(update={"features": None}) for spec in settings.images]
        distinct = tuple(spec for k, spec in enumerate(images) if spec not in images[:k])
        settings = settings.model_copy(update={"features": features, "images": distinct})

    whole = plan(settings, ndim)
    known = [image for branch in whole for image in branch.tasks]
    for image, _, _ in wanted:
        if image and image not in known:
            raise SettingsError(f"{settings.name} has no image {image!r}. {suggest(image, known)}")
    columns = {
        f"{image}_{family}_{feature}"
        for only, family, feature in wanted
        for image in ([only] if only else known)
    }
    branches = [
        replace(branch, tasks={image: _kept(own, columns) for image, own in branch.tasks.items()})
        for branch in whole
    ]
    if not (branches := [branch for branch in branches if any(branch.tasks.values())]):
        raise SettingsError(f"{settings.name} lists no feature that has a map. {_MAPPED}")
    return branches


_MAPPED = f"These families have maps: {', '.join(SWEEPS)}."


def _has_maps(family: Family, variants: Mapping[str, str]) -> bool:
    """Other kinds of variant, such as a zone around the region, mean nothing in a window."""
    return family.name in SWEEPS and variants.keys() <= {"aggregation", "grey scale"}


def _expand(name: str) -> list[tuple[str, str, str]]:
    """The image (or "" for all), family and feature of everything that a name stands for."""
    parts = name.split("_", 2)
    image, spelt, *features = parts if len(parts) == 3 else ["", *parts]
    family, variants = resolve_family(spelt)
    if not _has_maps(family, variants):
        raise SettingsError(f"{spelt} has no maps. {_MAPPED}")
    if not (found := resolve_features(family, tuple(features))):
        raise SettingsError(f"{name} has no map: it repeats another feature, or is constant.")
    return [(image, "-".join([family.name, *variants.values()]), each.name) for each in found]


def _kept(tasks: tuple[Task, ...], columns: set[str]) -> tuple[Task, ...]:
    """The tasks that have maps, cut down to these columns if there are any."""
    kept = []
    for task in tasks:
        places = [k for k, column in enumerate(task.columns) if column in columns or not columns]
        if places and _has_maps(task.family, task.request.variants):
            own = tuple(task.columns[k] for k in places)
            request = replace(task.request, features=frozenset(c.split("_", 2)[2] for c in own))
            kept.append(replace(task, request=request, columns=own, slots=task.slots[places]))
    return tuple(kept)
