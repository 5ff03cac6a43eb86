import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonomics import CohortError
from sonomics.cohort import is_feature_table
from sonomics.cohort.tables import read_table, write_table
from support.cohorts import MEAN, save_text

FORMATS = ["csv", "tsv", "xlsx", "parquet", "json"]
RECORD = {"format": 1, "version": "0.1.0", "settings": {"bins": [32, None]}, "unit": "mm"}
TEXTS = ["007", "7", "NA", "1E5", "=1+1", "'=A1", "+cmd", "-x", "@SUM(A1)", " =2", "甲状腺"]
TEXTS += ['say "a;b", c', "a;=B1", "two\r\nlines", "\x07", "_x0041_", "#N/A", "n/a", "\t=3"]


def table_of(texts, numbers):
    table = pd.DataFrame({"id": texts, "=code": texts, MEAN: np.array(numbers, dtype=float)})
    table.attrs["sonomics"] = RECORD
    return table


@pytest.fixture
def table():
    numbers = [np.nan, 0.1 + 0.2, 5e-324, 1e22, *np.random.default_rng(0).normal(size=15)]
    table = table_of(TEXTS, numbers)
    table.insert(2, "outcome", pd.array([None, *range(18)], dtype="Int64"))
    return table


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_reads_back_unchanged(tmp_path, table, suffix):
    write_table(table, path := tmp_path / f"t.{suffix}")
    pd.testing.assert_frame_equal(read := read_table(path), table, check_exact=True)
    assert read.attrs == {"sonomics": RECORD}
    assert is_feature_table(path)


@pytest.mark.parametrize("suffix", FORMATS)
@given(
    rows=st.lists(
        st.tuples(
            st.text("ab0,;\t\"' =-\r\n|é", min_size=1).filter(str.strip),
            st.floats(allow_infinity=False),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_any_text_and_number_read_back(tmp_path_factory, suffix, rows):
    table = table_of(*zip(*rows, strict=True))
    write_table(table, path := tmp_path_factory.getbasetemp() / f"any.{suffix}")
    pd.testing.assert_frame_equal(read_table(path), table, check_exact=True)


def test_text_is_never_a_formula(tmp_path, table):
    write_table(table, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").worksheets[0]
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    write_table(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not any(row[1].lstrip().startswith(tuple("=+-@")) for row in csv.reader(file))


def test_a_table_saved_again_by_a_spreadsheet_program(tmp_path):
    lines = [f"ID;age;{MEAN}", "007;54;98,5", "7;n/a;", ";;"]
    table = read_table(save_text(tmp_path / "t.csv", *lines, encoding="utf-16"))
    assert table["id"].tolist() == ["007", "7"]
    assert (table["age"][0], table[MEAN][0]) == (54, 98.5)
    assert table.iloc[1, 1:].isna().all()
    with pytest.raises(CohortError, match=f"row 2, column '{MEAN}'"):
        read_table(save_text(tmp_path / "t.csv", f"id;{MEAN}", "a;1.234", "b;0,5"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_newer_format_is_refused_by_name(tmp_path, table, suffix):
    table.attrs["sonomics"] = RECORD | {"format": 2, "version": "9.0"}
    write_table(table, path := tmp_path / f"t.{suffix}")
    with pytest.raises(CohortError, match=r"format 2, from Sonomics 9\.0"):
        read_table(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "json"])
def test_a_truncated_table_is_refused(tmp_path, table, suffix):
    write_table(table, path := tmp_path / f"t.{suffix}")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(CohortError, match=path.name):
        read_table(path)


def test_a_failed_write_keeps_the_old_table(tmp_path, table, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    old = save_text(tmp_path / "t.csv", "old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(CohortError, match="No space left"):
        write_table(table, old)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old\n")


def test_settings_never_outlive_their_table(tmp_path, table):
    write_table(table, tmp_path / "t.csv")
    assert json.loads((tmp_path / "t.csv.settings.json").read_text())["unit"] == "mm"
    write_table(pd.DataFrame({"probability": [0.5]}), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv").attrs == {}
