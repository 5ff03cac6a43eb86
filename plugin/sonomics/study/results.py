"""What a validation found, as figures and tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sonomics.study.dataset import Dataset
from sonomics.study.design import Design
from sonomics.study.folds import Codes
from sonomics.study.statistics import (
    Estimate,
    HeldOut,
    auc,
    auc_estimate,
    confusion,
    has_both_classes,
    share_correct,
    with_both_classes,
)
from sonomics.study.validation import Fold

LEADING_PREDICTORS = 10

_AMONG: dict[str, Callable[[HeldOut], NDArray[np.bool_]]] = {
    "sensitivity": lambda fold: fold.y == 1,
    "specificity": lambda fold: fold.y == 0,
    "ppv": lambda fold: fold.calls,
    "npv": lambda fold: ~fold.calls,
}
_Estimates = dict[str, Estimate | None]


@dataclass(frozen=True, slots=True)
class Results:
    data: Dataset
    folds: Sequence[Fold]
    design: Design = field(default_factory=Design)

    @property
    def repeats(self) -> int:
        return len({fold.split.repeat for fold in self.folds})

    @property
    def scored(self) -> Codes:
        """The rows that were held out: all, unless some served for training only."""
        return np.unique(np.concatenate([fold.split.test for fold in self.folds]))

    @property
    def training(self) -> Codes:
        """The rows that the saved model is fitted to: all, unless there is a single test."""
        return self.folds[0].split.train if len(self.folds) == 1 else np.arange(len(self.data.y))

    @property
    def held_out(self) -> list[HeldOut]:
        """The positive class against the other; of more than two, the last against the rest."""
        return [fold.held_out for fold in self.folds]

    def against_rest(self, code: int, *, by_patient: bool = False) -> list[HeldOut]:
        """A patient has the class, and the call, if any lesion has; and the highest score."""
        lesions = [fold.against_rest(code) for fold in self.folds]
        if not by_patient:
            return lesions
        patients = np.array(self.data.patients)
        pairs = zip(lesions, self.folds, strict=True)
        return [_highest(each, patients[fold.split.test]) for each, fold in pairs]

    def performance(self) -> dict[str, Any]:
        """Figures and counts only, as a model file may be shared.

        With more than two classes, a measure is the mean of each class's against the rest.
        """
        data, scored, repeats = self.data, self.scored, self.repeats
        y, patients = data.y[scored], np.array(data.patients)[scored]
        codes = range(len(data.outcome.names))
        judged = [1] if len(codes) == 2 else codes
        by_class = [_estimates(self.against_rest(code), repeats) for code in judged]
        by_patient = [_estimates(self.against_rest(c, by_patient=True), repeats) for c in judged]
        counts = confusion([(fold.y, fold.calls) for fold in self.folds], len(codes)) / repeats
        figures = _figures(_mean(by_class) | {"accuracy": self._accuracy()})
        if len(codes) == 2:
            cells = zip(("tn", "fp", "fn", "tp"), counts.ravel().tolist(), strict=True)
            figures["confusion"] = dict(cells)
        return figures | {
            "majority_accuracy": float(np.bincount(y).max() / len(y)),
            "confusion_matrix": counts.tolist(),
            "by_patient": _figures(_mean(by_patient)),
            "lesions": len(y),
            "patients": len(set(patients)),
            "classes": [
                {
                    "name": name,
                    "lesions": int(np.sum(y == code)),
                    "patients": len(set(patients[y == code])),
                }
                | (_figures(by_class[code]) if len(codes) > 2 else {})
                for code, name in enumerate(data.outcome.names)
            ],
            "training_lesions": len(self.training),
            "validation": self.design.kind,
            "folds": len(self.folds) // repeats,
            "repeats": repeats,
        }

    def _accuracy(self) -> Estimate | None:
        right = [
            HeldOut(np.ones_like(f.y), f.probabilities.max(axis=1), f.calls == f.y, f.groups)
            for f in self.folds
        ]
        return share_correct(right, self.repeats, lambda fold: fold.y == 1)

    def by_fold(self) -> list[dict[str, Any]]:
        """Each site, or fold that the user named. One that holds a single class has no AUC."""
        classes = range(len(self.data.outcome.names))
        rows = []
        for name, fold in zip(self.design.names, self.folds, strict=False):
            judged = filter(has_both_classes, map(fold.against_rest, classes))
            areas = [auc(each.y, each.scores) for each in judged]
            rows.append(
                {
                    "name": name,
                    "lesions": len(fold.y),
                    "training_lesions": len(fold.split.train),
                    "auc": float(np.mean(areas)) if areas else None,
                    "accuracy": float(np.mean(fold.calls == fold.y)),
                }
            )
        return rows

    def predictions(self) -> pd.DataFrame:
        """A row per scored lesion, from models that never saw its patient.

        `probability` is the positive class's; of more than two, the called class's.
        """
        data, names = self.data, np.array(self.data.outcome.names)
        rows, shape = np.arange(len(data.y)), (self.repeats, len(data.y))
        scores = np.zeros((*shape, len(names)))
        calls, numbers = np.zeros(shape, int), np.zeros(shape, object)
        seen: Counter[int] = Counter()
        for fold in self.folds:
            _, test, repeat = fold.split
            scores[repeat, test], calls[repeat, test] = fold.probabilities, fold.calls
            labels, before = self.design.names, seen[repeat]
            numbers[repeat, test] = labels[before] if labels else before + 1
            seen[repeat] += 1
        mean, is_binary = scores.mean(axis=0), len(names) == 2
        votes = np.eye(len(names))[calls].sum(axis=0)
        called = np.argmax(votes + mean / 2, axis=1)  # the probabilities break a tie
        columns: dict[str, Any] = {
            "id": data.ids,
            "patient": data.patients,
            "outcome": names[data.y],
            **({"positive": data.y} if is_binary else {}),
            "probability": mean[rows, 1 if is_binary else called],
            "prediction": names[called],
        }
        if not is_binary:
            columns |= {f"probability_of_{name}": mean[:, c] for c, name in enumerate(names)}
        for repeat, each in enumerate(calls):
            columns[f"fold_{repeat + 1}"] = numbers[repeat].tolist()
            columns[f"probability_{repeat + 1}"] = scores[repeat, rows, 1 if is_binary else each]
            columns[f"prediction_{repeat + 1}"] = names[each]
        return pd.DataFrame(columns).iloc[self.scored].reset_index(drop=True)

    def importance(self) -> pd.DataFrame:
        """The predictors that any fold used, by the size of their mean weight.

        `chosen` is the share of folds that used one, and `leading` the share in which it was among
        the ten with the largest weights.
        """
        weights = np.array([f.fitted.weights(self.data.X[f.split.test]) for f in self.folds])
        low, high = np.quantile(weights, [0.1, 0.9], axis=0)
        ranks = np.argsort(np.argsort(-np.abs(weights), axis=1), axis=1)
        table = pd.DataFrame(
            {
                "predictor": self.data.predictors,
                "weight": weights.mean(axis=0),
                "low": low,
                "high": high,
                "chosen": (weights != 0).mean(axis=0),
                "leading": ((weights != 0) & (ranks < LEADING_PREDICTORS)).mean(axis=0),
            }
        )
        used = table[table["chosen"] > 0]
        return used.sort_values("weight", key=abs, ascending=False, ignore_index=True)


def _highest(lesions: HeldOut, patients: NDArray[np.str_]) -> HeldOut:
    order = np.argsort(patients, kind="stable")
    starts = np.unique(patients[order], return_index=True)[1]
    return HeldOut(*(np.maximum.reduceat(field[order], starts) for field in lesions))


def _estimates(folds: Sequence[HeldOut], repeats: int) -> _Estimates:
    # By patient, everyone may have a positive lesion.
    return {
        "auc": auc_estimate(folds, repeats) if with_both_classes(folds) else None,
        **{name: share_correct(folds, repeats, among) for name, among in _AMONG.items()},
    }


def _mean(by_class: Sequence[_Estimates]) -> _Estimates:
    """Averaging the intervals' ends is right if the classes' errors move together; else wide."""
    means: _Estimates = {}
    for name in by_class[0]:
        known = [estimate for each in by_class if (estimate := each[name])]
        is_whole = len(known) == len(by_class)
        means[name] = Estimate(*np.mean(known, axis=0).tolist()) if is_whole else None
    return means


def _figures(estimates: _Estimates) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, estimate in estimates.items():
        figures[name] = estimate and estimate.value
        figures[f"{name}_interval"] = estimate and [estimate.low, estimate.high]
    return figures
