"""The report of one validated classifier, and its figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from sonomics.features import parse_column
from sonomics.report import checklists, figures, originals
from sonomics.report.characteristics import characteristics, lesion_size
from sonomics.report.lesion import lesion_picture
from sonomics.report.pages import render
from sonomics.report.wording import in_plain_words, kind_of
from sonomics.study.evidence.findings import ENOUGH_PATIENTS, Findings
from sonomics.study.evidence.measures import calibration_curve
from sonomics.study.fitting import Fitted
from sonomics.study.model_file import ModelFile
from sonomics.study.predictors import cells_of
from sonomics.study.results import Results

FEATURES_SHOWN = 12
MISTAKES_PER_ROW = 4


class Report(NamedTuple):
    page: str
    figures: dict[str, Markup]
    """SVG documents, by name."""


def study_report(
    findings: Findings, final: Fitted, model: ModelFile, *, seed: int, folders: Sequence[Path]
) -> Report:
    """`folders` are where the images may be."""
    results, data = findings.results, findings.results.data
    drawn = _figures(findings, model)
    # After a single test, the two sets of patients are described side by side.
    sets = [results.training, results.scored] if len(results.folds) == 1 else [results.training]
    parts = [rows[data.y[rows] == code] for rows in sets for code in range(len(model.classes))]
    columns = list(filter(None, map(parse_column, data.features)))
    page = render(
        "study/page.html",
        data=data,
        results=results,
        findings=findings,
        model=model,
        metrics=model.performance,
        seed=seed,
        final=final,
        tuned={name: value for choice in final.choices for name, value in choice.items()},
        figures=drawn,
        size=lesion_size(findings),
        characteristics=list(characteristics(findings, parts)),
        features=_leading_features(results),
        mistakes=list(_mistakes(findings, originals.Originals(folders, model.settings))),
        families=list(dict.fromkeys(column.family for column in columns)),
        kinds=Counter(map(kind_of, data.features)),
        images=list(dict.fromkeys(column.image for column in columns)),
        missing=int(np.isnan(data.X).any(axis=1).sum()),
        used=np.count_nonzero(final.weights(data.X)) if final.is_linear else len(final.used()),
        enough_patients=ENOUGH_PATIENTS,
        checklists=checklists,
    )
    return Report(page, drawn)


def _figures(findings: Findings, model: ModelFile) -> dict[str, Markup]:
    """Of two classes, the classifier beside its rivals; of more, each class against the rest."""
    scored, names, metrics = findings.scored, model.classes, model.performance
    is_binary = len(names) == 2
    own, ranked = {}, {}
    for code in scored.targets:
        name, judged = (
            ("Classifier", metrics) if is_binary else (names[code], metrics["classes"][code])
        )
        own[name] = scored.against_rest(code)
        ranked[f"{name}, AUC {judged['auc']:.2f}"] = scored.folds_of(code)
    rivals = {"Size alone": findings.against_size, **findings.against_baselines}
    alternatives = {}
    for name, found in rivals.items():
        # A curve of only some of the lesions cannot be read against the others.
        if is_binary and found and found.lesions == metrics["lesions"]:
            ranked[f"{name}, AUC {found.auc.value:.2f}"] = found.rival.folds_of(1)
            alternatives[name] = found.rival.against_rest(1)
    operating_point = (metrics["specificity"], metrics["sensitivity"]) if is_binary else None
    return {
        "roc": figures.roc_figure(ranked, operating_point),
        "precision-recall": figures.precision_recall_figure(own),
        "calibration": figures.calibration_figure(
            {
                names[code]: calibration_curve(
                    *scored.against_rest(code), scored.groups, repeats=scored.repeats
                )
                for code in scored.targets
            }
        ),
        "decision-curve": figures.decision_figure(own | alternatives),
        "probabilities": figures.scores_figure(
            {
                name: scored.probabilities[scored.y == code, 1 if is_binary else code]
                for code, name in enumerate(names)
            },
            f"Probability of {'the positive' if is_binary else 'the true'} class",
            model.threshold,
        ),
    }


def _leading_features(results: Results) -> list[dict[Any, Any]]:
    data = results.data
    rows = results.importance().head(FEATURES_SHOWN).to_dict("records")
    for row in rows:
        values = data.X[:, data.predictors.index(row["predictor"])]
        by_class = (values[(data.y == c) & ~np.isnan(values)] for c in range(data.y.max() + 1))
        row["medians"] = [np.median(each) if len(each) else None for each in by_class]
        row["plain"] = in_plain_words(row["predictor"])
    return rows


def _mistakes(findings: Findings, images: originals.Originals) -> Iterator[dict[str, Any]]:
    """For each class, the wrongly called lesions that it was least likely for, one a patient."""
    results, data, scored = findings.results, findings.results.data, findings.scored
    of_truth = np.bincount(scored.rows, scored.probabilities[np.arange(len(scored.y)), scored.y])
    called = dict(zip(results.scored.tolist(), results.predictions()["prediction"], strict=True))
    cells = {name: cells_of(data.table, name) for name in (*originals.COLUMNS, *findings.baselines)}
    for code, name in reversed(list(enumerate(data.outcome.names))):
        wrong = [row for row, call in called.items() if data.y[row] == code and call != name]
        worst: dict[int, int] = {}
        for row in sorted(wrong, key=lambda row: of_truth[row]):
            worst.setdefault(data.groups[row], row)
        for row in list(worst.values())[:MISTAKES_PER_ROW]:
            own = {column: values[row] for column, values in cells.items()}
            yield {
                "id": data.ids[row],
                "outcome": name,
                "call": called[row],
                "probability": of_truth[row] / scored.repeats,
                "baselines": {column: own[column] for column in findings.baselines},
                "picture": lesion_picture(*lesion) if (lesion := images.find(own)) else None,
            }
