"""From a table or a cohort to a validated classifier and its report."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import sonomics
from sonomics.api.predict import Model
from sonomics.api.table_source import TableSource, feature_table, is_table
from sonomics.cohort import CohortOptions
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.tables import write_table
from sonomics.errors import SettingsError, StudyError
from sonomics.settings import Settings, load_settings
from sonomics.study.dataset import assemble
from sonomics.study.design import plan_splits
from sonomics.study.fitting import Fitted, fit_recipe
from sonomics.study.model_file import ModelFile
from sonomics.study.outcome import Values, spelling
from sonomics.study.predictors import cells_of
from sonomics.study.recipe import load_recipe
from sonomics.study.results import Results
from sonomics.study.validation import cross_validate

METRICS_FORMAT = 1


@dataclass(frozen=True, repr=False)
class Study:
    """A classifier fitted to a whole cohort, and the cross-validation of how it was made."""

    model: Model
    _results: Results
    _final: Fitted
    _seed: int

    @property
    def auc(self) -> float:
        """The cross-validated ROC AUC."""
        return float(self.model.performance["auc"])

    @property
    def metrics(self) -> dict[str, Any]:
        """What metrics.json holds."""
        data, file = self._results.data, self.model.file
        return self.model.performance | {
            "target": file.target,
            "positive": list(data.outcome.positive),
            "negative": list(data.outcome.negative),
            "threshold": file.threshold,
            "features": len(file.features),
            "covariates": [each.name for each in file.covariates],
            "recipe": self._final.recipe.name,
            "seed": self._seed,
            "simulated": file.simulated,
            "excluded": [each._asdict() for each in data.excluded],
            "duplicates": data.duplicates,
            "format": METRICS_FORMAT,
            "version": file.version,
        }

    @property
    def predictions(self) -> pd.DataFrame:
        """What predictions.csv holds: each lesion's out-of-fold probabilities."""
        table = self._results.predictions()
        return table.assign(source="simulated") if self.model.file.simulated else table

    @property
    def importance(self) -> pd.DataFrame:
        """Each predictor's mean weight over the folds, and the share of folds that chose it."""
        return self._results.importance()

    def report(self) -> str:
        """What report.html holds."""
        from sonomics.report.study import study_report

        return study_report(self._results, self._final, self.model.file, seed=self._seed)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, model.sonomics, predictions.csv and metrics.json."""
        metrics = json.dumps(self.metrics, indent=2, allow_nan=False) + "\n"
        # An earlier study's files are replaced only once all the new ones are whole.
        with _drafts_in(Path(folder)) as drafts:
            (drafts / "report.html").write_text(self.report(), encoding="utf-8")
            (drafts / "model.sonomics").write_text(self.model.file.to_json(), encoding="utf-8")
            (drafts / "metrics.json").write_text(metrics, encoding="utf-8")
            write_table(self.predictions, drafts / "predictions.csv")

    def __repr__(self) -> str:
        return f"<Study of {self.model.summary}>"


def train(
    table: TableSource,
    target: str,
    *,
    positive: Values | None = None,
    negative: Values | None = None,
    covariates: str | Sequence[str] = (),
    recipe: str | os.PathLike[str] = "default",
    output: str | os.PathLike[str] | None = None,
    seed: int = 0,
    simulated: bool = False,
    settings: str | os.PathLike[str] | Settings | None = None,
    progress: bool | Progress = True,
    **cohort_options: Any,
) -> Study:
    """Cross-validate a recipe, grouped by patient, and fit it to all the rows.

    `table` is a feature table, as a DataFrame or a file, or a cohort to extract one from.
    `target` is the column of the outcome, and `positive` and `negative` are the values that make
    up its two classes. The predictors are the feature columns and the `covariates`.
    With `output`, the study is saved in that folder. `simulated` labels it as such.
    The other keywords are `extract_cohort`'s: metadata, spacing, spacing_unit, patient_from,
    largest and jobs.
    """
    options, steps = CohortOptions(**cohort_options), load_recipe(recipe)
    if seed < 0:
        raise SettingsError(f"The seed is {seed}; give 0 or more.")
    if settings is None and not is_table(table):
        settings = steps.settings
    chosen = None if settings is None else load_settings(settings)
    with progress_bar(progress) as report:
        rows, record = feature_table(table, chosen, options, report)
        data = assemble(
            rows.drop(columns=steps.unused(map(str, rows))),
            target,
            positive=positive,
            negative=negative,
            covariates=[covariates] if isinstance(covariates, str) else covariates,
            patient_from=options.patient_from,
            without_row=record.get("left_out"),
        )
        splits = plan_splits(data, seed=seed)
        cases = data.X, data.y, data.groups
        folds = []
        report("Cross-validating", 0, len(splits) + 1)
        for fold in cross_validate(steps, *cases, splits, seed=seed, jobs=options.jobs):
            folds.append(fold)
            report("Cross-validating", len(folds), len(splits) + 1)
        final = fit_recipe(steps, *cases, seed=seed)
        report("Cross-validating", len(splits) + 1, len(splits) + 1)

    results = Results(data, folds)
    file = ModelFile(
        version=sonomics.__version__,
        simulated=simulated or "simulated" in map(spelling, cells_of(rows, "source")),
        target=data.outcome.column,
        classes=list(data.outcome.names),
        threshold=final.threshold,
        performance=results.performance(),
        settings=record.get("settings"),
        unit=data.unit,
        recipe=steps.model_dump(),
        features=data.features,
        covariates=data.covariates,
        steps=final.freeze(),
    )
    study = Study(Model(file), results, final, seed)
    if output is not None:
        study.save(output)
    return study


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".draft") as drafts:
            yield Path(drafts)
            for draft in list(Path(drafts).iterdir()):
                draft.replace(folder / draft.name)
    except OSError as error:
        raise StudyError(f"Cannot write the study to {folder}: {error.strerror}.") from error
