"""Small neural networks that are trained on squared error."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sonomics.compiled import summing_kernel
from sonomics.study.estimators.margins import MarginClassifier
from sonomics.study.estimators.selection import whole_number
from sonomics.study.folds import Codes
from sonomics.study.forms import Form, Linear, Matrix, Rescale, Shares, Squash, apply_forms

_FIRST_WEIGHTS = 0.05


class Perceptron(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A multilayer perceptron as Weka trains one.

    Inputs are scaled to [−1, 1], all units are logistic, each class has an output, and the weights
    move after every row. The probabilities are the outputs' shares of their sum.
    """

    def __init__(
        self,
        units: int = 100,
        layers: int = 1,
        learning_rate: float = 0.3,
        momentum: float = 0.2,
        epochs: int = 500,
        random_state: int = 0,
    ) -> None:
        self.units = units
        self.layers = layers
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not (self.learning_rate > 0 and 0 <= self.momentum < 1):
            raise ValueError("learning_rate must be above 0, and momentum from 0 to below 1.")
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        spread = np.ptp(values, axis=0)
        factors = np.divide(2, spread, out=np.zeros_like(spread), where=spread > 0)
        centres = values.min(axis=0) + spread / 2
        scaling = Rescale(centres=centres.tolist(), factors=factors.tolist())

        hidden = [whole_number(self.units, "units")] * whole_number(self.layers, "layers")
        sizes = [values.shape[1], *hidden, len(self.classes_)]
        random = check_random_state(self.random_state)
        shape = len(sizes) - 1, max(sizes) + 1, max(sizes[1:])
        weights = random.uniform(-_FIRST_WEIGHTS, _FIRST_WEIGHTS, shape)
        order = random.permutation(len(codes))
        _backpropagate(
            weights,
            np.array(sizes, dtype=np.intp),
            np.ascontiguousarray(scaling.apply(values)[order]),
            codes[order],
            float(self.learning_rate),
            float(self.momentum),
            whole_number(self.epochs, "epochs"),
        )
        self.forms_: list[Form] = [scaling]
        for layer, (inputs, outputs) in zip(weights, pairwise(sizes), strict=True):
            sums = _sums(layer[:inputs, :outputs], layer[inputs, :outputs])
            self.forms_ += [sums, Squash(curve="logistic")]
        self.forms_.append(Shares())
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return apply_forms(self.forms_, validate_data(self, X, reset=False, dtype=np.float64))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class BpAnn(MarginClassifier):
    """One layer of tanh units and a linear output per class, fitted to 0 and 1 by L-BFGS.

    The margin is the second output less the first.
    """

    def __init__(
        self, units: int = 10, steps: int = 100, random_state: int = 0, calibrate: bool = True
    ) -> None:
        self.units = units
        self.steps = steps
        self.random_state = random_state
        self.calibrate = calibrate

    def _learn(self, X: Matrix, y: Codes) -> Sequence[Form]:
        network = MLPRegressor(
            hidden_layer_sizes=[whole_number(self.units, "units")],
            activation="tanh",
            solver="lbfgs",
            max_iter=whole_number(self.steps, "steps"),
            random_state=self.random_state,
        )
        with warnings.catch_warnings():
            # The number of steps is part of the method.
            warnings.simplefilter("ignore", ConvergenceWarning)
            network.fit(X, np.eye(2)[y])
        (inner, outer), (inner_offsets, outer_offsets) = network.coefs_, network.intercepts_
        return [
            _sums(inner, inner_offsets),
            Squash(curve="tanh"),
            _sums(np.diff(outer), np.diff(outer_offsets)),
        ]


def _sums(weights: Matrix, offsets: Matrix) -> Linear:
    return Linear(weights=weights.T.tolist(), offsets=offsets.tolist())


@summing_kernel
def _backpropagate(
    weights: Matrix, sizes: Codes, X: Matrix, y: Codes, rate: float, momentum: float, epochs: int
) -> None:
    """`weights` is by layer, input and output. The input after a layer's last is always 1."""
    last = len(weights)
    moves = np.zeros_like(weights)
    signals = np.ones((last + 1, weights.shape[1]))
    errors = np.zeros_like(signals)
    for turn in range(epochs * len(y)):
        row = turn % len(y)
        for i in range(sizes[0]):
            signals[0, i] = X[row, i]
        for layer in range(last):
            outputs, sums = sizes[layer + 1], signals[layer + 1]
            for o in range(outputs):
                sums[o] = 0
            for i in range(sizes[layer] + 1):
                signal = signals[layer, i]
                for o in range(outputs):
                    sums[o] += signal * weights[layer, i, o]
            for o in range(outputs):
                sums[o] = 1 / (1 + np.exp(-min(max(sums[o], -45.0), 45.0)))
        for o in range(sizes[last]):
            errors[last, o] = (o == y[row]) - signals[last, o]
        for layer in range(last - 1, -1, -1):
            outputs, error = sizes[layer + 1], errors[layer + 1]
            for o in range(outputs):
                error[o] *= signals[layer + 1, o] * (1 - signals[layer + 1, o])
            for i in range(sizes[layer] if layer else 0):
                blame = 0.0
                for o in range(outputs):
                    blame += weights[layer, i, o] * error[o]
                errors[layer, i] = blame
            for i in range(sizes[layer] + 1):
                push = rate * signals[layer, i]
                weight, move = weights[layer, i], moves[layer, i]
                for o in range(outputs):
                    move[o] = push * error[o] + momentum * move[o]
                    weight[o] += move[o]
