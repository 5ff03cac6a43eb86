"""What a feature family is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sonomics.features.sample import Sample

Values = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    formula: str
    slot: int | None = None
    """Its place among the values that the family computes, if not its place in the family."""
    unit: str = ""
    """Made of "length" (mm or px), "intensity" (the image's own), "level", "grey" and "bit"."""
    ibsi: str | None = None
    default: bool = True
    """False for a feature that is computed only when the settings name it."""


@dataclass(frozen=True, slots=True)
class Request:
    """What the settings ask of a family."""

    features: frozenset[str]
    """The others need not be computed."""
    variants: Mapping[str, str]
    """The variant chosen of each kind, such as {"aggregation": "3Dmerged"}."""


@dataclass(frozen=True, slots=True, eq=False)
class Family:
    """Features that are computed together. Their columns are `<image>_<name>_<feature>`."""

    name: str
    description: str
    features: tuple[Feature, ...]
    compute: Callable[[Sample, Request], Values | Sequence[float]]
    source: str = ""
    """The paper or standard that defines it."""
    variants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By kind, the variants that may follow the name, as in `glcm-3Dmerged`."""
    dimensions: tuple[int, ...] = (2, 3)
    """It gives columns only for images with these numbers of dimensions."""
    shape_only: bool = False
    """It measures the outline alone, so once per region and not once per filtered image."""
    undefined: str = "undefined for this region"
    """Why a value can be missing."""
    lane: str = ""
    """Families of one lane share work. Other lanes may run beside them, in other threads."""
    leads: bool = False
    """Its work leaves what others of its lane need, so it runs before them."""
    removed: tuple[str, ...] = ()
    """Names that PyRadiomics accepts, and gives no column for."""
    group: str = ""
    """Names related families, such as "sonographic", which a recipe may treat as one."""

    def pick(self, *names: str) -> tuple[Feature, ...]:
        """Some of its features, for a family that applies the same formulas in another way."""
        by_name = {feature.name: feature for feature in self.features}
        return tuple(by_name[name] for name in names)
