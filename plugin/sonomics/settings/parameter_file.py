"""PyRadiomics parameter files, translated into `Settings`."""

# ruff: noqa: N815 - the fields are the keys of the file

from collections.abc import Mapping
from math import isnan
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sonomics.errors import SettingsError, suggest
from sonomics.settings.model import (
    STOCK,
    Distances,
    FeatureNames,
    LevelCount,
    Positive,
    Settings,
    Weighting,
)
from sonomics.settings.typed import Section

# In the order of SimpleITK's numbers for them, from 1.
_INTERPOLATORS = {
    "sitkNearestNeighbor": "nearest",
    "sitkLinear": "linear",
    "sitkBSpline": "spline",
    "sitkGaussian": "gaussian",
    "sitkLabelGaussian": "label_gaussian",
    "sitkHammingWindowedSinc": "hamming",
    "sitkCosineWindowedSinc": "cosine",
    "sitkWelchWindowedSinc": "welch",
    "sitkLanczosWindowedSinc": "lanczos",
    "sitkBlackmanWindowedSinc": "blackman",
}
IMAGE_TYPES = (
    "Exponential", "Gradient", "LBP2D", "LBP3D", "LoG",
    "Logarithm", "Original", "Square", "SquareRoot", "Wavelet",
)  # fmt: skip
DEFAULT_SETTING = {
    "minimumROIDimensions": 2,
    "minimumROISize": None,
    "normalize": False,
    "normalizeScale": 1,
    "removeOutliers": None,
    "resampledPixelSpacing": None,
    "interpolator": "sitkBSpline",
    "preCrop": False,
    "padDistance": 5,
    "distances": [1],
    "force2D": False,
    "force2Ddimension": 0,
    "resegmentRange": None,
    "label": 1,
    "additionalInfo": True,
}
"""The settings that PyRadiomics reports even where the file leaves them out."""

Count = Annotated[int, Field(ge=1)]
Index = Annotated[int, Field(ge=0)]


def _interpolator(given: Any) -> Any:
    import SimpleITK as sitk

    # SimpleITK has renumbered some, so a script's constant and a file's number can differ.
    numbered = dict(enumerate(_INTERPOLATORS, 1)) | {getattr(sitk, n): n for n in _INTERPOLATORS}
    name = numbered.get(given, given) if isinstance(given, int) else given
    if name is not None and not (isinstance(name, str) and name in _INTERPOLATORS):
        raise ValueError(f"there is no {name!r}. {suggest(str(name), _INTERPOLATORS)}")
    return name


