import numpy as np
import openpyxl
import pandas as pd
import pytest
import SimpleITK as sitk

import sonomics
from sonomics.cohort.tables import read_table
from support.cohorts import (
    AREA,
    BOX,
    MEAN,
    RAMP,
    SMALL_BOX,
    TWO_LABELS,
    save,
    save_dicom,
    save_pairs,
    save_series,
    save_text,
)


def extract(cohort, **options):
    return sonomics.extract_cohort(cohort, **{"progress": False} | options)


def test_one_image_from_arrays():
    values = sonomics.extract(RAMP, BOX, spacing=0.1)
    assert (values[MEAN], values[AREA]) == (98.5, pytest.approx(2))


def test_the_table_keeps_ids_and_the_users_columns(tmp_path):
    save_pairs(tmp_path, "a", "b", "c", "d")
    ids = ["007", "7", "NA", "1E5"]
    lines = [f"{id_},{x}.png,{x}_mask.png,01,alive" for id_, x in zip(ids, "abcd", strict=True)]
    manifest = save_text(tmp_path / "m.csv", "id,image,mask,Patient,status", *lines)
    table = extract(manifest, output=tmp_path / "out/t.csv")
    assert " ".join(table.columns[:12]) == (
        "id patient image mask region user.status status cause unit notes image_digest mask_digest"
    )
    assert (table["id"].tolist(), set(table["patient"])) == (ids, {"01"})
    assert table[MEAN].tolist() == [98.5, 99.5, 100.5, 101.5]
    assert (table["image_digest"].nunique(), table["mask_digest"].nunique()) == (4, 1)
    pd.testing.assert_frame_equal(read := read_table(tmp_path / "out/t.csv"), table)
    assert read.attrs == table.attrs
    assert table.attrs["sonomics"]["version"] == sonomics.__version__


def test_missing_files_are_all_listed_before_the_work(tmp_path):
    save_pairs(tmp_path, "a", "b")
    lines = ["a.png,a_mask.png", "x.png,a_mask.png", "b.png,b_mask.png", "b.png,y.png"]
    calls = []
    manifest = save_text(tmp_path / "m.csv", "image,mask", *lines)
    table = extract(manifest, progress=lambda *call: calls.append(call))
    assert "row 3: the image x.png" in calls[0][0]
    assert "row 5: the mask y.png" in calls[0][0]
    assert calls[-2] == ("Extracting", 2, 2)
    assert table["status"].tolist() == ["ok", "failed", "ok", "failed"]


def test_each_outline_is_a_row_unless_the_largest_is_asked_for(tmp_path):
    save_pairs(tmp_path, "a", "b")
    save(tmp_path / "a_mask.png", TWO_LABELS)
    save(tmp_path / "b_mask.png", SMALL_BOX)
    save(tmp_path / "b_mask_1.png", BOX)
    areas = extract(tmp_path).set_index("id")[AREA].to_dict()
    assert areas == {"a:1": 200, "a:2": 50, "b_mask": 50, "b_mask_1": 200}
    areas = extract(tmp_path, largest=True).set_index("id")[AREA].to_dict()
    assert areas == {"a": 200, "b_mask_1": 200}


def test_label_is_a_mask_value_only_under_a_pyradiomics_file(tmp_path):
    save(save_pairs(tmp_path, "a") / "a_mask.png", TWO_LABELS)
    manifest = save_text(tmp_path / "m.csv", "Image,Mask,Label", "a.png,a_mask.png,2")
    assert extract(manifest)["Label"].tolist() == [2, 2]
    parameters = save_text(tmp_path / "p.yaml", "setting: {}", "featureClass: {firstorder: }")
    assert extract(manifest, settings=parameters)[MEAN].tolist() == [40 + 2 * 32 + 9.5]
    save_text(manifest, "Image,Mask,Label", "a.png,a_mask.png,0")
    with pytest.raises(sonomics.CohortError, match="row 2, column 'Label'"):
        extract(manifest, settings=parameters)


def test_outcomes_pass_through_as_typed(tmp_path):
    save_pairs(tmp_path, "a")
    typed = ["Benign", "benign ", "MALIGNANT", "", "malignnat"]
    lines = [f"{at},a.png,a_mask.png,{cell}" for at, cell in enumerate(typed)]
    table = extract(save_text(tmp_path / "m.csv", "id,image,mask,Label", *lines))
    assert table["Label"].fillna("").tolist() == [cell.strip() for cell in typed]


