"""Cross-validation of any recipe on given splits."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from sonomics.study.blocks import Block
from sonomics.study.fitting import Fitted, fit_recipe
from sonomics.study.folds import Codes, Split
from sonomics.study.forms import Matrix
from sonomics.study.recipe import Recipe
from sonomics.study.statistics import HeldOut
from sonomics.study.training import Training

# Each worker must import scikit-learn first, so shorter jobs finish sooner without workers.
WORTH_WORKERS_SECONDS = 8.0
# Finding the pools takes longer than a small fit.
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True, slots=True)
class Fold:
    """What was fitted on one split's training rows, and what it said of the others."""

    split: Split
    fitted: Fitted
    y: Codes
    groups: Codes
    probabilities: Matrix
    """A row for each of `split.test`, and a column for each class."""
    calls: Codes

    @property
    def held_out(self) -> HeldOut:
        """The last class, which of two is the positive one, against the rest."""
        return self.against_rest(self.probabilities.shape[1] - 1)

    def against_rest(self, code: int) -> HeldOut:
        is_class = (self.y == code).astype(np.intp)
        return HeldOut(is_class, self.probabilities[:, code], self.calls == code, self.groups)


def cross_validate(
    recipe: Recipe,
    X: Matrix,
    y: Codes,
    groups: Codes,
    splits: Sequence[Split],
    *,
    seed: int = 0,
    jobs: int | None = None,
    blocks: list[Block] | None = None,
    readings: Matrix | None = None,
) -> Iterator[Fold]:
    """Yields the folds in order, as they finish. The results do not depend on `jobs`."""
    cases = Training(X, y, groups, blocks, readings)
    first, *rest = splits
    started = time.process_time()
    fold = _run(recipe, cases, first, seed)
    remaining = (time.process_time() - started) * len(rest)
    yield fold
    workers = min(jobs or cpu_count(), len(rest)) if remaining > WORTH_WORKERS_SECONDS else 1
    tasks = (delayed(_run)(recipe, cases, split, seed) for split in rest)
    yield from Parallel(n_jobs=workers, return_as="generator")(tasks)


def _run(recipe: Recipe, cases: Training, split: Split, seed: int) -> Fold:
    X, y, groups, blocks, readings = cases.rows(split.train)
    test = split.test
    with _thread_pools().limit(limits=1):
        fitted = fit_recipe(recipe, X, y, groups, seed=seed, blocks=blocks, readings=readings)
        scores = fitted.probabilities(cases.X[test])
    return Fold(split, fitted, cases.y[test], cases.groups[test], scores, fitted.calls(scores))
