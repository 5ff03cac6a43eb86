"""The papers' best models and the default recipe, on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from sonomics.cohort.progress import Progress
from sonomics.study.dataset import Dataset
from sonomics.study.folds import grouped_splits
from sonomics.study.recipe import load_recipe
from sonomics.study.replication.experiment import Bench, Pair, Tested, under
from sonomics.study.replication.paper import Paper
from sonomics.study.replication.runner import NESTED, Trial
from sonomics.study.replication.scores import fold_aucs, score
from sonomics.study.statistics import CONFIDENCE, Estimate
from sonomics.study.validation import cross_validate

DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class Ranking:
    data: Dataset
    papers: dict[str, Paper]
    pairs: list[Pair]
    """By recipe name, from the highest nested AUC down."""

    @property
    def best(self) -> Pair:
        return self.pairs[0]

    def gap(self, pair: Pair) -> Estimate:
        """Its AUC less the leader's, fold by fold, with Nadeau and Bengio's corrected variance."""
        gaps = fold_aucs(pair.nested.trial) - fold_aucs(self.best.nested.trial)
        gaps = gaps[~np.isnan(gaps)]
        variance = gaps.var(ddof=1) * (1 / len(gaps) + 1 / (NESTED.folds - 1))
        reach = stdtrit(len(gaps) - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
        return Estimate(*(float(gaps.mean() + side * reach) for side in (0, -1, 1)))


def rank(
    papers: Sequence[Paper],
    cohorts: Mapping[str, Dataset],
    *,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> Ranking:
    """`cohorts` holds each recipe's features of the same rows."""
    pairs = [_default(cohorts[DEFAULT], seed, jobs)]
    for paper in papers:
        both = paper.best, under(NESTED, paper.best)
        bench = Bench(cohorts[paper.name], both, seed=seed, jobs=jobs, progress=progress)
        pairs.append(bench.pair(paper.name, paper.published, paper.best))
    pairs.sort(key=lambda pair: -pair.nested.scores.auc)
    return Ranking(cohorts[DEFAULT], {paper.name: paper for paper in papers}, pairs)


def _default(data: Dataset, seed: int, jobs: int | None) -> Pair:
    cases = data.y, data.groups
    splits = grouped_splits(*cases, folds=NESTED.folds, repeats=NESTED.repeats, seed=seed)
    folds = cross_validate(
        load_recipe(DEFAULT), data.X, *cases, splits, seed=seed, jobs=jobs, blocks=data.blocks
    )
    trial = Trial(NESTED, [fold.held_out for fold in folds], [], len(data.features))
    return Pair(DEFAULT, None, None, Tested(trial, score(trial)))
