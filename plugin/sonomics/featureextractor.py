"""PyRadiomics' `RadiomicsFeatureExtractor`, so that a script moves by changing one import."""

# ruff: noqa: N802 - the names are PyRadiomics'

import json
import os
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from sonomics.cases import ImageSource, Region, Scan
from sonomics.errors import InputError, SettingsError, suggest
from sonomics.extraction import Extractor
from sonomics.extraction.diagnostics import diagnostics
from sonomics.extraction.prepare import prepare
from sonomics.features.catalogue import resolve_family
from sonomics.settings.model import STOCK, Settings
from sonomics.settings.parameter_file import (
    DEFAULT_SETTING,
    IMAGE_TYPES,
    VOXEL_SETTINGS,
    from_parameter_file,
)
from sonomics.settings.typed import read_yaml

_NAME = "RadiomicsFeatureExtractor"


class CaseError(InputError, ValueError):
    """Scripts skip a bad case by catching the ValueError that PyRadiomics raises."""


class RadiomicsFeatureExtractor:
    """Takes a parameter file or its content, and settings as keywords.

    `settings`, `enabledImagetypes` and `enabledFeatures` can be changed between calls.
    """

    def __init__(
        self,
        parameters: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        /,
        **settings: Any,
    ) -> None:
        self.featureClassNames = sorted(STOCK)
        self.settings: dict[str, Any] = deepcopy(DEFAULT_SETTING)
        self.enabledImagetypes: dict[str, Any] = {"Original": {}}
        self.enabledFeatures: dict[str, Any] = {
            name: [] for name in self.featureClassNames if name != "shape2D"
        }
        self._last: tuple[str, Extractor] | None = None
        if isinstance(parameters, Mapping):
            self._apply(parameters, _NAME)
        elif parameters is not None:
            self.loadParams(parameters)
        self.settings.update(settings)
        self._extractor()

    def execute(
        self,
        imageFilepath: ImageSource,
        maskFilepath: ImageSource,
        label: int | None = None,
        label_channel: int | None = None,
        voxelBased: bool = False,
    ) -> OrderedDict[str, Any]:
        """The diagnostics and the features, or with `voxelBased` a SimpleITK map of each."""
        chosen = {"label": label, "label_channel": label_channel}
        extractor = self._extractor(**{k: v for k, v in chosen.items() if v is not None})
        try:
            case = extractor.read(imageFilepath, maskFilepath)
            if voxelBased:
                return _maps(case.scan, case.regions[0], extractor.settings_for(case.scan))
            measured = extractor.measure(case.scan, case.regions[0])
        except InputError as error:
            raise CaseError(str(error)) from error
        # Scripts tell features from diagnostics by their being arrays.
        features = {name: np.array(value) for name, value in measured.values.items()}
        return OrderedDict(measured.diagnostics | features)

    def loadParams(self, paramsFile: str | os.PathLike[str]) -> None:
        self._apply(read_yaml(Path(paramsFile)), Path(paramsFile).name)

    def loadJSONParams(self, JSON_configuration: str) -> None:
        self._apply(json.loads(JSON_configuration), _NAME)

    def addProvenance(self, provenance_on: bool = True) -> None:
        self.settings["additionalInfo"] = provenance_on

    def enableAllImageTypes(self) -> None:
        self.enabledImagetypes.update({name: {} for name in IMAGE_TYPES})

    def disableAllImageTypes(self) -> None:
        self.enabledImagetypes = {}

    def enableImageTypeByName(
        self, imageType: str, enabled: bool = True, customArgs: Mapping[str, Any] | None = None
    ) -> None:
        if imageType not in IMAGE_TYPES:
            hint = suggest(imageType, IMAGE_TYPES)
            raise SettingsError(f"there is no image type {imageType!r}. {hint}")
        if enabled:
            self.enabledImagetypes[imageType] = customArgs or {}
        else:
            self.enabledImagetypes.pop(imageType, None)

    def enableImageTypes(self, **enabledImagetypes: Mapping[str, Any]) -> None:
        self.enabledImagetypes.update(enabledImagetypes)

    def enableAllFeatures(self) -> None:
        self.enabledFeatures.update({name: [] for name in self.featureClassNames})

    def disableAllFeatures(self) -> None:
        self.enabledFeatures = {}

    def enableFeatureClassByName(self, featureClass: str, enabled: bool = True) -> None:
        resolve_family(featureClass)
        if enabled:
            self.enabledFeatures[featureClass] = []
        else:
            self.enabledFeatures.pop(featureClass, None)

    def enableFeaturesByName(self, **enabledFeatures: Sequence[str] | None) -> None:
        self.enabledFeatures.update(enabledFeatures)

    def _apply(self, content: Mapping[str, Any], name: str) -> None:
        from_parameter_file(content, name)  # so that a mistake names its file
        given = {key: deepcopy(value) or {} for key, value in content.items()}
        self.settings = (
            deepcopy(DEFAULT_SETTING) | given.get("setting", {}) | given.get("voxelSetting", {})
        )
        self.enabledImagetypes = given.get("imageType") or {"Original": {}}
        self.enabledFeatures = given.get("featureClass") or {n: [] for n in self.featureClassNames}

    def _extractor(self, **changes: Any) -> Extractor:
        """For the attributes as they are now. Unchanged attributes are not checked again."""
        setting = self.settings | changes
        state = repr((setting, self.enabledImagetypes, self.enabledFeatures))
        if self._last is None or self._last[0] != state:
            if not self.enabledFeatures:
                raise SettingsError("No feature class is enabled.")
            content = {
                "setting": {k: v for k, v in setting.items() if k not in VOXEL_SETTINGS},
                "voxelSetting": {k: v for k, v in setting.items() if k in VOXEL_SETTINGS},
                # In a file, no image type means Original. Here it means none, as LoG without sigma.
                "imageType": self.enabledImagetypes or {"LoG": {"sigma": []}},
                "featureClass": self.enabledFeatures,
            }
            plain = json.loads(
                json.dumps(content, default=lambda value: np.asarray(value).tolist())
            )
            self._last = state, Extractor(from_parameter_file(plain, _NAME))
        return self._last[1]


def _maps(scan: Scan, region: Region, settings: Settings) -> OrderedDict[str, Any]:
    from sonomics.extraction.maps import map_region

    maps = map_region(scan, region, settings)
    result: OrderedDict[str, Any] = OrderedDict()
    if settings.diagnostics:
        result |= diagnostics(scan, region, prepare(scan, region, settings), settings)
    result |= {name: maps.cropped(name) for name in maps}
    return result
