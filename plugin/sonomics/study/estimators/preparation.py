"""Steps that make raw features fit for a classifier, without looking at the outcome."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.study.forms import Matrix, along_curves

# A spread below this share of a feature's size is rounding error, which ranks would magnify.
ROUNDING = 1e-12


class _AllowsMissing(BaseEstimator):  # type: ignore[misc]
    def _checked(self, X: ArrayLike, *, reset: bool) -> Matrix:
        return np.asarray(
            validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Filter(SelectorMixin, _AllowsMissing):  # type: ignore[misc]
    """Keeps the columns that `fit` marks in `support_`."""

    support_: NDArray[np.bool_]

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_


class Screen(Filter):
    """Drops features that are constant, or missing in more than a share of the rows."""

    def __init__(self, max_missing: float = 0.5) -> None:
        self.max_missing = max_missing

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = self._checked(X, reset=True)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        varies = high - low > ROUNDING * np.abs(high)
        self.support_ = varies & (np.isnan(values).mean(axis=0) <= self.max_missing)
        return self


class NormalScores(OneToOneFeatureMixin, TransformerMixin, _AllowsMissing):  # type: ignore[misc]
    """Maps each feature's quantiles onto the standard normal's, and missing values to 0.

    Texture features span orders of magnitude. After this step no outlier outweighs the rest.
    It differs from scikit-learn's QuantileTransformer in ending at ±2.5, not ±5.2, so that a value
    just outside the training range is no outlier either, and in being much faster.
    """

    def __init__(self, knots: int = 21) -> None:
        self.knots = knots

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        ordered = np.sort(self._checked(X, reset=True).T, axis=1)
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
        shares = ndtr(np.linspace(-2.5, 2.5, self.knots))
        ranks = np.rint(last[:, None] * shares).astype(np.intp)
        self.knots_ = np.nan_to_num(np.take_along_axis(ordered, ranks, axis=1))
        # Equal knots share the score of their middle rank.
        tied = self.knots_[:, :, None] == self.knots_[:, None, :]
        first, final = np.where(tied, shares, 1).min(axis=2), np.where(tied, shares, 0).max(axis=2)
        self.heights_ = ndtri((first + final) / 2)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return along_curves(self._checked(X, reset=False), self.knots_, self.heights_)
