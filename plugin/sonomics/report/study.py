"""The report of one cross-validated classifier."""

from typing import Any

from sonomics.features import parse_column
from sonomics.report.figures import roc_figure, scores_figure
from sonomics.report.pages import render
from sonomics.study.fitting import Fitted
from sonomics.study.model_file import ModelFile
from sonomics.study.results import Results

FEATURES_SHOWN = 12


def study_report(results: Results, final: Fitted, model: ModelFile, *, seed: int) -> str:
    data, metrics = results.data, model.performance
    return render(
        "study.html",
        data=data,
        model=model,
        metrics=metrics,
        seed=seed,
        recipe=final.recipe,
        linear=final.is_linear,
        tuned={name: value for choice in final.choices for name, value in choice.items()},
        features=_leading_features(results),
        roc=roc_figure(
            {f"Mean of the folds, AUC {metrics['auc']:.2f}": results.held_out},
            (metrics["specificity"], metrics["sensitivity"]),
        ),
        scores=scores_figure(results.held_out, model.classes, model.threshold),
    )


def _leading_features(results: Results) -> list[dict[Any, Any]]:
    rows = results.importance().head(FEATURES_SHOWN).to_dict("records")
    for row in rows:
        column = parse_column(row["predictor"])
        row["description"] = column.description if column else "Clinical covariate."
    return rows
