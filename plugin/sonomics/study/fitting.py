"""Fits a recipe to the rows that it is given: its tuning, its steps and its threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from sonomics.errors import StudyError
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.forms import Form, Matrix
from sonomics.study.parts import PARTS, Estimator
from sonomics.study.recipe import Recipe, Step, Value
from sonomics.study.statistics import log_loss, youden_threshold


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

    def weights(self) -> Matrix:
        """The classifier's weight on each input column; zero for one that was dropped."""
        *transformers, classifier = self.pipeline
        inputs = np.arange(self.pipeline.n_features_in_).astype(str)
        kept: Any = inputs
        for transformer in transformers:
            kept = transformer.get_feature_names_out(kept)
        weights = np.zeros(len(inputs))
        weights[kept.astype(np.intp)] = classifier.coef_[0]
        return weights


def fit_recipe(recipe: Recipe, X: Matrix, y: Codes, groups: Codes, *, seed: int = 0) -> Fitted:
    """Inner folds, grouped like the outer ones, choose the tuned values and the threshold."""
    candidates = list(product(*(step.choices() for step in recipe.steps)))
    held_out = np.empty((len(candidates), len(y), y.max() + 1))
    try:
        for train, test, _ in grouped_splits(y, groups, folds=recipe.inner_folds, seed=seed):
            held_out[:, test] = list(_try_all(recipe.steps, X[train], y[train], X[test]))
        best = int(np.argmin([log_loss(y, each) for each in held_out]))
        chosen = zip(recipe.steps, candidates[best], strict=True)
        steps: list[Estimator] = [step.make().set_params(**choice) for step, choice in chosen]
        pipeline = make_pipeline(*steps).fit(X, y)
    except (TypeError, ValueError) as error:
        raise StudyError(f"The recipe {recipe.name!r} cannot be fitted: {error}") from error
    return Fitted(recipe, pipeline, candidates[best], youden_threshold(y, held_out[best, :, 1]))


def _try_all(steps: Sequence[Step], X: Matrix, y: Codes, unseen: Matrix) -> Iterator[Matrix]:
    """Each candidate's probabilities for `unseen`. Candidates share the steps they agree on."""
    step, *later = steps
    estimator = step.make()
    for choice in step.choices():
        estimator.set_params(**choice).fit(X, y)
        if later:
            yield from _try_all(later, estimator.transform(X), y, estimator.transform(unseen))
        else:
            yield estimator.predict_proba(unseen)
