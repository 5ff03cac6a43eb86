"""File names as SimpleITK takes them."""

import os
from pathlib import Path

from sonomics.errors import InputError


def itk_path(path: Path) -> str:
    """SimpleITK encodes a name as UTF-8 in any locale, and aborts the process if it cannot."""
    try:
        return os.fsencode(path).decode("utf-8")
    except UnicodeError:
        shown = ascii(str(path))
        raise InputError(
            f"{shown} has a name that is not UTF-8. Rename it or its folder."
        ) from None
