"""Tests one model under one protocol, leaks and all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from sonomics.errors import StudyError
from sonomics.study.dataset import Dataset
from sonomics.study.folds import Codes, Split, grouped_splits, splits_of
from sonomics.study.forms import Matrix
from sonomics.study.parts import Estimator
from sonomics.study.recipe import Step
from sonomics.study.replication.paper import Protocol, Variant, matching
from sonomics.study.statistics import HeldOut
from sonomics.study.training import Training

NESTED = Protocol(folds=5, repeats=3, by_patient=True, averaged=True)


class Selection(NamedTuple):
    """The features that a selector chose, in order, with their scores."""

    features: list[str]
    scores: list[float]


@dataclass(frozen=True, slots=True)
class Trial:
    protocol: Protocol
    folds: list[HeldOut]
    selections: list[Selection]
    """One for each fold, if the model has a selector."""
    features: int
    """How many it was offered."""


def run_trial(variant: Variant, data: Dataset, seed: int) -> Trial:
    columns = matching(variant.features, data.features)
    protocol, X, y = variant.protocol, data.X[:, columns], data.y
    # Where no patient has two rows, both ways of dealing give the same folds.
    by_patient = protocol.by_patient or len(np.unique(data.groups)) == len(y)
    units = data.groups if by_patient else np.arange(len(y))
    folds, selections = [], []
    try:
        with threadpool_limits(1):
            shared, rest, X = _fit_on_all_rows(variant, X, y, units)
            for train, test, _ in _splits(protocol, y, units, seed):
                steps = [clone(step) for step in rest]
                Training(X, y, units).rows(train).fit_all(steps)
                scores, calls = _judge(steps, X[test], projected=_projects(variant.steps))
                folds.append(HeldOut(y[test], scores, calls, data.groups[test]))
                selections += [
                    Selection([data.features[columns[k]] for k in s.chosen_], s.scores_.tolist())
                    for s in [*shared, *steps]
                    if hasattr(s, "chosen_")
                ]
    except ValueError as error:
        parts = ", ".join(step.use for step in variant.steps)
        raise StudyError(f"The model ({parts}) cannot be fitted: {error}") from error
    return Trial(protocol, folds, selections, len(columns))


def _fit_on_all_rows(
    variant: Variant, X: Matrix, y: Codes, units: Codes
) -> tuple[list[Estimator], list[Estimator], Matrix]:
    """The steps up to the last that leaks, fitted; those left for the folds; and their input."""
    steps = [_as_published(step) for step in variant.steps]
    leaks = [k for k, step in enumerate(variant.steps) if step.use in variant.protocol.on_all_rows]
    count = max(leaks, default=-1) + 1
    Training(X, y, units).fit_all(steps[:count])
    if count == len(steps):
        count -= 1
        steps[count].set_params(**steps[count].tuned_)
    for step in steps[:count]:
        X = step.transform(X)
    return steps[:count], steps[count:], X


def _as_published(step: Step) -> Estimator:
    """The papers call by the sign of the margin, with no calibration."""
    estimator = step.make()
    if "calibrate" in estimator.get_params():
        estimator.set_params(calibrate=False)
    return estimator


def _projects(steps: Sequence[Step]) -> bool:
    return any(step.use == "lda_projection" for step in steps)


def _judge(
    steps: Sequence[Estimator], X: Matrix, *, projected: bool
) -> tuple[Matrix, NDArray[np.bool_]]:
    """The scores for an ROC curve, and the classifier's own calls."""
    *transformers, classifier = steps
    for transformer in transformers:
        X = transformer.transform(X)
    if projected:
        scores = X[:, 0]
    elif hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
    else:
        scores = classifier.predict_proba(X)[:, 1]
    return scores, classifier.predict(X) == 1


def _splits(protocol: Protocol, y: Codes, units: Codes, seed: int) -> list[Split]:
    if protocol.scheme == "leave_one_out":
        return list(splits_of(units))
    if protocol.scheme == "folds":
        return grouped_splits(y, units, folds=protocol.folds, repeats=protocol.repeats, seed=seed)
    random = np.random.RandomState(np.random.MT19937(seed))
    rows, splits = np.argsort(units), []
    for repeat in range(protocol.repeats):
        train, test = train_test_split(
            rows, test_size=protocol.test_share, stratify=y[rows], random_state=random
        )
        splits.append(Split(train, test, repeat))
    return splits
