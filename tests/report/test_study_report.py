import html
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from sonomics import train
from sonomics.errors import StudyError
from sonomics.features import families
from sonomics.report import checklists
from sonomics.report.wording import in_plain_words
from sonomics.study.evidence.permutation import shuffle_outcomes
from support.studies import feature_table

AREA, SPIKES = "original_shape2D_PixelSurface", "original_outline_Spiculation"
GRADES = ["2", "3", "4a", "4b", "4c", "5"]


def cohort(patients=60, *, signal=2.0, spikes=0.0, views=1):
    """In no order, with a size, a radiologist's grade, three sites and four folds."""
    table = feature_table(patients, signal=signal, views=views)
    generator = np.random.default_rng(1)
    number = generator.permutation(patients).repeat(views)
    y, rows = (table["diagnosis"] == "malignant").to_numpy(), len(table)
    rank = np.clip(np.rint(generator.normal(1.5 + 2 * y, 1.2)), 0, 5).astype(int)
    table = table.assign(
        id=[f"case{each}-{row % views}" for row, each in enumerate(number)],
        rank=rank,
        grade=np.array(GRADES)[rank],
        hospital=np.array(["north", "south", "west"])[number % 3],
        part=number % 4,
        **{
            AREA: np.exp(generator.normal(5 + y)),
            SPIKES: generator.normal(size=rows) + spikes * y,
        },
    )
    return table.iloc[np.argsort(number, kind="stable")].reset_index(drop=True)


def text_of(page):
    body = re.sub(r"<(style|svg).*?</\1>", "", page, flags=re.S)
    inline = re.sub(r"</?(a|b|strong|code)\b.*?>", "", body)
    return " ".join(html.unescape(re.sub(r"<.*?>", " ", inline)).split())


def fold_mean_auc(study, values):
    rows = study.predictions.assign(value=lambda each: each["id"].map(values)).dropna()
    folds = [part for name in rows.filter(like="fold_") for _, part in rows.groupby(name)]
    return np.mean([roc_auc_score(part["positive"], part["value"]) for part in folds])


def test_the_report_is_self_contained_and_users_text_stays_text(tmp_path):
    table = feature_table(signal=3).assign(source="simulated")
    table["<u>outcome"] = table["diagnosis"].map({"benign": "_$^ 良性", "malignant": "<script>"})
    table["<link>"] = table["site"] = ["<img>", "<u>"] * 20
    table.loc[0, ["id", "<u>outcome"]] = ["<img src=x>", ""]
    study = train(table, "<u>outcome", positive="<script>", baselines="<link>", output=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")

    assert not re.search(r"<(script|img|u\b|link)|href=\"(?!#)|url\((?!#)", page)
    assert "&lt;img src=x&gt;" in page
    assert f"AUC of {study.auc:.2f}" in page
    assert "majority baseline 51%" in page
    assert "original_firstorder_Mean" in page
    assert "Simulated data" in page
    assert study.metrics["simulated"]
    assert study.model.file.simulated
    drawn = {path.stem: path.read_text(encoding="utf-8") for path in tmp_path.glob("*.svg")}
    assert len(drawn) == page.count("<svg") == 5
    assert all(svg in page for svg in drawn.values())
    assert "_$^ 良性" in ElementTree.fromstring(drawn["probabilities"]).itertext()


def test_a_classifier_at_chance_says_so():
    page = train(feature_table(20, signal=0, positives=5), "diagnosis").report()
    assert "does not show that it beats chance" in page
    assert "Simulated data" not in page


def test_the_figures_match_scikit_learn_on_the_predictions():
    table = cohort()
    table.loc[:2, "grade"] = None
    study = train(table, "diagnosis", baselines="Grade")
    metrics, by_id = study.metrics, table.set_index("id")

    assert metrics["size_alone"]["auc"] == pytest.approx(fold_mean_auc(study, by_id[AREA]))
    assert metrics["size_alone"]["classifier_auc"] == pytest.approx(study.auc)
    graded = metrics["baselines"]["grade"]
    assert graded["lesions"] == 57
    assert graded["auc"] == pytest.approx(fold_mean_auc(study, by_id["rank"].iloc[3:]))
    assert graded["difference"] == pytest.approx(graded["classifier_auc"] - graded["auc"])
    scores = study.predictions.filter(regex=r"probability_\d").to_numpy().ravel()
    y = study.predictions["positive"].repeat(5)
    assert metrics["average_precision"] == pytest.approx(average_precision_score(y, scores))
    assert metrics["brier"] == pytest.approx(brier_score_loss(y, scores))
    text = text_of(study.report())
    assert "2 < 3 < 4a < 4b < 4c < 5" in text
    assert "in the 57 lesions that have a value" in text


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("mode", "sentence"),
    [
        ("repeated", "stratified 5-fold cross-validation, repeated 5 times"),
        ("test", "fitted to 80 lesions and tested once, unchanged, on 40 lesions"),
        ("sites", "Each of 3 sites was held out in turn"),
        ("folds", "Each of 4 folds, which the authors assigned"),
    ],
)
def test_every_validation_is_reported_as_what_it_is(mode, sentence, classes, tmp_path):
    table = cohort(views=2)
    if classes == 3:
        table.loc[table["patient"].str[-1] < "3", "diagnosis"] = "cyst"
    options = {
        "repeated": {},
        "test": {"test": table[80:]},
        "sites": {"site": "hospital", "leave_one_site_out": True},
        "folds": {"folds": "part"},
    }[mode]
    source = table[:80] if mode == "test" else table
    train(source, "diagnosis", baselines="grade", permutations=1, output=tmp_path, **options)
    metrics = json.loads((tmp_path / "metrics.json").read_text(encoding="utf-8"))
    text = text_of((tmp_path / "report.html").read_text(encoding="utf-8"))

    assert sentence in text
    assert ("internal validation" in text) == (mode in ("repeated", "folds"))
    assert ("In top ten" in text) == (mode != "test")
    assert ("Youden" in text) == (classes == 2)
    assert metrics["baselines"]["grade"]["classifier_auc"] == pytest.approx(metrics["auc"])
    assert not re.search(r"\b(nan|None\b(?! )|False)\b|[a-z]\.[A-Z]| [.,]\s", text)


