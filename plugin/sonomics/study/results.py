"""What a cross-validation found, as figures and tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sonomics.study.dataset import Dataset
from sonomics.study.statistics import HeldOut, auc_estimate, confusion, share_correct
from sonomics.study.validation import Fold

_AMONG: dict[str, Callable[[HeldOut], NDArray[np.bool_]]] = {
    "accuracy": lambda fold: np.ones(len(fold.y), dtype=bool),
    "sensitivity": lambda fold: fold.y == 1,
    "specificity": lambda fold: fold.y == 0,
    "ppv": lambda fold: fold.calls,
    "npv": lambda fold: ~fold.calls,
}


@dataclass(frozen=True, slots=True)
class Results:
    data: Dataset
    folds: Sequence[Fold]

    @property
    def repeats(self) -> int:
        return len({fold.split.repeat for fold in self.folds})

    @property
    def held_out(self) -> list[HeldOut]:
        return [fold.held_out for fold in self.folds]

    def performance(self) -> dict[str, Any]:
        """Figures and counts only, as a model file may be shared."""
        data, held_out, repeats = self.data, self.held_out, self.repeats
        estimates = {
            "auc": auc_estimate(held_out, repeats),
            **{name: share_correct(held_out, repeats, among) for name, among in _AMONG.items()},
        }
        figures: dict[str, Any] = {}
        for name, estimate in estimates.items():
            figures[name] = estimate and estimate.value
            figures[f"{name}_interval"] = estimate and [estimate.low, estimate.high]
        counts = confusion(held_out, repeats).ravel().tolist()
        patients = np.array(data.patients)
        return figures | {
            "majority_accuracy": float(np.bincount(data.y).max() / len(data.y)),
            "confusion": dict(zip(("tn", "fp", "fn", "tp"), counts, strict=True)),
            "lesions": len(data.y),
            "patients": len(set(patients)),
            "classes": [
                {
                    "name": name,
                    "lesions": int(np.sum(data.y == code)),
                    "patients": len(set(patients[data.y == code])),
                }
                for code, name in enumerate(data.outcome.names)
            ],
            "folds": len(self.folds) // repeats,
            "repeats": repeats,
        }

    def predictions(self) -> pd.DataFrame:
        """A row per lesion, from models that never saw its patient: overall, then by repeat."""
        data = self.data
        shape = (self.repeats, len(data.y))
        scores, calls, numbers = np.empty(shape), np.empty(shape, bool), np.empty(shape, int)
        seen: Counter[int] = Counter()
        for fold in self.folds:
            _, rows, repeat = fold.split
            seen[repeat] += 1
            scores[repeat, rows], calls[repeat, rows] = fold.held_out.scores, fold.held_out.calls
            numbers[repeat, rows] = seen[repeat]
        names = np.array(data.outcome.names)
        columns: dict[str, Any] = {
            "id": data.ids,
            "patient": data.patients,
            "outcome": names[data.y],
            "positive": data.y,
            "probability": scores.mean(axis=0),
            "prediction": names[(calls.mean(axis=0) >= 0.5).astype(int)],
        }
        for repeat in range(self.repeats):
            columns[f"fold_{repeat + 1}"] = numbers[repeat]
            columns[f"probability_{repeat + 1}"] = scores[repeat]
            columns[f"prediction_{repeat + 1}"] = names[calls[repeat].astype(int)]
        return pd.DataFrame(columns)

    def importance(self) -> pd.DataFrame:
        """The predictors that any fold used, by the size of their mean weight."""
        weights = np.array([f.fitted.weights(self.data.X[f.split.test]) for f in self.folds])
        low, high = np.quantile(weights, [0.1, 0.9], axis=0)
        table = pd.DataFrame(
            {
                "predictor": self.data.predictors,
                "weight": weights.mean(axis=0),
                "low": low,
                "high": high,
                "chosen": (weights != 0).mean(axis=0),
            }
        )
        used = table[table["chosen"] > 0]
        return used.sort_values("weight", key=abs, ascending=False, ignore_index=True)
