"""From probabilities to the class that a model calls."""

from collections.abc import Sequence

import numpy as np

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix


def make_calls(probabilities: Matrix, threshold: float | None, shares: Sequence[float]) -> Codes:
    """Of two classes, the second from the threshold on.

    Of more, the one whose probability is the largest multiple of its share in training. That gives
    the best mean sensitivity, as Youden's threshold does, so a rare class is called too.
    """
    if threshold is None:
        return np.asarray(np.argmax(probabilities / np.array(shares), axis=1))
    return (probabilities[:, 1] >= threshold).astype(np.intp)
