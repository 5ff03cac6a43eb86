import re

from sonomics import train
from support.studies import feature_table


def test_the_report_is_self_contained_and_users_text_stays_text():
    table = feature_table(signal=3).assign(source="simulated")
    table["<u>outcome"] = table["diagnosis"].map({"benign": "_$^ 良性", "malignant": "<script>"})
    table.loc[0, ["id", "<u>outcome"]] = ["<img src=x>", ""]
    study = train(table, "<u>outcome", positive="<script>")
    page = study.report()

    assert not re.search(r"<(script|img|u\b|link)|href=\"(?!#)|url\((?!#)", page)
    assert "&lt;img src=x&gt;" in page
    assert page.count("<svg") == 5
    assert f"AUC of {study.auc:.2f}" in page
    assert "majority baseline 51%" in page
    assert "original_firstorder_Mean" in page
    assert "Simulated data" in page
    assert study.metrics["simulated"]
    assert study.model.file.simulated


def test_a_classifier_at_chance_says_so():
    page = train(feature_table(20, signal=0, positives=5), "diagnosis").report()
    assert "does not show that it beats chance" in page
    assert "Simulated data" not in page
