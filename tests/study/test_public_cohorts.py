import numpy as np
import pytest

from sonomics import extract_cohort, train


@pytest.fixture(scope="module")
def breast(reference):
    return extract_cohort(reference / "data/breast_usg")


def test_breast_benign_against_malignant(breast):
    study = train(breast, "Classification")
    assert [each["lesions"] for each in study.metrics["classes"]] == [154, 98]
    assert study.auc >= 0.85


def test_breast_with_shuffled_labels_is_at_chance(breast):
    rows = breast.dropna(subset="Classification")
    labels = rows["Classification"].to_numpy()
    folds = rows.assign(fold=np.arange(len(rows)) % 5)
    shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(5))
    scores = [train(folds.assign(fake=each), "fake", folds="fold").auc for each in shuffles]
    assert 0.44 <= np.mean(scores) <= 0.56


def test_ddti_from_its_files_to_a_report(reference, tmp_path):
    folder = reference / "data/ddti/raw"
    metrics = train(folder, "tirads", positive="4a,4b,4c,5", largest=True, output=tmp_path).metrics
    assert [each["lesions"] for each in metrics["classes"]] == [60, 281]
    assert metrics["patients"] == 291
    assert metrics["auc_interval"][0] > 0.5
    assert "127_1" in (tmp_path / "report.html").read_text(encoding="utf-8")
