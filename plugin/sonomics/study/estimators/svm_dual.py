"""Solves a support vector machine for a rising series of costs, each from the one before.

The problem is to minimise w·K·w / 2 − s·w, where s is ±1 by class, the weights sum to 0, and each
lies between 0 and s·C. Steps on pairs of weights, as LIBSVM takes them, crawl when C is large and
the classes overlap. Newton steps on the weights that are off their bounds then finish the job.
"""

import numpy as np

from sonomics.compiled import kernel, summing_kernel
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix

TOLERANCE = 1e-3
"""On the optimality conditions, as in LIBSVM."""
_RIDGE = 1e-10
_MOST_ROUNDS = 10_000


@kernel
def solve_path(K: Matrix, y: Codes, costs: Matrix) -> tuple[Matrix, Matrix]:
    """For each cost, the rows' weights and the offset: the margins are K·weights + offset."""
    n = len(y)
    weights, offsets = np.zeros((len(costs), n)), np.zeros(len(costs))
    w, low, high = np.zeros(n), np.zeros(n), np.zeros(n)
    residual = 2.0 * y - 1
    for at, cost in enumerate(costs):
        # While some weight is at its bound, the next solution is nearer a multiple of this one.
        growth = cost / costs[at - 1] if at and np.abs(w).max() == costs[at - 1] else 1.0
        for row in range(n):
            sign = 2.0 * y[row] - 1
            low[row], high[row] = min(sign * cost, 0), max(sign * cost, 0)
            w[row] = min(max(w[row] * growth, low[row]), high[row])
            residual[row] = sign + growth * (residual[row] - sign)
        steps = n
        for _ in range(_MOST_ROUNDS):
            solved, offsets[at] = _pair_steps(K, w, residual, low, high, steps)
            if solved:
                break
            free = np.flatnonzero((low < w) & (w < high))
            # About as much work in each kind of step, whichever is the one that helps.
            work = len(free) ** 3 // (20 * n)
            if work <= steps:
                _newton_steps(K, w, residual, low, high, free)
            steps = max(n // 8, min(work, 2 * steps), 1)
        for row in range(n):
            weights[at, row] = w[row]
    return weights, offsets


@summing_kernel
def _pair_steps(
    K: Matrix, w: Matrix, residual: Matrix, low: Matrix, high: Matrix, steps: int
) -> tuple[bool, float]:
    """Whether the optimum was reached, and its offset. K's diagonal is 1."""
    gains = np.empty(len(w))
    for _ in range(steps):
        up, top, bottom = 0, -np.inf, np.inf
        for row in range(len(w)):
            rising = residual[row] if w[row] < high[row] else -np.inf
            falling = residual[row] if w[row] > low[row] else np.inf
            bottom = min(bottom, falling)
            if rising > top:
                up, top = row, rising
        if top - bottom < TOLERANCE:
            return True, (top + bottom) / 2
        from_up = K[up]
        for row in range(len(w)):
            gap = max(top - residual[row], 0.0) if w[row] > low[row] else 0.0
            gains[row] = gap * gap / (2 + _RIDGE - 2 * from_up[row])
        down, best = 0, 0.0
        for row in range(len(w)):
            if gains[row] > best:
                down, best = row, gains[row]
        room_up, room_down = high[up] - w[up], w[down] - low[down]
        step = min((top - residual[down]) / (2 + _RIDGE - 2 * from_up[down]), room_up, room_down)
        w[up] = high[up] if step == room_up else w[up] + step
        w[down] = low[down] if step == room_down else w[down] - step
        from_down = K[down]
        for row in range(len(w)):
            residual[row] -= step * (from_up[row] - from_down[row])
    return False, (top + bottom) / 2


@summing_kernel
def _newton_steps(
    K: Matrix, w: Matrix, residual: Matrix, low: Matrix, high: Matrix, free: Codes
) -> None:
    """Heads for the optimum of the free weights, and fixes each one that meets its bound."""
    size = len(free)
    factor = _cholesky(K, free)
    pull, start = residual[free], w[free]
    moving = free.copy()
    direction, balance = np.empty(size), np.empty(size)
    while size > 1:
        for k in range(size):
            direction[k], balance[k] = pull[k] - pull[0], 1.0
        _solve(factor, direction, size)
        _solve(factor, balance, size)
        shift = direction[:size].sum() / balance[:size].sum()
        length, blocked = 1.0, -1
        for k in range(size):
            row = moving[k]
            direction[k] -= shift * balance[k]
            room = (high[row] if direction[k] > 0 else low[row]) - w[row]
            if abs(room) < length * abs(direction[k]):
                length, blocked = room / direction[k], k
        for k in range(size):
            row = moving[k]
            w[row] = min(max(w[row] + length * direction[k], low[row]), high[row])
            pull[k] *= 1 - length  # but for a constant, which no step depends on
        if blocked < 0:
            break
        row = moving[blocked]
        w[row] = high[row] if direction[blocked] > 0 else low[row]
        _drop(factor, blocked, size)
        size -= 1
        for k in range(blocked, size):
            moving[k], pull[k] = moving[k + 1], pull[k + 1]
    for k, row in enumerate(free):
        moved, similarity = w[row] - start[k], K[row]
        for other in range(len(w)):
            residual[other] -= moved * similarity[other]


@summing_kernel
def _cholesky(K: Matrix, rows: Codes) -> Matrix:
    factor = np.zeros((len(rows), len(rows)))
    for i in range(len(rows)):
        for j in range(i + 1):
            rest = K[rows[i], rows[j]]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest / factor[j, j] if j < i else np.sqrt(max(rest, 0.0) + _RIDGE)
    return factor


@summing_kernel
def _solve(factor: Matrix, values: Matrix, size: int) -> None:
    for i in range(size):
        rest = values[i]
        for k in range(i):
            rest -= factor[i, k] * values[k]
        values[i] = rest / factor[i, i]
    for i in range(size - 1, -1, -1):
        value = values[i] = values[i] / factor[i, i]
        for k in range(i):
            values[k] -= value * factor[i, k]


@summing_kernel
def _drop(factor: Matrix, row: int, size: int) -> None:
    """Takes a row and its column out of the factored matrix, by Givens rotations."""
    for i in range(row, size - 1):
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for j in range(row, size - 1):
        length = np.sqrt(factor[j, j] ** 2 + factor[j, j + 1] ** 2)
        cos, sin = factor[j, j] / length, factor[j, j + 1] / length
        for i in range(j, size - 1):
            left, right = factor[i, j], factor[i, j + 1]
            factor[i, j], factor[i, j + 1] = cos * left + sin * right, cos * right - sin * left
