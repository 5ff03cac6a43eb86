"""Elastic-net logistic regression, fast enough to tune inside every fold."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.study.forms import Matrix, Softmax

MAX_NEWTON_STEPS = 100
MAX_HALVINGS = 20
# Keeps the working response of a confidently classified row finite.
MIN_CURVATURE = 1e-5


class ElasticNetLogistic(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Minimises mean log-loss + penalty · (l1_ratio · |w|₁ + (1 − l1_ratio) · |w|² / 2).

    Each Newton step is a weighted least-squares problem, solved by coordinate descent. On
    correlated features that is many times faster than scikit-learn's only solver for this loss.
    """

    def __init__(
        self,
        penalty: float = 0.01,
        l1_ratio: float = 0.5,
        tol: float = 1e-3,
        warm_start: bool = False,
    ) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.tol = tol
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not (self.penalty > 0 and 0 <= self.l1_ratio <= 1):
            raise ValueError("penalty must be above 0, and l1_ratio between 0 and 1.")
        values, labels = validate_data(self, X, y, dtype=np.float64, order="F")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(self.classes_)} class(es)."
            )
        if self.warm_start and hasattr(self, "solution_"):
            start = self.solution_
        else:
            start = np.zeros(values.shape[1] + 1)
        self.solution_: Matrix = self._descend(values, codes.astype(np.float64), start)
        self.intercept_, self.coef_ = self.solution_[:1], self.solution_[None, 1:]
        return self

    def _descend(self, X: Matrix, y: Matrix, solution: Matrix) -> Matrix:
        loss = self._loss(X, y, solution)
        for _ in range(MAX_NEWTON_STEPS):
            step = self._newton_target(X, y, solution) - solution
            for _ in range(MAX_HALVINGS):
                if (lower := self._loss(X, y, solution + step)) <= loss:
                    break
                step /= 2
            solution, gain, loss = solution + step, loss - lower, lower
            if gain < self.tol * loss:
                break
        return solution

    def _newton_target(self, X: Matrix, y: Matrix, solution: Matrix) -> Matrix:
        log_odds = solution[0] + X @ solution[1:]
        probability = expit(log_odds)
        curvature = np.maximum(probability * (1 - probability), MIN_CURVATURE)
        response = log_odds + (y - probability) / curvature
        share, root = curvature / curvature.sum(), np.sqrt(curvature)
        centre, mean_response = share @ X, share @ response
        weighted = np.subtract(X, centre, order="F")
        weighted *= root[:, None]
        with warnings.catch_warnings():
            # An unfinished step is taken up by the next.
            warnings.simplefilter("ignore", ConvergenceWarning)
            weights = enet_path(
                weighted,
                (response - mean_response) * root,
                l1_ratio=self.l1_ratio,
                alphas=[self.penalty],
                coef_init=solution[1:].copy(),
                precompute=False,
                check_input=False,
                tol=self.tol,
            )[1][:, 0]
        return np.concatenate([[mean_response - centre @ weights], weights])

    def _loss(self, X: Matrix, y: Matrix, solution: Matrix) -> float:
        weights = solution[1:]
        log_odds = solution[0] + X @ weights
        size = self.l1_ratio * np.abs(weights).sum() + (1 - self.l1_ratio) * (weights @ weights) / 2
        return float(np.mean(np.logaddexp(0, log_odds) - y * log_odds) + self.penalty * size)

    def decision_function(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return np.asarray(values @ self.coef_[0] + self.intercept_[0])

    def predict_proba(self, X: ArrayLike) -> Matrix:
        return Softmax().apply(self.decision_function(X)[:, None])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        is_second = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_second.astype(np.intp)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
