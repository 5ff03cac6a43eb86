"""Why a stored model said what it did, and whether a lesion is like those it learnt from."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from sonomics.settings.typed import Section
from sonomics.study.folds import Codes
from sonomics.study.forms import (
    Columns,
    Curves,
    Fill,
    Form,
    Harmonise,
    Linear,
    Matrix,
    Recalibrate,
    Rescale,
    Softmax,
    apply_forms,
    logarithms,
)

# A feature's usual range is its middle 95% in training, widened on each side by this much of it.
RANGE_MARGIN = 0.25
# A lesion is unusual if more of its features are out of range than in this share of training
# lesions, and more than this share of its features.
USUAL_LESIONS, LEAST_LIMIT = 0.95, 0.05
# A model that is no weighted sum is explained by this many predictors, its most important.
MAX_EXPLAINED = 30
_BATCH_VALUES = 4_000_000


class Reference(Section):
    """The training lesions in summary, after any harmonisation, for the predictors in use."""

    columns: list[NonNegativeInt]
    """Most important first."""
    typical: list[float]
    low: list[float]
    high: list[float]
    limit: float = Field(ge=0, le=1)
    """The share of them that may be missing or out of range in a usual lesion."""

    @classmethod
    def learn(cls, forms: Sequence[Form], X: Matrix, columns: Codes) -> Self:
        values = measured(forms, X)
        columns = columns[~np.isnan(values[:, columns]).all(axis=0)]
        quantiles = np.nanquantile(values[:, columns], [0.025, 0.5, 0.975], axis=0)
        low, typical, high = quantiles.reshape(3, -1)
        margin = RANGE_MARGIN * (high - low)
        ranges = cls(
            columns=columns.tolist(),
            typical=typical.tolist(),
            low=(low - margin).tolist(),
            high=(high + margin).tolist(),
            limit=1,
        )
        limit = max(float(np.quantile(ranges.share_outside(values), USUAL_LESIONS)), LEAST_LIMIT)
        return ranges.model_copy(update={"limit": limit})

    def outside(self, values: Matrix) -> NDArray[np.bool_]:
        chosen = values[:, self.columns]
        return np.asarray(~((chosen >= self.low) & (chosen <= self.high)))

    def share_outside(self, values: Matrix) -> Matrix:
        return np.asarray(self.outside(values).sum(axis=1) / max(len(self.columns), 1))

    def distances(self, values: Matrix) -> Matrix:
        """How far each predictor is beyond its range, in widths of it. 0 if it has none."""
        chosen, widths = values[:, self.columns], np.subtract(self.high, self.low)
        beyond = np.maximum(self.low - chosen, chosen - self.high).clip(0)
        return np.asarray(np.nan_to_num(beyond / np.where(widths > 0, widths, np.inf)))

    def effects(self, forms: Sequence[Form], values: Matrix, classes: Codes) -> Matrix:
        """What each predictor adds to the log-odds of a row's class, against its typical value."""
        forms = list(map(_without_harmonising, forms))
        typical = np.zeros((1, values.shape[1]))
        typical[0, self.columns] = self.typical
        exact = _linear_effects(forms, values, typical, classes)
        if exact is not None:
            return exact[:, self.columns]
        effects = np.zeros((len(values), len(self.columns)))
        explained = self.columns[:MAX_EXPLAINED]
        batches = -(-2 * MAX_EXPLAINED * values.size // _BATCH_VALUES)
        for rows in np.array_split(np.arange(len(values)), min(batches, len(values))):
            effects[rows, :MAX_EXPLAINED] = _path_effects(
                forms, values[rows], typical[0], classes[rows], explained
            )
        return effects


def measured(forms: Sequence[Form], X: Matrix) -> Matrix:
    """X with its features harmonised, if the forms do that."""
    kept = np.arange(X.shape[1])
    for form in forms:
        if isinstance(form, Harmonise):
            harmonised = X.copy()
            harmonised[:, kept[: -len(form.factors)]] = form.apply(X[:, kept])
            return harmonised
        if not isinstance(form, Columns):
            break
        kept = kept[form.keep]
    return X


def _without_harmonising(form: Form) -> Form:
    if isinstance(form, Harmonise):
        return Columns(keep=list(range(len(form.factors[0]))))
    return form


def _linear_effects(
    forms: Sequence[Form], X: Matrix, typical: Matrix, classes: Codes
) -> Matrix | None:
    """None unless the model is a weighted sum of separately prepared columns."""
    count = next(
        n for n, form in enumerate(forms) if not isinstance(form, Columns | Curves | Fill | Rescale)
    )
    match forms[count:]:
        case [Linear(weights=rows), Softmax()]:
            weights = np.array(rows)
        case [Linear(weights=rows), Softmax(), Recalibrate(slope=slope)]:
            weights = slope * np.array(rows)
        case _:
            return None
    if len(weights) == 1:
        weights = np.vstack([np.zeros_like(weights), weights])
    # Of more than two classes, each is set against the mean of the others.
    weights = (weights - weights.mean(axis=0)) * len(weights) / (len(weights) - 1)
    kept = np.arange(X.shape[1])
    for form in forms[:count]:
        kept = kept[form.keep] if isinstance(form, Columns) else kept
    prepared = apply_forms(forms[:count], np.vstack([X, typical]))
    effects = np.zeros(X.shape)
    effects[:, kept] = (prepared[:-1] - prepared[-1]) * weights[classes]
    return effects


def _path_effects(
    forms: Sequence[Form], X: Matrix, typical: Matrix, classes: Codes, columns: list[int]
) -> Matrix:
    """Makes the columns typical one by one, in both orders, and averages what each step changes.

    These are Shapley values where columns interact at most in pairs, and always sum to the whole.
    """
    effects = np.zeros((len(X), len(columns)))
    for order in (slice(None), slice(None, None, -1)):
        path = np.tile(X, (len(columns) + 1, 1, 1))
        for step, column in enumerate(columns[order], 1):
            path[step:, :, column] = typical[column]
        scored = apply_forms(forms, path.reshape(-1, X.shape[1])).reshape(*path.shape[:2], -1)
        own = scored[:, np.arange(len(X)), classes].clip(0, 1)
        effects[:, order] -= np.diff(logarithms(own) - logarithms(1 - own), axis=0).T / 2
    return effects
