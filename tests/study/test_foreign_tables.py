"""Tables from other programs, and the columns that a study passes over."""

import pytest

from sonomics import SonomicsError, train
from support.studies import feature_names, feature_table, with_parts


def remarks(table, **options):
    said = []
    train(table, "diagnosis", jobs=1, progress=lambda *call: said.append(call), **options)
    return " ".join(stage for stage, _, total in said if not total)


def test_numbers_that_are_no_predictors_are_named():
    table = feature_table(20).assign(GLCM_Contrast=0.5, age=50, diagnostics_Mask_VoxelNum=9)
    assert "name: GLCM_Contrast. " in remarks(table, covariates="Age")


def test_a_division_that_is_not_kept_is_pointed_out():
    table = with_parts(feature_table(30))
    assert "--folds 'part'" in remarks(table)
    assert not remarks(table, folds="part")


def test_a_status_and_a_unit_of_ones_own_are_ordinary_columns(tmp_path):
    table = feature_table(20).drop(columns="unit").rename(columns={"diagnosis": "Status"})
    table.assign(Unit=["ward", "clinic"] * 10).to_csv(tmp_path / "table.csv", index=False)
    study = train(tmp_path / "table.csv", "Status", covariates="Unit", jobs=1)
    assert study.metrics["positive"] == ["malignant"]
    assert study.model.file.unit is None
    assert study.model.predict(tmp_path / "table.csv")["probability"].notna().all()


def test_unknown_feature_names_are_the_stated_cause(tmp_path):
    table = feature_table(4).rename(columns={n: n.replace("_", " ") for n in feature_names(12)})
    table.to_csv(tmp_path / "table.csv")
    for source in (table, tmp_path / "table.csv"):
        with pytest.raises(SonomicsError, match="names like original_glcm_Contrast"):
            train(source, "diagnosis")
