"""The rows that a step is fitted to, with all that it may ask to know about them."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from sklearn.utils.validation import has_fit_parameter

from sonomics.study.blocks import Block
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.parts import Estimator


class Training(NamedTuple):
    X: Matrix
    y: Codes
    groups: Codes
    blocks: list[Block] | None = None
    """One for each column."""
    readings: Matrix | None = None
    """X as measured on other outlines: row, reading, column. Missing where there is none."""

    def rows(self, rows: Codes) -> "Training":
        readings = None if self.readings is None else self.readings[rows]
        return Training(self.X[rows], self.y[rows], self.groups[rows], self.blocks, readings)

    def fit(self, step: Estimator) -> Estimator:
        """A step gets whichever of the fields its `fit` names."""
        asked = (name for name in self._fields[2:] if has_fit_parameter(step, name))
        return step.fit(self.X, self.y, **{name: getattr(self, name) for name in asked})

    def fit_all(self, steps: Sequence[Estimator]) -> None:
        """Fits each step to the output of the one before."""
        training = self
        for step in steps:
            training.fit(step)
            if step is not steps[-1]:
                training = training.through(step)

    def through(self, step: Estimator) -> "Training":
        """What the next step is fitted to. Readings serve the first step alone."""
        blocks = None if hasattr(step, "components_") else self.blocks
        if blocks and hasattr(step, "get_support"):
            blocks = list(compress(blocks, step.get_support()))
        return Training(step.transform(self.X), self.y, self.groups, blocks)
