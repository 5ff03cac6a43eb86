"""Radiomics for ultrasound and CT: from outlined lesions to a validated classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sonomics.errors import CohortError, InputError, SettingsError, SonomicsError, StudyError

if TYPE_CHECKING:
    from sonomics.extraction import Extractor

__version__ = "0.1.0"

# Names load on first use, so that `sonomics --help` imports no numerical library.
_HOMES = {
    "Extractor": "extraction",
}

__all__ = [
    "CohortError",
    "Extractor",
    "InputError",
    "SettingsError",
    "SonomicsError",
    "StudyError",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sonomics' has no attribute {name!r}")
    return getattr(import_module(f"sonomics.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
