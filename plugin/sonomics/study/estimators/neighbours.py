"""Nearest neighbours, and the discriminant projection in which they are often sought."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.study.forms import Matrix


class Neighbours(KNeighborsClassifier):  # type: ignore[misc]
    """scikit-learn's kNN, with a rule where it has none: equal distances go to the earlier row.

    It needs a tree as its `algorithm`, since the brute-force search votes by itself.
    """

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        check_is_fitted(self)
        count = n_neighbors or self.n_neighbors
        distances, rows = super().kneighbors(X, max(self.n_samples_fit_ - (X is None), count))
        order = np.lexsort((rows, distances))[:, :count]
        distances, rows = (np.take_along_axis(each, order, axis=1) for each in (distances, rows))
        return (distances, rows) if return_distance else rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = False
        return tags


class LdaProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Projects onto Fisher's discriminants: one fewer than there are classes.

    Unlike scikit-learn's LDA, it uses the pseudo-inverse of the scatter within the classes, as
    MaZda's studies do, and of two classes the second always lies higher.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise ValueError("A discriminant needs two classes, and y has one class.")
        means = np.array([values[codes == code].mean(axis=0) for code in range(len(counts))])
        within = values - means[codes]
        root = np.linalg.pinv(within, rtol=1e-6)  # the scatter's pseudo-inverse is root · rootᵀ
        between = (means - values.mean(axis=0)) * np.sqrt(counts)[:, None]
        # The eigenvectors of that inverse · betweenᵀ · between, from a small symmetric problem.
        whitened = between @ root
        mixtures = np.linalg.eigh(whitened @ whitened.T)[1][:, :0:-1]
        axes = (root @ whitened.T @ mixtures).T[: values.shape[1]]
        axes *= np.where(axes @ (means[-1] - means[0]) < 0, -1, 1)[:, None]
        # In units of the spread within the classes, so that folds can be compared.
        spread = (within @ axes.T).std(axis=0)
        self.components_ = axes / np.where(spread > 0, spread, 1)[:, None]
        self.offsets_ = -self.components_ @ means.mean(axis=0)
        self._n_features_out = len(axes)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return np.asarray(values @ self.components_.T + self.offsets_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
