"""What a stored model says of some lesions, as plain data."""

from typing import Any

import numpy as np

from sonomics.features import parse_column
from sonomics.study.calls import make_calls
from sonomics.study.explanation import measured
from sonomics.study.forms import Matrix
from sonomics.study.model_file import ModelFile

SHOWN = 5
# One covariate this many ranges beyond its own is a slip, such as an age typed in months.
_FAR_COVARIATE = 1.0


class Predictions:
    """Index it for one row's dictionary."""

    def __init__(self, file: ModelFile, X: Matrix) -> None:
        self.file, reference = file, file.reference
        self.probabilities = file.probabilities(X)
        self.calls = make_calls(self.probabilities, file.threshold, file.shares)
        self.subjects = np.ones_like(self.calls) if len(file.classes) == 2 else self.calls
        """The class whose probability is given and explained."""
        values = measured(file.steps, X)
        self.names = np.array(file.predictors)[reference.columns].tolist()
        self.values = values[:, reference.columns]
        self.effects = reference.effects(file.steps, values, self.subjects)
        self.outside, self.distances = reference.outside(values), reference.distances(values)
        is_covariate = np.array(reference.columns) >= len(file.features)
        slipped = (self.distances[:, is_covariate] > _FAR_COVARIATE).any(axis=1)
        self.unusual = slipped | (reference.share_outside(values) > reference.limit)

    def __getitem__(self, row: int) -> dict[str, Any]:
        classes, reference, effects = self.file.classes, self.file.reference, self.effects[row]
        strongest = np.argsort(-np.abs(effects), kind="stable")[:SHOWN]
        farthest = np.lexsort((-self.distances[row], ~self.outside[row]))[:SHOWN]
        return {
            "probability": float(self.probabilities[row, self.subjects[row]]),
            "probability_of": classes[self.subjects[row]],
            "prediction": classes[self.calls[row]],
            "threshold": self.file.threshold,
            "probabilities": dict(zip(classes, self.probabilities[row].tolist(), strict=True)),
            "drivers": [
                self._feature(row, at) | {"effect": float(effects[at])}
                for at in strongest
                if abs(effects[at]) > 1e-9
            ],
            "unusual": bool(self.unusual[row]),
            "unusual_features": [
                self._feature(row, at) | {"low": reference.low[at], "high": reference.high[at]}
                for at in farthest
                if self.unusual[row] and self.outside[row, at]
            ],
        }

    def _feature(self, row: int, at: int) -> dict[str, Any]:
        name, value = self.names[at], float(self.values[row, at])
        column = parse_column(name)
        return {
            "feature": name,
            "description": column.description if column else "Clinical covariate.",
            "value": None if np.isnan(value) else value,
            "typical": self.file.reference.typical[at],
        }
