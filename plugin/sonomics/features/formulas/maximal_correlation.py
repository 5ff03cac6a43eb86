"""Haralick's maximal correlation coefficient.

It is the second singular value of B = p(i,j)/√(pₓ(i)·pᵧ(j)). The first is 1, with the known vector
√pᵧ. Lanczos' method, kept orthogonal to that vector, finds the second in a few dozen products with
the matrix, where a full decomposition would cost the cube of the level count.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import inlined, kernel, summing_kernel
from sonomics.texture.cells import Cells

_CHECK_EVERY = 3
_SETTLED = 1e-11
_APART = 31


@summing_kernel
def maximal_correlation(matrix: NDArray[np.float64], cells: Cells, span: int) -> float:
    """Takes the fields of `Pairs`, which must hold at least one pair."""
    per_row, scale = np.zeros(span), np.zeros(span)
    for i in range(len(matrix)):
        row_total = 0.0
        for j in range(span):
            row_total += matrix[i, j]
            scale[j] += matrix[i, j]
        per_row[i] = row_total
    for k in range(len(cells)):
        per_row[np.uint32(cells[k, 0])] += cells[k, 2]
        scale[np.uint32(cells[k, 1])] += cells[k, 2]
    for i in range(span):
        per_row[i] = 1 / per_row[i] if per_row[i] else 0.0

    basis = np.empty((span + 1, span))
    vector, scaled = np.empty(span), np.empty(span)
    total, occupied = 0.0, 0
    for j in range(span):
        total += scale[j]
        occupied += scale[j] != 0
    for j in range(span):
        root = np.sqrt(scale[j])
        basis[0, j] = root / np.sqrt(total)
        # A ramp is near the answer for real textures; the irregular part makes up for the rest.
        vector[j] = root * j / np.sqrt(total) + (j * j * 0.6180339887498949) % 1 if root else 0.0
        scale[j] = 1 / root if root else 0.0

    rows, columns, entries = _spread_out(cells, per_row)
    diagonal, coupling = np.empty(span), np.empty(span)
    largest, steps = 0.0, 0
    while steps < occupied - 1:
        for earlier in range(steps, -1, -1):
            _remove(vector, basis[earlier])
        _remove(vector, basis[0])
        coupling[steps] = _dot(vector, vector)
        if coupling[steps] < 1e-20:
            break
        if steps and steps % _CHECK_EVERY == 0:
            before, largest = largest, _largest_eigenvalue(diagonal[:steps], coupling)
            if largest - before <= _SETTLED * largest:
                break
        newest, length = basis[steps + 1], np.sqrt(coupling[steps])
        for j in range(span):
            newest[j] = vector[j] / length
            scaled[j] = newest[j] * scale[j]
            vector[j] = 0.0
        if len(cells):
            _multiply_cells(rows, columns, entries, scaled, vector)
        for i in range(len(matrix)):  # vector = BᵀB · newest, a row at a time
            if per_row[i]:
                along = _dot(matrix[i], scaled) * per_row[i]
                for j in range(span):
                    vector[j] += along * matrix[i, j]
        for j in range(span):
            vector[j] *= scale[j]
        diagonal[steps] = _remove(vector, newest)
        steps += 1
    if steps == 0:
        return 0.0
    return singular_value(diagonal[:steps], coupling)


@inlined
def _spread_out(
    cells: Cells, per_row: NDArray[np.float64]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]:
    """The cells in an order in which none waits for the one before, to add to the same row."""
    rows, columns = np.empty(len(cells), dtype=np.uint32), np.empty(len(cells), dtype=np.uint32)
    entries, at = np.empty(len(cells)), 0
    for first in range(_APART):
        for k in range(first, len(cells), _APART):
            rows[at], columns[at] = cells[k, 0], cells[k, 1]
            entries[at] = cells[k, 2] * np.sqrt(per_row[rows[at]])
            at += 1
    return rows, columns, entries


@inlined
def _multiply_cells(
    rows: NDArray[np.uint32],
    columns: NDArray[np.uint32],
    entries: NDArray[np.float64],
    scaled: NDArray[np.float64],
    vector: NDArray[np.float64],
) -> None:
    along = np.zeros(vector.size)
    for k in range(entries.size):
        along[rows[k]] += entries[k] * scaled[columns[k]]
    for k in range(entries.size):
        vector[columns[k]] += entries[k] * along[rows[k]]


@kernel
def singular_value(diagonal: NDArray[np.float64], coupling: NDArray[np.float64]) -> float:
    """The largest of B, from the tridiagonal form of BᵀB."""
    return float(np.sqrt(min(max(_largest_eigenvalue(diagonal, coupling), 0.0), 1.0)))


@summing_kernel
def _dot(left: NDArray[np.float64], right: NDArray[np.float64]) -> float:
    total = 0.0
    for k in range(left.size):
        total += left[k] * right[k]
    return total


@summing_kernel
def _remove(vector: NDArray[np.float64], unit: NDArray[np.float64]) -> float:
    """Take the part along a unit vector out of `vector`, and say how large it was."""
    along = _dot(vector, unit)
    for k in range(vector.size):
        vector[k] -= along * unit[k]
    return along


@kernel
def _largest_eigenvalue(diagonal: NDArray[np.float64], coupling: NDArray[np.float64]) -> float:
    """Of a tridiagonal matrix with none above 1, by Laguerre's method from above.

    `coupling[k]` is the square of the entry between rows k − 1 and k.
    """
    n = diagonal.size
    x = 1 + 1e-9
    for _ in range(100):
        # The determinant is the product of the pivots; these are the derivatives of its logarithm.
        slope = curve = first = second = inverse = 0.0
        for k in range(n):
            ratio = coupling[k] * inverse
            pivot = x - diagonal[k] - ratio
            if pivot <= 0:
                return x
            inverse = 1 / pivot
            second = ratio * (second - 2 * first * first) * inverse
            first = (1 + ratio * first) * inverse
            slope += first
            curve += first * first - second
        step = n / (slope + np.sqrt(max((n - 1) * (n * curve - slope * slope), 0.0)))
        x -= step
        if step < 1e-15:
            break
    return x
