"""The maximal correlation of many small matrices at once, as a feature map needs it.

A matrix of a few levels gives loops too short to be quick. So matrices of one size lie side by
side, as [row, column, lane], and every innermost loop runs over the lanes, where it vectorises.
"""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.features.formulas.maximal_correlation import singular_value

LANES = 64
Stack = NDArray[np.float64]


@kernel
def maximal_correlations(stack: Stack, lanes: int) -> NDArray[np.float64]:
    """For the first `lanes` matrices of counts, which it overwrites."""
    _normalise(stack, lanes)
    diagonal, coupling = _tridiagonal(_gram(stack, lanes), lanes)
    found = np.empty(lanes)
    for lane in range(lanes):
        found[lane] = singular_value(diagonal[lane], coupling[lane])
    return found


@kernel
def _normalise(stack: Stack, lanes: int) -> None:
    """Counts become p(i,j)/√(pₓ(i)·pᵧ(j)), less the part that has the singular value 1."""
    size = len(stack)
    margins, total = np.zeros((2 * size, LANES)), np.zeros(LANES)
    for i in range(size):
        for j in range(size):
            for lane in range(lanes):
                margins[i, lane] += stack[i, j, lane]
            for lane in range(lanes):
                margins[size + j, lane] += stack[i, j, lane]
        for lane in range(lanes):
            total[lane] += margins[i, lane]
    scale = np.empty((2 * size, LANES))
    for i in range(2 * size):
        for lane in range(lanes):
            scale[i, lane] = 1 / np.sqrt(max(margins[i, lane], 1.0))
    for i in range(size):
        for j in range(size):
            for lane in range(lanes):
                by_chance = margins[i, lane] * margins[size + j, lane] / total[lane]
                both = scale[i, lane] * scale[size + j, lane]
                stack[i, j, lane] = (stack[i, j, lane] - by_chance) * both


@kernel
def _gram(stack: Stack, lanes: int) -> Stack:
    """The lower triangle of BᵀB."""
    size = len(stack)
    gram = np.zeros((size, size, LANES))
    for i in range(size):
        for j in range(i + 1):
            for k in range(size):
                for lane in range(lanes):
                    gram[i, j, lane] += stack[k, i, lane] * stack[k, j, lane]
    return gram


@kernel
def _tridiagonal(gram: Stack, lanes: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Householder's reduction, from the last row up. By lane: the diagonal, and its couplings."""
    size = len(gram)
    diagonal, coupling = np.empty((lanes, size)), np.zeros((lanes, size))
    mirror, image, norm = np.empty((size, LANES)), np.empty((size, LANES)), np.empty(LANES)
    for last in range(size - 1, -1, -1):
        norm[:] = 0.0
        for i in range(last):
            for lane in range(lanes):
                norm[lane] += gram[last, i, lane] * gram[last, i, lane]
        for lane in range(lanes):
            diagonal[lane, last] = gram[last, last, lane]
            coupling[lane, last] = norm[lane]
        if last < 2:
            continue

        # The reflection I − v·vᵀ turns the row into a multiple of its last axis.
        for lane in range(lanes):
            entry = gram[last, last - 1, lane]
            length = np.copysign(np.sqrt(norm[lane]), entry)
            gram[last, last - 1, lane] = entry + length
            norm[lane] = 1 / np.sqrt(max(norm[lane] + entry * length, 1e-200))
        for i in range(last):
            for lane in range(lanes):
                mirror[i, lane] = gram[last, i, lane] * norm[lane]
        _reflect(gram, mirror, image, last, lanes)
    return diagonal, coupling


@kernel
def _reflect(
    gram: Stack, mirror: NDArray[np.float64], image: NDArray[np.float64], size: int, lanes: int
) -> None:
    """A becomes A − v·wᵀ − w·vᵀ, where w = A·v − v·(vᵀ·A·v)/2. `image` is room for w."""
    image[:] = 0.0
    along = np.zeros(LANES)
    for i in range(size):
        for j in range(size):
            row, column = np.uint32(max(i, j)), np.uint32(min(i, j))
            for lane in range(lanes):
                image[i, lane] += gram[row, column, lane] * mirror[j, lane]
        for lane in range(lanes):
            along[lane] += image[i, lane] * mirror[i, lane]
    for i in range(size):
        for lane in range(lanes):
            image[i, lane] -= mirror[i, lane] * along[lane] / 2
        for j in range(i + 1):
            for lane in range(lanes):
                gram[i, j, lane] -= (
                    mirror[i, lane] * image[j, lane] + image[i, lane] * mirror[j, lane]
                )
