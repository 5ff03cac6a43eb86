"""Deriche's recursive Gaussian, with the constants and the rounding of ITK's.

The kernel's tail is a sum of two damped waves, so a recursion over the last four samples gives
its convolution at a cost that does not grow with sigma. It runs once in each direction.
"""

from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel
from sonomics.imaging.filters.separable import Floats

# Farnebäck and Westin's fit: at n pixels, the kernel is Re Σ amplitude × exp(rate × n / sigma).
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_CURVATURE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])

_NARROWEST = 0.01  # pixels; the kernels have reached their limits, and the poles would underflow
_LANES = 32  # lines that are filtered side by side


@lru_cache(maxsize=256)
def coefficients(sigma: float, *, second_derivative: bool) -> NDArray[np.float64]:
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


def recurse(
    pixels: Floats, weights: NDArray[np.float64], axis: int, kept: slice
) -> NDArray[np.float32]:
    """Filter along an axis whose end values go on for ever, and keep a part of that axis."""
    before, after = pixels.shape[:axis], pixels.shape[axis + 1 :]
    result = np.empty((*before, kept.stop - kept.start, *after), np.float32)
    run = _recurse_singles if pixels.dtype == np.float32 else _recurse_doubles
    as_lines = prod(before), -1, prod(after)
    run(pixels.reshape(as_lines), weights, kept.start, result.reshape(as_lines))
    return result


def _recurse(
    lines: Floats, weights: NDArray[np.float64], first: int, result: NDArray[np.float32]
) -> None:
    """Filters the middle axis, a tile of interleaved lines at a time.

    In a tile, a line's next sample is `_LANES` further on, so plain loops over it vectorise.
    """
    length, kept = lines.shape[1], result.shape[1]
    one, two = np.uint64(_LANES), np.uint64(2 * _LANES)
    three, four = np.uint64(3 * _LANES), np.uint64(4 * _LANES)
    d1, d2, d3, d4 = weights[0, 0], weights[0, 1], weights[0, 2], weights[0, 3]
    f0, f1, f2, f3 = weights[1, 0], weights[1, 1], weights[1, 2], weights[1, 3]
    b1, b2, b3, b4 = weights[2, 0], weights[2, 1], weights[2, 2], weights[2, 3]
    settled = 1 / (1 - d1 - d2 - d3 - d4)
    # Four more rows at each end hold the state that a constant would have led to.
    forward, backward = np.zeros((length + 8) * _LANES), np.zeros((length + 8) * _LANES)
    tile = np.empty(kept * _LANES, np.float32)
    begin, end = np.uint64((first + 4) * _LANES), np.uint64((first + kept + 4) * _LANES)
    last = np.uint64((length + 4) * _LANES)
    along_rows = lines.shape[2] == 1
    planes, width = (1, lines.shape[0]) if along_rows else (lines.shape[0], lines.shape[2])
    for plane in range(planes):
        for left in range(0, width, _LANES):
            start, lanes = np.uint64(left), np.uint64(min(_LANES, width - left))
            if along_rows:
                for i in range(np.uint64(length)):
                    for lane in range(lanes):
                        forward[four + i * one + lane] = lines[start + lane, i, 0]
            else:
                for i in range(np.uint64(length)):
                    for lane in range(lanes):
                        forward[four + i * one + lane] = lines[plane, i, start + lane]
            for k in range(four):
                forward[k] = settled * forward[four + k % one]
                backward[k] = settled * forward[last - one + k % one]

            # `backward` holds its rows in reverse, so that both recursions run up through memory.
            for i in range(np.uint64(length - first)):
                for lane in range(one):
                    backward[four + i * one + lane] = forward[last - one - i * one + lane]
            for state, stop in ((forward, end), (backward, four + last - begin)):
                for k in range(stop - four):
                    state[k + four] = (state[k + four] + d4 * state[k] + d3 * state[k + one]) + (
                        d2 * state[k + two] + d1 * state[k + three]
                    )

            for i in range(np.uint64(kept)):
                here, there = begin - three + i * one, last - begin - one - i * one
                for lane in range(one):
                    f, b = here + lane, there + lane
                    tile[i * one + lane] = (
                        (f3 * forward[f] + f2 * forward[f + one])
                        + (f1 * forward[f + two] + f0 * forward[f + three])
                    ) + (
                        (b4 * backward[b] + b3 * backward[b + one])
                        + (b2 * backward[b + two] + b1 * backward[b + three])
                    )
            if along_rows:
                for lane in range(lanes):
                    for i in range(np.uint64(kept)):
                        result[start + lane, i, 0] = tile[i * one + lane]
            else:
                for i in range(np.uint64(kept)):
                    for lane in range(lanes):
                        result[plane, i, start + lane] = tile[i * one + lane]


_recurse_doubles = kernel(_recurse)
_recurse_singles = kernel(_recurse)
