"""What classifiers share whose own output is a margin, and no probability."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.study.estimators.selection import group_codes
from sonomics.study.folds import Codes, Split, grouped_splits
from sonomics.study.forms import Form, Linear, Matrix, Softmax, apply_forms

INNER_FOLDS = 5
# Calibrating may flatten the margins, but never reverse their order.
_LEAST_SLOPE = 1e-3


class MarginClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Turns margins into log-odds by Platt's method, on margins of held-out patients.

    Without `calibrate`, the margin itself is the decision function, and its sign the class.
    """

    calibrate: bool

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(self.classes_)} class(es)."
            )
        held_out = self._tune(values, codes, group_codes(groups, len(codes)))
        slope, offset = (1.0, 0.0) if held_out is None else _platt(held_out, codes)
        self.forms_ = [*self._learn(values, codes), Linear(weights=[[slope]], offsets=[offset])]
        return self

    def _learn(self, X: Matrix, y: Codes) -> Sequence[Form]:
        """The forms that give one column of margins."""
        raise NotImplementedError

    def _tune(self, X: Matrix, y: Codes, groups: Codes) -> Matrix | None:
        """Each row's held-out margin, if there is to be a calibration."""
        if not self.calibrate:
            return None
        margins = np.zeros(len(y))
        for train, test, _ in inner_splits(y, groups):
            margins[test] = apply_forms(self._learn(X[train], y[train]), X[test])[:, 0]
        return margins

    def decision_function(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return apply_forms(self.forms_, validate_data(self, X, reset=False, dtype=np.float64))[:, 0]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        return Softmax().apply(self.decision_function(X)[:, None])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        is_second = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_second.astype(np.intp)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def inner_splits(y: Codes, groups: Codes) -> Iterator[Split]:
    for split in grouped_splits(y, groups, folds=INNER_FOLDS):
        if len(np.unique(y[split.train])) == 2:
            yield split


def _platt(margins: Matrix, y: Codes) -> tuple[float, float]:
    negatives, positives = np.bincount(y)
    targets = np.where(y == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    spread = float(margins.std()) or 1.0
    design = np.column_stack([(margins - margins.mean()) / spread, np.ones(len(y))])

    def loss(line: Matrix) -> tuple[float, Matrix]:
        log_odds = design @ line
        value = np.sum(np.logaddexp(0, log_odds) - targets * log_odds)
        return value, (expit(log_odds) - targets) @ design

    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return float(slope / spread), float(offset - slope * margins.mean() / spread)
