"""Radiomics for ultrasound and CT: from outlined lesions to a validated classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sonomics.errors import CohortError, InputError, SettingsError, SonomicsError, StudyError

if TYPE_CHECKING:
    from sonomics.api.catalogue import list_features
    from sonomics.api.check import check
    from sonomics.api.collect import add_to_cohort
    from sonomics.api.demo import demo
    from sonomics.api.extract import extract, extract_cohort
    from sonomics.api.map import feature_maps, save_maps
    from sonomics.api.predict import Model, load_model, predict
    from sonomics.api.replicate import Replication, replicate
    from sonomics.api.train import Study, train
    from sonomics.api.transformer import FeatureTransformer
    from sonomics.extraction import Extractor
    from sonomics.features import Family, Feature, families
    from sonomics.imaging.grey_scale import grey_window
    from sonomics.settings import Settings, load_settings

__version__ = "0.1.0"

# Names load on first use, so that `sonomics --help` imports no numerical library.
_HOMES = {
    "Extractor": "extraction",
    "Family": "features",
    "Feature": "features",
    "FeatureTransformer": "api.transformer",
    "Model": "api.predict",
    "Replication": "api.replicate",
    "Settings": "settings",
    "Study": "api.train",
    "add_to_cohort": "api.collect",
    "check": "api.check",
    "demo": "api.demo",
    "extract": "api.extract",
    "extract_cohort": "api.extract",
    "families": "features",
    "feature_maps": "api.map",
    "grey_window": "imaging.grey_scale",
    "list_features": "api.catalogue",
    "load_model": "api.predict",
    "load_settings": "settings",
    "predict": "api.predict",
    "replicate": "api.replicate",
    "save_maps": "api.map",
    "train": "api.train",
}

__all__ = [
    "CohortError",
    "Extractor",
    "Family",
    "Feature",
    "FeatureTransformer",
    "InputError",
    "Model",
    "Replication",
    "Settings",
    "SettingsError",
    "SonomicsError",
    "Study",
    "StudyError",
    "add_to_cohort",
    "check",
    "demo",
    "extract",
    "extract_cohort",
    "families",
    "feature_maps",
    "grey_window",
    "list_features",
    "load_model",
    "load_settings",
    "predict",
    "replicate",
    "save_maps",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sonomics' has no attribute {name!r}")
    return getattr(import_module(f"sonomics.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
