"""The feature table behind whatever `train` and `predict` are given."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from sonomics.cohort import CohortOptions, is_feature_table
from sonomics.cohort.columns import FAILED, OK, RESERVED, USER
from sonomics.cohort.grid import RECORD_KEY
from sonomics.cohort.progress import Progress
from sonomics.cohort.sheets import read_sheet
from sonomics.cohort.tables import read_table
from sonomics.errors import SettingsError, StudyError
from sonomics.settings import Settings, load_settings
from sonomics.study.outcome import spelling
from sonomics.study.predictors import cells_of

TableSource = pd.DataFrame | str | os.PathLike[str]

_OWN_VALUES = {"status": (OK, FAILED), "unit": ("mm", "px")}


def is_table(source: TableSource) -> bool:
    return isinstance(source, pd.DataFrame) or is_feature_table(source)


def files_behind(source: TableSource, options: CohortOptions) -> Iterator[Path]:
    """The table's file, or all of the cohort's."""
    if isinstance(source, pd.DataFrame):
        return
    if is_feature_table(source):
        yield Path(source)
    else:
        from sonomics.api.extract import open_cohort

        yield from open_cohort(Path(source), None, options).files()


def check_before_extracting(
    source: TableSource,
    settings: Settings | None,
    options: CohortOptions,
    check: Callable[[pd.DataFrame], None],
) -> None:
    """Shows `check` a cohort's own columns, so that a typing error costs no long run."""
    if not isinstance(source, pd.DataFrame) and not is_feature_table(source):
        from sonomics.api.extract import open_cohort

        entries = open_cohort(Path(source), settings, options).entries
        own = pd.DataFrame([entry.fields for entry in entries], dtype=object)
        check(own.rename(columns={name: USER + name for name in RESERVED}))


def feature_table(
    source: TableSource, settings: Settings | None, options: CohortOptions, progress: Progress
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A table as it is, or a cohort extracted, and the record of how it was made."""
    if isinstance(source, pd.DataFrame) or is_feature_table(source):
        if options.metadata or options.spacing is not None or options.largest:
            raise SettingsError(
                "--metadata, --spacing and --largest apply when features are extracted, and this "
                "is a table of features already. Give the cohort, or leave them out."
            )
        table = source.copy(deep=False) if isinstance(source, pd.DataFrame) else read_table(source)
        table = _with_namesakes_apart(table)
        if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() == ".xlsx":
            for remark in read_sheet(Path(source), top_only=True).remarks:
                progress(remark, 0, 0)
    else:
        from sonomics.api.extract import extract_cohort

        table = extract_cohort(source, settings=settings, progress=progress, **asdict(options))

    record = table.attrs.get(RECORD_KEY, {})
    table.attrs = {}  # pandas would copy them at every step
    if "unit" not in table and record.get("unit"):
        table = table.assign(unit=record["unit"])
    recorded, expected = record.get("settings"), settings.to_dict() if settings else None
    if recorded and expected and (changes := _differences(recorded, expected)):
        raise StudyError(
            f"The table was extracted with other settings: {'; '.join(changes[:5])}. "
            "Give the cohort of images instead, and it is extracted with the right ones."
        )
    return table, record | {"settings": recorded or expected}


def _with_namesakes_apart(table: pd.DataFrame) -> pd.DataFrame:
    """In another program's table, `status` may be the outcome, and `unit` a ward."""
    for name, values in _OWN_VALUES.items():
        if list(table).count(name) == 1 and "image_digest" not in table:
            found = set(map(spelling, cells_of(table, name))) - {""}
            if found and found.isdisjoint(values):
                table = table.rename(columns={name: USER + name})
    return table


def _differences(recorded: dict[str, Any], expected: dict[str, Any]) -> list[str]:
    """Reloading fills in whatever a later release has added; labels change no value."""
    current = load_settings(recorded).to_dict() | {
        key: expected[key] for key in ("name", "description")
    }
    return list(_changes("", current, expected))


def _changes(path: str, found: Any, expected: Any) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in found | expected:
            yield from _changes(f"{path}.{key}".lstrip("."), found.get(key), expected.get(key))
    elif found != expected:
        yield f"{path} is {found!r}, not {expected!r}"
