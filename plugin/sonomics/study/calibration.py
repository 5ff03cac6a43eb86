"""Corrects a classifier's confidence, by what it said of patients that it had not seen."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix, Recalibrate, logarithms

# Few patients say little about the slope, so it is drawn towards 1. It never reverses a ranking.
SLOPE_SPREAD, LEAST_SLOPE = 0.5, 0.1


def calibrate(held_out: Matrix, y: Codes, groups: Codes) -> Recalibrate:
    """One slope and an offset for each class, by log-loss. Of two classes, Platt's method."""
    logs, truth = logarithms(held_out), np.eye(held_out.shape[1])[y]
    weights = len(np.unique(groups)) / len(y)

    def loss(line: Matrix) -> tuple[float, Matrix]:
        fitted = log_softmax(line[0] * logs + line[1:], axis=1)
        excess, strayed = weights * (np.exp(fitted) - truth), (line[0] - 1) / SLOPE_SPREAD
        gradient = np.append(np.sum(excess * logs) + strayed / SLOPE_SPREAD, excess.sum(axis=0))
        return strayed**2 / 2 - weights * np.sum(fitted * truth), gradient

    start = np.append(1.0, np.zeros(truth.shape[1]))
    bounds = [(LEAST_SLOPE, None)] + [(None, None)] * truth.shape[1]
    slope, *offsets = minimize(loss, start, jac=True, bounds=bounds).x.tolist()
    return Recalibrate(slope=slope, offsets=offsets)
