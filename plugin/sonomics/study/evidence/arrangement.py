"""Whether the outcome follows something that it should not: the order of the cases, or a site."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr
from scipy.stats import chi2_contingency, kruskal

from sonomics.study.folds import Codes
from sonomics.study.statistics import auc


class Order(NamedTuple):
    first_half: float
    """The last class's share of the earlier half of the patients."""
    second_half: float
    auc: float
    """Of a patient's place, in either direction, for the last class against the rest."""
    runs: int
    """The stretches of patients with one outcome."""
    expected_runs: float
    p: float


def first_rows(groups: Codes) -> Codes:
    """A row for each patient, in order."""
    return np.sort(np.unique(groups, return_index=True)[1])


def order_effect(y: Codes) -> Order:
    """Tests one outcome per patient for drift (Kruskal–Wallis) and batches (the runs test)."""
    counts, total = np.bincount(y).astype(float), len(y)
    runs = 1 + int(np.count_nonzero(np.diff(y)))
    squares, cubes = np.sum(counts**2), np.sum(counts**3)
    expected = float(total + 1 - squares / total)
    variance = squares * (squares + total * (total + 1)) - 2 * total * cubes - total**3
    p, area = 1.0, 0.5
    if np.count_nonzero(counts) > 1:
        batches = ndtr((runs + 0.5 - expected) / np.sqrt(variance / (total**2 * (total - 1))))
        drift = kruskal(*(np.flatnonzero(y == code) for code in np.unique(y))).pvalue
        p = float(min(2 * batches, 2 * drift, 1))
        area = auc((y == y.max()).astype(np.intp), np.arange(total, dtype=float))
    first, second = (float(half.mean()) for half in np.array_split(y == y.max(), 2))
    return Order(first, second, max(area, 1 - area), runs, expected, p)


def site_effect(y: Codes, sites: Codes) -> float:
    """The p-value of the χ² test, for one outcome and site per patient."""
    counts = np.zeros((sites.max() + 1, y.max() + 1))
    np.add.at(counts, (sites, y), 1)
    present = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    return float(chi2_contingency(present).pvalue)