@pytest.mark.parametrize(
    ("column", "message"),
    [("diagnosis", "outcome itself"), ("grad", "no column"), ("sparse", "blank too often")],
)
def test_a_baseline_that_cannot_serve_is_refused(column, message):
    table = cohort()
    table["sparse"] = table["grade"].where(table["diagnosis"] == "benign")
    with pytest.raises(StudyError, match=message):
        train(table, "diagnosis", baselines=column)


def test_each_caution_is_raised_by_its_own_fault_alone():
    def cautions(table):
        return train(table, "diagnosis", folds="part").metrics["cautions"]

    table = cohort(120)
    assert cautions(table) == []
    assert cautions(table[:60]) == ["few events"]
    assert cautions(table.sort_values("diagnosis")) == ["case order"]
    assert cautions(table.assign(id=table["diagnosis"] + table["id"])) == ["case order"]
    referred = (table["diagnosis"] == "benign") & (table["hospital"] == "west")
    assert cautions(table.assign(hospital=table["hospital"].mask(referred, "north"))) == ["site"]
    assert cautions(cohort(120, signal=0, spikes=2.5)) == ["outline detail"]
    copied = table.assign(image_digest=["twice", "twice", *table["id"][2:]])
    assert cautions(copied) == ["duplicates"]


def test_the_classifier_without_outline_detail_is_the_one_trained_without_it():
    table = cohort(spikes=1)
    whole, without = (
        train(t, "diagnosis", folds="part") for t in (table, table.drop(columns=SPIKES))
    )
    assert whole.metrics["without_outline"]["auc"] == pytest.approx(without.auc)


def test_shuffled_outcomes_score_at_chance_even_with_several_images_a_patient():
    study = train(cohort(30, signal=4, views=3), "diagnosis", permutations=9, jobs=1)
    test, rows = study.metrics["permutation"], study.predictions
    first = [roc_auc_score(f["positive"], f["probability_1"]) for _, f in rows.groupby("fold_1")]
    assert test["auc"] == pytest.approx(np.mean(first))
    assert test["p"] == pytest.approx(1 / 10)
    assert 0.35 < np.mean(test["shuffled"]) < 0.65


def test_a_shuffle_keeps_patients_whole_and_strata_apart():
    groups, strata = np.arange(40).repeat(2), np.arange(2).repeat(40)
    y = np.repeat([1, 0, 1, 0], [10, 30, 30, 10])
    y[0] = 0
    shuffled = shuffle_outcomes(y, groups, strata, np.random.default_rng(0))
    assert sorted(shuffled[:2]) == [0, 1]
    assert (shuffled[2::2] == shuffled[3::2]).all()
    assert (shuffled[:40].sum(), shuffled[40:].sum()) == (9, 30)
    assert (shuffled != y).sum() > 10


def test_features_have_plain_words():
    assert in_plain_words("original_glrlm_LongRunLowGrayLevelEmphasis") == (
        "Texture",
        "Long run low gray level emphasis",
        "broad, even, dark areas, from streaks of one grey level",
    )
    assert in_plain_words("original_posterior_BackWall")[:2] == ("Posterior features", "Back wall")
    for family in families().values():
        for feature in family.features:
            assert all(in_plain_words(f"original_{family.name}_{feature.name}"))


def test_the_checklists_have_their_published_lengths_and_every_cited_item_exists():
    assert [len(numbers) for numbers in checklists.ITEMS.values()] == [58, 30, 52]
    for topic in checklists.TOPICS.values():
        for cited, numbers in zip(topic.items, checklists.ITEMS.values(), strict=True):
            assert set(cited.split()) <= set(numbers)
