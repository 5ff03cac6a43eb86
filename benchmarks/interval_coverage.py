"""How often the AUC's 95% interval covers the saved model's AUC on new patients.

Each simulated cohort has 40 features over 10 hidden factors, of which two carry the signal.
Run: python benchmarks/interval_coverage.py [ridge|select|default] [COHORTS PER SCENARIO] [SEED]
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np

from sonomics.study.design import FOLDS, REPEATS
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.forms import Matrix
from sonomics.study.recipe import load_recipe
from sonomics.study.statistics import HeldOut, auc, auc_estimate
from sonomics.study.training import Training

# Patients, images of each, the positive share, and the classes' distance in standard deviations.
SCENARIOS = [
    (60, 1, 0.4, 0.0),
    (60, 2, 0.4, 0.6),
    (100, 1, 0.4, 0.4),
    (100, 1, 0.4, 1.0),
    (200, 1, 0.4, 1.4),
    (250, 1, 0.15, 0.7),
]
NEW_PATIENTS = 3000
Learner = Callable[[Training, Matrix], Matrix]


def ridge(training: Training, X: Matrix) -> Matrix:
    centred = training.X - training.X.mean(axis=0)
    gram = centred.T @ centred + 200 * np.eye(X.shape[1])
    return X @ np.linalg.solve(gram, centred.T @ training.y)


def select(training: Training, X: Matrix) -> Matrix:
    """The five best features only, which makes for a far less stable model."""
    best = np.argsort(-np.abs((training.y - training.y.mean()) @ training.X))[:5]
    return ridge(training._replace(X=training.X[:, best]), X[:, best])


def default(training: Training, X: Matrix) -> Matrix:
    """It tunes nothing, so its inner folds change no ranking and can be left out."""
    steps = [step.make() for step in load_recipe("default").steps]
    training.fit_all(steps)
    for step in steps[:-1]:
        X = step.transform(X)
    return steps[-1].decision_function(X)


def simulate(
    patients: int, views: int, share: float, signal: float, generator: np.random.Generator
) -> Training:
    y: Codes = (np.arange(patients) < share * patients).astype(np.intp)
    factors = generator.normal(size=(patients, 10))
    factors[:, :2] += signal * y[:, None]
    groups = np.repeat(np.arange(patients), views)
    clean = np.tile(factors[groups], 4)
    return Training(clean + generator.normal(scale=0.5, size=clean.shape), y[groups], groups)


def trials(
    learn: Learner, scenario: tuple[int, int, float, float], cohorts: int, seed: int
) -> Iterator[tuple[float, list[HeldOut]]]:
    """Each cohort's true AUC, and its folds."""
    generator = np.random.default_rng(seed)
    for _ in range(cohorts):
        cohort = simulate(*scenario, generator)
        new = simulate(NEW_PATIENTS, 1, *scenario[2:], generator)
        folds = []
        for train, test, _ in grouped_splits(cohort.y, cohort.groups, folds=FOLDS, repeats=REPEATS):
            scores = learn(cohort.rows(train), cohort.X[test])
            folds.append(HeldOut(cohort.y[test], scores, scores > 0, cohort.groups[test]))
        yield auc(new.y, learn(cohort, new.X)), folds


def main(learner: str = "ridge", cohorts: str = "400", seed: str = "0") -> None:
    learn = {"ridge": ridge, "select": select, "default": default}[learner]
    for scenario in SCENARIOS:
        found = trials(learn, scenario, int(cohorts), int(seed))
        rows = [(truth, *auc_estimate(folds, REPEATS)) for truth, folds in found]
        truths, values, lows, highs = np.array(rows).T
        print(
            f"{scenario[0]} patients × {scenario[1]}, {scenario[2]:.0%} positive: true AUC "
            f"{truths.mean():.3f}, estimated {values.mean():.3f}, width {np.mean(highs - lows):.2f}"
            f", covered {np.mean((lows <= truths) & (truths <= highs)):.1%} of {cohorts}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
