"""Support vector machines with a Gaussian (RBF) kernel."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from sonomics.study.estimators.margins import MarginClassifier, inner_splits
from sonomics.study.estimators.svm_dual import solve_path
from sonomics.study.folds import Codes
from sonomics.study.forms import Form, Gaussians, Linear, Matrix

C_GRID: Matrix = np.exp2(np.arange(-5, 16, 2))
GAMMA_GRID: Matrix = np.exp2(np.arange(-15, 4, 2))


class Svm(MarginClassifier):
    """scikit-learn's SVC, calibrated by patient. By default γ is 1 / the number of features."""

    def __init__(self, C: float = 1.0, gamma: float | str = "auto", calibrate: bool = True) -> None:
        self.C = C
        self.gamma = gamma
        self.calibrate = calibrate

    def _learn(self, X: Matrix, y: Codes) -> Sequence[Form]:
        gamma = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        fit = SVC(C=self.C, gamma=gamma).fit(X, y)
        return _margin(fit.support_vectors_, gamma, fit.dual_coef_[0], fit.intercept_[0])


class GridSvm(MarginClassifier):
    """Chooses C and γ by their accuracy in a 5-fold cross-validation that is grouped by patient.

    Ties go to the smaller C, then the smaller γ. A value that is given is not searched for.
    """

    def __init__(
        self, C: float | None = None, gamma: float | None = None, calibrate: bool = True
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.calibrate = calibrate

    def _tune(self, X: Matrix, y: Codes, groups: Codes) -> Matrix | None:
        costs = C_GRID if self.C is None else np.array([self.C], dtype=float)
        gammas = GAMMA_GRID if self.gamma is None else np.array([self.gamma], dtype=float)
        if not (costs[0] > 0 and gammas[0] > 0):
            raise ValueError("C and gamma must be above 0.")
        margins = np.zeros((len(costs), len(gammas), len(y)))
        if self.calibrate or len(costs) * len(gammas) > 1:
            distances, splits = cdist(X, X, "sqeuclidean"), list(inner_splits(y, groups))
            for column, gamma in enumerate(gammas):
                similarity = np.exp(-gamma * distances)
                for train, test, _ in splits:
                    among_train = similarity[np.ix_(train, train)]
                    weights, offsets = solve_path(among_train, y[train], costs)
                    margins[:, column, test] = weights @ similarity[np.ix_(train, test)]
                    margins[:, column, test] += offsets[:, None]
        self.accuracies_ = ((margins > 0) == y).mean(axis=2)
        row, at = np.unravel_index(self.accuracies_.argmax(), self.accuracies_.shape)
        self.tuned_ = {"C": float(costs[row]), "gamma": float(gammas[at])}
        return np.asarray(margins[row, at]) if self.calibrate else None

    def _learn(self, X: Matrix, y: Codes) -> Sequence[Form]:
        cost, gamma = self.tuned_["C"], self.tuned_["gamma"]
        similarity = np.exp(-gamma * cdist(X, X, "sqeuclidean"))
        weights, offsets = solve_path(similarity, y, np.array([cost]))
        support = weights[0] != 0
        return _margin(X[support], gamma, weights[0, support], offsets[0])


def _margin(support: Matrix, gamma: float, weights: Matrix, offset: float) -> list[Form]:
    return [
        Gaussians(centres=support.tolist(), gamma=gamma),
        Linear(weights=[weights.tolist()], offsets=[offset]),
    ]
