"""How the matrices of several directions and slices become one value."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomics.features.family import Request, Values
from sonomics.features.sample import Sample
from sonomics.settings.model import Weighting
from sonomics.texture.lattice import Lattice, Steps


class Aggregation(NamedTuple):
    in_plane: bool
    """Neighbours lie in one slice."""
    per_slice: bool
    """Each slice has matrices of its own, and their features are averaged."""
    merged: bool = False
    """Directions are added up into one matrix, where otherwise their features are averaged."""

    def parts(self, lattice: Lattice) -> list[slice]:
        """The stretches of the lattice's positions that get a matrix each."""
        return lattice.slices if self.per_slice else [slice(None)]


_SPACES = {"2D": (True, True), "2.5D": (True, False), "3D": (False, False)}
_UNDIRECTED = {name: Aggregation(*space) for name, space in _SPACES.items()}
_DIRECTED = {
    name + how: Aggregation(*space, merged=how == "merged")
    for name, space in _SPACES.items()
    for how in ("averaged", "merged")
}
_NAMED = _UNDIRECTED | _DIRECTED

UNDIRECTED_VARIANTS = {"aggregation": tuple(_UNDIRECTED)}
DIRECTED_VARIANTS = {"aggregation": tuple(_DIRECTED)}


def aggregation_of(sample: Sample, request: Request) -> Aggregation:
    """The one that the column names, else PyRadiomics' under the same settings."""
    if name := request.variants.get("aggregation"):
        named = _NAMED[name]
        return named if sample.ndim == 3 else Aggregation(False, False, named.merged)
    return Aggregation(sample.in_plane, False, sample.settings.texture.weighting is not None)


def paper_aggregation(sample: Sample) -> Aggregation:
    """The published methods average over directions, whatever the settings say."""
    return Aggregation(in_plane=sample.in_plane and sample.ndim == 3, per_slice=False)


def step_lengths(steps: Steps, spacing: NDArray[np.float64], norm: Weighting) -> Values:
    order = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}[norm]
    lengths: Values = np.linalg.norm(steps * spacing, ord=order, axis=1)
    return lengths


def mean_of(rows: Iterable[Values | None], width: int) -> Values:
    """The mean over the directions or slices that have a value; NaN where none has."""
    found = [row for row in rows if row is not None]
    if len(found) < 2:
        return found[0] if found else np.full(width, np.nan)
    mean: Values = np.add.reduce(found) / len(found)
    return mean
