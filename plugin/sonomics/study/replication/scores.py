"""The figures of one trial."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.replication.runner import Trial
from sonomics.study.statistics import CONFIDENCE, HeldOut, auc, auc_estimate


@dataclass(frozen=True, slots=True)
class Scores:
    auc: float
    auc_low: float
    auc_high: float
    accuracy: float
    sensitivity: float
    specificity: float
    ppv: float | None
    """Like `npv`, None if no such call was made."""
    npv: float | None
    tn: float
    """Like the other counts, a mean over the repeats."""
    fp: float
    fn: float
    tp: float
    features: float
    """How many reached the classifier or the projection, as a mean over the folds."""


def pooled(folds: Sequence[HeldOut]) -> HeldOut:
    return HeldOut(*map(np.concatenate, zip(*folds, strict=True)))


def scored_folds(trial: Trial) -> list[HeldOut]:
    """The sets of rows that the protocol takes its figures from."""
    return trial.folds if trial.protocol.averaged else [pooled(trial.folds)]


def fold_aucs(trial: Trial) -> Matrix:
    """NaN for a fold with one class, which patients with lesions of both can bring about."""
    return np.array([auc(f.y, f.scores) if np.ptp(f.y) else np.nan for f in trial.folds])


def score(trial: Trial) -> Scores:
    folds, repeats = scored_folds(trial), trial.protocol.repeats
    counts = np.array([np.bincount(2 * fold.y + fold.calls, minlength=4) for fold in folds])
    tn, fp, fn, tp = counts.T

    def share(right: Codes, wrong: Codes) -> float | None:
        some = right + wrong > 0
        return float(np.mean(right[some] / (right + wrong)[some])) if some.any() else None

    area, low, high = auc_estimate(folds, repeats) if len(folds) > 1 else _hanley_mcneil(folds[0])
    totals: tuple[float, float, float, float] = tuple((counts.sum(axis=0) / repeats).tolist())
    sizes = [len(each.features) for each in trial.selections] or [trial.features]
    return Scores(
        area,
        low,
        high,
        share(tp + tn, fp + fn) or 0.0,
        share(tp, fn) or 0.0,
        share(tn, fp) or 0.0,
        share(tp, fp),
        share(tn, fn),
        *totals,
        float(np.mean(sizes)),
    )


def _hanley_mcneil(rows: HeldOut) -> tuple[float, float, float]:
    """The AUC with its usual interval, which takes the rows for independent."""
    area, (negatives, positives) = auc(rows.y, rows.scores), np.bincount(rows.y)
    shape = 1 + (positives - 1) * (1 - area) / (2 - area) + (negatives - 1) * area / (1 + area)
    variance = max(area * (1 - area), 0) * shape / (negatives * positives)
    reach = float(ndtri((1 + CONFIDENCE) / 2) * np.sqrt(variance))
    return area, max(area - reach, 0), min(area + reach, 1)
