"""Fits a recipe to the rows that it is given: its tuning, steps, calibration and threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from sonomics.errors import StudyError
from sonomics.study.blocks import Block
from sonomics.study.calibration import calibrate
from sonomics.study.calls import make_calls
from sonomics.study.folds import Codes, grouped_splits
from sonomics.study.forms import Form, Matrix, Recalibrate
from sonomics.study.parts import PARTS, Estimator
from sonomics.study.recipe import Recipe, Step, Value
from sonomics.study.statistics import log_loss, sensitivity_threshold, youden_threshold
from sonomics.study.training import Training

# A classifier without weights is probed on this many rows, and this many columns at a time.
PROBED_ROWS, PROBED_COLUMNS = 50, 60


@dataclass(frozen=True, slots=True)
class Fitted:
    recipe: Recipe
    pipeline: Pipeline
    choices: Sequence[dict[str, Value]]
    """The tuned values that won, for each step."""
    calibration: Recalibrate | None
    threshold: float | None
    """None for more than two classes."""
    shares: list[float]
    """Each class's share of the training rows."""

    def probabilities(self, X: Matrix) -> Matrix:
        """One column per class."""
        raw = np.asarray(self.pipeline.predict_proba(X))
        return self.calibration.apply(raw) if self.calibration else raw

    def calls(self, probabilities: Matrix) -> Codes:
        return make_calls(probabilities, self.threshold, self.shares)

    def freeze(self) -> list[Form]:
        steps = zip(self.recipe.steps, self.pipeline, strict=True)
        forms = [form for step, fitted in steps for form in PARTS[step.use].freeze(fitted)]
        return [*forms, self.calibration] if self.calibration else forms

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
        the column goes from their 10th to their 90th percentile. With more than two classes, a
        weight is the range over the classes, and has no sign.
        """
        weights, used = np.zeros(X.shape[1]), self.used()
        if self.is_linear:
            slope = self.calibration.slope if self.calibration else 1
            by_class = slope * self.pipeline[-1].coef_
        else:
            ranks = getattr(self.pipeline[-1], "feature_importances_", np.empty(0))
            if len(ranks) == len(used):  # trees are slow to probe, and know their best columns
                used = used[np.argsort(-ranks, kind="stable")[:PROBED_COLUMNS]]
            used = used[~np.isnan(X[:, used]).all(axis=0)]
            if not len(used):
                return weights
            batches = np.array_split(used, -(-len(used) // PROBED_COLUMNS))
            by_class = np.hstack([self._probe(X, columns) for columns in batches])
        weights[used] = by_class[-1] if len(self.shares) == 2 else np.ptp(by_class, axis=0)
        return weights

    def _probe(self, X: Matrix, columns: Codes) -> Matrix:
        rows = X[:: -(-len(X) // PROBED_ROWS)]
        varied = np.tile(rows, (len(columns), 2, 1, 1))
        for number, column in enumerate(columns):
            varied[number, :, :, column] = np.nanquantile(X[:, column], [[0.1], [0.9]])
        scored = self.probabilities(varied.reshape(-1, X.shape[1]))
        low, high = scored.reshape(*varied.shape[:3], -1).mean(axis=2).transpose(1, 2, 0)
        return np.asarray(high - low)


def fit_recipe(
    recipe: Recipe,
    X: Matrix,
    y: Codes,
    groups: Codes,
    *,
    seed: int = 0,
    blocks: list[Block] | None = None,
    readings: Matrix | None = None,
) -> Fitted:
    """Inner folds, grouped like the outer ones, choose tuned values, calibration and threshold."""
    training = Training(X, y, groups, blocks, readings)
    candidates = list(product(*(step.choices() for step in recipe.steps)))
    held_out = np.empty((len(candidates), len(y), y.max() + 1))
    try:
        for train, test, _ in grouped_splits(y, groups, folds=recipe.inner_folds, seed=seed):
            held_out[:, test] = list(_try_all(recipe.steps, training.rows(train), X[test]))
        best = int(np.argmin([log_loss(y, each) for each in held_out]))
        chosen = zip(recipe.steps, candidates[best], strict=True)
        steps: list[Estimator] = [step.make().set_params(**choice) for step, choice in chosen]
        training.fit_all(steps)
    except (TypeError, ValueError) as error:
        raise StudyError(f"The recipe {recipe.name!r} cannot be fitted: {error}") from error

    calibration = calibrate(held_out[best], y, groups) if recipe.calibrate else None
    scores = calibration.apply(held_out[best]) if calibration else held_out[best]
    threshold = _threshold(y, scores, recipe.sensitivity)
    shares = (np.bincount(y) / len(y)).tolist()
    return Fitted(recipe, make_pipeline(*steps), candidates[best], calibration, threshold, shares)


def _threshold(y: Codes, probabilities: Matrix, sensitivity: float | None) -> float | None:
    if probabilities.shape[1] > 2:
        if sensitivity is not None:
            raise StudyError("A chosen sensitivity needs two classes. Merge them with --positive.")
        return None
    if sensitivity is None:
        return youden_threshold(y, probabilities[:, 1])
    return sensitivity_threshold(y, probabilities[:, 1], sensitivity)


def _try_all(steps: Sequence[Step], training: Training, unseen: Matrix) -> Iterator[Matrix]:
    """Each candidate's probabilities for `unseen`. Candidates share the steps they agree on."""
    step, *later = steps
    estimator = step.make()
    for choice in step.choices():
        training.fit(estimator.set_params(**choice))
        if later:
            yield from _try_all(later, training.through(estimator), estimator.transform(unseen))
        else:
            yield estimator.predict_proba(unseen)
