"""Simpler predictors, tested on the classifier's own folds."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from sonomics.features import parse_column
from sonomics.features.catalogue import resolve_family
from sonomics.study.dataset import Dataset
from sonomics.study.evidence.scored import Difference, Scored
from sonomics.study.folds import Split
from sonomics.study.forms import Matrix
from sonomics.study.statistics import Estimate
from sonomics.study.training import Training
from sonomics.study.validation import Fold

_SIZES = ("VoxelVolume", "MeshVolume", "PixelSurface", "MeshSurface", "MaximumDiameter")
# What the best-fitting ellipse would keep of an outline: its size, proportions and direction.
_GROSS_SHAPE = re.compile(
    "|".join([*_SIZES, "Axis|Diameter|Elongation|Flatness|HeightToWidth|Tilt"])
)


class Comparison(NamedTuple):
    """Over the rows for which the rival has a value."""

    rival: Scored
    auc: Estimate
    own_auc: float
    gain: Difference

    @property
    def lesions(self) -> int:
        return len(np.unique(self.rival.rows))


def compare(own: Scored, rival: Scored | None) -> Comparison | None:
    if rival is None:
        return None
    known = ~np.isnan(rival.probabilities[:, 0])
    own, rival = own.where(known), rival.where(known)
    auc = rival.auc_estimate()
    return auc and Comparison(rival, auc, own.auc().value, own.gain_over(rival))


def _has_any(values: Matrix) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(values).all(axis=1))


def is_enough(values: Matrix, data: Dataset, splits: Sequence[Split]) -> bool:
    """Whether each class has values among the tested rows, and in each split's training rows."""
    known = _has_any(values)
    parts = [split.train for split in splits] + [np.concatenate([each.test for each in splits])]
    return all(len(np.unique(data.y[at[known[at]]])) == len(data.outcome.names) for at in parts)


def regress_on(values: Matrix, data: Dataset, splits: Sequence[Split]) -> Scored | None:
    """A logistic regression on some columns. A row that lacks them all gets no probability."""
    if not is_enough(values, data, splits):
        return None
    known, probabilities = _has_any(values), []
    for train, test, _ in splits:
        rows = train[known[train]]
        X = _evened(values, values[rows])
        fitted = LogisticRegression(solver="newton-cholesky").fit(X[rows], data.y[rows])
        probabilities.append(np.where(known[test, None], fitted.predict_proba(X[test]), np.nan))
    return Scored.of(splits, probabilities, data.y, data.groups)


def refit_without(dropped: Sequence[int], cases: Training, folds: Sequence[Fold]) -> Scored | None:
    """Each fold's steps again, with the values that it tuned. None if too few columns are left."""
    kept = ~np.isin(np.arange(cases.X.shape[1]), dropped)
    rest = cases._replace(
        X=cases.X[:, kept],
        blocks=cases.blocks and list(compress(cases.blocks, kept)),
        readings=None if cases.readings is None else cases.readings[:, :, kept],
    )
    probabilities = []
    for fold in folds:
        chosen = zip(fold.fitted.recipe.steps, fold.fitted.choices, strict=True)
        *steps, last = (step.make().set_params(**choice) for step, choice in chosen)
        try:
            rest.rows(fold.split.train).fit_all([*steps, last])
        except ValueError:
            return None
        X = rest.X[fold.split.test]
        for step in steps:
            X = step.transform(X)
        probabilities.append(last.predict_proba(X))
    return Scored.of([fold.split for fold in folds], probabilities, cases.y, cases.groups)


def size_column(features: Sequence[str]) -> int | None:
    """The lesion's volume, or else its area or diameter."""
    shapes = _shape_features(features)
    return next((at for size in _SIZES for at, name in shapes.items() if name == size), None)


def outline_detail_columns(features: Sequence[str]) -> list[int]:
    """The features that depend on how smoothly the outline was drawn, and on no pixel."""
    return [at for at, name in _shape_features(features).items() if not _GROSS_SHAPE.search(name)]


def _shape_features(features: Sequence[str]) -> dict[int, str]:
    return {
        at: column.feature
        for at, column in enumerate(map(parse_column, features))
        if column and resolve_family(column.family)[0].shape_only
    }


def _evened(values: Matrix, training: Matrix) -> Matrix:
    """Tames outliers, and keeps each column's order exactly. A missing value is the median."""
    usable = ~np.isnan(training).all(axis=0)
    centre = np.nanmedian(training[:, usable], axis=0)
    spread = np.nanmean(np.abs(training[:, usable] - centre), axis=0)
    return np.nan_to_num(np.arcsinh((values[:, usable] - centre) / np.where(spread, spread, 1)))
