"""Selectors that drop what is repeated, or what changes with the outline."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from sonomics.study.estimators.preparation import Filter
from sonomics.study.estimators.selection import Fisher
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix

# With fewer lesions, an ICC is mostly chance.
MIN_READ_AGAIN = 10
_LEAST_REDUNDANCY = 1e-3


class Redundancy(Filter):
    """Of features whose rank correlation is above `max_correlation`, keeps the earliest."""

    def __init__(self, max_correlation: float = 0.9) -> None:
        self.max_correlation = max_correlation

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if not 0 < self.max_correlation <= 1:
            raise ValueError("max_correlation must be above 0, and at most 1.")
        ranks = _unit_ranks(self._checked(X, reset=True))
        alike = np.abs(ranks.T @ ranks) > self.max_correlation
        self.support_ = np.ones(len(alike), dtype=bool)
        for column, others in enumerate(alike):
            if self.support_[column]:
                self.support_[column + 1 :] &= ~others[column + 1 :]
        return self


class Mrmr(Fisher):
    """Minimum redundancy, maximum relevance, as a quotient.

    Each further feature has the highest share of its ranks' variance between the classes, for its
    mean rank correlation with those before it.
    """

    def _rank(self, X: Matrix, y: Codes, count: int) -> tuple[Codes, Matrix]:
        ranks, members = _unit_ranks(X), np.eye(y.max() + 1)[y]
        relevance = (1 / members.sum(axis=0)) @ (members.T @ ranks) ** 2
        order, scores = [int(relevance.argmax())], [relevance.max()]
        correlations = np.zeros_like(relevance)
        while len(order) < count:
            correlations += np.abs(ranks[:, order[-1]] @ ranks)
            quotients = relevance / np.maximum(correlations / len(order), _LEAST_REDUNDANCY)
            quotients[order] = -np.inf
            order.append(int(quotients.argmax()))
            scores.append(quotients[order[-1]])
        return np.array(order), np.array(scores)


class Stability(Filter):
    """Keeps features whose ICC between outlines of the same lesions is at least `min_icc`.

    `readings` holds X as measured again: row, reading, column. A column that was never measured
    again, such as a covariate, stays.
    """

    def __init__(self, min_icc: float = 0.75) -> None:
        self.min_icc = min_icc

    def fit(self, X: ArrayLike, y: object = None, readings: Matrix | None = None) -> Self:
        values = self._checked(X, reset=True)
        self.support_ = np.ones(values.shape[1], dtype=bool)
        if readings is None:
            return self
        read_again = np.isfinite(readings).sum(axis=2).min(axis=1) > 0
        if read_again.sum() < MIN_READ_AGAIN:
            raise ValueError(
                f"stability needs {MIN_READ_AGAIN} lesions with every reader's outline in each "
                f"training part, and one has {read_again.sum()}."
            )
        self.icc_ = icc(np.concatenate([values[:, None], readings], axis=1)[read_again])
        self.support_ = (self.icc_ >= self.min_icc) | np.isnan(readings).all(axis=(0, 1))
        if not self.support_.any():
            raise ValueError(f"no feature has an ICC of {self.min_icc}.")
        return self


def icc(ratings: Matrix) -> Matrix:
    """Shrout and Fleiss's ICC(2,1), of absolute agreement, from lesions × readers × features.

    A lesion counts for a feature if every reader has a value.
    """
    whole = ~np.isnan(ratings).any(axis=1, keepdims=True)
    n, k = whole.sum(axis=(0, 1)), ratings.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(whole, ratings, 0).sum(axis=(0, 1)) / (n * k)
        centred = np.where(whole, ratings - mean, 0)
        lesions = np.sum(centred.sum(axis=1) ** 2, axis=0) / k
        readers = np.sum(centred.sum(axis=0) ** 2, axis=0) / n
        error = (np.sum(centred**2, axis=(0, 1)) - lesions - readers) / ((n - 1) * (k - 1))
        lesions, readers = lesions / (n - 1), readers / (k - 1)
        return np.asarray(
            (lesions - error) / (lesions + (k - 1) * error + k * (readers - error) / n)
        )


def _unit_ranks(X: Matrix) -> Matrix:
    """Centred ranks of length 1, whose products are Spearman's correlations. Missing is 0."""
    ranks = rankdata(X, axis=0, nan_policy="omit" if np.isnan(X).any() else "propagate")
    centred = np.nan_to_num(ranks - (np.count_nonzero(~np.isnan(X), axis=0) + 1) / 2)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12))
