"""ComBat: takes each site's shift and scale out of the features, without seeing the outcome."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sonomics.study.blocks import CLINICAL, SITE, Block
from sonomics.study.estimators.preparation import ROUNDING, Filter
from sonomics.study.forms import Harmonise, Matrix

_ROUNDS = 20


class Combat(Filter):
    """Johnson's parametric empirical Bayes. Covariates stay as they are.

    The site comes as the last columns, an indicator for each, and goes no further.
    """

    def fit(self, X: ArrayLike, y: object = None, blocks: list[Block] | None = None) -> Self:
        values = self._checked(X, reset=True)
        kinds = np.array([block.kind for block in blocks] if blocks else [""] * values.shape[1])
        self.support_ = kinds != SITE
        sites, values = values[:, kinds == SITE] > 0, values[:, self.support_]
        self.factors_ = np.ones((sites.shape[1], values.shape[1]))
        self.offsets_ = np.zeros_like(self.factors_)
        # An inner fold may hold too little of a small site. Its rows then stay as they are.
        usable = sites.sum(axis=0) >= 2
        counts = sites[:, usable].T.astype(np.intp) @ ~np.isnan(values)
        adjusted = (kinds[self.support_] != CLINICAL) & (counts >= 2).all(axis=0)
        if usable.sum() > 1 and adjusted.any():
            at = np.ix_(usable, adjusted)
            self.factors_[at], self.offsets_[at] = _adjust(values[:, adjusted], sites[:, usable])
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        values = self._checked(X, reset=False)
        return self.form().apply(values) if len(self.factors_) else values

    def form(self) -> Harmonise:
        return Harmonise(factors=self.factors_.tolist(), offsets=self.offsets_.tolist())


def _adjust(X: Matrix, sites: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
    """A factor and an offset for each site and feature."""
    members = [X[rows] for rows in sites.T]
    counts = np.array([np.count_nonzero(~np.isnan(rows), axis=0) for rows in members])
    means = np.array([np.nanmean(rows, axis=0) for rows in members])
    squares = np.array([np.nanvar(rows, axis=0) for rows in members]) * counts
    centre = np.average(means, axis=0, weights=counts)
    spread = np.sqrt(squares.sum(axis=0) / counts.sum(axis=0))
    # A feature that is constant at a site has no scale there.
    varies = (np.sqrt(squares / counts) > ROUNDING * np.abs(means)).all(axis=0)
    factors, offsets = np.ones_like(means), np.zeros_like(means)
    if varies.any():
        centre, spread = centre[varies], spread[varies]
        shifts, variances = _shrink(
            (means[:, varies] - centre) / spread, squares[:, varies] / spread**2, counts[:, varies]
        )
        factors[:, varies] = 1 / np.sqrt(variances)
        offsets[:, varies] = centre - (centre + spread * shifts) * factors[:, varies]
    return factors, offsets


def _shrink(shifts: Matrix, squares: Matrix, counts: Matrix) -> tuple[Matrix, Matrix]:
    """Draws each feature's shift and variance towards those of the site's other features."""
    variances = squares / (counts - 1)
    if shifts.shape[1] < 2:
        return shifts, variances
    usual_shift, usual_variance = (each.mean(axis=1, keepdims=True) for each in (shifts, variances))
    shift_scatter, variance_scatter = (
        np.maximum(each.var(axis=1, ddof=1, keepdims=True), ROUNDING)
        for each in (shifts, variances)
    )
    shape = 2 + usual_variance**2 / variance_scatter
    scale = usual_variance * (shape - 1)
    for _ in range(_ROUNDS):
        trust = counts * shift_scatter
        shrunk = (trust * shifts + variances * usual_shift) / (trust + variances)
        residual = squares + counts * (shifts - shrunk) ** 2
        variances = (residual / 2 + scale) / (counts / 2 + shape - 1)
    return shrunk, variances
