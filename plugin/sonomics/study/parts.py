"""The registry of parts that recipes are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sonomics.study.estimators.logistic import ElasticNetLogistic
from sonomics.study.estimators.preparation import NormalScores, Screen
from sonomics.study.forms import Columns, Curves, Form, Linear, Softmax

Estimator = Any
"""A scikit-learn transformer or classifier. The library has no type annotations."""


@dataclass(frozen=True, slots=True)
class Part:
    make: Callable[[], Estimator]
    freeze: Callable[[Estimator], list[Form]]
    """The fitted estimator as the model file holds it."""
    description: str
    """A sentence for the report's method. Braces name the estimator's parameters."""


def _selection(selector: Estimator) -> list[Form]:
    return [Columns(keep=selector.get_support(indices=True).tolist())]


def _curves(scores: Estimator) -> list[Form]:
    return [Curves(knots=scores.knots_.tolist(), heights=scores.heights_.tolist())]


def _log_odds(classifier: Estimator) -> list[Form]:
    sums = Linear(weights=classifier.coef_.tolist(), offsets=classifier.intercept_.tolist())
    return [sums, Softmax()]


PARTS = {
    "screen": Part(
        Screen,
        _selection,
        "Features that are constant, or whose missing share is above {max_missing}, are dropped.",
    ),
    "normal_scores": Part(
        NormalScores,
        _curves,
        "Each feature is mapped to normal scores by its quantiles; "
        "a missing value counts as the median.",
    ),
    "elastic_net": Part(
        ElasticNetLogistic,
        _log_odds,
        "A logistic regression is fitted with an elastic-net penalty "
        "(strength {penalty}; L1 share {l1_ratio}).",
    ),
}
