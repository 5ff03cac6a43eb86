"""What recipes and model files share: a format number."""

from collections.abc import Mapping
from typing import Any

from sonomics.errors import SettingsError


def refuse_newer(content: Mapping[str, Any], newest: int, source: str) -> None:
    written = content.get("format")
    if isinstance(written, int) and written > newest:
        raise SettingsError(
            f"{source} is in format {written}, and this release reads up to format {newest}. "
            "Upgrade Sonomics."
        )
