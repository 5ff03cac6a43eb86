"""Gathers the evidence about one study. Each part is worked out when it is first asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from sonomics.cohort.cells import is_missing
from sonomics.errors import StudyError
from sonomics.study.dataset import Dataset, require_column
from sonomics.study.evidence import measures, rivals
from sonomics.study.evidence.arrangement import Order, first_rows, order_effect, site_effect
from sonomics.study.evidence.permutation import Permutations
from sonomics.study.evidence.rivals import Comparison, compare, regress_on
from sonomics.study.evidence.scales import Scale, read_scale
from sonomics.study.evidence.scored import Scored
from sonomics.study.folds import Split
from sonomics.study.forms import Matrix
from sonomics.study.outcome import spelling
from sonomics.study.predictors import cells_of
from sonomics.study.results import Results
from sonomics.study.statistics import Estimate
from sonomics.study.training import Training

# With fewer, the interval of a sensitivity of 80% is wider than ±11 points.
ENOUGH_PATIENTS = 50
# Several things are checked in every study, so each must seldom cry wolf.
ALARM_P = 0.01
# An AUC that outlines alone hardly reach honestly, and a share of the lead over chance.
SUSPECT_OUTLINE_AUC, SUSPECT_LOSS = 0.95, 1 / 3
_SITE_COLUMN = re.compile("site|cent(er|re)|hospital|institution|scanner|manufacturer", re.I)
_MOST_SITES = 30
_SHARE = (0.0, 1.0)


class Sites(NamedTuple):
    column: str
    rows: list[dict[str, Any]]
    """Each site's name, lesions by class, and AUC within it."""
    p: float

    @property
    def one_class(self) -> list[str]:
        return [row["name"] for row in self.rows if np.count_nonzero(row["lesions"]) == 1]


def read_baselines(
    names: Sequence[str], data: Dataset, splits: Sequence[Split]
) -> dict[str, Scale]:
    scales = {}
    for column in (require_column(name, data.table, "--baseline") for name in names):
        if column == data.outcome.column:
            raise StudyError(f"--baseline: {column!r} is the outcome itself.")
        scales[column] = read_scale(column, cells_of(data.table, column))
        if not rivals.is_enough(scales[column].values, data, splits):
            raise StudyError(
                f"--baseline: {column!r} is blank too often. "
                "Each class needs values among the training and the test patients."
            )
    return scales


