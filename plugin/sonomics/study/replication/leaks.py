"""From a paper's protocol to the nested one, a change at a time."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sonomics.study.replication.paper import Protocol, Variant
from sonomics.study.replication.runner import NESTED, Trial
from sonomics.study.replication.scores import fold_aucs

_SELECTING = "Selecting features on all the rows"
_LEAKS = {
    "unit_range": "Scaling on all the rows",
    "anova": _SELECTING,
    "sffs": _SELECTING,
    "ffpa": _SELECTING,
    "lda_projection": "Fitting the discriminant on all the rows",
    "svm_grid": "Choosing C and γ on all the rows",
}


class Rung(NamedTuple):
    cause: str
    """What the rung above has and this one lacks."""
    is_leak: bool
    protocol: Protocol


def ladder(variant: Variant) -> list[Rung]:
    """The splits change first, so that each leak is then measured on the same folds."""
    leaks = [step.use for step in variant.steps if step.use in variant.protocol.on_all_rows]

    def by_lesion(leaking: list[str]) -> Protocol:
        return NESTED.model_copy(update={"by_patient": False, "on_all_rows": tuple(leaking)})

    design = f"Testing by {variant.protocol.describe()}"
    return [
        Rung(design, False, by_lesion(leaks)),
        *(Rung(_LEAKS[leaks[k]], True, by_lesion(leaks[:k])) for k in reversed(range(len(leaks)))),
        Rung("Splitting a patient between training and test", True, NESTED),
    ]


class Choice(NamedTuple):
    """What it adds to report the best of several models."""

    among: int
    best: str
    in_hindsight: float
    """That model's AUC."""
    in_advance: float
    """The AUC when each fold gets the model that did best on the other folds' patients."""


def measure_choice(nested: Mapping[str, Trial]) -> Choice:
    aucs = np.array([fold_aucs(trial) for trial in nested.values()])
    means = np.nanmean(aucs, axis=1)
    by_repeat = aucs.reshape(len(nested), NESTED.repeats, -1)
    elsewhere = np.nansum(by_repeat, axis=2, keepdims=True) - np.nan_to_num(by_repeat)
    chosen = np.take_along_axis(by_repeat, elsewhere.argmax(axis=0, keepdims=True), axis=0)
    return Choice(
        len(nested), list(nested)[means.argmax()], float(means.max()), float(np.nanmean(chosen))
    )
