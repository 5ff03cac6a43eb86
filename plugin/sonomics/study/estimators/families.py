"""Logistic regression in which each family of features has a penalty of its own.

The weights of a family share a prior variance. The variances are those under which the training
outcomes are most probable (the evidence), so a family that explains nothing fades out, however many
features it has. A single feature that the evidence picks out gets a further variance of its own.
The evidence is that of a linear model of the class indicators, for which it has a closed form.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.special import softmax

from sonomics.study.blocks import CLINICAL, SONOGRAPHIC, Block
from sonomics.study.estimators.logistic import LinearClassifier
from sonomics.study.estimators.selection import group_codes
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix

# The share of the outcome's variance that each kind of predictor is expected to explain.
EXPECTED_SHARE = 0.2
# How far a kind, and a family within its kind, may stray from that: deviations of the logarithm.
KIND_SPREAD, FAMILY_SPREAD = 1.5, 1.0
# The prior variance of a standardised feature that stands out, and the odds that there is one.
STANDOUT_VARIANCE, STANDOUT_ODDS = 0.1, 1.0
MAX_STANDOUTS = 8
# Classes that a few patients happen to part perfectly must still leave some doubt.
MIN_NOISE = 0.2
MAX_ROUNDS, SETTLED = 12, 0.1


class FamilyLogistic(LinearClassifier):
    """Beside sonographic features, the others are expected to explain `generic_share` as much."""

    def __init__(self, generic_share: float = 0.1) -> None:
        self.generic_share = generic_share

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        blocks: list[Block] | None = None,
    ) -> Self:
        if not self.generic_share > 0:
            raise ValueError("generic_share must be above 0.")
        values, codes = self._training(X, y)
        patients = group_codes(groups, len(codes))
        # A patient counts once, however many images there are.
        weights = 1 / np.bincount(patients)[patients]
        centre = np.average(values, axis=0, weights=weights)
        centred = values - centre
        spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
        spread[spread < 1e-12] = np.inf
        scores = centred / spread

        shares = np.bincount(codes, weights) / weights.sum()
        prior = _Prior(blocks or [Block("", "")] * values.shape[1], self.generic_share)
        variances, noise = _learn_variances(_Evidence(scores, codes, weights, shares), prior)
        # As in discriminant analysis, log-odds are the linear fit over its residual variance.
        scales = np.sqrt(variances * np.mean(1 / shares)) / noise
        by_class, offsets = _ridge_logistic(scores * scales, codes, weights)
        if len(shares) == 2:
            by_class, offsets = np.diff(by_class, axis=0), np.diff(offsets)
        self.coef_ = by_class * scales / spread
        self.intercept_ = offsets - self.coef_ @ centre
        return self


def _ridge_logistic(X: Matrix, y: Codes, weights: Matrix) -> tuple[Matrix, Matrix]:
    """Each class's weights, under a standard normal prior, and its offset."""
    truth = np.eye(y.max() + 1)[:, y] * weights
    # In units of its expected precision, every weight is about as hard to find.
    design = np.vstack([X.T, np.ones(len(X))])
    penalised = np.arange(len(design)) < X.shape[1]
    units = 1 / np.sqrt(penalised + design**2 @ weights / 4)
    design *= units[:, None]
    penalties = penalised * units**2

    def loss(flat: Matrix) -> tuple[float, Matrix]:
        solution = flat.reshape(len(truth), -1)
        logs = solution @ design
        logs -= np.logaddexp.reduce(logs)
        gradient = (np.exp(logs) * weights - truth) @ design.T + penalties * solution
        return np.sum(penalties * solution**2) / 2 - np.sum(truth * logs), gradient.ravel()

    start = np.zeros(len(truth) * len(design))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-8}).x
    solution = found.reshape(len(truth), -1) * units
    return solution[:, :-1], solution[:, -1]


