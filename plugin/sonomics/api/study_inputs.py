"""From what `train` is given to the rows of a study, and the plan of their validation."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sonomics.api.external import external_design, join_test
from sonomics.api.readings import perturbed_readings, readers_readings
from sonomics.api.table_source import TableSource, check_before_extracting, feature_table, is_table
from sonomics.api.unused_columns import unused_numbers
from sonomics.cohort import CohortOptions
from sonomics.cohort.progress import Progress
from sonomics.errors import SettingsError, StudyError
from sonomics.features import parse_column
from sonomics.settings import Settings, load_settings
from sonomics.study.dataset import Dataset, assemble, require_column
from sonomics.study.design import NO_FOLDS, USE_ALL_ROWS, Design, as_divided, by_column, plan_splits
from sonomics.study.forms import Matrix
from sonomics.study.outcome import Values, named_values, spelling
from sonomics.study.predictors import cells_of, require_features
from sonomics.study.recipe import Recipe


class Inputs(NamedTuple):
    data: Dataset
    design: Design
    readings: Matrix | None
    settings: dict[str, Any] | None


def gather(
    source: TableSource,
    target: str,
    *,
    positive: Values | None,
    negative: Values | None,
    covariates: Sequence[str],
    recipe: Recipe,
    test: TableSource | None,
    folds: str | None,
    site: str | None,
    leave_one_site_out: bool,
    readers: Sequence[TableSource],
    baselines: Sequence[str],
    settings: str | os.PathLike[str] | Settings | None,
    options: CohortOptions,
    seed: int,
    progress: Progress,
) -> Inputs:
    """Whatever can be refused before the images are measured is."""
    uses_all_rows, folds = folds == NO_FOLDS, None if folds == NO_FOLDS else folds
    if (test is not None) + (folds is not None) + leave_one_site_out > 1:
        raise SettingsError("Give only one of --test, --folds and --leave-one-site-out.")
    if site is None and (leave_one_site_out or recipe.uses("combat")):
        raise SettingsError("Name the column of the sites with --site.")
    if readers and not recipe.uses("stability"):
        raise SettingsError("--reader serves the stability filter. Add --recipe stable.")
    if recipe.uses("stability") and not readers and is_table(source):
        raise SettingsError(
            "The stability filter needs other outlines. Give another reader's with --reader, or "
            "the cohort of images, whose outlines are then perturbed."
        )
    named = [(target, "--target"), (site, "--site"), (folds, "--folds")]
    named += [(name, "--covariate") for name in covariates]
    named += [(name, "--baseline") for name in baselines]

    patient = [options.patient_from] if options.patient_from else []

    def check_columns(table: pd.DataFrame, where: str = "") -> None:
        for name, option in named:
            if name is not None:
                require_column(name, table, option + where)

    def check_training(table: pd.DataFrame) -> None:
        check_columns(table)
        column = require_column(target, table, "--target")
        if test is None:  # or else a value may be the test cohort's alone
            outcomes = Counter(map(spelling, cells_of(table, column)))
            named_values(positive, outcomes, "positive")
            named_values(negative, outcomes, "negative")

    def check_test(table: pd.DataFrame) -> None:
        check_columns(table, ", in the test cohort")

    if settings is None and not is_table(source):
        settings = recipe.settings
    chosen = None if settings is None else load_settings(settings)
    sources = [source, *readers, *([] if test is None else [test])]
    tables = _Tables(options, progress, any_cohort=not all(map(is_table, sources)))
    check_before_extracting(source, chosen, options, check_training)
    if test is not None:
        check_before_extracting(test, chosen, options, check_test)

    rows, record = tables.first(source, chosen, recipe)
    training_rows, without_row = len(rows), record.get("left_out", {})
    remarks = [*unused_numbers(rows, [name for name, _ in named if name] + patient)]
    if test is not None:
        tested, its_record = tables.further(test, "the test cohort")
        check_test(tested)
        rows = join_test((rows, tested), (source, test), options)
        without_row = without_row | its_record.get("left_out", {})
    data = assemble(
        rows,
        target,
        positive=positive,
        negative=negative,
        covariates=covariates,
        patient_from=options.patient_from,
        without_row=without_row,
        site=site,
        harmonise=recipe.uses("combat"),
    )

    if test is not None:
        design = external_design(data, training_rows)
    elif folds is not None:
        design = by_column(data, require_column(folds, rows, "--folds"), "own folds")
    elif site is not None and leave_one_site_out:
        design = by_column(data, require_column(site, rows, "--site"), "leave-one-site-out")
    elif not uses_all_rows and (divided := as_divided(data)):
        design = divided
        remarks.append(f"The rows marked {design.names[0]!r} are held out. {USE_ALL_ROWS}")
    else:
        design = Design(splits=plan_splits(data, seed=seed))
    for remark in remarks:
        progress(remark, 0, 0)
    if recipe.uses("combat"):
        _require_known_sites(data, design)

    readings = None
    if readers:
        others = [tables.further(each, "another reader's table")[0] for each in readers]
        readings = readers_readings(data, others)
    elif recipe.uses("stability") and tables.settings and not isinstance(source, pd.DataFrame):
        readings = perturbed_readings(data, Path(source), tables.settings, options, progress)
    return Inputs(data, design, readings, record.get("settings"))


class _Tables:
    """Reads or extracts a study's tables, all with the settings and features of the first."""

    def __init__(self, options: CohortOptions, progress: Progress, *, any_cohort: bool) -> None:
        self.options, self.progress = options, progress
        # Beside a cohort, options such as --spacing are meant for that and not for a table.
        self.table_options = CohortOptions() if any_cohort else options
        self.settings: Settings | None = None
        self.features: list[str] = []

    def first(
        self, source: TableSource, settings: Settings | None, recipe: Recipe
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        table, record = self._read(source, settings)
        table = table.drop(columns=recipe.unused(map(str, table)))
        self.settings = record["settings"] and load_settings(record["settings"])
        self.features = [name for name in map(str, table) if parse_column(name)]
        return table, record

    def further(self, source: TableSource, subject: str) -> tuple[pd.DataFrame, dict[str, Any]]:
        if self.settings is None and not is_table(source):
            raise StudyError(
                f"The training table did not record its settings, so {subject} cannot be "
                "extracted alike. Name them with --settings."
            )
        table, record = self._read(source, self.settings)
        require_features(self.features, table, subject)
        surplus = {name for name in map(str, table) if parse_column(name)} - set(self.features)
        return table.drop(columns=list(surplus)), record

    def _read(
        self, source: TableSource, settings: Settings | None
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        options = self.table_options if is_table(source) else self.options
        return feature_table(source, settings, options, self.progress)


def _require_known_sites(data: Dataset, design: Design) -> None:
    sites = data.sites or []
    for train, test, _ in design.splits:
        if unseen := {sites[row] for row in test} - {sites[row] for row in train}:
            raise StudyError(
                f"ComBat cannot harmonise the site {min(unseen)!r}, which is tested but not in "
                "training. To validate on new sites, use a recipe without it."
            )
