"""How often the whole procedure does as well on outcomes that were shuffled between patients."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed

from sonomics.study.design import Design
from sonomics.study.evidence.scored import Scored
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.recipe import Recipe
from sonomics.study.training import Training
from sonomics.study.validation import cross_validate


class Permutations(NamedTuple):
    observed: float
    """The AUC of the study's first repeat, as each shuffle has one repeat."""
    shuffled: list[float]

    @property
    def as_good(self) -> int:
        return sum(area >= self.observed - 1e-12 for area in self.shuffled)

    @property
    def p(self) -> float:
        return (1 + self.as_good) / (1 + len(self.shuffled))


def shuffled_aucs(
    recipe: Recipe, cases: Training, design: Design, count: int, *, seed: int, jobs: int | None
) -> Iterator[float]:
    """The results do not depend on `jobs`."""
    if not count:
        return
    strata = np.zeros(len(cases.y), dtype=np.intp)
    for number, split in enumerate(design.splits if design.names else (), 1):
        strata[split.test] = number
    generator = np.random.default_rng(seed)
    outcomes = (shuffle_outcomes(cases.y, cases.groups, strata, generator) for _ in range(count))
    tasks = (delayed(_validated_auc)(recipe, cases._replace(y=y), design, seed) for y in outcomes)
    yield from Parallel(n_jobs=min(jobs or cpu_count(), count), return_as="generator")(tasks)


def shuffle_outcomes(
    y: Codes, groups: Codes, strata: Codes, generator: np.random.Generator
) -> Codes:
    """Patients swap outcomes within a stratum. One with several outcomes shuffles its own."""
    _, first, patient = np.unique(groups, return_index=True, return_inverse=True)
    outcomes = y[first]
    mixed = np.bincount(patient, (y != outcomes[patient]) | (strata != strata[first][patient])) > 0
    for stratum in np.unique(strata):
        peers = (strata[first] == stratum) & ~mixed
        outcomes[peers] = generator.permutation(outcomes[peers])
    shuffled = outcomes[patient]
    for each in np.flatnonzero(mixed):
        for stratum in np.unique(strata[patient == each]):
            rows = (patient == each) & (strata == stratum)
            shuffled[rows] = generator.permutation(y[rows])
    return shuffled


def _validated_auc(recipe: Recipe, cases: Training, design: Design, seed: int) -> float:
    X, y, groups, blocks, readings = cases
    splits = [split for split in design.splits if split.repeat == 0]
    if not design.names:  # random folds are stratified by the outcome, so they are dealt anew
        splits = grouped_splits(y, groups, folds=len(splits), seed=seed)
    folds = cross_validate(
        recipe, X, y, groups, splits, seed=seed, jobs=1, blocks=blocks, readings=readings
    )
    return Scored.of(splits, [fold.probabilities for fold in folds], y, groups).auc().value
