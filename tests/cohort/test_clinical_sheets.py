"""Sheets that were laid out for people, or that a spreadsheet program has been at."""

import openpyxl
import pandas as pd
import pytest

from sonomics import CohortError
from sonomics.cohort import CohortOptions
from sonomics.cohort.patients import patients_of
from sonomics.cohort.reading import read_cohort
from sonomics.cohort.sheets import read_sheet
from sonomics.cohort.tables import read_table, write_table
from support.cohorts import save_pairs, save_text


def save_merged(path, rows, merges):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for merge in merges.split():
        workbook.active.merge_cells(merge)
    workbook.save(path)
    return path


BODY = [["a", "P1", 5, 3, "benign"], ["b", None, 6, 4, None]]
HEADER = ["image", "patient", "width", "height", "result"]


@pytest.mark.parametrize(
    ("top", "merges"),
    [
        ([["Thyroid study"], HEADER], "A1:E1"),
        ([["Case", None, "Size", None, "Pathology"], HEADER], "A1:B1 C1:D1"),
        (
            [["image", "patient", "Size", None, "result"], [None, None, "width", "height"]],
            "A1:A2 B1:B2 C1:D1 E1:E2",
        ),
    ],
)
def test_merged_cells_read_as_they_look(tmp_path, top, merges):
    sheet = read_sheet(save_merged(tmp_path / "a.xlsx", top + BODY, f"{merges} B3:B4 E3:E4"))
    cells = [["a", "b"], ["P1", "P1"], ["5", "6"], ["3", "4"], ["benign", "benign"]]
    assert sheet.columns == dict(zip(HEADER, cells, strict=True))


def results(folder, names, *lines):
    scans = save_pairs(folder / "scans", *names)
    entries = read_cohort(
        scans, CohortOptions(metadata=save_text(folder / "a.csv", *lines))
    ).entries
    return {entry.id: entry.fields["result"] for entry in entries}


@pytest.mark.parametrize("spelling", ["{}", "{}.0"])
def test_ids_that_became_numbers_still_join(tmp_path, spelling):
    rows = (f"{spelling.format(12)},b", f"{spelling.format(7)},a")
    assert results(tmp_path, ["007", "012"], "id,result", *rows) == {"007": "a", "012": "b"}


def test_a_number_is_not_guessed_to_be_another_id(tmp_path):
    assert results(tmp_path / "1", ["007", "07", "8"], "id,result", "7,a", "8,b")["007"] is None
    assert results(tmp_path / "2", ["007", "008"], "id,result", "7,a", "008,b")["007"] is None


def test_rounded_ids_are_refused(tmp_path):
    with pytest.raises(CohortError, match=r"row 2, column 'patient'.*rounded"):
        results(tmp_path, ["a"], "id,patient,result", "a,1.23457E+11,x")


def test_a_sheet_without_a_header_is_refused(tmp_path):
    with pytest.raises(CohortError, match="first row that names"):
        results(tmp_path, ["1", "2"], "1.png,0", "2.png,1")


def test_a_patient_is_one_as_a_float_too():
    table = pd.DataFrame({"patient": ["7", "7.0", "007", "7.1"]})
    assert patients_of(table).tolist() == ["7", "7", "7", "7.1"]


def test_a_sheet_that_continues_the_table_is_pointed_out(tmp_path):
    with pd.ExcelWriter(save_pairs(tmp_path, "a", "b") / "m.xlsx") as writer:
        for year, name in (("2023", "a"), ("2024", "b")):
            rows = pd.DataFrame({"image": [f"{name}.png"], "mask": [f"{name}_mask.png"]})
            rows.to_excel(writer, sheet_name=year, index=False)
        pd.DataFrame({"image": ["key"], "n": [1]}).to_excel(writer, sheet_name="key", index=False)
    (remark,) = read_cohort(tmp_path / "m.xlsx", CohortOptions()).remarks
    assert "'2024' has the same columns" in remark


def test_a_pivot_table_in_front_does_not_hide_the_features(tmp_path):
    table = pd.DataFrame({"id": ["a"], "original_firstorder_Mean": [1.5]})
    table.attrs["sonomics"] = {"format": 1}
    write_table(table, tmp_path / "t.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "t.xlsx")
    workbook.create_sheet("Sheet1", 0).append(["Row Labels", "Count of id"])
    workbook.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx")["original_firstorder_Mean"].tolist() == [1.5]
