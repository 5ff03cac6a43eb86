"""The columns that Sonomics itself puts in a feature table."""

from os import PathLike
from pathlib import Path

from sonomics.cohort.sheets import read_sheet

LEADING = ("id", "patient", "image", "mask", "region")
"""Before the user's own columns."""
DIAGNOSTICS = ("status", "cause", "unit", "notes", "image_digest", "mask_digest")
"""Between the user's own columns and the features."""
RESERVED = LEADING + DIAGNOSTICS
USER = "user."
"""What sets a user's column apart from one of these with the same name."""
CASE_DIAGNOSTICS = "diagnostics_"
"""How the columns begin that a PyRadiomics parameter file adds before the features."""

OK, FAILED = "ok", "failed"

FEATURE_NAMES = "Another program's features count only under names like original_glcm_Contrast."


def is_feature_table(path: str | PathLike[str]) -> bool:
    """Whether the path holds features already, as opposed to a cohort to extract them from."""
    # Slow to load; workers are started before them.
    from sonomics.cohort.entries import is_image_or_outline
    from sonomics.features import parse_column

    path = Path(path)
    if path.is_dir():
        return False
    if path.suffix.lower() in (".json", ".parquet"):
        return True
    return not is_image_or_outline(path) and any(
        map(parse_column, read_sheet(path, top_only=True).columns)
    )
