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


@pytest.mark.parametrize(
    "parts", [("train", "val", "Test"), ("train", "train", "validation"), (None, None, "test")]
)
def test_rows_set_aside_never_reach_the_model(parts):
    table = feature_table(45).assign(part=parts * 15)
    held = table.index % 3 == 2
    study = train(table, "diagnosis", jobs=1)
    assert study.predictions["id"].tolist() == table["id"][held].tolist()
    changed = table.copy()
    changed.loc[held, feature_names(12)] *= -3
    other = train(changed, "diagnosis", jobs=1)
    assert other.model.predict(table)["probability"].equals(
        study.model.predict(table)["probability"]
    )


def test_a_division_can_be_set_aside_and_two_need_a_choice():
    table = with_parts(feature_table(30))
    assert "--folds none" in remarks(table)
    assert len(train(table, "diagnosis", folds="none", jobs=1).predictions) == 30
    with pytest.raises(SonomicsError, match="part, second"):
        train(table.assign(second=table["part"]), "diagnosis")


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
