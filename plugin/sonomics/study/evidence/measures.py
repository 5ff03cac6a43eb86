"""Measures of held-out probabilities, each with the influence of every row on it.

A row's influence is the derivative of the measure by that row's weight. Summed by patient,
influences give a variance without resampling, however many rows and repeats a patient has.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri
from scipy.stats import rankdata

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.statistics import CONFIDENCE

# A vote can be unanimous, and a probability of 0 or 1 has no log-odds.
_LEAST_PROBABILITY = 1e-4
_NEWTON_STEPS = 40
_PATIENTS_PER_BAND = 25


class Measure(NamedTuple):
    value: float
    influence: Matrix


class Calibration(NamedTuple):
    """A value for each band of probability."""

    predicted: Matrix
    observed: Matrix
    low: Matrix
    high: Matrix


def area_under_roc(y: Codes, scores: Matrix) -> Measure:
    """The influences come from DeLong's placements."""
    ranks, influence = rankdata(scores), np.empty(len(y))
    area = 0.0
    for code in (0, 1):
        own = y == code
        beaten = (ranks[own] - rankdata(scores[own])) / np.sum(~own)
        placements = beaten if code else 1 - beaten
        area = float(placements.mean())
        influence[own] = (placements - area) / own.sum()
    return Measure(area, influence)


def precision_recall(y: Codes, scores: Matrix) -> tuple[Matrix, Matrix]:
    """Precision and recall at each distinct score, highest first."""
    _, found, called = _by_level(y, scores)
    return found.cumsum() / called.cumsum(), found.cumsum() / found.sum()


def average_precision(y: Codes, scores: Matrix) -> Measure:
    level, found, called = _by_level(y, scores)
    precision, share = found.cumsum() / called.cumsum(), found / found.sum()
    value = float(precision @ share)
    # A row also changes the precision at every lower score.
    lever = share / called.cumsum()
    gain, cost = (each[::-1].cumsum()[::-1][level] for each in (lever, lever * precision))
    return Measure(value, y * ((precision[level] - value) / found.sum() + gain) - cost)


def brier_score(y: Codes, scores: Matrix) -> Measure:
    errors = (scores - y) ** 2
    return Measure(float(errors.mean()), (errors - errors.mean()) / len(y))


def calibration_slope(y: Codes, scores: Matrix) -> Measure | None:
    """Of the outcome's regression on the log-odds. None if the classes do not overlap."""
    odds = _log_odds(scores)
    if any(odds[y == code].max() <= odds[y != code].min() for code in (0, 1)):
        return None
    return _first_weight(y, np.column_stack([odds, np.ones(len(y))]), np.zeros(len(y)))


def calibration_intercept(y: Codes, scores: Matrix) -> Measure | None:
    """What, added to the log-odds, would make the mean probability right."""
    return _first_weight(y, np.ones((len(y), 1)), _log_odds(scores))


def calibration_curve(y: Codes, scores: Matrix, groups: Codes, *, repeats: int) -> Calibration:
    """Bands of equal size, with Wilson's intervals for as many patients as one repeat has there."""
    patients = len(np.unique(groups))
    count = int(np.clip(patients // _PATIENTS_PER_BAND, 3, 10))
    band = np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores)
    points = []
    for rows in (band == each for each in np.unique(band)):
        size = max(round(min(len(np.unique(groups[rows])), rows.sum() / repeats)), 1)
        share, spread = y[rows].mean(), ndtri((1 + CONFIDENCE) / 2) ** 2 / size
        centre = (share + spread / 2) / (1 + spread)
        reach = np.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
        points.append((scores[rows].mean(), share, centre - reach, centre + reach))
    return Calibration(*np.transpose(points))


def net_benefit(y: Codes, scores: Matrix, thresholds: Matrix) -> Matrix:
    """True positives per row, less false ones weighted by the odds of each threshold."""
    false, true = (
        np.sum(y == code) - np.searchsorted(np.sort(scores[y == code]), thresholds)
        for code in (0, 1)
    )
    return np.asarray((true - false * thresholds / (1 - thresholds)) / len(y))


def _by_level(y: Codes, scores: Matrix) -> tuple[Codes, Matrix, Matrix]:
    """Each row's place among the distinct scores, and the positive and all rows at each."""
    level = np.unique(-scores, return_inverse=True)[1]
    return level, np.bincount(level, y).astype(float), np.bincount(level).astype(float)


def _log_odds(scores: Matrix) -> Matrix:
    return np.asarray(logit(scores.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))


def _first_weight(y: Codes, X: Matrix, offset: Matrix) -> Measure | None:
    """Of an unpenalised logistic regression; None if it does not settle."""
    weights = np.zeros(X.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = expit(offset + X @ weights)
        inverse = np.linalg.pinv((X.T * fitted * (1 - fitted)) @ X)
        influence = (X * (y - fitted)[:, None]) @ inverse
        step = influence.sum(axis=0)
        if np.abs(step).max() < 1e-8:
            return Measure(float(weights[0]), influence[:, 0])
        weights += step / max(np.abs(step).max(), 1)
    return None
