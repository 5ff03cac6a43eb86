"""Cross-validation of any recipe on given splits."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from sonomics.study.fitting import Fitted, fit_recipe
from sonomics.study.folds import Codes, Split
from sonomics.study.forms import Matrix
from sonomics.study.recipe import Recipe
from sonomics.study.statistics import HeldOut

# Each worker must import scikit-learn first, so shorter jobs finish sooner without workers.
WORTH_WORKERS_SECONDS = 8.0


@dataclass(frozen=True, slots=True)
class Fold:
    """What was fitted on one split's training rows, and what it said of the others."""

    split: Split
    fitted: Fitted
    held_out: HeldOut


def cross_validate(
    recipe: Recipe,
    X: Matrix,
    y: Codes,
    groups: Codes,
    splits: Sequence[Split],
    *,
    seed: int = 0,
    jobs: int | None = None,
) -> Iterator[Fold]:
    """Yields the folds in order, as they finish. The results do not depend on `jobs`."""
    first, *rest = splits
    started = time.process_time()
    fold = _run(recipe, X, y, groups, first, seed)
    remaining = (time.process_time() - started) * len(rest)
    yield fold
    workers = min(jobs or cpu_count(), len(rest)) if remaining > WORTH_WORKERS_SECONDS else 1
    tasks = (delayed(_run)(recipe, X, y, groups, split, seed) for split in rest)
    yield from Parallel(n_jobs=workers, return_as="generator")(tasks)


def _run(recipe: Recipe, X: Matrix, y: Codes, groups: Codes, split: Split, seed: int) -> Fold:
    train, test, _ = split
    with threadpool_limits(1):
        fitted = fit_recipe(recipe, X[train], y[train], groups[train], seed=seed)
        scores = fitted.probabilities(X[test])[:, 1]
    return Fold(split, fitted, HeldOut(y[test], scores, scores >= fitted.threshold, groups[test]))
