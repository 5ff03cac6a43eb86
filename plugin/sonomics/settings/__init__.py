"""Typed, frozen settings: from a preset, a Sonomics YAML file or a PyRadiomics parameter file."""

from sonomics.settings.loading import SettingsSource, default_preset, load_settings, preset_names
from sonomics.settings.model import MAX_LEVELS, Bins, Mask, Settings, Texture

__all__ = [
    "MAX_LEVELS",
    "Bins",
    "Mask",
    "Settings",
    "SettingsSource",
    "Texture",
    "default_preset",
    "load_settings",
    "preset_names",
]
