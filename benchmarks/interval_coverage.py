"""How often the AUC's 95% interval covers the saved model's AUC on new patients.

Each simulated cohort has 40 skewed features over 10 hidden factors, of which two carry the signal.
Run: python benchmarks/interval_coverage.py [COHORTS PER SCENARIO]
"""

import sys

import numpy as np

from sonomics.study.design import FOLDS, REPEATS
from sonomics.study.fitting import fit_recipe
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.forms import Matrix
from sonomics.study.recipe import load_recipe
from sonomics.study.statistics import auc, auc_estimate
from sonomics.study.validation import cross_validate

# Patients, images of each, and the distance between the classes in standard deviations.
SCENARIOS = [(60, 1, 0.0), (60, 2, 0.6), (100, 1, 1.0), (200, 1, 1.4)]
NEW_PATIENTS = 5000


def simulate(
    patients: int, views: int, signal: float, generator: np.random.Generator
) -> tuple[Matrix, Codes, Codes]:
    y = (np.arange(patients) < 0.4 * patients).astype(np.intp)
    factors = generator.normal(size=(patients, 10))
    factors[:, :2] += signal * y[:, None]
    groups = np.repeat(np.arange(patients), views)
    clean = np.tile(factors[groups], 4)
    return np.exp(clean + generator.normal(scale=0.5, size=clean.shape)), y[groups], groups


def main(cohorts: int) -> None:
    recipe = load_recipe("default")
    for scenario in SCENARIOS:
        generator = np.random.default_rng(0)
        trials = []
        for _ in range(cohorts):
            X, y, groups = simulate(*scenario, generator)
            splits = grouped_splits(y, groups, folds=FOLDS, repeats=REPEATS)
            folds = [fold.held_out for fold in cross_validate(recipe, X, y, groups, splits)]
            new_X, new_y, _ = simulate(NEW_PATIENTS, 1, scenario[2], generator)
            truth = auc(new_y, fit_recipe(recipe, X, y, groups).probabilities(new_X)[:, 1])
            trials.append((truth, *auc_estimate(folds, REPEATS)))
        truths, values, lows, highs = np.array(trials).T
        covered = np.sum((lows <= truths) & (truths <= highs))
        print(
            f"{scenario[0]} patients × {scenario[1]}: true AUC {truths.mean():.3f}, estimated "
            f"{values.mean():.3f}, width {np.mean(highs - lows):.2f}, covered {covered}/{cohorts}",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
