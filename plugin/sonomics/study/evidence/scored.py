"""All of a study's held-out probabilities in one list, and intervals by patient for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from sonomics.study.evidence.measures import Measure, area_under_roc
from sonomics.study.folds import Codes, Split
from sonomics.study.forms import Matrix
from sonomics.study.statistics import CONFIDENCE, LEAST_FREEDOM, Estimate, HeldOut, auc_estimate


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p: float


@dataclass(frozen=True, slots=True)
class Scored:
    """An entry for each time that a row was held out."""

    rows: Codes
    y: Codes
    groups: Codes
    fold: Codes
    probabilities: Matrix
    repeats: int

    @classmethod
    def of(
        cls, splits: Sequence[Split], probabilities: Sequence[Matrix], y: Codes, groups: Codes
    ) -> Self:
        rows = np.concatenate([split.test for split in splits])
        fold = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        repeats = len({split.repeat for split in splits})
        return cls(rows, y[rows], groups[rows], fold, np.vstack(probabilities), repeats)

    @property
    def targets(self) -> range:
        """The classes that are each set against the rest. Of two, only the positive is."""
        count = self.probabilities.shape[1]
        return range(1 if count == 2 else 0, count)

    def against_rest(self, code: int) -> tuple[Codes, Matrix]:
        return (self.y == code).astype(np.intp), self.probabilities[:, code]

    def folds_of(self, code: int) -> list[HeldOut]:
        """For ranking only: nothing is called."""
        whole = (*self.against_rest(code), np.zeros(len(self.y), dtype=bool), self.groups)
        return [HeldOut._make(field[at] for field in whole) for at in self._folds()]

    def where(self, kept: NDArray[np.bool_]) -> Self:
        arrays = ("rows", "y", "groups", "fold", "probabilities")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})

    def estimate(
        self,
        measure: Callable[[Codes, Matrix], Measure | None],
        code: int,
        limits: tuple[float, float] = (-np.inf, np.inf),
    ) -> Estimate | None:
        if (found := measure(*self.against_rest(code))) is None:
            return None
        reach = self._reach(found.influence)
        return Estimate(found.value, *np.clip(found.value + np.array([-reach, reach]), *limits))

    def auc_estimate(self) -> Estimate | None:
        """As the study's own AUC is found. None if a class is absent."""
        if len(np.unique(self.y)) < self.probabilities.shape[1]:
            return None
        by_class = [auc_estimate(self.folds_of(code), self.repeats) for code in self.targets]
        return Estimate(*np.mean(by_class, axis=0).tolist())

    def auc(self) -> Measure:
        """The mean over classes and folds. Every class must be present."""
        values, influence = [], np.zeros(len(self.y))
        for code in self.targets:
            y, scores = self.against_rest(code)
            parts = [at for at in self._folds() if np.ptp(y[at])] or [np.arange(len(y))]
            areas = [area_under_roc(y[at], scores[at]) for at in parts]
            values.append(np.mean([area.value for area in areas]))
            for at, area in zip(parts, areas, strict=True):
                # How far the fold lies from the mean is shared among its rows.
                influence[at] += (area.influence + (area.value - values[-1]) / len(at)) / len(areas)
        return Measure(float(np.mean(values)), influence / len(values))

    def gain_over(self, other: Self) -> Difference:
        """The paired difference in AUC. Both must hold the same entries."""
        own, theirs = self.auc(), other.auc()
        gain, influence = own.value - theirs.value, own.influence - theirs.influence
        tails = [stdtr(n, -abs(gain) / error) for error, n in self._errors(influence) if error > 0]
        reach = self._reach(influence)
        return Difference(gain, gain - reach, gain + reach, float(2 * max(tails, default=0.5)))

    def _folds(self) -> list[Codes]:
        return [np.flatnonzero(self.fold == fold) for fold in np.unique(self.fold)]

    def _errors(self, influence: Matrix) -> list[tuple[float, int]]:
        """Standard errors with their degrees of freedom. The less favourable one counts.

        One is between patients. The other is Nadeau and Bengio's, between folds.
        """
        by_patient, by_fold = (
            np.bincount(np.unique(each, return_inverse=True)[1], influence)
            for each in (self.groups, self.fold)
        )
        freedom, folds = max(len(by_patient) - 1, 1), len(by_fold)
        errors = [(np.sqrt(np.sum(by_patient**2) * len(by_patient) / freedom), freedom)]
        if folds > self.repeats:
            shared = 1 / folds + 1 / (folds / self.repeats - 1)
            error = np.sqrt(np.var(folds * by_fold, ddof=1) * shared)
            errors.append((error, max(folds - 1, LEAST_FREEDOM)))
        return errors

    def _reach(self, influence: Matrix) -> float:
        level = (1 + CONFIDENCE) / 2
        return float(max(stdtrit(n, level) * error for error, n in self._errors(influence)))
