"""Files of format 1, from a simulated cohort. Never write them again: add a later format beside."""

import json
import shutil
from pathlib import Path

import pytest

from sonomics import load_settings
from sonomics.cohort.journal import Journal
from sonomics.cohort.tables import read_table
from sonomics.settings.typed import read_yaml

STORED = Path(__file__).with_name("cohort")
ENGINE = "44f87c7748d3a92487682db8f7070b173ca9332f146b782bf6f1b9aff2788c34"
FIRST_CASE = "6b8b66fa1cf93968e954e7328fd229284a3f309e2f34e44cf189f82c69068a4f"
SECOND_CASE = "1bf19bb105c4c0f372f3418078c7374bdafd7c5394df00e30c7b43e5e6c00acd"


def stored_rows():
    return json.loads((STORED / "features.json").read_bytes())["rows"]


def holds(whole, part):
    """Later releases may add keys, but keep every value."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_settings():
    settings = load_settings(STORED / "settings.yaml")
    assert (settings.bins.width, settings.images[1].filters) == (5, ({"log": {"sigma": 0.2}},))
    assert holds(settings.to_dict(), read_yaml(STORED / "settings.yaml"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_tables(suffix):
    table = read_table(STORED / f"features.{suffix}")
    assert table["id"].tolist() == ["007", "7", "NA"]
    assert table.loc[0, ["patient", "age", "remark"]].tolist() == ["Jörg", 54, "=1+1"]
    assert table["original_firstorder_Mean"][:2].tolist() == [98.5, 99.5]
    assert table.astype(object).where(table.notna(), None).to_dict("records") == stored_rows()
    record = table.attrs["sonomics"]
    assert record["unit"] == "mm"
    assert load_settings(record["settings"]) == load_settings(STORED / "settings.yaml")


def test_journal(tmp_path):
    journal = Journal(Path(shutil.copy(STORED / "features.csv.journal", tmp_path)))
    assert journal.open(ENGINE) is None
    results = [*journal.find(bytes.fromhex(FIRST_CASE)), *journal.find(bytes.fromhex(SECOND_CASE))]
    journal.close()
    for result, row in zip(results, stored_rows()[:2], strict=True):
        assert dict(zip(result.names, result.values, strict=True)) == dict(list(row.items())[-4:])
        for name in ("region", "unit", "image_digest", "mask_digest"):
            assert getattr(result, name) == row[name]
