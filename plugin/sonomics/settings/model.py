"""Everything that decides a feature's value.

Tables and models store these settings, so a default here never changes: presets change instead.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from sonomics.settings.typed import Section

FORMAT = 1
MAX_LEVELS = 8192
MAX_DISTANCE = 15
STOCK = ("shape", "shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm")
"""PyRadiomics' families, in its order."""

Positive = Annotated[float, Field(gt=0)]
LevelCount = Annotated[int, Field(ge=1, le=MAX_LEVELS)]
Distances = Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_DISTANCE)], ...], Field(min_length=1)]
Interpolation = Literal[
    "nearest", "linear", "spline", "gaussian", "label_gaussian",
    "hamming", "cosine", "welch", "lanczos", "blackman",
]  # fmt: skip
Weighting = Literal["manhattan", "euclidean", "infinity", "no_weighting"]
FeatureNames = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: () if names is None else names)
]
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


class Normalise(Section):
    """Z-scores, from the mean and standard deviation of the whole image."""

    clip_sigma: Positive | None = None
    scale: Positive = 1.0


class Resample(Section):
    spacing: Annotated[
        tuple[Annotated[float, Field(ge=0)], ...],
        BeforeValidator(lambda given: (given,) if isinstance(given, int | float) else given),
        Field(min_length=1, max_length=3),
    ]
    """In mm: one number for all axes, or one per array axis. 0 leaves an axis as it is."""
    interpolation: Interpolation = "linear"
    round: bool = False
    """Round to whole numbers, as Hounsfield units are."""


class Resegment(Section):
    """Leaves pixels out of the region by their intensity. Both limits are inclusive."""

    range: tuple[float | None, float | None] = (None, None)
    range_in: Literal["absolute", "relative", "sigma"] = "absolute"
    """Intensities, shares of the region's maximum, or standard deviations from its mean."""
    sigma: Positive | None = None
    """Then keep only what lies within this many standard deviations of the mean."""
    shape: bool = False
    """Shape features also see the smaller region."""

    @field_validator("range")
    @classmethod
    def _ascending(cls, limits: tuple[float | None, ...]) -> tuple[float | None, ...]:
        low, high = limits
        if low is not None and high is not None and low > high:
            raise ValueError("give the lower limit first.")
        return limits


class Texture(Section):
    """Which pixels count as neighbours."""

    plane_axis: Annotated[int, Field(ge=0, le=2)] | None = None
    """Neighbours stay within the slices of this array axis; 0 is the usual, axial one."""
    distances: Distances = (1,)
    symmetric: bool = True
    weighting: Weighting | None = None
    dependence_tolerance: Annotated[int, Field(ge=0, le=MAX_LEVELS)] = 0


class Maps(Section):
    """The window of feature maps. Region features do not depend on it."""

    radius: Annotated[int, Field(ge=1, le=32)] = 2
    """The window is 2·radius + 1 pixels along each axis, and flat across a `plane_axis`."""
    masked: bool = True
    """Only the region's pixels count. Otherwise, a window also takes in those around it."""
    outside: float | None = None
    """The value of a map outside the region; NaN if none is given."""


def _one_filter(given: Any) -> Any:
    """`median` and `{median: {size: 5}}` both name a filter."""
    given = {given: None} if isinstance(given, str) else given
    if not isinstance(given, Mapping) or len(given) != 1:
        raise ValueError("expected one filter, as `name` or `name: {parameter: value}`.")
    return {name: {} if parameters is None else parameters for name, parameters in given.items()}


def _list_of_families(given: Any) -> Any:
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        return dict.fromkeys(given)
    return given


FilterSpec = Annotated[dict[str, dict[str, JsonValue]], BeforeValidator(_one_filter)]
Families = Annotated[
    dict[str, FeatureNames], BeforeValidator(_list_of_families), Field(min_length=1)
]


class ImageSpec(Section):
    """An image to measure, as a chain of filters, and the settings that differ for it."""

    filters: tuple[FilterSpec, ...] = ()
    bins: Bins | None = None
    texture: Texture | None = None
    energy_shift: float | None = None
    features: Families | None = None


def _image_shorthand(given: Any) -> Any:
    """A single filter can stand in place of `filters: [it]`."""
    given = {given: None} if isinstance(given, str) else given
    if not isinstance(given, Mapping) or "filters" in given:
        return given
    own = {key: value for key, value in given.items() if key in ImageSpec.model_fields}
    named = {key: value for key, value in given.items() if key not in own}
    is_original = named in ({}, {"original": None}, {"original": {}})
    return own | {"filters": [] if is_original else [named]}


Images = tuple[Annotated[ImageSpec, BeforeValidator(_image_shorthand)], ...]


class Diagnostics(Section):
    """Asks for PyRadiomics' diagnostics columns, and holds the configuration that they repeat."""

    setting: dict[str, JsonValue] = Field(default_factory=dict)
    image_types: dict[str, JsonValue] = Field(default_factory=dict)


class Settings(Section):
    format: int = FORMAT
    name: str = "custom"
    description: str = ""
    conventions: Literal["sonomics", "pyradiomics"] = "sonomics"
    """Whose rules hold where the two differ."""
    mask: Mask = Field(default_factory=Mask)
    tissue_only: bool = False
    """Leave out what a 2D ultrasound picture shows besides tissue: colour, marks, background."""
    frame: (
        tuple[Annotated[int, Field(ge=2, le=4096)], Annotated[int, Field(ge=2, le=4096)]] | None
    ) = None
    """Replace image and region by the region's box, resized to these rows and columns."""
    normalise: Normalise | None = None
    resample: Resample | None = None
    crop_margin: Annotated[int, Field(ge=0)] | None = None
    """Cut the image to the region and this many pixels around it, before filters see it."""
    resegment: Resegment | None = None
    bins: Bins = Field(default_factory=lambda: Bins(count=32))
    volume_bins: Bins | None = None
    """For the intensity-volume histogram."""
    grey_window: tuple[float, float] | None = None
    """The intensities that become 0 and 255 on the fixed grey scale."""
    texture: Texture = Field(default_factory=Texture)
    energy_shift: float = 0.0
    maps: Maps = Field(default_factory=Maps)
    features: Families = dict.fromkeys(STOCK, ())
    images: Images = Field(default_factory=lambda: (ImageSpec(),))
    diagnostics: Diagnostics | None = None

    @property
    def as_pyradiomics(self) -> bool:
        return self.conventions == "pyradiomics"

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `load_settings` turns back into equal settings."""
        return self.model_dump(mode="json")

    @model_validator(mode="after")
    def _possible_resampling(self) -> Self:
        own = (None, "nearest", "linear", "spline")
        if not self.as_pyradiomics and (self.resample and self.resample.interpolation) not in own:
            raise ValueError("resample, interpolation: choose nearest, linear or spline.")
        return self

    @field_validator("grey_window")
    @classmethod
    def _ascending(cls, window: tuple[float, float] | None) -> tuple[float, float] | None:
        if window and window[0] >= window[1]:
            raise ValueError("give the lower intensity first.")
        return window
