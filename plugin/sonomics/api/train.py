"""From a table or a cohort to a validated classifier and its report."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import sonomics
from sonomics.api.drafts import drafts_in
from sonomics.api.predict import Model
from sonomics.api.study_inputs import Inputs, gather
from sonomics.api.table_source import TableSource, files_behind
from sonomics.cohort import CohortOptions
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.tables import write_table
from sonomics.cohort.writers import refuse_replacing
from sonomics.errors import SettingsError
from sonomics.settings import Settings
from sonomics.study.evidence.findings import Findings, read_baselines
from sonomics.study.evidence.permutation import shuffled_aucs
from sonomics.study.explanation import Reference
from sonomics.study.fitting import Fitted, fit_recipe
from sonomics.study.model_file import ModelFile
from sonomics.study.outcome import Values, spelling
from sonomics.study.predictors import cells_of
from sonomics.study.recipe import Recipe, load_recipe
from sonomics.study.results import Results
from sonomics.study.training import Training
from sonomics.study.validation import cross_validate

if TYPE_CHECKING:
    from sonomics.report.study import Report

METRICS_FORMAT = 1


@dataclass(frozen=True, repr=False)
class Study:
    """A classifier, and the validation of how it was made."""

    model: Model
    _results: Results
    _final: Fitted
    _seed: int
    _findings: Findings
    _folders: Sequence[Path]
    """Where the images may be."""

    @property
    def auc(self) -> float:
        """The validated ROC AUC; of more than two classes, the mean of each against the rest."""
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
            "target_sensitivity": self._final.recipe.sensitivity,
            "by_fold": self._results.by_fold(),
            "features": len(file.features),
            "covariates": [each.name for each in file.covariates if not each.is_site],
            "recipe": self._final.recipe.name,
            "seed": self._seed,
            "simulated": file.simulated,
            "excluded": [each._asdict() for each in data.excluded],
            "duplicates": data.duplicates,
            "withheld": list(self._results.design.withheld),
            "confounded_sites": data.confounded_sites,
            **self._findings.figures(),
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
        return self._report().page

    def _report(self) -> "Report":
        from sonomics.report.study import study_report

        file, folders = self.model.file, self._folders
        return study_report(self._findings, self._final, file, seed=self._seed, folders=folders)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, its figures, model.sonomics, predictions.csv and metrics.json."""
        metrics = json.dumps(self.metrics, indent=2, allow_nan=False) + "\n"
        # An earlier study's files are replaced only once all the new ones are whole.
        with drafts_in(Path(folder)) as drafts:
            page, figures = self._report()
            (drafts / "report.html").write_text(page, encoding="utf-8")
            for name, svg in figures.items():
                (drafts / f"{name}.svg").write_text(svg, encoding="utf-8")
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
    test: TableSource | None = None,
    folds: str | None = None,
    site: str | None = None,
    leave_one_site_out: bool = False,
    sensitivity: float | None = None,
    readers: TableSource | Sequence[TableSource] = (),
    baselines: str | Sequence[str] = (),
    permutations: int = 0,
    images: str | os.PathLike[str] | None = None,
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
    up two classes; without them, each value is a class. The predictors are the feature columns and
    the `covariates`. The threshold is set for `sensitivity`, if that is given.
    In place of repeated cross-validation, give a `test` cohort, a column of your own `folds`, or
    `leave_one_site_out` with the column of the `site`, by which the recipe "combat" harmonises.
    Without these, rows that a column marks as "test" are held out, unless `folds` is "none".
    `readers` are other readers' tables or cohorts, for the recipe "stable".
    The report compares with the columns `baselines`, and with `permutations` runs on shuffled
    outcomes. `images` is the folder of a table's images, if they are not near it.
    With `output`, the study is saved in that folder. `simulated` labels it as such.
    The other keywords are `extract_cohort`'s: metadata, spacing, spacing_unit, patient_from,
    largest and jobs.
    """
    options, steps = CohortOptions(**cohort_options), load_recipe(recipe)
    if seed < 0:
        raise SettingsError(f"The seed is {seed}; give 0 or more.")
    if permutations < 0:
        raise SettingsError(f"permutations is {permutations}; give 0 or more.")
    baselines = [baselines] if isinstance(baselines, str) else baselines
    if sensitivity is not None:
        if not 0 < sensitivity <= 1:
            raise SettingsError(f"The sensitivity is {sensitivity}; give a share, such as 0.95.")
        steps = steps.model_copy(update={"sensitivity": sensitivity})
    readers = [readers] if isinstance(readers, pd.DataFrame | str | os.PathLike) else readers
    if output is not None:
        sources = [table, *readers, *([] if test is None else [test])]
        for name in ("predictions.csv", "metrics.json"):  # its other files could be no input
            files = (file for source in sources for file in files_behind(source, options))
            refuse_replacing(Path(output, name), files)
    with progress_bar(progress) as report:
        inputs = gather(
            table,
            target,
            positive=positive,
            negative=negative,
            covariates=[covariates] if isinstance(covariates, str) else covariates,
            recipe=steps,
            test=test,
            folds=folds,
            site=site,
            leave_one_site_out=leave_one_site_out,
            readers=readers,
            baselines=baselines,
            settings=settings,
            options=options,
            seed=seed,
            progress=report,
        )
        data, design = inputs.data, inputs.design
        scales = read_baselines(baselines, data, design.splits)
        results, final = _validate_and_fit(steps, inputs, seed, options.jobs, report)
        cases, shuffled = Training(data.X, data.y, data.groups, data.blocks, inputs.readings), []
        for area in shuffled_aucs(steps, cases, design, permutations, seed=seed, jobs=options.jobs):
            shuffled.append(area)
            report("Shuffling the outcomes", len(shuffled), permutations)

    file = _model_file(results, final, inputs.settings, simulated=simulated)
    findings = Findings(results, cases, scales, site, shuffled)
    study = Study(Model(file), results, final, seed, findings, _folders_of(images, table, test))
    if output is not None:
        study.save(output)
    return study


def _validate_and_fit(
    recipe: Recipe, inputs: Inputs, seed: int, jobs: int | None, report: Progress
) -> tuple[Results, Fitted]:
    """After a single test, the model is the one that was tested."""
    data, splits = inputs.data, inputs.design.splits
    cases = data.X, data.y, data.groups
    shared: dict[str, Any] = {"seed": seed, "blocks": data.blocks, "readings": inputs.readings}
    folds, total = [], len(splits) + 1
    report("Validating", 0, total)
    for fold in cross_validate(recipe, *cases, splits, jobs=jobs, **shared):
        folds.append(fold)
        report("Validating", len(folds), total)
    final = folds[0].fitted if len(folds) == 1 else fit_recipe(recipe, *cases, **shared)
    report("Validating", total, total)
    return Results(data, folds, inputs.design), final


def _model_file(
    results: Results, final: Fitted, settings: dict[str, Any] | None, *, simulated: bool
) -> ModelFile:
    data, steps = results.data, final.freeze()
    X = data.X[results.training]
    weights = np.abs(final.weights(X))
    used = final.used()
    used = used[np.argsort(-weights[used], kind="stable")]
    return ModelFile(
        version=sonomics.__version__,
        simulated=simulated or "simulated" in map(spelling, cells_of(data.table, "source")),
        target=data.outcome.column,
        classes=list(data.outcome.names),
        threshold=final.threshold,
        shares=final.shares,
        performance=results.performance(),
        settings=settings,
        unit=data.unit,
        recipe=final.recipe.model_dump(),
        features=data.features,
        covariates=data.covariates,
        steps=steps,
        reference=Reference.learn(steps, X, used),
    )


def _folders_of(*sources: TableSource | None) -> list[Path]:
    paths = [Path(each).absolute() for each in sources if isinstance(each, str | os.PathLike)]
    return [*(path if path.is_dir() else path.parent for path in paths), Path.cwd()]
