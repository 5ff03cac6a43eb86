import numpy as np
import pytest

from sonomics import CohortError, StudyError, train
from sonomics.study.dataset import assemble
from support.studies import feature_names, feature_table


def with_outcomes(values):
    return feature_table(len(values)).assign(diagnosis=values)


def test_spellings_fold_and_blanks_are_left_out():
    values = ["Benign", "benign ", "MALIGNANT", "", None, "n/a", " malignant", "Malignant"]
    data = assemble(with_outcomes(values), "Diagnosis")
    assert data.outcome.names == ("benign", "malignant")
    assert data.y.tolist() == [0, 0, 1, 1, 1]
    assert [each.reason for each in data.excluded] == ["no outcome"] * 3


@pytest.mark.parametrize("positive", [None, "malignant"])
@pytest.mark.parametrize("times", [1, 2])
def test_a_misspelt_outcome_fails_by_name(positive, times):
    table = with_outcomes(["benign", "malignant"] * 5 + ["malignnat"] * times)
    with pytest.raises(StudyError, match="'malignnat' in only"):
        assemble(table, "diagnosis", positive=positive)


@pytest.mark.parametrize("word", ["none", "-"])
def test_a_word_for_missing_can_be_named_as_a_class(word):
    table = with_outcomes([word, "present"] * 2)
    with pytest.raises(StudyError, match=f"--negative '{word}'"):
        assemble(table, "diagnosis")
    assert assemble(table, "diagnosis", negative=word).y.tolist() == [0, 1, 0, 1]


def test_positive_merges_categories_of_numbers_and_text():
    table = with_outcomes([2, 3, "4A", "4b", 5.0, "5", 2.0, "3", "4a", "4b"])
    assert assemble(table, "diagnosis").outcome.names == ("2", "3", "4a", "4b", "5")
    with pytest.raises(StudyError, match=r"9 values.*--positive 7,8"):
        assemble(with_outcomes([*range(9)] * 2), "diagnosis")
    for positive in ("4a, 4B,5", ["4a", "4b", 5]):
        data = assemble(table, "diagnosis", positive=positive)
        assert data.outcome.names == ("2, 3", "4a, 4b, 5")
        assert data.y.tolist() == [0, 0, 1, 1, 1, 1, 0, 0, 1, 1]
    data = assemble(table, "diagnosis", positive=5, negative="2")
    assert (data.y.tolist(), len(data.excluded)) == ([0, 1, 1, 0], 6)


@pytest.mark.parametrize(
    ("values", "positive"),
    [([0, 1, 1, 1], "1"), ([True, True, False], "true"), (["cyst", "solid", "solid"], "cyst")],
)
def test_the_positive_class_is_the_usual_one_or_else_the_rarer(values, positive):
    assert assemble(with_outcomes(values), "diagnosis").outcome.positive == (positive,)


def test_failed_rows_are_listed_and_give_no_class():
    table = with_outcomes(["benign", "malignant", "normal"])
    table = table.assign(status=["ok", "ok", "failed"], cause=[None, None, "No mask."])
    assert assemble(table, "diagnosis").excluded == [("lesion-0002", "not measured", "No mask.")]


def test_only_features_and_named_covariates_are_predictors():
    table = feature_table(4).assign(
        Label=[1, 1, 0, 0],
        image=["malignant/a.png", "malignant/b.png", "c.png", "d.png"],
        diagnostics_Mask_VoxelNum=[9, 9, 1, 1],
        age=["54", "n/a", 61, 70.5],
        sex=["F", "f ", "M", None],
    )
    assert assemble(table, "Label").predictors == feature_names(12)
    data = assemble(table, "diagnosis", covariates=["Age", "sex"])
    assert data.predictors[12:] == ["age", "sex = f", "sex = m"]
    expected = [[54, 1, 0], [np.nan, 1, 0], [61, 0, 1], [70.5, np.nan, np.nan]]
    np.testing.assert_array_equal(data.X[:, 12:], expected)


@pytest.mark.parametrize(
    ("covariate", "message"),
    [("age", "lesion-0002: 'age' is '>80'"), ("patient", "own columns"), ("diagnosis", "outcome")],
)
def test_a_bad_covariate_fails_by_name(covariate, message):
    table = feature_table(4).assign(age=[54, 60, ">80", 70])
    with pytest.raises(StudyError, match=message):
        assemble(table, "diagnosis", covariates=[covariate])


def test_identical_images_share_a_group_and_contradictions_are_left_out():
    table = feature_table(8).assign(image_digest=list("aabcbdce"), mask_digest=list("mmmmmmnm"))
    data = assemble(table, "diagnosis")
    assert [each.id for each in data.excluded] == ["lesion-0002", "lesion-0004"]
    assert data.duplicates == [["lesion-0000", "lesion-0001"], ["lesion-0003", "lesion-0006"]]
    assert data.groups.tolist() == [0, 0, 1, 2, 1, 3]


def test_without_digests_equal_features_reveal_a_duplicate():
    table = feature_table(6)
    table.loc[1, feature_names(12)] = table.loc[0, feature_names(12)]
    assert assemble(table, "diagnosis").duplicates == [["lesion-0000", "lesion-0001"]]


def test_unnamed_patients_stop_the_study():
    with pytest.raises(CohortError, match="--patient-from"):
        assemble(feature_table().drop(columns="patient"), "diagnosis")


def test_millimetres_and_pixels_do_not_mix():
    with pytest.raises(StudyError, match="20 rows in mm and 20 rows in px"):
        assemble(feature_table().assign(unit=["mm", "px"] * 20), "diagnosis")


def test_too_few_patients_fail_with_the_counts():
    with pytest.raises(StudyError, match="57 with 'benign' and 3 with 'malignant'"):
        train(feature_table(60, positives=3, views=2), "diagnosis")