class _Prior:
    """The families' expected variances, and how they may stray together."""

    def __init__(self, blocks: list[Block], generic_share: float) -> None:
        families = {block: number for number, block in enumerate(dict.fromkeys(blocks))}
        self.family = np.array([families[block] for block in blocks])
        kinds = np.array([block.kind for block in families])
        same_kind = kinds[:, None] == kinds
        favoured = np.isin(kinds, [SONOGRAPHIC, CLINICAL]) | (SONOGRAPHIC not in kinds)
        # A family's share grows more slowly than its size, as its features repeat one another.
        sizes = np.bincount(self.family)
        share = np.sqrt(sizes) / (same_kind @ np.sqrt(sizes))
        self.expected = EXPECTED_SHARE * np.where(favoured, 1, generic_share) * share / sizes
        covariance = KIND_SPREAD**2 * same_kind + FAMILY_SPREAD**2 * np.eye(len(kinds))
        self.precision = np.linalg.inv(covariance)

    def by_family(self, values: Matrix) -> Matrix:
        return np.asarray(np.bincount(self.family, values), dtype=np.float64)


class _Posterior(NamedTuple):
    """With C as the covariance of the outcomes, and x as a feature."""

    reach: Matrix
    """xᵀC⁻¹x for each feature."""
    pull: Matrix
    """(xᵀC⁻¹t)², averaged over the targets t."""
    noise: float
    """The residual variance that this fit suggests."""


class _Evidence:
    """Solves the linear model over features or over rows, whichever are fewer."""

    def __init__(self, X: Matrix, y: Codes, weights: Matrix, shares: Matrix) -> None:
        root = np.sqrt(weights)[:, None]
        indicators = (np.eye(len(shares))[y] - shares) / np.sqrt(shares * (1 - shares))
        self.X, self.targets = X * root, indicators * root
        self.patients, self.contrasts = weights.sum(), len(shares) - 1
        self.gram = self.X.T @ self.X if X.shape[1] <= len(X) else None

    def posterior(self, variances: Matrix, noise: float) -> _Posterior:
        X, targets = self.X, self.targets
        if self.gram is None:
            scaled = X * np.sqrt(variances)
            root = cholesky(scaled @ scaled.T + noise * np.eye(len(X)), lower=True)
            whitened = solve_triangular(root, X, lower=True, check_finite=False)
            reach = np.einsum("ij,ij->j", whitened, whitened)
            pull = whitened.T @ solve_triangular(root, targets, lower=True)
        else:
            root = cholesky(self.gram / noise + np.diag(1 / variances), lower=True)
            inverse = dtrtri(root, lower=True)[0]
            reach = (1 - np.einsum("ij,ij->j", inverse, inverse) / variances) / variances
            pull = inverse.T @ (inverse @ (X.T @ targets)) / (noise * variances[:, None])
        residuals = targets - X @ (variances[:, None] * pull)
        freedom = max(self.patients - variances @ reach, 1)
        suggested = np.clip(np.sum(residuals**2, axis=0).mean() / freedom, MIN_NOISE, 1)
        return _Posterior(reach, np.mean(pull**2, axis=1), float(suggested))

    def standouts(self, fit: _Posterior) -> Matrix:
        """Each feature's probability of being the one that deserves a further variance."""
        gain = STANDOUT_VARIANCE * fit.reach
        log_factors = STANDOUT_VARIANCE * fit.pull / (1 + gain) - np.log1p(gain)
        log_odds = self.contrasts * log_factors / 2 + np.log(STANDOUT_ODDS / len(gain))
        return np.asarray(softmax(np.append(log_odds, 0))[:-1])


def _learn_variances(evidence: _Evidence, prior: _Prior) -> tuple[Matrix, float]:
    """Newton steps on the families' log-variances, each followed by a look for a standout."""
    strayed, own = np.zeros(len(prior.expected)), np.zeros(len(prior.family))
    shared, noise = prior.expected[prior.family], 1 - EXPECTED_SHARE
    for round_ in range(MAX_ROUNDS):
        fit = evidence.posterior(shared + own, noise)
        found, spent = (
            evidence.contrasts * prior.by_family(shared * each) / 2
            for each in (fit.pull, fit.reach)
        )
        curvature = np.diag((found + spent) / 2) + prior.precision
        step = np.linalg.solve(curvature, found - spent - prior.precision @ strayed)
        strayed += step
        shared, noise = (prior.expected * np.exp(strayed))[prior.family], fit.noise
        chances = evidence.standouts(fit)
        if stands_out := chances.sum() > 0.5 and round_ < MAX_STANDOUTS:
            own += STANDOUT_VARIANCE * chances
        if not stands_out and np.abs(step).max() < SETTLED:
            break
    return shared + own, noise
