"""Selectors that score each feature by how well it parts the classes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, f_classif
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.study.estimators.preparation import ROUNDING
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Chooses among the features that vary and are never missing. Ties go to the earlier one.

    After fitting, `chosen_` holds the columns in the order of their choice, and `scores_` the
    score with which each was chosen.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("Selecting needs two classes, and y has one class.")
        self.candidates_ = np.flatnonzero(
            np.ptp(values, axis=0) > ROUNDING * np.abs(values).max(axis=0)
        )
        order, self.scores_ = np.empty(0, dtype=np.intp), np.empty(0)
        if len(self.candidates_):
            patients = group_codes(groups, len(codes))
            order, self.scores_ = self._choose(values[:, self.candidates_], codes, patients)
        self.chosen_ = self.candidates_[order]
        return self

    def _choose(self, X: Matrix, y: Codes, groups: Codes) -> tuple[Codes, Matrix]:
        raise NotImplementedError

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.chosen_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


class Anova(Selector):
    """Keeps the features whose one-way ANOVA gives p < `alpha`, or else the best one.

    With two classes this is Student's t-test. The scores are the p-values.
    """

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def _choose(self, X: Matrix, y: Codes, groups: Codes) -> tuple[Codes, Matrix]:
        if not 0 < self.alpha <= 1:
            raise ValueError("alpha must be above 0, and at most 1.")
        p = p_values(X, y)
        order = np.argsort(p, kind="stable")[: max(np.count_nonzero(p < self.alpha), 1)]
        return order, p[order]


class _Best(Selector):
    def __init__(self, count: int = 10) -> None:
        self.count = count

    def _choose(self, X: Matrix, y: Codes, groups: Codes) -> tuple[Codes, Matrix]:
        return self._rank(X, y, min(whole_number(self.count, "count"), X.shape[1]))

    def _rank(self, X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
        raise NotImplementedError


class Fisher(_Best):
    """Keeps the `count` features with the most variance between classes for that within them."""

    def _rank(self, X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
        return _by_fisher(X, y, count)


class PoeAcc(_Best):
    """Keeps `count` features with little class overlap (POE) and mutual correlation (ACC)."""

    def _rank(self, X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
        return _by_poe_acc(X, y, count)


class Ffpa(_Best):
    """Keeps the `count` features of `Fisher`, then those of `PoeAcc` that are not among them."""

    def _rank(self, X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
        lists = _by_fisher(X, y, count), _by_poe_acc(X, y, count)
        order, scores = (np.concatenate(both) for both in zip(*lists, strict=True))
        first = np.sort(np.unique(order, return_index=True)[1])
        return order[first], scores[first]


def p_values(X: Matrix, y: Codes) -> Matrix:
    """Of a one-way ANOVA on each column, all of which vary."""
    # Centred, as the sums of squares would lose a small spread around a large mean.
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, p = f_classif(X - X.mean(axis=0), y)
    # Without spread inside the classes, rounding can leave the ratio hugely negative.
    return np.where(ratio < -1, 0.0, np.nan_to_num(p, nan=1.0))


def group_codes(groups: ArrayLike | None, rows: int) -> Codes:
    """Without groups, each row is a patient of its own."""
    if groups is None:
        return np.arange(rows)
    codes = np.unique(np.asarray(groups), return_inverse=True)[1]
    if codes.shape != (rows,):
        raise ValueError(f"groups must name a patient for each of the {rows} rows.")
    return codes


def whole_number(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number from 1; found {value!r}.")
    return int(value)


def _by_fisher(X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
    shares = np.bincount(y) / len(y)
    classes = [X[y == code] for code in range(len(shares))]
    means = np.array([rows.mean(axis=0) for rows in classes])
    within = shares @ np.array([rows.var(axis=0) for rows in classes])
    between = 2 * shares @ (means - shares @ means) ** 2 / (1 - shares @ shares)
    with np.errstate(divide="ignore"):
        ratios = between / within
    order = np.argsort(-ratios, kind="stable")[:count]
    return order, ratios[order]


def _by_poe_acc(X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
    unassignable = np.zeros(X.shape, dtype=bool)
    for code in range(y.max() + 1):
        own, others = X[y == code], X[y != code]
        unassignable[y != code] |= (own.min(axis=0) <= others) & (others <= own.max(axis=0))
    poe = unassignable.mean(axis=0)
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    order, scores = [int(poe.argmin())], [poe.min()]
    correlations = np.zeros_like(poe)
    while len(order) < count:
        correlations += np.abs(z[:, order[-1]] @ z) / len(z)
        cost = (poe + correlations / len(order)) / 2
        cost[order] = np.inf
        order.append(int(cost.round(12).argmin()))  # rounding must not break a tie
        scores.append(cost[order[-1]])
    return np.array(order), np.array(scores)
