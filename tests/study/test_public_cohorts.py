import numpy as np
import pytest

from sonomics import extract_cohort, train


@pytest.fixture(scope="module")
def breast(reference):
    return extract_cohort(reference / "data/breast_usg")


def test_breast_benign_against_malignant(breast):
    study = train(breast, "Classification")
    assert [each["lesions"] for each in study.metrics["classes"]] == [154, 98]
    assert study.auc >= 0.80


def test_breast_with_shuffled_labels_is_at_chance(breast):
    rows = breast.dropna(subset="Classification")
    labels = rows["Classification"].to_numpy()
    scores = [
        train(rows.assign(shuffled=np.random.default_rng(seed).permutation(labels)), "shuffled").auc
        for seed in range(5)
    ]
    assert 0.44 <= np.mean(scores) <= 0.56


def test_ddti_from_its_files_to_a_report(reference, tmp_path):
    folder = reference / "data/ddti/raw"
    metrics = train(folder, "tirads", positive="4a,4b,4c,5", largest=True, output=tmp_path).metrics
    assert [each["lesions"] for each in metrics["classes"]] == [60, 281]
    assert metrics["patients"] == 291
    assert metrics["auc_interval"][0] > 0.5
    assert "127_1" in (tmp_path / "report.html").read_text(encoding="utf-8")
