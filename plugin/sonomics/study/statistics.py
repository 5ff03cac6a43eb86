"""Measures of a classifier's performance, and their intervals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix

CONFIDENCE = 0.95
# With two or three sites, Student's t would make every interval span 0 to 1.
LEAST_FREEDOM = 4
# In cross-validation two patients each help to score the other. At chance, that about doubles the
# AUC's variance; a clear signal leaves little of it. See benchmarks/interval_coverage.py.
EXCESS_AT_CHANCE = 0.9


class HeldOut(NamedTuple):
    """The rows of one test fold, as one class (1) against the rest (0)."""

    y: Codes
    scores: Matrix
    calls: NDArray[np.bool_]
    groups: Codes


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def log_loss(y: Codes, probabilities: Matrix) -> float:
    of_truth = probabilities[np.arange(len(y)), y]
    return float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean())


def roc_curve(y: Codes, scores: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """False- and true-positive rates from (0, 0) on, and the distinct scores, highest first."""
    levels, level_of_row = np.unique(-scores, return_inverse=True)
    false, true = (
        np.concatenate([[0], np.bincount(level_of_row[rows], minlength=len(levels)).cumsum()])
        / rows.sum()
        for rows in (y == 0, y == 1)
    )
    return false, true, -levels


def auc(y: Codes, scores: Matrix) -> float:
    false, true, _ = roc_curve(y, scores)
    return float(np.trapezoid(true, false))


def youden_threshold(y: Codes, scores: Matrix) -> float:
    """The cut with the highest sensitivity plus specificity, midway between two scores."""
    false, true, levels = roc_curve(y, scores)
    best = int(np.argmax((true - false)[1:]))
    return float(levels[best : best + 2].mean())


def sensitivity_threshold(y: Codes, scores: Matrix, sensitivity: float) -> float:
    """The highest cut that a new positive is expected to reach this often, or else the lowest.

    It falls below the k-th lowest of n earlier ones with probability k / (n + 1).
    """
    positive = np.sort(scores[y == 1])
    rank = int((1 - sensitivity) * (len(positive) + 1) + 1e-9)
    return float(positive[max(rank, 1) - 1])


def with_both_classes(folds: Sequence[HeldOut]) -> list[HeldOut]:
    """The folds that have an AUC. Where none has, all their rows as one."""
    if mixed := list(filter(has_both_classes, folds)):
        return mixed
    return list(filter(has_both_classes, [HeldOut(*map(np.concatenate, zip(*folds, strict=True)))]))


def has_both_classes(fold: HeldOut) -> bool:
    return bool(0 < fold.y.sum() < len(fold.y))


def mean_roc(folds: Sequence[HeldOut], false_rates: Matrix) -> Matrix:
    """The folds' mean sensitivity at each false-positive rate. Its area is their mean AUC."""
    curves = [roc_curve(fold.y, fold.scores)[:2] for fold in with_both_classes(folds)]
    return np.asarray(np.mean([np.interp(false_rates, *curve) for curve in curves], axis=0))


def auc_estimate(folds: Sequence[HeldOut], repeats: int) -> Estimate:
    """The mean of the folds' AUCs. Pooling would rank one model's scores against another's."""
    judged = with_both_classes(folds)
    values = [auc(fold.y, fold.scores) for fold in judged]
    negative, positive = (
        _patients(judged, [fold.y == code for fold in judged], repeats) for code in (0, 1)
    )

    def variance(area: float) -> float:
        # Hanley and McNeil's, in Newcombe's symmetric form.
        shape = (1 - area) / (2 - area) + area / (1 + area)
        spread = area * (1 - area)
        independent = spread * (1 + ((negative + positive) / 2 - 1) * shape) / (negative * positive)
        return independent * (1 + (len(folds) > 1) * EXCESS_AT_CHANCE * (4 * spread) ** 2)

    return _interval(float(np.mean(values)), values, len(folds) / repeats, variance)


def share_correct(
    folds: Sequence[HeldOut], repeats: int, among: Callable[[HeldOut], NDArray[np.bool_]]
) -> Estimate | None:
    """The share of right calls among some rows, such as the positive; None if there are none."""
    chosen = [among(fold) for fold in folds]
    right = [(f.calls == f.y)[rows] for f, rows in zip(folds, chosen, strict=True) if rows.any()]
    if not right:
        return None
    patients = _patients(folds, chosen, repeats)
    return _interval(
        float(np.concatenate(right).mean()),
        [float(each.mean()) for each in right],
        len(folds) / repeats,
        lambda share: share * (1 - share) / patients,
    )


def confusion(folds: Sequence[tuple[Codes, Codes]], classes: int) -> Matrix:
    """Counts from each fold's classes and calls: rows are the truth, and columns the call."""
    cells = np.concatenate([classes * y + calls for y, calls in folds])
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes).astype(np.float64)


def _patients(folds: Sequence[HeldOut], rows: Sequence[NDArray[np.bool_]], repeats: int) -> float:
    groups = (fold.groups[chosen] for fold, chosen in zip(folds, rows, strict=True))
    return max(sum(len(np.unique(each)) for each in groups) / repeats, 1)


def _interval(
    value: float, by_fold: Sequence[float], folds: float, variance: Callable[[float], float]
) -> Estimate:
    """A score interval, widened to Nadeau and Bengio's variance for repeated cross-validation.

    Folds share training patients, so their results are correlated, which a bootstrap of the
    held-out scores does not see. `variance` is the least that so many patients allow at a given
    true value, so it also shapes the interval near 0 and 1.
    """
    level = (1 + CONFIDENCE) / 2
    reach = ndtri(level) ** 2
    if len(by_fold) > 1 and 0 < value < 1:
        corrected = np.var(by_fold, ddof=1) * (1 / len(by_fold) + 1 / (folds - 1))
        freedom = max(len(by_fold) - 1, LEAST_FREEDOM)
        reach = max(reach, stdtrit(freedom, level) ** 2 * corrected / variance(value))

    def end(limit: float) -> float:
        if abs(limit - value) < 1e-6:
            return limit
        near = value + (limit - value) * 1e-9
        return float(brentq(lambda at: (at - value) ** 2 - reach * variance(at), near, limit))

    return Estimate(value, end(0.0), end(1.0))