def test_millimetres_and_pixels_never_share_a_column(tmp_path):
    save_pairs(tmp_path, "a", "b")
    lines = ["image,mask,spacing", "a.png,a_mask.png,0.1", "b.png,b_mask.png,"]
    table = extract(save_text(tmp_path / "m.csv", *lines))
    assert (table["unit"].tolist(), table.attrs["sonomics"]["unit"]) == (["mm", "px"], "mm")
    assert table[AREA].tolist() == pytest.approx([2, float("nan")], nan_ok=True)
    assert table["original_firstorder_TotalEnergy"].isna().tolist() == [False, True]
    assert table[MEAN].tolist() == [98.5, 99.5]
    assert "no pixel size" in table["notes"][1]


def test_dicom_patients_get_running_numbers(tmp_path):
    for name, patient in zip("abc", ["MRN-9041", "MRN-1277", "MRN-9041"], strict=True):
        save_dicom(tmp_path / f"{name}.dcm", RAMP, patient)
        save(tmp_path / f"{name}_mask.png", BOX)
    table = extract(tmp_path, output=tmp_path / "t.json")
    assert table["patient"].tolist() == ["dicom-1", "dicom-2", "dicom-1"]
    written = (tmp_path / "t.json").read_text(encoding="utf-8")
    assert "MRN" not in written
    assert "Hidden" not in written


def test_a_cohort_has_one_preset(tmp_path):
    save_dicom(save_pairs(tmp_path, "a", "b") / "c.dcm", RAMP, "1", modality="CT")
    save(tmp_path / "c_mask.png", BOX)
    table = extract(tmp_path)
    assert table["status"].tolist() == ["ok", "ok", "failed"]
    assert "the cohort's is ultrasound" in table["cause"][2]
    assert set(extract(tmp_path, settings="ultrasound")["status"]) == {"ok"}


def test_an_output_never_replaces_its_manifest(tmp_path):
    manifest = save_text(save_pairs(tmp_path, "a") / "m.csv", "image,mask", "a.png,a_mask.png")
    with pytest.raises(sonomics.CohortError, match="is an input"):
        extract(manifest, output=manifest)


def test_an_output_never_replaces_the_settings(tmp_path):
    settings = save_text(tmp_path / "s.json", '{"features": ["firstorder"]}')
    with pytest.raises(sonomics.CohortError, match="is an input"):
        sonomics.extract_cohort(tmp_path, settings=settings, output=settings)


def test_an_output_never_replaces_an_outline(tmp_path):
    save(tmp_path / "a.png", RAMP)
    outline = save_text(tmp_path / "a.json", '{"shapes": []}')
    with pytest.raises(sonomics.CohortError, match="is an input"):
        extract(tmp_path, output=outline)


def test_the_workbook_has_four_sheets_with_frozen_headers(tmp_path):
    save(save_pairs(tmp_path, "a", "b") / "b_mask.png", BOX * 0)
    table = extract(tmp_path, spacing=0.1, output=tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["features", "failures", "dictionary", "settings"]
    assert {sheet.freeze_panes for sheet in book} == {"B2"}
    rows = {sheet.title: {row[0]: row for row in sheet.values} for sheet in book}
    assert list(rows["failures"]) == ["id", "b"]
    assert "empty" in rows["failures"]["b"][-1]
    assert list(rows["dictionary"])[1:] == [name for name in table if name.startswith("original")]
    assert "mm²" in rows["dictionary"][AREA]
    assert rows["settings"]["settings.name"][1] == '"ultrasound"'
    assert read_table(tmp_path / "t.xlsx").attrs == table.attrs


def test_too_many_columns_for_excel_are_said_before_the_run(tmp_path):
    images = [{"log": {"sigma": 1 + step / 100}} for step in range(180)]
    stages = []
    with pytest.raises(sonomics.CohortError, match="do not fit in Excel"):
        extract(
            save_pairs(tmp_path, "a"),
            settings={"images": images},
            output=tmp_path / "t.xlsx",
            progress=lambda stage, *_: stages.append(stage),
        )
    assert "Extracting" not in stages


def test_a_series_is_an_image_of_a_manifest(tmp_path):
    save_series(tmp_path / "ct", "MRN-9041")
    sitk.WriteImage(sitk.GetImageFromArray(np.stack([BOX] * 3)), str(tmp_path / "m.nrrd"))
    table = extract(save_text(tmp_path / "m.csv", "image,mask", "ct\\,m.nrrd"), settings="generic")
    assert table.loc[0, ["id", "patient", MEAN]].tolist() == ["ct", "dicom-1", 98.5]


def test_every_ddti_image_ends_as_a_row_or_a_named_cause(reference):
    table = extract(reference / "data/ddti/raw", settings={"features": ["firstorder"]})
    assert table["image"].nunique() == 480
    assert table[MEAN].notna().tolist() == table["cause"].isna().tolist()
    assert all(".xml" in cause or ".jpg" in cause for cause in table["cause"].dropna())
    assert not any("fault in Sonomics" in cause for cause in table["cause"].dropna())
