"""PyRadiomics parameter files, translated into `Settings`."""

# ruff: noqa: N815 - the fields are the keys of the file

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from sonomics.settings.model import (
    STOCK,
    Bins,
    Distances,
    FeatureNames,
    LevelCount,
    Mask,
    Positive,
    Settings,
    Texture,
    Weighting,
)
from sonomics.settings.typed import Section


class _Blanks(Section):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        known = cls.model_fields
        return {key: value for key, value in given.items() if value is not None or key not in known}


class _Setting(_Blanks):
    label: Annotated[int, Field(ge=1)] = 1
    label_channel: Annotated[int, Field(ge=0)] = 0
    minimumROIDimensions: Annotated[int, Field(ge=1, le=3)] = 2
    minimumROISize: Annotated[int, Field(ge=1)] | None = None
    geometryTolerance: Positive | None = None
    correctMask: bool = False
    binWidth: Positive = 25
    binCount: LevelCount | None = None
    force2D: bool = False
    force2Ddimension: Annotated[int, Field(ge=0, le=2)] = 0
    distances: Distances = (1,)
    symmetricalGLCM: bool = True
    gldm_a: Annotated[int, Field(ge=0)] = 0
    weightingNorm: Weighting | None = None
    voxelArrayShift: float = 0
    additionalInfo: Literal[False] = False


class _ParameterFile(_Blanks):
    setting: _Setting = Field(default_factory=_Setting)
    imageType: dict[Literal["Original"], dict[None, None]] = Field(default_factory=dict)
    featureClass: dict[str, FeatureNames] = Field(default_factory=dict)


def is_parameter_file(content: Mapping[str, Any]) -> bool:
    return any(key in _ParameterFile.model_fields for key in content)


def from_parameter_file(content: Mapping[str, Any], name: str) -> Settings:
    file = _ParameterFile.checked(content, name)
    given = file.setting
    classes = file.featureClass or dict.fromkeys(STOCK, ())
    return Settings(
        name=name,
        conventions="pyradiomics",
        mask=Mask(
            label=given.label,
            channel=given.label_channel,
            geometry_tolerance=given.geometryTolerance,
            resample=given.correctMask,
            minimum_pixels=(given.minimumROISize or 1) + 1,
            minimum_dimensions=given.minimumROIDimensions,
        ),
        bins=Bins(count=given.binCount) if given.binCount else Bins(width=given.binWidth),
        texture=Texture(
            plane_axis=given.force2Ddimension if given.force2D else None,
            distances=given.distances,
            symmetric=given.symmetricalGLCM,
            weighting=given.weightingNorm,
            dependence_tolerance=given.gldm_a,
        ),
        energy_shift=given.voxelArrayShift,
        features=dict(sorted(classes.items(), key=lambda item: not item[0].startswith("shape"))),
    )
