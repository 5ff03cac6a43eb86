"""Everything that decides a feature's value.

Tables and models store these settings, so a default here never changes: presets change instead.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from sonomics.settings.typed import Section

FORMAT = 1
MAX_LEVELS = 8192
MAX_DISTANCE = 15
STOCK = ("shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm")
"""PyRadiomics' families, in its order."""

Positive = Annotated[float, Field(gt=0)]
LevelCount = Annotated[int, Field(ge=1, le=MAX_LEVELS)]
Distances = Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_DISTANCE)], ...], Field(min_length=1)]
Weighting = Literal["manhattan", "euclidean", "infinity", "no_weighting"]
FeatureNames = Annotated[tuple[str, ...], BeforeValidator(lambda names: names or ())]
"""The features wanted of a family. None named means its default ones."""


class Bins(Section):
    """How intensities become grey levels: a fixed count of bins, or bins of a fixed width."""

    count: LevelCount | None = None
    width: Positive | None = None
    start: Literal["multiple", "minimum"] | float = "multiple"
    """The lowest edge of fixed-width bins: a number, the region's minimum, or the multiple of the
    width just below that."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.count is None) == (self.width is None):
            raise ValueError("give either 'count' or 'width'.")
        if self.width is None and self.start != "multiple":
            raise ValueError("'start' goes with 'width'; counted bins span the region's range.")
        return self


class Mask(Section):
    """Which pixels of a mask are the region, and how small a region may be."""

    label: Annotated[int, Field(ge=1)] | None = None
    channel: Annotated[int, Field(ge=0)] = 0
    geometry_tolerance: Positive | None = None
    resample: bool = True
    minimum_pixels: Annotated[int, Field(ge=1)] = 2
    minimum_dimensions: Annotated[int, Field(ge=1, le=3)] = 2


class Texture(Section):
    """Which pixels count as neighbours."""

    plane_axis: Annotated[int, Field(ge=0, le=2)] | None = None
    """Neighbours stay within the slices of this array axis; 0 is the usual, axial one."""
    distances: Distances = (1,)
    symmetric: bool = True
    weighting: Weighting | None = None
    dependence_tolerance: Annotated[int, Field(ge=0, le=MAX_LEVELS)] = 0


class Settings(Section):
    format: int = FORMAT
    name: str = "custom"
    description: str = ""
    conventions: Literal["sonomics", "pyradiomics"] = "sonomics"
    """Whose rules hold where the two differ."""
    mask: Mask = Field(default_factory=Mask)
    bins: Bins = Field(default_factory=lambda: Bins(count=32))
    grey_window: tuple[float, float] | None = None
    """The intensities that become 0 and 255 on the fixed grey scale."""
    texture: Texture = Field(default_factory=Texture)
    energy_shift: float = 0
    features: Annotated[dict[str, FeatureNames], Field(min_length=1)] = dict.fromkeys(STOCK, ())

    @property
    def as_pyradiomics(self) -> bool:
        return self.conventions == "pyradiomics"

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `load_settings` turns back into equal settings."""
        return self.model_dump(mode="json")

    @field_validator("features", mode="before")
    @classmethod
    def _list_of_families(cls, given: Any) -> Any:
        if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
            return dict.fromkeys(given)
        return given

    @field_validator("grey_window")
    @classmethod
    def _ascending(cls, window: tuple[float, float] | None) -> tuple[float, float] | None:
        if window and window[0] >= window[1]:
            raise ValueError("give the lower intensity first.")
        return window
