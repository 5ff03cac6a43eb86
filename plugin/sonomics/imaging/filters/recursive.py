"""Deriche's recursive Gaussian, with the constants and the rounding of ITK's.

The kernel's tail is a sum of two damped waves, so a recursion over the last four samples gives
its convolution at a cost that does not grow with sigma. It runs once in each direction.
"""

from __future__ import annotations

from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.imaging.filters.separable import Floats

Doubles = NDArray[np.float64]

# Farnebäck and Westin's fit: at n pixels, the kernel is Re Σ amplitude × exp(rate × n / sigma).
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_CURVATURE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])

_NARROWEST = 0.01  # pixels; the kernels have reached their limits, and the poles would underflow

# Lines are interleaved, so that their next samples lie a fixed step on, and plain loops vectorise.
_LANES = 32
_ONE, _TWO, _THREE, _FOUR = (np.uint64(rows * _LANES) for rows in range(1, 5))


@lru_cache(maxsize=256)
def coefficients(sigma: float, *, second_derivative: bool) -> Doubles:
    """Three rows: the feedback, and the weights of the forward and of the backward recursion."""
    poles = np.exp(_RATES / max(sigma, _NARROWEST))

    def area(amplitudes: NDArray[np.complex128]) -> float:
        return float((amplitudes * (1 + poles) / (1 - poles)).sum().real)

    if second_derivative:  # gives 0 on a constant, and 1 on the parabola n² / 2
        amplitudes = _CURVATURE - _GAUSSIAN * area(_CURVATURE) / area(_GAUSSIAN)
        amplitudes /= (amplitudes * poles * (1 + poles) / (1 - poles) ** 3).sum().real
    else:
        amplitudes = _GAUSSIAN / area(_GAUSSIAN)
    taps = (poles ** np.arange(5)[:, None] @ amplitudes).real
    # From the tails, since the centre's own sum cancels badly when sigma is small.
    taps[0] = (not second_derivative) - 2 * (amplitudes * poles / (1 - poles)).sum().real
    feedback = np.poly([*poles, *poles.conj()]).real
    return np.array(
        [-feedback[1:], np.convolve(feedback, taps[:4])[:4], np.convolve(feedback, taps[1:])[:4]]
    )


def recurse(pixels: Floats, weights: Doubles, axis: int, kept: slice) -> NDArray[np.float32]:
    """Filter along an axis whose end values go on for ever, and keep a part of that axis."""
    before, after = pixels.shape[:axis], pixels.shape[axis + 1 :]
    result = np.empty((*before, kept.stop - kept.start, *after), np.float32)
    run = _recurse_singles if pixels.dtype == np.float32 else _recurse_doubles
    as_lines = prod(before), -1, prod(after)
    run(pixels.reshape(as_lines), weights, kept.start, result.reshape(as_lines))
    return result


def _recurse(lines: Floats, weights: Doubles, first: int, result: NDArray[np.float32]) -> None:
    """Filters the middle axis, a tile of interleaved lines at a time."""
    length, kept = np.uint64(lines.shape[1]), np.uint64(result.shape[1])
    # Four more rows at each end hold the state that a constant would have led to.
    forward = np.zeros((lines.shape[1] + 8) * _LANES)
    backward = np.zeros(forward.size)
    tile = np.empty(result.shape[1] * _LANES, np.float32)
    along_rows = lines.shape[2] == 1
    planes, width = (1, lines.shape[0]) if along_rows else (lines.shape[0], lines.shape[2])
    for plane in range(planes):
        for left in range(0, width, _LANES):
            start, lanes = np.uint64(left), np.uint64(min(_LANES, width - left))
            if along_rows:
                for i in range(length):
                    for lane in range(lanes):
                        forward[_FOUR + i * _ONE + lane] = lines[start + lane, i, 0]
            else:
                for i in range(length):
                    for lane in range(lanes):
                        forward[_FOUR + i * _ONE + lane] = lines[plane, i, start + lane]
            _feed_back(forward, backward, weights, first, first + result.shape[1])
            _combine(
                forward[(first + 1) * _LANES :], backward[(first + 5) * _LANES :], weights, tile
            )
            if along_rows:
                for lane in range(lanes):
                    for i in range(kept):
                        result[start + lane, i, 0] = tile[i * _ONE + lane]
            else:
                for i in range(kept):
                    for lane in range(lanes):
                        result[plane, i, start + lane] = tile[i * _ONE + lane]


_recurse_doubles = kernel(_recurse)
_recurse_singles = kernel(_recurse)


@kernel
def _feed_back(
    forward: Doubles, backward: Doubles, weights: Doubles, first: int, stop: int
) -> None:
    """Both recursions over the pixels in `forward`, each as far as the kept rows need it."""
    d1, d2, d3, d4 = weights[0, 0], weights[0, 1], weights[0, 2], weights[0, 3]
    settled = 1 / (1 - d1 - d2 - d3 - d4)
    end = np.uint64(forward.size) - _FOUR
    for lane in range(_ONE):
        head, tail = settled * forward[_FOUR + lane], settled * forward[end - _ONE + lane]
        for at in range(lane, _FOUR, _ONE):
            forward[at], backward[end + at] = head, tail
    for step in range(end - np.uint64((first + 5) * _LANES)):
        k = end - np.uint64(1) - step
        older = forward[k] + d4 * backward[k + _FOUR] + d3 * backward[k + _THREE]
        backward[k] = older + (d2 * backward[k + _TWO] + d1 * backward[k + _ONE])
    for j in range(np.uint64(stop * _LANES)):
        older = forward[j + _FOUR] + d4 * forward[j] + d3 * forward[j + _ONE]
        forward[j + _FOUR] = older + (d2 * forward[j + _TWO] + d1 * forward[j + _THREE])


@kernel
def _combine(behind: Doubles, ahead: Doubles, weights: Doubles, tile: NDArray[np.float32]) -> None:
    """A pixel's response comes from four states up to it, and four states after it."""
    f0, f1, f2, f3 = weights[1, 0], weights[1, 1], weights[1, 2], weights[1, 3]
    b1, b2, b3, b4 = weights[2, 0], weights[2, 1], weights[2, 2], weights[2, 3]
    for k in range(np.uint64(tile.size)):
        tile[k] = (
            (f3 * behind[k] + f2 * behind[k + _ONE])
            + (f1 * behind[k + _TWO] + f0 * behind[k + _THREE])
        ) + (
            (b1 * ahead[k] + b2 * ahead[k + _ONE]) + (b3 * ahead[k + _TWO] + b4 * ahead[k + _THREE])
        )
