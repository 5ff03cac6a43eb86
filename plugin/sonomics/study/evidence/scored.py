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
from sonomics.study.statistics import CONFIDENCE, Estimate

OfOneClass = Callable[[Codes, Matrix], Measure | None]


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
    by_fold: bool
    """The folds are random, so the AUC is their mean, and their spread widens each interval."""

    @classmethod
    def of(
        cls,
        splits: Sequence[Split],
        probabilities: Sequence[Matrix],
        y: Codes,
        groups: Codes,
        *,
        by_fold: bool,
    ) -> Self:
        rows = np.concatenate([split.test for split in splits])
        fold = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        repeats = len({split.repeat for split in splits})
        return cls(rows, y[rows], groups[rows], fold, np.vstack(probabilities), repeats, by_fold)

    @property
    def targets(self) -> range:
        """The classes that are each set against the rest. Of two, only the positive is."""
        count = self.probabilities.shape[1]
        return range(1 if count == 2 else 0, count)

    def against_rest(self, code: int) -> tuple[Codes, Matrix]:
        return (self.y == code).astype(np.intp), self.probabilities[:, code]

    def where(self, kept: NDArray[np.bool_]) -> Self:
        arrays = ("rows", "y", "groups", "fold", "probabilities")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})

    def estimate(self, measure: OfOneClass, code: int) -> Estimate | None:
        if (found := measure(*self.against_rest(code))) is None:
            return None
        reach = self._reach(*self._error(found))
        return Estimate(found.value, found.value - reach, found.value + reach)

    def auc(self) -> Measure | None:
        """The mean over classes and folds. A fold's own AUC is its part of the influences."""
        parts = self.fold if self.by_fold else np.zeros_like(self.fold)
        values, influence = [], np.zeros(len(self.y))
        for code in self.targets:
            y, scores = self.against_rest(code)
            entries = (np.flatnonzero(parts == part) for part in np.unique(parts))
            areas = [(at, area_under_roc(y[at], scores[at])) for at in entries if np.ptp(y[at])]
            if not areas:
                return None
            values.append(np.mean([area.value for _, area in areas]))
            for at, area in areas:
                influence[at] += (area.influence + (area.value - values[-1]) / len(at)) / len(areas)
        return Measure(float(np.mean(values)), influence / len(values))

    def auc_estimate(self) -> Estimate | None:
        """The interval is symmetric in log-odds, so that it stays between 0 and 1."""
        if (area := self.auc()) is None:
            return None
        value = area.value
        if not 0 < value < 1:
            return Estimate(value, value, value)
        factor = np.exp(min(self._reach(*self._error(area)) / (value * (1 - value)), 50))
        low, high = (value / (value + (1 - value) * each) for each in (factor, 1 / factor))
        return Estimate(value, float(low), float(high))

    def gain_over(self, other: Self) -> Difference | None:
        """The paired difference in AUC. Both must hold the same entries."""
        own, theirs = self.auc(), other.auc()
        if own is None or theirs is None:
            return None
        gain = own.value - theirs.value
        error, freedom = self._error(Measure(gain, own.influence - theirs.influence))
        reach = self._reach(error, freedom)
        p = 2 * stdtr(freedom, -abs(gain) / error) if error > 1e-12 else 1.0
        return Difference(gain, gain - reach, gain + reach, float(p))

    def _error(self, measure: Measure) -> tuple[float, int]:
        """The standard error and its degrees of freedom.

        It is that between patients, or where it is larger, Nadeau and Bengio's between folds.
        """
        by_patient, by_fold = (
            np.bincount(np.unique(each, return_inverse=True)[1], measure.influence)
            for each in (self.groups, self.fold)
        )
        patients, folds = len(by_patient), len(by_fold)
        variance = np.sum(by_patient**2) * patients / max(patients - 1, 1)
        if not self.by_fold or folds <= self.repeats:
            return float(np.sqrt(variance)), max(patients - 1, 1)
        shared = 1 / folds + 1 / (folds / self.repeats - 1)
        variance = max(variance, np.var(folds * by_fold, ddof=1) * shared)
        return float(np.sqrt(variance)), max(min(patients, folds) - 1, 1)

    @staticmethod
    def _reach(error: float, freedom: int) -> float:
        return float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * error)
