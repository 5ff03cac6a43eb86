"""Carries out a plan in every window of one region."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region, Scan
from sonomics.compiled import is_cached
from sonomics.errors import InputError, UndefinedError
from sonomics.extraction.maps.choice import choose
from sonomics.extraction.maps.families import SWEEPS
from sonomics.extraction.maps.result import FeatureMaps
from sonomics.extraction.maps.sliding_pairs import slide_pairs
from sonomics.extraction.maps.sliding_statistics import slide_ranks
from sonomics.extraction.maps.windows import Windows
from sonomics.extraction.plan import Branch, columns_of
from sonomics.extraction.prepare import Prepared, prepare
from sonomics.extraction.threads import thread_count
from sonomics.features import Footprint, Sample
from sonomics.imaging.filters.chain import filtered
from sonomics.imaging.view import grow
from sonomics.settings import Settings


def map_region(
    scan: Scan,
    region: Region,
    settings: Settings,
    features: Sequence[str] = (),
    threads: int | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> FeatureMaps:
    """`progress` is told the stage, the maps done and their total."""
    values: dict[str, NDArray[np.float64]] = {}
    try:
        prepared = prepare(scan, region, settings)
        branches = choose(settings, prepared.image.grid.ndim, features)
        notes, total = [*scan.notes, *region.notes, *prepared.notes], len(columns_of(branches))
        centres = prepared.footprint.region
        crop = grow(
            centres.box, (settings.maps.radius,) * len(centres.box), prepared.image.grid.shape
        )
        whole_crop = Region(region.name, crop, np.ones(prepared.image.grid.crop(crop).shape, bool))
        counted = Footprint(centres if settings.maps.masked else whole_crop)
        if not (is_cached(slide_pairs) or is_cached(slide_ranks)):
            progress("Compiling for this computer, the first time only. It takes a while.", 0, 0)
        with ThreadPoolExecutor(thread_count(threads)) as pool:
            for branch in branches:
                try:
                    for maps in _map_branch(branch, prepared, counted, pool):
                        values |= maps
                        progress("Mapping", len(values), total)
                except UndefinedError as reason:
                    notes.append(f"no maps of {', '.join(branch.tasks)}: {reason}")
        if not values:
            raise InputError(notes[-1])
    except InputError as error:
        raise InputError(f"{scan.name}: {error}") from None
    return FeatureMaps(values, scan, region, prepared, crop, settings, tuple(dict.fromkeys(notes)))


def _map_branch(
    branch: Branch, prepared: Prepared, counted: Footprint, pool: Executor
) -> Iterator[dict[str, NDArray[np.float64]]]:
    """Family by family, the maps as a value per pixel of the region, in array order."""
    is_centre = prepared.footprint.region.within(counted.region.box)
    images = filtered(prepared.image, branch.chain, counted.region)
    for tasks, image in zip(branch.tasks.values(), images, strict=True):
        sample = Sample(image, counted, branch.settings)
        turned = np.moveaxis(is_centre, sample.first_axis, 0)
        windows = Windows(sample, turned[sample.inside])
        order = _array_order(turned, sample.first_axis)
        for task in tasks:
            maps = windows.run(SWEEPS[task.family.name](windows, task.request), task.slots, pool)
            yield dict(zip(task.columns, maps[:, order], strict=True))
        if not (branch.chain or branch.settings.as_pyradiomics) and sample.lost_range():
            raise InputError("the bins give 1 grey level. Use narrower bins, or a bin count.")


def _array_order(turned: NDArray[np.bool_], first_axis: int) -> NDArray[np.intp] | slice:
    """Sorts a mask's pixels as they lay before this axis was brought first."""
    if first_axis == 0:
        return slice(None)
    place = turned.cumsum().reshape(turned.shape) - 1
    order: NDArray[np.intp] = np.moveaxis(place, 0, first_axis)[np.moveaxis(turned, 0, first_axis)]
    return order