@dataclass(frozen=True)
class Findings:
    results: Results
    cases: Training
    baselines: Mapping[str, Scale]
    site: str | None = None
    shuffled_aucs: Sequence[float] = ()

    @cached_property
    def scored(self) -> Scored:
        probabilities = [fold.probabilities for fold in self.results.folds]
        return Scored.of(self._splits, probabilities, self.cases.y, self.cases.groups)

    @cached_property
    def by_class(self) -> dict[str, dict[str, Estimate | None]]:
        """Of two classes, the positive one only."""
        scored, names = self.scored, self.results.data.outcome.names
        return {
            names[code]: {
                "average_precision": scored.estimate(measures.average_precision, code, _SHARE),
                "brier": scored.estimate(measures.brier_score, code, _SHARE),
                "calibration_slope": scored.estimate(measures.calibration_slope, code),
                "calibration_intercept": scored.estimate(measures.calibration_intercept, code),
            }
            for code in scored.targets
        }

    @cached_property
    def size_column(self) -> int | None:
        return rivals.size_column(self.results.data.features)

    @cached_property
    def against_size(self) -> Comparison | None:
        at = self.size_column
        return None if at is None else self._against(self.cases.X[:, [at]])

    @cached_property
    def against_baselines(self) -> dict[str, Comparison]:
        found = {name: self._against(scale.values) for name, scale in self.baselines.items()}
        return {name: each for name, each in found.items() if each}

    @cached_property
    def outline_columns(self) -> list[int]:
        return rivals.outline_detail_columns(self.results.data.features)

    @cached_property
    def outline_alone(self) -> Comparison | None:
        return self._against(self.cases.X[:, self.outline_columns])

    @cached_property
    def without_outline(self) -> Comparison | None:
        if not self.outline_columns:
            return None
        with threadpool_limits(1):
            refitted = rivals.refit_without(self.outline_columns, self.cases, self.results.folds)
        return compare(self.scored, refitted)

    @cached_property
    def order(self) -> Order:
        """Of the training rows, in the table's order or their ids', whichever says more."""
        data, rows = self.results.data, self.results.training
        by_id = np.array(sorted(rows, key=lambda row: _naturally(data.ids[row])))
        effects = [order_effect(data.y[at][first_rows(data.groups[at])]) for at in (rows, by_id)]
        return min(effects, key=lambda effect: effect.p)

    @cached_property
    def sites(self) -> Sites | None:
        """By the column that was named, or else by one whose name suggests a site."""
        data = self.results.data
        columns = [name for name in map(str, data.table) if name != data.outcome.column]
        guessed = next(filter(_SITE_COLUMN.fullmatch, columns), None)
        column = require_column(self.site, data.table, "--site") if self.site else guessed
        if column is None:
            return None
        cells = map(spelling, cells_of(data.table, column))
        names, site = np.unique(["" if is_missing(c) else c for c in cells], return_inverse=True)
        if len(names) > _MOST_SITES and not self.site:
            return None
        rows = [
            {
                "name": name or "not given",
                "lesions": np.bincount(data.y[site == code], minlength=data.y.max() + 1).tolist(),
                "auc": self.scored.where(site[self.scored.rows] == code).auc_estimate(),
            }
            for code, name in enumerate(names.tolist())
        ]
        first = first_rows(data.groups)
        return Sites(column, rows, site_effect(data.y[first], site[first]))

    @cached_property
    def permutations(self) -> Permutations | None:
        if not self.shuffled_aucs:
            return None
        repeat = np.array([split.repeat for split in self._splits])[self.scored.fold]
        return Permutations(self.scored.where(repeat == 0).auc().value, list(self.shuffled_aucs))

    @property
    def fewest_patients(self) -> int:
        """In the smallest class, among the tested patients or the training ones."""
        data, patients = self.results.data, np.array(self.results.data.patients)
        return min(
            len(set(patients[rows][data.y[rows] == code]))
            for rows in (self.results.scored, self.results.training)
            for code in range(len(data.outcome.names))
        )

    @cached_property
    def cautions(self) -> list[str]:
        sites = self.sites
        raised = {
            "duplicates": bool(self.results.data.duplicates),
            "few events": self.fewest_patients < ENOUGH_PATIENTS,
            "site": sites and (sites.p < ALARM_P or sites.one_class),
            "case order": self.order.p < ALARM_P,
            "outline detail": self._rests_on_outline(),
        }
        return [name for name, is_raised in raised.items() if is_raised]

    def figures(self) -> dict[str, Any]:
        """For metrics.json. Of more than two classes, a measure is the mean over them."""
        figures: dict[str, Any] = {}
        for name in next(iter(self.by_class.values())):
            estimates = [each for known in self.by_class.values() if (each := known[name])]
            is_whole = len(estimates) == len(self.by_class)
            value, *ends = np.mean(estimates, axis=0).tolist() if is_whole else [None]
            figures |= {name: value, f"{name}_interval": ends or None}
        test = self.permutations
        return figures | {
            "size_alone": _figures(self.against_size),
            "baselines": {name: _figures(each) for name, each in self.against_baselines.items()},
            "outline_alone": _figures(self.outline_alone),
            "without_outline": _figures(self.without_outline),
            "permutation": test and {"p": test.p, "auc": test.observed, "shuffled": test.shuffled},
            "order_p": self.order.p,
            "site_p": self.sites and self.sites.p,
            "cautions": self.cautions,
        }

    @property
    def _splits(self) -> list[Split]:
        return [fold.split for fold in self.results.folds]

    def _against(self, values: Matrix) -> Comparison | None:
        with threadpool_limits(1):
            return compare(self.scored, regress_on(values, self.results.data, self._splits))

    def _rests_on_outline(self) -> bool:
        alone, without = self.outline_alone, self.without_outline
        if alone is None or alone.auc.low <= 0.5:
            return False
        if without is None:
            return True
        is_needed = without.gain.value > SUSPECT_LOSS * (without.own_auc - 0.5) > 0
        return is_needed or alone.auc.value >= SUSPECT_OUTLINE_AUC


def _figures(comparison: Comparison | None) -> dict[str, Any] | None:
    if comparison is None:
        return None
    auc, gain = comparison.auc, comparison.gain
    return {
        "lesions": comparison.lesions,
        "auc": auc.value,
        "auc_interval": [auc.low, auc.high],
        "classifier_auc": comparison.own_auc,
        "difference": gain.value,
        "difference_interval": [gain.low, gain.high],
        "p": gain.p,
    }


def _naturally(text: str) -> list[tuple[int, str]]:
    """So that case 9 comes before case 10."""
    parts = re.split("([0-9]+)", text)
    return [(len(p.lstrip("0")), p.lstrip("0")) if at % 2 else (0, p) for at, p in enumerate(parts)]
