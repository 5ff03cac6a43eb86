"""Test cohorts, sites, own folds, several classes, and results by patient."""

import json

import numpy as np
import pandas as pd
import pydicom
import pytest
from sklearn.metrics import roc_auc_score

from sonomics import SettingsError, StudyError, extract_cohort, train
from support.cohorts import BOX, save, save_text
from support.studies import feature_names, feature_table, with_parts

FEATURES = feature_names(12)


@pytest.fixture
def table():
    table = with_parts(feature_table(60, views=2))
    return table.assign(site=np.tile(np.repeat(["A", "B", "C", "A"], 2), 15))


def parts(table):
    return (table[table["part"] == name].copy() for name in ("train", "test"))


def test_a_test_cohort_scores_the_saved_model_and_changes_nothing_in_it(table):
    training, test = parts(table)
    study = train(training, "diagnosis", test=test)
    scores = study.model.predict(test)["probability"]
    assert study.auc == pytest.approx(roc_auc_score(test["diagnosis"] == "malignant", scores))
    assert study.predictions["id"].tolist() == test["id"].tolist()
    assert (study.metrics["training_lesions"], study.metrics["lesions"]) == (80, 40)
    assert train(table, "diagnosis", folds="part").auc == study.auc

    test[FEATURES] *= -9
    test["diagnosis"] = test["diagnosis"].to_numpy()[::-1]
    one, other = study.model.file, train(training, "diagnosis", test=test).model.file
    assert other.model_copy(update={"performance": one.performance}) == one


def test_an_image_in_both_cohorts_keeps_its_patient_from_training(table):
    training, test = parts(table)
    test.loc[0, FEATURES] = training.loc[2, FEATURES]
    training["image_digest"] = training["id"]  # and the test cohort has lost its own
    metrics = train(training, "diagnosis", test=test).metrics
    assert (metrics["withheld"], metrics["training_lesions"]) == (
        ["lesion-0002", "lesion-0003"],
        78,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.replace("person-0000", "PERSON-0001"), "both cohorts: person-0001"),
        (lambda t: t.drop(columns=FEATURES[3]), f"test cohort lacks.*{FEATURES[3]}"),
        (lambda t: t.drop(columns="diagnosis"), "--target, in the test cohort"),
        (lambda t: t.assign(unit="px"), "80 rows in mm and 40 rows in px"),
        (lambda t: t.assign(diagnosis="benign"), "No usable test row has the outcome 'malignant'"),
    ],
)
def test_an_unfit_test_cohort_fails_by_name(table, change, message):
    training, test = parts(table)
    with pytest.raises(StudyError, match=message):
        train(training, "diagnosis", test=change(test))


@pytest.mark.parametrize("how", [{"folds": "site"}, {"site": "Site", "leave_one_site_out": True}])
def test_a_patient_seen_at_two_sites_is_never_on_both_sides(table, how):
    table.loc[0, "site"] = "b "
    study = train(table, "diagnosis", **how)
    for fold in study._results.folds:
        trained, tested = (table.iloc[rows] for rows in fold.split[:2])
        assert not set(trained["patient"]) & set(tested["patient"])
    assert [each["lesions"] for each in study.metrics["by_fold"]] == [59, 31, 30]
    assert study.metrics["withheld"] == ["lesion-0000", "lesion-0001"]
    assert study.predictions["fold_1"].tolist() == table["site"].str.lower().str.strip().tolist()
    assert study.auc == pytest.approx(np.mean([each["auc"] for each in study.metrics["by_fold"]]))


def test_blank_folds_and_two_validations_are_refused(table):
    with pytest.raises(StudyError, match="blank for lesion-0004"):
        train(table.assign(site=table["site"].mask(table.index == 4)), "diagnosis", folds="site")
    with pytest.raises(SettingsError, match="only one of"):
        train(table, "diagnosis", folds="site", test=table)


def test_a_site_with_one_class_is_reported_as_confounded(table):
    table.loc[:9, "site"] = "D"
    metrics = train(table, "diagnosis", site="site", leave_one_site_out=True).metrics
    assert metrics["confounded_sites"] == ["d"]
    assert metrics["by_fold"][-1]["auc"] is None


def test_harmonising_by_site(table):
    options, first = {"recipe": "combat", "site": "site"}, table.assign(site="A")
    second = table.assign(site="B", id=table["id"] + "b", **(table[FEATURES] + 5))
    table = pd.concat([first, second], ignore_index=True)
    study = train(table, "diagnosis", folds="part", **options)
    together = study.model.predict(table)
    at_a, at_b = together["probability"].to_numpy().reshape(2, -1)
    assert at_a == pytest.approx(at_b, abs=0.1)  # empirical Bayes leaves a little of the shift
    alone = study.model.predict(table.iloc[[2]])
    assert alone["probability"].item() == pytest.approx(together["probability"][2])
    assert together["unusual"].mean() < 0.1
    for site in ("C", None):
        with pytest.raises(StudyError, match=r"'site' is '.?', and the model knows only a, b"):
            study.model.predict(table.assign(site=site))
    apart = table.assign(patient=table["patient"] + table["site"])
    with pytest.raises(StudyError, match="cannot harmonise the site 'a'"):
        train(apart, "diagnosis", leave_one_site_out=True, **options)


