"""Fills the two reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sonomics.report.pages import render
from sonomics.report.replication import charts
from sonomics.report.replication.pictures import STEPS, Example, Strip, outlined
from sonomics.study.dataset import Dataset
from sonomics.study.replication.descriptions import profiles
from sonomics.study.replication.experiment import OTHER_SPLITS, Experiment
from sonomics.study.replication.paper import matching
from sonomics.study.replication.ranking import Ranking
from sonomics.study.replication.runner import NESTED, Trial
from sonomics.study.replication.scores import fold_aucs

FEW_PATIENTS = 30


@dataclass(frozen=True, slots=True)
class Context:
    """What a replication was run on."""

    data: Dataset
    seed: int
    simulated: bool
    version: str

    @property
    def cohort(self) -> dict[str, Any]:
        y, patients = self.data.y, np.array(self.data.patients)
        classes = [
            {"name": name, "lesions": len(own), "patients": len(set(own))}
            for code, name in enumerate(self.data.outcome.names)
            for own in [patients[y == code]]
        ]
        return {"lesions": len(y), "patients": len(set(patients)), "classes": classes}

    @property
    def majority(self) -> float:
        return float(np.bincount(self.data.y).max() / len(self.data.y))

    @property
    def too_few(self) -> bool:
        return any(each["patients"] < FEW_PATIENTS for each in self.cohort["classes"])


def experiment_report(experiment: Experiment, context: Context, examples: Sequence[Example]) -> str:
    paper, data = experiment.paper, experiment.data
    aucs = fold_aucs(experiment.best.nested.trial)
    run = [comparison for comparison, _ in experiment.comparisons]
    strips = [
        Strip(f"Examples: {name}", [outlined(e) for e in examples if data.y[e.row] == code])
        for code, name in enumerate(data.outcome.names)
    ]
    if examples:
        strips += [strip for kind in paper.pictures for strip in STEPS[kind](examples[-1])]
    return _render(
        "replication.html",
        context,
        experiment=experiment,
        paper=paper,
        skipped=[each.title for each in paper.comparisons if each not in run],
        descriptions=[(each, profiles(each.features, data)) for each in paper.descriptions],
        strips=[strip for strip in strips if strip.pictures],
        valued=_valued(examples, paper.example_values, data),
        share_chosen=_share_chosen,
        by_repeat=np.nanmean(aucs.reshape(NESTED.repeats, -1), axis=1),
        other_splits=OTHER_SPLITS,
    )


def ranking_report(ranking: Ranking, context: Context) -> str:
    return _render("ranking.html", context, ranking=ranking)


def _render(template: str, context: Context, **content: Any) -> str:
    return render(
        f"replication/{template}",
        context=context,
        data=context.data,
        cohort=context.cohort,
        simulated=context.simulated,
        version=context.version,
        nested=NESTED,
        charts=charts,
        **content,
    )


def _share_chosen(trial: Trial) -> dict[str, float]:
    counts = Counter(name for each in trial.selections for name in each.features)
    return {name: count / len(trial.selections) for name, count in counts.most_common()}


def _valued(
    examples: Sequence[Example], patterns: list[str] | None, data: Dataset
) -> list[dict[str, Any]]:
    if not patterns:
        return []
    columns = matching(patterns, data.features)
    return [
        {
            "picture": outlined(each, data.outcome.names[data.y[each.row]]),
            "features": {data.features[k].rpartition("_")[2]: data.X[each.row, k] for k in columns},
        }
        for each in [*examples[:1], *examples[1:][-2:]]
    ]
