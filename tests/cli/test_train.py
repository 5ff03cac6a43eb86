import io
import sys

import numpy as np
import pandas as pd
import pytest

import sonomics
from sonomics.cli import main
from support.cohorts import BOX, save, save_pairs, save_text
from support.studies import feature_table

TRAIN = "train cohort.csv --target diagnosis --covariate age --spacing 0.1 -o study"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twenty noise images, of which the malignant are darker; and one that is missing a lesion."""
    folder = tmp_path_factory.mktemp("cohort")
    generator = np.random.default_rng(0)
    rows = ["id,patient,image,mask,diagnosis,age", "empty,x,0.png,empty.png,benign,50"]
    for n in range(20):
        name, brightest = [("Benign", 250), ("malignant", 120)][n % 2]
        save(folder / f"{n}.png", generator.integers(brightest, size=BOX.shape, dtype=np.uint8))
        rows.append(f"c{n},p{n},{n}.png,mask.png,{name},{40 + n}")
    save(folder / "mask.png", BOX)
    save(folder / "empty.png", BOX * 0)
    save_text(folder / "cohort.csv", *rows)
    assert run_in(folder, TRAIN) == 0
    return folder


def run_in(folder, command):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "argv", ["sonomics", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
    return stop.value.code


def test_train_writes_the_four_files(folder):
    names = {path.name for path in (folder / "study").iterdir()}
    assert names > {"report.html", "model.sonomics", "predictions.csv", "metrics.json", "roc.svg"}
    assert sonomics.load_model(folder / "study").performance["lesions"] == 20


def test_an_image_a_cohort_and_a_table_score_alike(folder, capsys):
    def predicted(arguments, status):
        assert run_in(folder, f"predict study/model.sonomics {arguments}") == status
        return pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="id")

    sonomics.extract_cohort(folder / "cohort.csv", spacing=0.1, output=folder / "table.xlsx")
    model = sonomics.load_model(folder / "study")
    one = model.predict(folder / "1.png", folder / "mask.png", spacing=0.1, covariates={"age": 41})
    assert one["prediction"] == "malignant"
    image = predicted("1.png mask.png --spacing 0.1 --covariate age=41", 0)
    assert image["probability"].item() == pytest.approx(one["probability"])
    for arguments in ("cohort.csv --spacing 0.1", "table.xlsx"):
        rows = predicted(arguments, 1)
        assert rows.loc["c1", "probability"] == pytest.approx(one["probability"])
        assert rows.loc["empty", "status"] == "failed"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1.png mask.png --covariate age=41", "in pixels. Give the pixel size with --spacing"),
        ("1.png mask.png --spacing 0.1", "needs the covariate 'age'"),
        ("1.png mask.png --spacing 0.1 --covariate age=41 --covariate agee=4", "covariate 'agee'"),
        ("1.png", "Give its mask too"),
        ("cohort.csv -o cohort.csv", "is an input"),
        (". -o cohort.csv", "is an input"),
    ],
)
def test_predict_refuses_with_the_cause(folder, capsys, arguments, message):
    assert run_in(folder, f"predict study/model.sonomics {arguments}") != 0
    assert message in capsys.readouterr().err


def test_predict_joins_a_sheet_with_a_row_per_patient(folder, tmp_path):
    save_pairs(tmp_path / "scans", "p1_left", "p1_right")
    save_text(tmp_path / "ages.csv", "Patient,age", "p1,54")
    options = "--metadata ages.csv --patient-from {patient}_* --spacing 0.1 -j 1 -o new.csv"
    assert run_in(tmp_path, f"predict {folder / 'study'} scans {options}") == 0
    assert pd.read_csv(tmp_path / "new.csv")["patient"].tolist() == ["p1", "p1"]


def test_a_study_never_replaces_its_table(tmp_path):
    feature_table().to_csv(tmp_path / "predictions.csv")
    with pytest.raises(sonomics.CohortError, match="is an input"):
        sonomics.train(tmp_path / "predictions.csv", "diagnosis", output=tmp_path)


def test_a_table_with_other_bins_fails_by_name(folder):
    settings = save_text(folder / "bins.yaml", "extends: ultrasound", "bins: {count: 7}")
    table = sonomics.extract_cohort(folder / "cohort.csv", spacing=0.1, settings=settings)
    with pytest.raises(sonomics.StudyError, match=r"other settings: bins.count is 7, not 32\."):
        sonomics.predict(folder / "study", table)