def _image_types(given: dict[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in IMAGE_TYPES:
            raise ValueError(f"there is no {name!r}. {suggest(name, IMAGE_TYPES)}")
    return given


class _Blanks(Section):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {} if given is None else given
        # A blank interpolator turns resampling off.
        defaulted = cls.model_fields.keys() - {"interpolator"}
        return {k: value for k, value in given.items() if value is not None or k not in defaulted}


class _PerImage(_Blanks):
    """What an image type can have its own value of."""

    binWidth: Positive = 25
    binCount: LevelCount | None = None
    force2D: bool = False
    force2Ddimension: Annotated[int, Field(ge=0, le=2)] = 0
    distances: Distances = (1,)
    symmetricalGLCM: bool = True
    gldm_a: Index = 0
    weightingNorm: Weighting | None = None
    voxelArrayShift: float = 0
    sigma: tuple[Annotated[int | float, Field(gt=0)], ...] = ()
    wavelet: str = "coif1"
    level: Count = 1
    start_level: Index = 0
    gradientUseSpacing: bool = True
    lbp2DRadius: Positive = 1
    lbp2DSamples: Count = 8
    lbp2DMethod: Literal["default", "ror", "uniform", "var"] = "uniform"
    lbp3DLevels: Count = 2
    lbp3DIcosphereRadius: Positive = 1
    lbp3DIcosphereSubdivision: Index = 1

    def measuring(self) -> dict[str, Any]:
        return {
            "bins": {"count": self.binCount} if self.binCount else {"width": self.binWidth},
            "texture": {
                "plane_axis": self.force2Ddimension if self.force2D else None,
                "distances": self.distances,
                "symmetric": self.symmetricalGLCM,
                "weighting": self.weightingNorm,
                "dependence_tolerance": self.gldm_a,
            },
            "energy_shift": self.voxelArrayShift,
        }

    def chains(self, image_type: str) -> list[list[dict[str, Any]]]:
        """The filters that make an image type's images."""
        if image_type == "Original":
            return [[]]
        if image_type == "LoG":
            return [[{"log": {"sigma": sigma}}] for sigma in dict.fromkeys(self.sigma)]
        parameters = {
            "Wavelet": {
                "wavelet": self.wavelet,
                "level": self.level,
                "start_level": self.start_level,
                "plane_axis": self.force2Ddimension if self.force2D else None,
            },
            "Gradient": {"use_spacing": self.gradientUseSpacing},
            "LBP2D": {
                "radius": self.lbp2DRadius,
                "samples": self.lbp2DSamples,
                "method": self.lbp2DMethod,
                "plane_axis": self.force2Ddimension,
            },
            "LBP3D": {
                "levels": self.lbp3DLevels,
                "radius": self.lbp3DIcosphereRadius,
                "subdivision": self.lbp3DIcosphereSubdivision,
            },
        }
        return [[{image_type.lower(): parameters.get(image_type, {})}]]


class _Setting(_PerImage):
    label: Count = 1
    label_channel: Index = 0
    minimumROIDimensions: Annotated[int, Field(ge=1, le=3)] = 2
    minimumROISize: Count | None = None
    geometryTolerance: Positive | None = None
    correctMask: bool = False
    normalize: bool = False
    normalizeScale: Positive = 1
    removeOutliers: Positive | None = None
    resampledPixelSpacing: (
        Annotated[tuple[Annotated[float, Field(ge=0)], ...], Field(min_length=2, max_length=3)]
        | None
    ) = None
    interpolator: Annotated[str | None, BeforeValidator(_interpolator)] = "sitkBSpline"
    padDistance: Index = 5
    preCrop: bool = False
    resegmentRange: Annotated[tuple[float, ...], Field(min_length=1, max_length=2)] | None = None
    resegmentMode: Literal["absolute", "relative", "sigma"] = "absolute"
    resegmentShape: bool = False
    additionalInfo: bool = True

    def preparing(self) -> dict[str, Any]:
        own: dict[str, Any] = {}
        if self.normalize:
            own["normalise"] = {"clip_sigma": self.removeOutliers, "scale": self.normalizeScale}
        if self.resampledPixelSpacing and self.interpolator:
            own["resample"] = {
                "spacing": self.resampledPixelSpacing[::-1],
                "interpolation": _INTERPOLATORS[self.interpolator],
            }
        if self.preCrop or "resample" in own:
            own["crop_margin"] = self.padDistance
        if self.resegmentRange:
            own["resegment"] = {
                "range": (*sorted(self.resegmentRange), None)[:2],
                "range_in": self.resegmentMode,
                "shape": self.resegmentShape,
            }
        own["mask"] = {
            "label": self.label,
            "channel": self.label_channel,
            "geometry_tolerance": self.geometryTolerance,
            "resample": self.correctMask or "resample" in own,
            "minimum_pixels": (self.minimumROISize or 1) + 1,
            "minimum_dimensions": self.minimumROIDimensions,
        }
        return own


class _VoxelSetting(_Blanks):
    kernelRadius: Count = 1
    maskedKernel: bool = True
    initValue: Annotated[float, Field(allow_inf_nan=True)] = 0
    voxelBatch: int = -1
    """Only limits PyRadiomics' memory, and changes no value."""

    def window(self) -> dict[str, Any]:
        outside = None if isnan(self.initValue) else self.initValue
        return {"radius": self.kernelRadius, "masked": self.maskedKernel, "outside": outside}


class _ParameterFile(_Blanks):
    setting: _Setting = Field(default_factory=_Setting)
    imageType: Annotated[dict[str, _Setting], AfterValidator(_image_types)] = {}  # noqa: RUF012
    featureClass: dict[str, FeatureNames] = {}  # noqa: RUF012
    voxelSetting: _VoxelSetting = Field(default_factory=_VoxelSetting)


VOXEL_SETTINGS = tuple(_VoxelSetting.model_fields)


def is_parameter_file(content: Mapping[str, Any]) -> bool:
    return any(key in _ParameterFile.model_fields for key in content)


def from_parameter_file(content: Mapping[str, Any], name: str) -> Settings:
    file = _ParameterFile.checked(content, name)
    own = {
        "name": name,
        "conventions": "pyradiomics",
        **file.setting.preparing(),
        **file.setting.measuring(),
        "features": dict(
            sorted((file.featureClass or dict.fromkeys(STOCK, ())).items(), key=_shapes_first)
        ),
        "images": _images(file, name),
        "maps": file.voxelSetting.window(),
    }
    if file.setting.additionalInfo:
        given = file.model_dump(mode="json", exclude_unset=True)
        own["diagnostics"] = {
            "setting": DEFAULT_SETTING | given.get("setting", {}),
            "image_types": given.get("imageType") or {"Original": {}},
        }
    return Settings.checked(own, name)


def _shapes_first(family: tuple[str, Any]) -> int:
    return {"shape": 0, "shape2D": 1}.get(family[0], 2)


def _images(file: _ParameterFile, name: str) -> list[dict[str, Any]]:
    images = []
    for image_type, given in (file.imageType or {"Original": _Setting()}).items():
        changes = {key: getattr(given, key) for key in given.model_fields_set}
        for key in sorted(changes.keys() - _PerImage.model_fields.keys()):
            if changes[key] != getattr(file.setting, key):
                raise SettingsError(
                    f"{name}: {key} has no effect under imageType {image_type}, in PyRadiomics "
                    "either. Remove it, or move it under `setting`."
                )
        own = file.setting.model_copy(update=changes)
        images += [{"filters": chain, **own.measuring()} for chain in own.chains(image_type)]
    return images