def test_a_patient_counts_by_the_most_suspicious_lesion():
    table = with_parts(feature_table(90, signal=1))
    table["patient"] = table["part"] + (table.index % 63).astype(str)
    study = train(table, "diagnosis", folds="part")
    rows = study.predictions.assign(call=lambda rows: rows["prediction"] == "malignant")
    people = rows.groupby("patient")[["positive", "probability", "call"]].max()
    found = study.metrics["by_patient"]
    assert found["auc"] == pytest.approx(roc_auc_score(people["positive"], people["probability"]))
    assert found["sensitivity"] == pytest.approx(people["call"][people["positive"] == 1].mean())


def test_three_classes():
    table = with_parts(feature_table(120, signal=3))
    table.loc[100:, "diagnosis"] = "Cyst"
    table.loc[100:, FEATURES[1]] += 3
    study = train(table, "diagnosis", folds="part")
    rows, metrics = study.predictions, study.metrics
    scores = rows.filter(like="probability_of_")
    assert study.auc == pytest.approx(roc_auc_score(rows["outcome"], scores, multi_class="ovr"))
    assert (
        metrics["confusion_matrix"]
        == pd.crosstab(rows["outcome"], rows["prediction"]).values.tolist()
    )
    assert metrics["accuracy"] == pytest.approx(np.mean(rows["outcome"] == rows["prediction"]))
    assert min(each["sensitivity"] for each in metrics["classes"]) > 0.6
    again = study.model.predict(table[table["part"] == "test"])
    assert again["prediction"].tolist() == rows["prediction"].tolist()
    assert again.filter(like="probability_of_").to_numpy() == pytest.approx(scores.to_numpy())
    with pytest.raises(StudyError, match="sensitivity needs two classes"):
        train(table, "diagnosis", sensitivity=0.9)


def test_another_readers_table_decides_what_is_stable(table):
    second = table.sample(60, random_state=0)
    second[FEATURES[1]] = second[FEATURES[2]]
    study = train(table, "diagnosis", recipe="stable", readers=second, folds="part")
    assert set(FEATURES) - set(study.importance["predictor"]) == {FEATURES[1]}
    with pytest.raises(SettingsError, match="needs other outlines"):
        train(table, "diagnosis", recipe="stable")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("cohort"), np.random.default_rng(0)
    save(folder / "mask.png", BOX)
    rows = ["image,mask,patient,diagnosis,part"]
    for n in range(24):
        name, brightest = [("benign", 250), ("malignant", 120)][n % 2]
        save(folder / f"{n}.png", generator.integers(brightest, size=BOX.shape, dtype=np.uint8))
        rows.append(f"{n}.png,mask.png,p{n},{name},{'test' if n < 4 else 'train'}")
    return save_text(folder / "cohort.csv", *rows)


def test_without_readers_the_outlines_are_perturbed(cohort):
    study = train(cohort, "diagnosis", recipe="stable", folds="part", jobs=1)
    stability = study._final.pipeline[0]
    iccs = dict(zip(study.model.file.features, stability.icc_, strict=True))
    # The outlines were all alike, so whatever their shapes now differ by is the perturbation.
    assert iccs["original_shape2D_Perimeter"] < 0.5 < 0.95 < iccs["original_firstorder_Mean"] < 1


def test_one_lesions_prediction_is_plain_data(cohort):
    study = train(cohort, "diagnosis", folds="part", jobs=1)
    said = study.model.predict(cohort.with_name("5.png"), cohort.with_name("mask.png"))
    assert json.loads(json.dumps(said, allow_nan=False)) == said
    assert (said["prediction"], said["performance"]["auc"]) == ("malignant", study.auc)
    assert said["drivers"][0]["effect"] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "diagnsis"}, "Did you mean 'diagnosis'"),
        ({"target": "diagnosis", "positive": "malign"}, "Did you mean 'malignant'"),
        ({"target": "diagnosis", "covariates": "age"}, "no column 'age'"),
    ],
)
def test_a_typing_error_is_caught_before_extraction(cohort, options, message):
    stages = []
    with pytest.raises(StudyError, match=message):
        train(cohort, progress=lambda *said: stages.append(said), **options)
    assert not stages


def test_dicom_patients_are_matched_across_cohorts_by_their_headers(tmp_path):
    generator = np.random.default_rng(0)
    save(tmp_path / "mask.png", BOX)

    def manifest(name, people):
        rows = ["image,mask,diagnosis"]
        for person in people:
            scan = pydicom.Dataset()
            pixels = generator.integers(250, size=BOX.shape, dtype=np.uint8)
            scan.set_pixel_data(pixels, "MONOCHROME2", 8)
            scan.SOPClassUID = pydicom.uid.UltrasoundImageStorage
            scan.Modality, scan.PatientID = "US", f"person{person}"
            scan.save_as(tmp_path / f"{name}{person}.dcm", enforce_file_format=True)
            rows.append(f"{name}{person}.dcm,mask.png,{person % 2}")
        return save_text(tmp_path / f"{name}.csv", *rows)

    training = manifest("training", range(10))
    with pytest.raises(StudyError, match=r"1 patients are named in both cohorts: dicom-4\."):
        train(training, "diagnosis", test=manifest("shared", [20, 3]), jobs=1)
    others = manifest("others", [20, 21])
    assert train(training, "diagnosis", test=others, jobs=1).metrics["training_lesions"] == 10
    with pytest.raises(StudyError, match="named in both"):  # a table has lost the headers
        train(extract_cohort(training, jobs=1), "diagnosis", test=others, jobs=1)
