"""Runs all that a paper compares, each model under both protocols."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed

from sonomics.cohort.progress import Progress
from sonomics.study.dataset import Dataset
from sonomics.study.replication.leaks import Choice, ladder, measure_choice
from sonomics.study.replication.paper import Comparison, Paper, Protocol, Published, Variant
from sonomics.study.replication.runner import NESTED, Trial, run_trial
from sonomics.study.replication.scores import Scores, score

OTHER_SPLITS = 100
# Each worker must import scikit-learn first, which a smaller cohort does not repay.
WORTH_WORKERS_ROWS = 150


class Tested(NamedTuple):
    trial: Trial
    scores: Scores


class Pair(NamedTuple):
    """One model, tested both ways."""

    name: str
    published: Published | None
    paper: Tested | None
    """None for a model that is no paper's."""
    nested: Tested


class Cause(NamedTuple):
    """What one trait of the paper's protocol adds to the figures."""

    name: str
    is_leak: bool
    auc: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class Experiment:
    paper: Paper
    data: Dataset
    best: Pair
    comparisons: list[tuple[Comparison, list[Pair]]]
    causes: list[Cause]
    """They sum to the difference between the two figures of `best`."""
    choice: Choice
    split_luck: tuple[float, float] | None
    """Where the paper has a single split, the middle 90% of the accuracies of others like it."""


def run_experiment(
    paper: Paper, data: Dataset, *, sweeps: bool, seed: int, jobs: int | None, progress: Progress
) -> Experiment:
    best, comparisons = paper.best, [c for c in paper.comparisons if sweeps or not c.sweep]
    runs = [
        (comparison, name, run, paper.variant(run))
        for comparison in comparisons
        for name, run in comparison.runs.items()
    ]
    rungs = ladder(best)
    wanted = [best, *(under(rung.protocol, best) for rung in rungs)]
    wanted += [each for *_, variant in runs for each in (variant, under(NESTED, variant))]
    resplit = under(best.protocol.model_copy(update={"repeats": OTHER_SPLITS}), best)
    if has_one_split := best.protocol.scheme == "holdout":
        wanted.append(resplit)
    bench = Bench(data, wanted, seed=seed, jobs=jobs, progress=progress)

    steps = [bench[best].scores, *(bench[under(rung.protocol, best)].scores for rung in rungs)]
    models = {
        repr(under(NESTED, variant)): (f"{comparison.title}: {name}", variant)
        for comparison, name, _, variant in reversed(runs)
    }
    return Experiment(
        paper,
        data,
        bench.pair(paper.title, paper.published, best),
        [
            (each, [bench.pair(name, run.published, v) for c, name, run, v in runs if c is each])
            for each in comparisons
        ],
        [
            Cause(rung.cause, rung.is_leak, old.auc - new.auc, old.accuracy - new.accuracy)
            for rung, old, new in zip(rungs, steps, steps[1:], strict=False)
        ],
        measure_choice({name: bench[under(NESTED, v)].trial for name, v in models.values()}),
        _middle_accuracies(bench[resplit].trial) if has_one_split else None,
    )


def under(protocol: Protocol, variant: Variant) -> Variant:
    return variant._replace(protocol=protocol)


class Bench:
    """Tests each of some variants once, however many comparisons it stands in."""

    def __init__(
        self,
        data: Dataset,
        variants: Iterable[Variant],
        *,
        seed: int,
        jobs: int | None,
        progress: Progress,
    ) -> None:
        distinct = {repr(variant): variant for variant in variants}
        workers = min(jobs or cpu_count(), len(distinct)) if len(data.y) > WORTH_WORKERS_ROWS else 1
        tasks = (delayed(run_trial)(variant, data, seed) for variant in distinct.values())
        self._tested: dict[str, Tested] = {}
        progress("Testing models", 0, len(distinct))
        trials = Parallel(n_jobs=workers, return_as="generator", batch_size=1)(tasks)
        for key, trial in zip(distinct, trials, strict=True):
            self._tested[key] = Tested(trial, score(trial))
            progress("Testing models", len(self._tested), len(distinct))

    def __getitem__(self, variant: Variant) -> Tested:
        return self._tested[repr(variant)]

    def pair(self, name: str, published: Published | None, variant: Variant) -> Pair:
        return Pair(name, published, self[variant], self[under(NESTED, variant)])


def _middle_accuracies(trial: Trial) -> tuple[float, float]:
    accuracies: Sequence[float] = [np.mean(fold.calls == fold.y) for fold in trial.folds]
    low, high = np.quantile(accuracies, [0.05, 0.95])
    return float(low), float(high)
