"""Whatever `--settings` takes, as `Settings`."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from sonomics.errors import SettingsError, suggest
from sonomics.settings.model import FORMAT, Settings
from sonomics.settings.parameter_file import from_parameter_file, is_parameter_file
from sonomics.settings.typed import read_yaml

SettingsSource = str | os.PathLike[str] | Mapping[str, Any] | Settings

_PRESETS = Path(__file__).with_name("presets")
_PRESET_OF_MODALITY = {"US": "ultrasound", "CT": "ct", "MR": "mr"}


def load_settings(source: SettingsSource) -> Settings:
    """Settings from a preset's name, a file, or a mapping with a file's content."""
    if isinstance(source, Settings):
        return source
    if isinstance(source, Mapping):
        return _from_content(source, "custom")
    if source in preset_names():
        return _preset(source)
    path = Path(source)
    if not path.exists():
        hint = "" if path.suffix else " " + suggest(str(source), preset_names())
        raise SettingsError(f"{source}: there is no such preset or settings file.{hint}")
    return _from_content(read_yaml(path), path.name)


def default_preset(modality: str | None, ndim: int) -> str:
    """The preset for a scan, when the user names none."""
    if modality in _PRESET_OF_MODALITY:
        return _PRESET_OF_MODALITY[modality]
    # A secondary capture says "other"; any modality with a name of its own is not ultrasound.
    return "ultrasound" if ndim == 2 and modality in (None, "", "OT", "SC") else "generic"


@cache
def preset_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _PRESETS.glob("*.yaml")))


@cache
def _preset(name: str) -> Settings:
    return _from_content(read_yaml(_PRESETS / f"{name}.yaml"), name)


def _from_content(content: Mapping[str, Any], name: str) -> Settings:
    if is_parameter_file(content):
        return from_parameter_file(content, name)
    own = dict(content)
    if own.get("format", FORMAT) != FORMAT:
        raise SettingsError(
            f"{name}: these settings have format {own['format']}, and this release reads format "
            f"{FORMAT}. Upgrade Sonomics."
        )
    inherited = {}
    if (base := own.pop("extends", None)) is not None:
        if base not in preset_names():
            hint = suggest(str(base), preset_names())
            raise SettingsError(f"{name}: extends {base!r}, which is no preset. {hint}")
        inherited = _preset(base).to_dict()
    return Settings.checked({**inherited, "name": name, "description": "", **own}, name)
