"""Fits a recipe to the rows that it is given: its tuning, its steps and its threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import has_fit_parameter

from sonomics.errors import StudyError
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.forms import Form, Matrix
from sonomics.study.parts import PARTS, Estimator
from sonomics.study.recipe import Recipe, Step, Value
from sonomics.study.statistics import log_loss, youden_threshold

_PROBED_ROWS = 64


@dataclass(frozen=True, slots=True)
class Fitted:
    recipe: Recipe
    pipeline: Pipeline
    choices: Sequence[dict[str, Value]]
    """The tuned values that won, for each step."""
    threshold: float

    def probabilities(self, X: Matrix) -> Matrix:
        """One column per class."""
        return np.asarray(self.pipeline.predict_proba(X))

    def freeze(self) -> list[Form]:
        steps = zip(self.recipe.steps, self.pipeline, strict=True)
        return [form for step, fitted in steps for form in PARTS[step.use].freeze(fitted)]

    @property
    def is_linear(self) -> bool:
        """Whether the classifier has a weight for each input column that reaches it."""
        mixes = any(hasattr(step, "components_") for step in self.pipeline)
        return hasattr(self.pipeline[-1], "coef_") and not mixes

    def used(self) -> Codes:
        """The input columns that no step dropped."""
        kept = np.arange(self.pipeline.n_features_in_)
        for step in self.pipeline:
            if hasattr(step, "components_"):
                break
            if hasattr(step, "get_support"):
                kept = kept[step.get_support()]
        return kept

    def weights(self, X: Matrix) -> Matrix:
        """The classifier's weight on each input column; zero for one that was dropped.

        For a classifier without weights, the mean change in the probability of the rows of X when
        the column goes from their 10th to their 90th percentile.
        """
        weights, used = np.zeros(X.shape[1]), self.used()
        if self.is_linear:
            weights[used] = self.pipeline[-1].coef_[0]
            return weights
        for column in used[~np.isnan(X[:, used]).all(axis=0)]:
            both = np.stack([X[:: 1 + len(X) // _PROBED_ROWS]] * 2)
            both[:, :, column] = np.nanquantile(X[:, column], [[0.1], [0.9]])
            low, high = self.probabilities(np.concatenate(both))[:, 1].reshape(2, -1).mean(axis=1)
            weights[column] = high - low
        return weights


def fit_recipe(recipe: Recipe, X: Matrix, y: Codes, groups: Codes, *, seed: int = 0) -> Fitted:
    """Inner folds, grouped like the outer ones, choose the tuned values and the threshold."""
    candidates = list(product(*(step.choices() for step in recipe.steps)))
    held_out = np.empty((len(candidates), len(y), y.max() + 1))
    try:
        for train, test, _ in grouped_splits(y, groups, folds=recipe.inner_folds, seed=seed):
            held_out[:, test] = list(
                _try_all(recipe.steps, X[train], y[train], groups[train], X[test])
            )
        best = int(np.argmin([log_loss(y, each) for each in held_out]))
        chosen = zip(recipe.steps, candidates[best], strict=True)
        steps: list[Estimator] = [step.make().set_params(**choice) for step, choice in chosen]
        pipeline = make_pipeline(*steps)
        fit_steps(steps, X, y, groups)
    except (TypeError, ValueError) as error:
        raise StudyError(f"The recipe {recipe.name!r} cannot be fitted: {error}") from error
    return Fitted(recipe, pipeline, candidates[best], youden_threshold(y, held_out[best, :, 1]))


def fit_steps(steps: Sequence[Estimator], X: Matrix, y: Codes, groups: Codes) -> None:
    """Fits each step to the output of the one before. Those that take the groups get them."""
    for step in steps:
        step.fit(X, y, **({"groups": groups} if has_fit_parameter(step, "groups") else {}))
        if step is not steps[-1]:
            X = step.transform(X)


def _try_all(
    steps: Sequence[Step], X: Matrix, y: Codes, groups: Codes, unseen: Matrix
) -> Iterator[Matrix]:
    """Each candidate's probabilities for `unseen`. Candidates share the steps they agree on."""
    step, *later = steps
    estimator = step.make()
    for choice in step.choices():
        fit_steps([estimator.set_params(**choice)], X, y, groups)
        if later:
            yield from _try_all(
                later, estimator.transform(X), y, groups, estimator.transform(unseen)
            )
        else:
            yield estimator.predict_proba(unseen)
