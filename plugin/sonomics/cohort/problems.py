"""What in a measured cohort would fail, or mislead a study."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any, Literal

from sonomics.cohort.assembly import FeatureTable
from sonomics.settings import Settings

Row = dict[str, Any]

_MINIMUM, _MAXIMUM = "original_firstorder_Minimum", "original_firstorder_Maximum"
_VARIANCE = "original_firstorder_Variance"
MEASURED = {"firstorder": ("Minimum", "Maximum", "Variance", "Entropy")}
"""All that a check has to extract. Entropy makes a case try the settings' bins."""

_USUAL_LEVELS = (8, 256)
_USUAL_BRIGHTNESS = (1 / 32, 8)
"""Of the typical region's maximum. A cyst is far darker than that; little is far brighter."""
_MUCH_LEFT_OUT = 0.1


@dataclass(frozen=True, slots=True)
class Problem:
    id: str
    """The row that it concerns; blank if it concerns the cohort."""
    severity: Literal["error", "warning"]
    """An error fails its case. A warning lets it be measured, and may mislead."""
    message: str


def find_problems(table: FeatureTable, settings: Settings) -> list[Problem]:
    """Errors first."""
    rows = [
        dict(zip(table.columns, cells, strict=True))
        for cells in zip(*table.columns.values(), strict=True)
    ]
    errors = [Problem(row["id"], "error", row["cause"]) for row in rows if row["cause"]]
    rows = [row for row in rows if not row["cause"]]
    checks = (
        _patients(rows),
        _units(rows),
        _bins(rows, settings),
        _duplicates(rows),
        _intensities(rows, settings),
        _placement(rows),
    )
    return errors + [Problem(id_, "warning", text) for check in checks for id_, text in check]


def _patients(rows: list[Row]) -> Iterator[tuple[str, str]]:
    if unnamed := [row["id"] for row in rows if not row.get("patient")]:
        yield (
            "",
            (
                f"Nothing names the patient of {len(unnamed)} of {len(rows)} rows, and training "
                "needs that. Add a `patient` column, or use --patient-from."
            ),
        )


def _units(rows: list[Row]) -> Iterator[tuple[str, str]]:
    unscaled = [row["id"] for row in rows if row["unit"] == "px"]
    if len(unscaled) < len(rows):
        for id_ in unscaled:
            yield id_, "It has no pixel size, while other rows are in mm. Give it a `spacing`."


def _bins(rows: list[Row], settings: Settings) -> Iterator[tuple[str, str]]:
    if not (rows and (width := settings.bins.width)):
        return
    levels = median((row[_MAXIMUM] - row[_MINIMUM]) / width for row in rows) + 1
    if not _USUAL_LEVELS[0] <= levels <= _USUAL_LEVELS[1]:
        yield (
            "",
            (
                f"Bins of width {width:g} give the typical region {levels:.0f} grey levels, where "
                f"{_USUAL_LEVELS[0]} to {_USUAL_LEVELS[1]} suit texture. Choose another width."
            ),
        )


def _duplicates(rows: list[Row]) -> Iterator[tuple[str, str]]:
    first_outline: dict[tuple[str, str], Row] = {}
    first_image: dict[str, Row] = {}
    for row in rows:
        twin = first_outline.setdefault((row["image_digest"], row["mask_digest"]), row)
        copy = first_image.setdefault(row["image_digest"], row)
        if twin is not row:
            yield row["id"], f"Its image and outline are the same as those of {twin['id']}."
        elif copy["image"] != row["image"]:
            yield row["id"], f"Its image is a copy of that of {copy['id']}."


def _intensities(rows: list[Row], settings: Settings) -> Iterator[tuple[str, str]]:
    """Such as one 16-bit export among 8-bit ones. Hounsfield units vary by right."""
    if not rows or settings.grey_window:
        return
    usual = median(abs(row[_MAXIMUM]) for row in rows)
    least, most = (share * usual for share in _USUAL_BRIGHTNESS)
    for row in rows:
        if row[_VARIANCE] and not least <= abs(row[_MAXIMUM]) <= most:
            yield (
                row["id"],
                (
                    f"Its intensities reach {row[_MAXIMUM]:.4g}, and the typical region's "
                    f"{usual:.4g}. Was it stored on another scale?"
                ),
            )


def _placement(rows: list[Row]) -> Iterator[tuple[str, str]]:
    for row in rows:
        if row[_VARIANCE] == 0:
            yield row["id"], "Its region has a single intensity. Does the mask belong there?"
        for note in (row["notes"] or "").split("; "):
            if _is_telling(note):
                yield row["id"], f"{note[0].upper()}{note[1:]}."


def _is_telling(note: str) -> bool:
    if share := re.search(r"^left out: .*\((\d+)% of the region\)", note):
        return int(share[1]) >= 100 * _MUCH_LEFT_OUT
    return note.startswith("left out") or "resampled" in note or "separate parts" in note
