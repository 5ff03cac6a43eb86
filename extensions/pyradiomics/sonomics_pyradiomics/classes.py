"""A PyRadiomics feature class for each family that Sonomics adds."""

# ruff: noqa: N802 - the methods have PyRadiomics' names

from collections.abc import Collection
from functools import partialmethod
from math import nan
from typing import Any, ClassVar

from radiomics.base import RadiomicsFeaturesBase

import sonomics
from sonomics_pyradiomics.sources import source_of

# A parameter file admits no new settings, so the papers' variants are classes of their own.
_VARIANTS = ("glcm-fixed256", "glrlm-fixed256", "mazda-3sigma", "mazda-1to99")
_OF_THE_OUTLINE = ("gldzm", "spatial")
_MEASURING = (
    "label", "geometryTolerance", "binWidth", "binCount", "force2D", "force2Ddimension",
    "distances", "symmetricalGLCM", "gldm_a", "weightingNorm", "voxelArrayShift",
)  # fmt: skip


class AddedClass(RadiomicsFeaturesBase):  # type: ignore[misc]
    """Sonomics computes the values, on the image that PyRadiomics has prepared and filtered."""

    name: ClassVar[str]
    family: ClassVar[sonomics.Family]
    _values: dict[str, float]

    @classmethod
    def getFeatureNames(cls) -> dict[str, bool]:
        """Whether each is deprecated, in the family's order."""
        return {feature.name: False for feature in cls.family.features}

    def enableAllFeatures(self) -> None:
        self.enabledFeatures.update(
            {each.name: True for each in self.family.features if each.default}
        )

    def execute(self) -> Any:
        if self.inputImage.GetDimension() not in self.family.dimensions:
            self.logger.warning("The class %s is for 2D images, and is left out.", self.name)
            return {}
        return super().execute()

    def _initVoxelBasedCalculation(self) -> None:
        raise sonomics.SettingsError(
            f"the class {self.name} describes a whole region, and gives no maps in PyRadiomics. "
            "Disable it for voxel-based extraction."
        )

    def _initCalculation(self, voxelCoordinates: None = None) -> None:
        """Here an error reaches the caller. In a feature's method, it would become NaN."""
        shrunk = self.settings.get("resegmentRange") and not self.settings.get("resegmentShape")
        if shrunk and self.name in _OF_THE_OUTLINE:
            raise sonomics.SettingsError(
                f"the class {self.name} needs the outline from before resegmentation, which "
                "PyRadiomics does not pass on. Set resegmentShape, or use `sonomics extract`."
            )
        source = source_of(self.inputImage, self.inputMask, self.settings)
        setting = {key: self.settings[key] for key in _MEASURING if key in self.settings}
        parameters = {
            "setting": setting | {"additionalInfo": False, "minimumROIDimensions": 1},
            "featureClass": {self.name: list(self.featureNames)},
        }
        settings = sonomics.load_settings(parameters).to_dict() | {"grey_window": source.window}
        columns = sonomics.Extractor(settings).extract(source.image, source.mask)
        self._values = {column.split("_", 2)[2]: value for column, value in columns.items()}

    def _value(self, feature: str) -> float:
        if not hasattr(self, "_values"):  # a method called without `execute`
            self._initCalculation()
        return self._values.get(feature, nan)


def added_classes(taken: Collection[str]) -> dict[str, type[AddedClass]]:
    """All families that measure intensities, but for names that PyRadiomics already has."""
    families = sonomics.families()
    names = [name for name, family in families.items() if not family.shape_only]
    return {
        name: _class_of(name, families[name.partition("-")[0]])
        for name in (*names, *_VARIANTS)
        if name not in taken
    }


def _class_of(name: str, family: sonomics.Family) -> type[AddedClass]:
    getters: dict[str, Any] = {
        f"get{feature.name}FeatureValue": partialmethod(AddedClass._value, feature.name)
        for feature in family.features
    }
    members = {"name": name, "family": family, "__doc__": family.description, **getters}
    return type(f"Radiomics{name.title().replace('-', '')}", (AddedClass,), members)
