"""A published experiment, run again on the user's cohort."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import sonomics
from sonomics.api.drafts import drafts_in
from sonomics.api.table_source import TableSource, feature_table, is_table
from sonomics.cohort import CohortOptions
from sonomics.cohort.columns import FAILED
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.tables import write_table
from sonomics.errors import SettingsError, StudyError
from sonomics.report.originals import Originals
from sonomics.report.replication.page import Context, experiment_report, ranking_report
from sonomics.report.replication.pictures import Example, find_examples
from sonomics.settings import load_settings
from sonomics.study.dataset import Dataset, assemble
from sonomics.study.design import plan_splits
from sonomics.study.outcome import Values, spelling
from sonomics.study.predictors import cells_of
from sonomics.study.replication.experiment import Experiment, Pair, run_experiment
from sonomics.study.replication.paper import load_paper, paper_names
from sonomics.study.replication.ranking import DEFAULT, Ranking, rank

METRICS_FORMAT = 1


@dataclass(frozen=True, repr=False)
class Replication:
    """One paper's experiment, or the ranking of all. It holds no model: `train` makes those."""

    _found: Experiment | Ranking
    _context: Context
    _examples: Sequence[Example] = ()

    @property
    def auc(self) -> float:
        """The nested AUC of the paper's best model, or of the ranking's leader."""
        return self._found.best.nested.scores.auc

    @property
    def results(self) -> pd.DataFrame:
        """What results.csv holds: a row per model, with `paper_` and `nested_` columns."""
        table = pd.DataFrame(self._rows())
        return table.assign(source="simulated") if self._context.simulated else table

    @property
    def metrics(self) -> dict[str, Any]:
        """What metrics.json holds."""
        found, context = self._found, self._context
        explained = isinstance(found, Experiment) and {
            "causes": [cause._asdict() for cause in found.causes],
            "choice": found.choice._asdict(),
        }
        return {
            "auc": self.auc,
            "best": _row(found.best),
            "results": list(self._rows()),
            **(explained or {}),
            "target": found.data.outcome.column,
            **context.cohort,
            "too_few": context.too_few,
            "excluded": [each._asdict() for each in found.data.excluded],
            "seed": context.seed,
            "simulated": context.simulated,
            "format": METRICS_FORMAT,
            "version": context.version,
        }

    def report(self) -> str:
        """What report.html holds."""
        if isinstance(self._found, Ranking):
            return ranking_report(self._found, self._context)
        return experiment_report(self._found, self._context, self._examples)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, results.csv and metrics.json."""
        _refuse_study(Path(folder))
        metrics = json.dumps(self.metrics, indent=2, allow_nan=False) + "\n"
        with drafts_in(Path(folder)) as drafts:
            (drafts / "report.html").write_text(self.report(), encoding="utf-8")
            (drafts / "metrics.json").write_text(metrics, encoding="utf-8")
            write_table(self.results, drafts / "results.csv")

    def _rows(self) -> Iterator[dict[str, Any]]:
        if isinstance(self._found, Ranking):
            for place, pair in enumerate(self._found.pairs, start=1):
                yield {"rank": place} | _row(pair)
        else:
            for comparison, pairs in self._found.comparisons:
                yield from ({"comparison": comparison.title} | _row(pair) for pair in pairs)

    def __repr__(self) -> str:
        return f"<Replication: {self._found.best.name}, nested AUC {self.auc:.2f}>"


def replicate(
    paper: str,
    cohort: TableSource,
    target: str,
    *,
    positive: Values | None = None,
    negative: Values | None = None,
    sweeps: bool = False,
    output: str | os.PathLike[str] | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
    **cohort_options: Any,
) -> Replication:
    """Run a paper's comparisons, each under its own protocol and in nested folds by patient.

    `paper` is nugroho2016, haji2019, gayana2015, peng2017 or ardakani2018; "all" ranks their best
    models and the default recipe. For one paper, `cohort` may also be a table that was extracted
    with its preset. `sweeps` adds the long parameter sweeps. The other keywords are `train`'s.
    """
    options, is_ranking = CohortOptions(**cohort_options), paper == "all"
    papers = [load_paper(name) for name in (paper_names() if is_ranking else [paper])]
    if seed < 0:
        raise SettingsError(f"The seed is {seed}; give 0 or more.")
    if is_ranking and sweeps:
        raise SettingsError("--sweeps belongs to one paper; 'all' ranks only their best models.")
    if is_ranking and is_table(cohort):
        raise StudyError("Each paper has its own features, so 'all' needs the cohort of images.")
    if output is not None:
        _refuse_study(Path(output))
    gather = partial(
        assemble,
        target=target,
        positive=positive,
        negative=negative,
        patient_from=options.patient_from,
    )
    with progress_bar(progress) as report:
        tables: dict[str, pd.DataFrame] = {}
        cohorts: dict[str, Dataset] = {}
        for name in [DEFAULT] * is_ranking + [each.name for each in papers]:
            settings = None if name == DEFAULT else load_settings(name)
            tables[name], record = feature_table(cohort, settings, options, report)
            cohorts[name] = gather(tables[name], without_row=record.get("left_out"))
            _require_two_classes(cohorts[name])

        found: Experiment | Ranking
        if is_ranking:
            shared = set.intersection(*(set(data.ids) for data in cohorts.values()))
            for name, data in cohorts.items():
                if lost := set(data.ids) - shared:
                    table = _failing(tables[name], lost)
                    cohorts[name] = gather(table, without_row=record.get("left_out"))
                    _require_two_classes(cohorts[name])
            found = rank(papers, cohorts, seed=seed, jobs=options.jobs, progress=report)
        else:
            found = run_experiment(
                papers[0],
                cohorts[paper],
                sweeps=sweeps,
                seed=seed,
                jobs=options.jobs,
                progress=report,
            )

    table, examples = tables[papers[0].name], []
    if not (is_ranking or isinstance(cohort, pd.DataFrame) or is_table(cohort)):
        root = Path(cohort) if Path(cohort).is_dir() else Path(cohort).parent
        examples = find_examples(table, found.data, Originals([root], None))
    simulated = "simulated" in map(spelling, cells_of(table, "source"))
    replication = Replication(
        found, Context(found.data, seed, simulated, sonomics.__version__), examples
    )
    if output is not None:
        replication.save(output)
    return replication


def _require_two_classes(data: Dataset) -> None:
    if len(data.outcome.names) != 2:
        raise StudyError(
            f"The papers tell two classes apart, and {data.outcome.column!r} has "
            f"{len(data.outcome.names)}. Name the values that count as positive with --positive."
        )
    plan_splits(data, seed=0)  # refuses a class that cannot fill the folds


def _failing(table: pd.DataFrame, ids: set[str]) -> pd.DataFrame:
    lost = table["id"].isin(ids)
    return table.assign(
        status=table["status"].mask(lost, FAILED),
        cause=table["cause"].astype(object).mask(lost, "One of the presets could not measure it."),
    )


def _refuse_study(folder: Path) -> None:
    if (folder / "model.sonomics").exists():
        raise StudyError(
            f"{folder} holds a trained model, whose report would be lost. Choose another folder."
        )


def _row(pair: Pair) -> dict[str, Any]:
    nested = asdict(pair.nested.scores)
    paper = asdict(pair.paper.scores) if pair.paper else {}
    row = {
        "model": pair.name,
        "published_auc": pair.published and pair.published.auc,
        "published_accuracy": pair.published and pair.published.accuracy,
    }
    for name, value in nested.items():
        row |= {f"paper_{name}": paper.get(name), f"nested_{name}": value}
    return row
