"""The papers' tables of the features themselves. They use all the rows, and test no model."""

from typing import NamedTuple

import numpy as np

from sonomics.study.dataset import Dataset
from sonomics.study.estimators.selection import Anova
from sonomics.study.forms import Matrix
from sonomics.study.replication.paper import matching


class Profile(NamedTuple):
    """One feature's values, without the missing ones, in the negative and the positive class."""

    name: str
    values: tuple[Matrix, Matrix]
    scaled: tuple[Matrix, Matrix]
    """From 0 to 1 over both classes."""
    p: float | None
    """Of Student's t-test. None for a constant feature."""


def profiles(patterns: list[str], data: Dataset) -> list[Profile]:
    """A feature that a whole class lacks is left out."""
    found = []
    for column in matching(patterns, data.features):
        known = ~np.isnan(data.X[:, column])
        values, y = data.X[known, column], data.y[known]
        if len(np.unique(y)) == 2:
            scaled = (values - values.min()) / (np.ptp(values) or 1)
            p = Anova().fit(values[:, None], y).scores_
            found.append(
                Profile(
                    data.features[column],
                    (values[y == 0], values[y == 1]),
                    (scaled[y == 0], scaled[y == 1]),
                    float(p[0]) if len(p) else None,
                )
            )
    return found
