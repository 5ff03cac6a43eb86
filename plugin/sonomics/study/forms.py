"""Fitted steps as plain numbers, which NumPy alone applies.

These are part of the model file's format. What a form computes never changes: a new kind of
step gets a new form, added to `Form`. Each maps a matrix with one row per lesion to another, and
the last of a chain gives one probability per class.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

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


class Fill(Section):
    """Gives each column's missing values a value."""

    form: Literal["fill"] = "fill"
    values: list[float]

    def apply(self, X: Matrix) -> Matrix:
        return np.where(np.isnan(X), self.values, X)


class Rescale(Section):
    """Takes its centre from each column, then multiplies it by its factor."""

    form: Literal["rescale"] = "rescale"
    centres: list[float]
    factors: list[float]

    def apply(self, X: Matrix) -> Matrix:
        return np.asarray((X - np.array(self.centres)) * np.array(self.factors))


class Squash(Section):
    """Passes each value through the curve of a neural network's unit."""

    form: Literal["squash"] = "squash"
    curve: Literal["tanh", "logistic"]

    def apply(self, X: Matrix) -> Matrix:
        return np.asarray(
            np.tanh(X) if self.curve == "tanh" else 1 / (1 + np.exp(-X.clip(-45, 45)))
        )


class Shares(Section):
    """Divides each row by its sum."""

    form: Literal["shares"] = "shares"

    def apply(self, X: Matrix) -> Matrix:
        return np.asarray(X / X.sum(axis=1, keepdims=True))


class Gaussians(Section):
    """exp(−gamma · squared distance) to each centre. The centres are unnamed training rows."""

    form: Literal["gaussians"] = "gaussians"
    centres: list[list[float]]
    gamma: PositiveFloat

    def apply(self, X: Matrix) -> Matrix:
        return np.exp(-self.gamma * _squared_distances(X, self.centres))


class Vote(Section):
    """Each class's share of the nearest of some unnamed rows. A tie goes to the earlier row."""

    form: Literal["vote"] = "vote"
    rows: list[list[float]]
    classes: list[NonNegativeInt]
    neighbours: PositiveInt

    def apply(self, X: Matrix) -> Matrix:
        distances = np.sqrt(_squared_distances(X, self.rows))
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.neighbours]
        votes = np.array(self.classes)[nearest]
        shares = (votes[:, :, None] == np.unique(self.classes)).mean(axis=1)
        return np.where(np.isnan(distances[:, :1]), np.nan, shares)


class Tree(Section):
    """The `values` of the leaf that each row reaches from node 0. A leaf's children are itself.

    A row goes left if its value, in single precision, is at most the node's threshold.
    """

    form: Literal["tree"] = "tree"
    columns: list[NonNegativeInt]
    thresholds: list[float]
    missing_left: list[bool]
    left: list[NonNegativeInt]
    right: list[NonNegativeInt]
    values: list[list[float]]

    def apply(self, X: Matrix) -> Matrix:
        columns, thresholds, missing_left, left, right = map(
            np.array, (self.columns, self.thresholds, self.missing_left, self.left, self.right)
        )
        rows, nodes = np.arange(len(X)), np.zeros(len(X), dtype=np.intp)
        for _ in self.columns:
            values = X[rows, columns[nodes]].astype(np.float32)
            goes_left = np.where(np.isnan(values), missing_left[nodes], values <= thresholds[nodes])
            nodes, before = np.where(goes_left, left[nodes], right[nodes]), nodes
            if (nodes == before).all():
                break
        return np.asarray(np.array(self.values)[nodes])


class Trees(Section):
    """The sum of some trees' values, and of `offsets`."""

    form: Literal["trees"] = "trees"
    trees: list[Tree]
    offsets: list[float]

    def apply(self, X: Matrix) -> Matrix:
        start = np.tile(self.offsets, (len(X), 1))
        return sum((tree.apply(X) for tree in self.trees), start)


class Harmonise(Section):
    """The last columns mark the site. The others get that site's factors, then its offsets."""

    form: Literal["harmonise"] = "harmonise"
    factors: list[list[float]]
    offsets: list[list[float]]

    def apply(self, X: Matrix) -> Matrix:
        values, sites = np.hsplit(X, [X.shape[1] - len(self.factors)])
        return np.asarray(values * (sites @ self.factors) + sites @ self.offsets)


class Recalibrate(Section):
    """Multiplies the logarithms of probabilities by a slope, and adds each class's offset."""

    form: Literal["recalibrate"] = "recalibrate"
    slope: PositiveFloat
    offsets: list[float]

    def apply(self, X: Matrix) -> Matrix:
        return Softmax().apply(self.slope * logarithms(X) + self.offsets)


Form = Annotated[
    Columns
    | Curves
    | Linear
    | Softmax
    | Fill
    | Rescale
    | Squash
    | Shares
    | Gaussians
    | Vote
    | Tree
    | Trees
    | Harmonise
    | Recalibrate,
    Field(discriminator="form"),
]


def apply_forms(forms: Sequence[Form], X: Matrix) -> Matrix:
    for form in forms:
        X = form.apply(X)
    return X


def logarithms(probabilities: Matrix) -> Matrix:
    """Finite even where trees are unanimous."""
    return np.log(probabilities + 1e-6)


def along_curves(X: Matrix, knots: Matrix, heights: Matrix) -> Matrix:
    mapped = np.empty(X.shape, order="F")
    for column, (values, x, y) in enumerate(zip(X.T, knots, heights, strict=True)):
        mapped[:, column] = np.interp(values, x, y)
    mapped[np.isnan(X)] = 0
    return mapped


def _squared_distances(X: Matrix, rows: list[list[float]]) -> Matrix:
    distances = np.zeros((len(X), len(rows)))
    for values, others in zip(X.T, np.array(rows).T, strict=True):
        distances += (values[:, None] - others) ** 2
    return distances
