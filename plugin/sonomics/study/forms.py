"""Fitted steps as plain numbers, which NumPy alone applies.

These are part of the model file's format. What a form computes never changes: a new kind of
step gets a new form, added to `Form`. Each maps a matrix with one row per lesion to another, and
the last of a chain gives one probability per class.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from sonomics.settings.typed import Section

Matrix = NDArray[np.float64]


class Columns(Section):
    """Keeps some columns."""

    form: Literal["columns"] = "columns"
    keep: list[NonNegativeInt]

    def apply(self, X: Matrix) -> Matrix:
        return X[:, self.keep]


class Curves(Section):
    """Maps each column through its own polyline, level beyond the ends. Missing becomes 0."""

    form: Literal["curves"] = "curves"
    knots: list[list[float]]
    heights: list[list[float]]

    def apply(self, X: Matrix) -> Matrix:
        return along_curves(X, np.array(self.knots), np.array(self.heights))


class Linear(Section):
    """One weighted sum for each row of `weights`."""

    form: Literal["linear"] = "linear"
    weights: list[list[float]]
    offsets: list[float]

    def apply(self, X: Matrix) -> Matrix:
        return np.asarray(X @ np.array(self.weights).T + np.array(self.offsets))


class Softmax(Section):
    """Log-odds to probabilities. A single column is the second of two classes against the first."""

    form: Literal["softmax"] = "softmax"

    def apply(self, X: Matrix) -> Matrix:
        if X.shape[1] == 1:
            X = np.hstack([np.zeros_like(X), X])
        odds = np.exp(X - X.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


Form = Annotated[Columns | Curves | Linear | Softmax, Field(discriminator="form")]


def apply_forms(forms: Sequence[Form], X: Matrix) -> Matrix:
    for form in forms:
        X = form.apply(X)
    return X


def along_curves(X: Matrix, knots: Matrix, heights: Matrix) -> Matrix:
    mapped = np.empty(X.shape, order="F")
    for column, (values, x, y) in enumerate(zip(X.T, knots, heights, strict=True)):
        mapped[:, column] = np.interp(values, x, y)
    mapped[np.isnan(X)] = 0
    return mapped
