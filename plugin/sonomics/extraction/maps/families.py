"""The families that have a local meaning, each set up to sweep a region's windows."""

from collections.abc import Callable, Mapping
from math import prod

import numpy as np
from numpy.typing import NDArray

from sonomics.extraction.maps import recounting
from sonomics.extraction.maps.sliding_pairs import slide_pairs
from sonomics.extraction.maps.sliding_statistics import statistics_sweep
from sonomics.extraction.maps.windows import Offsets, Sweep, Totals, Windows, box_steps
from sonomics.features import Request
from sonomics.features.aggregation import Aggregation, aggregation_of, paper_aggregation
from sonomics.features.formulas import cooccurrence, grey_tones, sizes
from sonomics.features.glcm import PAPER_TEXTURE, pair_weights
from sonomics.features.glrlm import run_weights
from sonomics.features.sample import FIXED_SCALE
from sonomics.settings import Texture
from sonomics.texture.lattice import Lattice, Steps, directions
from sonomics.texture.zones import apart_sets


def _firstorder(windows: Windows, request: Request) -> Sweep:
    sample = windows.sample
    shift, pixel_size = sample.settings.energy_shift, prod(sample.image.grid.spacing)
    return statistics_sweep(windows, sample.values, sample.edges, shift, pixel_size)


def _smoothness(windows: Windows, request: Request) -> Sweep:
    sample = windows.sample
    return statistics_sweep(windows, sample.grey[sample.inside], np.arange(256.0), 0.0, 1.0)


def _glcm(windows: Windows, request: Request) -> Sweep:
    scale, how = _variants(windows, request)
    texture = windows.sample.settings.texture
    return _pairs(windows, scale, how, texture, with_mcc="MCC" in request.features)


def _clausi(windows: Windows, request: Request) -> Sweep:
    how = paper_aggregation(windows.sample)
    return _pairs(windows, FIXED_SCALE, how, PAPER_TEXTURE, with_mcc=False)


def _pairs(
    windows: Windows, scale: str | None, how: Aggregation, texture: Texture, *, with_mcc: bool
) -> Sweep:
    sample, radii = windows.sample, windows.radii(per_slice=how.per_slice)
    _, lowest, highest, top = sample.levels(scale)
    steps = directions(sample.ndim, texture.distances, in_plane=how.in_plane)
    patch, weights = _patch(windows, scale, how, steps), pair_weights(steps, sample, texture)
    symmetric = texture.symmetric
    # Along each step, the box of the pixels whose partners are in the window too.
    starts = [windows.columns(np.maximum(-s, 0) - radii, radii - np.maximum(s, 0)) for s in steps]
    offsets = windows.lattice.offsets(steps).tolist()

    def add(centres: Offsets, totals: Totals) -> None:
        correlations = totals[:, cooccurrence.Pair.MAXIMAL_CORRELATION]
        matrices_before = totals[:, -1].copy()
        if how.merged:
            recounting.add_merged_pairs(patch, centres, weights, top, symmetric, with_mcc, totals)
        else:
            matrix = np.zeros((highest + 1, highest + 1), dtype=np.int32)
            for start, step in zip(starts, offsets, strict=True):
                if start[0].size and start[1]:
                    slide_pairs(
                        patch.flat, centres, *start, step, matrix, top, symmetric, with_mcc, totals
                    )
        # A flat region has the MCC 1. PyRadiomics gives 0 to the flat windows of any other region.
        if with_mcc and (lowest == highest or not sample.settings.as_pyradiomics):
            is_flat = recounting.are_flat(patch, centres)
            correlations += is_flat * (totals[:, -1] - matrices_before)

    return Sweep(cooccurrence.SLOTS, add, how.per_slice)


def _glrlm(windows: Windows, request: Request) -> Sweep:
    return _runs(
        windows, *_variants(windows, request), skip_thin="aggregation" not in request.variants
    )


def _dasarathy(windows: Windows, request: Request) -> Sweep:
    return _runs(windows, FIXED_SCALE, paper_aggregation(windows.sample), skip_thin=False)


def _runs(windows: Windows, scale: str | None, how: Aggregation, *, skip_thin: bool) -> Sweep:
    steps = directions(windows.sample.ndim, in_plane=how.in_plane)
    patch, weights = _patch(windows, scale, how, steps), run_weights(steps, windows.sample)
    line_of, longest = _lines(patch), 2 * windows.radius + 1

    def add(centres: Offsets, totals: Totals) -> None:
        recounting.add_runs(
            patch, centres, longest, line_of, skip_thin, weights, how.merged, totals
        )

    return Sweep(sizes.SLOTS, add, how.per_slice)


def _lines(patch: recounting.Patch) -> NDArray[np.uint32]:
    """By direction and place in the window, the place where its line starts."""
    line_of = np.zeros((patch.offsets.size, patch.size), dtype=np.uint32)
    for line, offset in zip(line_of, patch.offsets.tolist(), strict=True):
        for place in patch.places.tolist():
            line[place] = line[place - offset] or place
    return line_of


def _glszm(windows: Windows, request: Request) -> Sweep:
    (scale, how), ndim = _variants(windows, request), windows.sample.ndim
    patch = _patch(windows, scale, how, directions(ndim, in_plane=how.in_plane))
    apart = apart_sets(ndim, how.in_plane)

    def add(centres: Offsets, totals: Totals) -> None:
        recounting.add_zones(patch, centres, apart, totals)

    return Sweep(sizes.SLOTS, add, how.per_slice)


def _gldm(windows: Windows, request: Request) -> Sweep:
    patch, how = _neighbourhoods(windows, request)
    tolerance = windows.sample.settings.texture.dependence_tolerance

    def add(centres: Offsets, totals: Totals) -> None:
        recounting.add_dependences(patch, centres, tolerance, totals)

    return Sweep(sizes.SLOTS, add, how.per_slice)


def _ngtdm(windows: Windows, request: Request) -> Sweep:
    patch, how = _neighbourhoods(windows, request)

    def add(centres: Offsets, totals: Totals) -> None:
        recounting.add_grey_tones(patch, centres, "aggregation" not in request.variants, totals)

    return Sweep(grey_tones.SLOTS, add, how.per_slice)


def _neighbourhoods(windows: Windows, request: Request) -> tuple[recounting.Patch, Aggregation]:
    (scale, how), sample = _variants(windows, request), windows.sample
    steps = directions(sample.ndim, sample.settings.texture.distances, in_plane=how.in_plane)
    return _patch(windows, scale, how, steps), how


def _variants(windows: Windows, request: Request) -> tuple[str | None, Aggregation]:
    return request.variants.get("grey scale"), aggregation_of(windows.sample, request)


def _patch(windows: Windows, scale: str | None, how: Aggregation, steps: Steps) -> recounting.Patch:
    radii = windows.radii(per_slice=how.per_slice)
    shape = tuple(2 * radii + 1)
    small = Lattice(np.ones(shape, dtype=bool), int(np.abs(steps).max()))
    _, flat = windows.sample.placed(scale, windows.radius)
    sources = windows.lattice.offsets(box_steps(-radii, shape))
    return recounting.Patch(flat, sources, small.positions, small.size, small.offsets(steps))


SWEEPS: Mapping[str, Callable[[Windows, Request], Sweep]] = {
    "firstorder": _firstorder,
    "glcm": _glcm,
    "glrlm": _glrlm,
    "glszm": _glszm,
    "gldm": _gldm,
    "ngldm": _gldm,
    "ngtdm": _ngtdm,
    "smoothness": _smoothness,
    "clausi": _clausi,
    "dasarathy": _dasarathy,
}
