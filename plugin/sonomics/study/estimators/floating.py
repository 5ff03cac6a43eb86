"""Pudil's sequential forward floating selection, judged by nearest neighbours."""

import numpy as np

from sonomics.compiled import kernel
from sonomics.study.estimators.selection import Selector, whole_number
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix

# Squared differences are counted in whole steps, this many across the widest feature. Their sums
# are then exact, so taking a feature out restores the distances, and equal distances stay equal.
_STEPS = 2.0**40


class Sffs(Selector):
    """Finds the subset on which a kNN is most accurate when each patient is left out in turn.

    Scale the features first. The scores all equal that accuracy.
    """

    def __init__(self, neighbours: int = 3, max_features: int = 20) -> None:
        self.neighbours = neighbours
        self.max_features = max_features

    def _choose(self, X: Matrix, y: Codes, groups: Codes) -> tuple[Codes, Matrix]:
        limit = min(whole_number(self.max_features, "max_features"), X.shape[1])
        subset = _Subset(X, y, groups, whole_number(self.neighbours, "neighbours"))
        records: dict[int, tuple[int, list[int]]] = {}
        while len(subset.held) < limit:
            correct, feature = subset.best_change(+1)
            subset.change(feature, +1)
            if correct > records.get(len(subset.held), (-1, []))[0]:
                records[len(subset.held)] = correct, subset.held.copy()
            while len(subset.held) > 2:
                correct, feature = subset.best_change(-1)
                if correct <= records[len(subset.held) - 1][0]:
                    break
                subset.change(feature, -1)
                records[len(subset.held)] = correct, subset.held.copy()
        correct, best = max(records.values(), key=lambda record: record[0])
        return np.array(best), np.full(len(best), correct / len(y))


class _Subset:
    """The features held, and the squared distances between the rows on them."""

    def __init__(self, X: Matrix, y: Codes, groups: Codes, neighbours: int) -> None:
        self.held: list[int] = []
        self._columns = np.ascontiguousarray(X.T * (np.sqrt(_STEPS) / np.ptp(X, axis=0).max()))
        self._distances = np.where(groups[:, None] == groups, np.inf, 0.0)
        self._y, self._neighbours = y, neighbours

    def best_change(self, sign: int) -> tuple[int, int]:
        """The most rows right after adding (+1) or removing (−1) a feature, and that feature."""
        is_held = np.isin(np.arange(len(self._columns)), self.held)
        options = np.flatnonzero(is_held == (sign < 0))
        correct = _count_correct(
            self._distances, self._columns[options], float(sign), self._y, self._neighbours
        )
        return int(correct.max()), int(options[correct.argmax()])

    def change(self, feature: int, sign: int) -> None:
        values = self._columns[feature]
        self._distances += sign * np.rint((values[:, None] - values) ** 2)
        (self.held.append if sign > 0 else self.held.remove)(feature)


@kernel
def _count_correct(distances: Matrix, columns: Matrix, sign: float, y: Codes, k: int) -> Codes:
    correct = np.zeros(len(columns), dtype=np.intp)
    changed, nearest = np.empty(len(y)), np.empty(k)
    classes, votes = np.zeros(k, dtype=np.intp), np.zeros(y.max() + 1, dtype=np.intp)
    for row in range(len(y)):
        before = distances[row]
        for option in range(len(columns)):
            values, own = columns[option], columns[option, row]
            for other in range(len(y)):
                changed[other] = before[other] + sign * np.rint((own - values[other]) ** 2)
            nearest[:] = reach = np.inf
            for other in range(len(y)):
                if changed[other] < reach:
                    place = k - 1
                    while place > 0 and changed[other] < nearest[place - 1]:
                        nearest[place], classes[place] = nearest[place - 1], classes[place - 1]
                        place -= 1
                    nearest[place], classes[place] = changed[other], y[other]
                    reach = nearest[k - 1]
            votes[:] = 0
            for place in range(k):
                votes[classes[place]] += nearest[place] < np.inf
            correct[option] += votes.argmax() == y[row]
    return correct
