"""Linear classifiers, and an elastic net that is fast enough to tune inside every fold."""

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

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix, Softmax

MAX_NEWTON_STEPS = 100
MAX_HALVINGS = 20
# Keeps the working response of a confidently classified row finite.
MIN_CURVATURE = 1e-5


class LinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Log-odds from `coef_` and `intercept_`: one row for two classes, and else one per class."""

    coef_: Matrix
    intercept_: Matrix

    def _training(self, X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Codes]:
        values, labels = validate_data(self, X, y, dtype=np.float64, order="F")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes, and y has one class.")
        return values, codes

    def decision_function(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        log_odds = np.asarray(values @ self.coef_.T + self.intercept_)
        return log_odds[:, 0] if len(self.coef_) == 1 else log_odds

    def predict_proba(self, X: ArrayLike) -> Matrix:
        log_odds = self.decision_function(X)
        return Softmax().apply(log_odds.reshape(len(log_odds), -1))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class ElasticNetLogistic(LinearClassifier):
    """Minimises mean log-loss + penalty · (l1_ratio · |w|₁ + (1 − l1_ratio) · |w|² / 2).

    Each Newton step is a weighted least-squares problem, solved by coordinate descent. On
    correlated features that is many times faster than scikit-learn's only solver for this loss.
    Of more than two classes, each is fitted against the rest.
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
        values, codes = self._training(X, y)
        fitted = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        if self.warm_start and hasattr(self, "coef_"):
            starts = np.column_stack([self.intercept_, self.coef_])
        else:
            starts = np.zeros((len(fitted), values.shape[1] + 1))
        solutions = np.array(
            [
                self._descend(values, (codes == code).astype(np.float64), start)
                for code, start in zip(fitted, starts, strict=True)
            ]
        )
        self.intercept_, self.coef_ = solutions[:, 0], solutions[:, 1:]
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
