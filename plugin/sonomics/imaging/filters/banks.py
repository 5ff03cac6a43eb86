"""Separable kernels given as one factor for each axis, and their right-angle rotations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations, product
from typing import Literal

import numpy as np

from sonomics.cases import Box
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.base import Spatial, margin_along, padded
from sonomics.imaging.filters.separable import Floats, as_floats, convolve
from sonomics.imaging.view import View

Factor = tuple[tuple[float, ...], ...]
"""The odd-length filters that are applied along one axis, each to the padded result of the last."""

Kernel = tuple[Factor, ...]
"""The factors for x, y and, in 3D, z."""


class Separable(Spatial):
    rotations: Literal["max", "mean"] | None = None
    """How to pool the responses to the kernel's right-angle rotations. None does not rotate it."""

    def responses(self, source: View, box: Box, kernels: Sequence[Kernel]) -> Iterator[Floats]:
        """The response to each kernel, pooled over its rotations."""
        axes = self.axes(len(box))[::-1][: len(kernels[0])]
        if len(axes) < len(kernels[0]):
            raise UndefinedError("a kernel with three letters needs a volume")
        reach = max(_reach(factor) for kernel in kernels for factor in kernel)
        pixels = as_floats(padded(source, box, margin_along(axes, reach, box), self.boundary))

        def convolved(each: Iterable[Kernel]) -> Iterator[Floats]:
            """A kernel reuses the passes for the factors that it shares with the one before."""
            done: list[Factor] = []
            stages = [pixels]
            for kernel in each:
                while tuple(done) != kernel[: len(done)]:
                    del done[-1], stages[-1]
                for axis, factor in list(zip(axes, kernel, strict=True))[len(done) :]:
                    length = source.grid.shape[axis]
                    stages.append(self._cascade(stages[-1], factor, axis, box[axis], length))
                    done.append(factor)
                yield stages[-1]

        if self.rotations is None:
            yield from convolved(kernels)
            return
        pool = np.maximum if self.rotations == "max" else np.add
        for kernel in kernels:
            # By symmetry, each distinct rotation occurs equally often.
            distinct = sorted(set(_rotations(kernel)))
            responses = convolved(distinct)
            pooled = next(responses)
            for response in responses:
                pool(pooled, response, out=pooled)
            yield pooled if self.rotations == "max" else pooled / len(distinct)

    def pooling(self) -> str | None:
        """The rotations' part in an image's name."""
        return self.rotations and f"rot{self.rotations}"

    def _cascade(
        self, pixels: Floats, factor: Factor, axis: int, side: slice, length: int
    ) -> Floats:
        margin = (pixels.shape[axis] - side.stop + side.start) // 2
        for stage, taps in enumerate(factor):
            if stage:
                self._pad_again(pixels, axis, side.start - margin, length)
            spare = margin - _reach(factor[stage:])
            pixels = convolve(pixels, np.array([0.0] * spare + [*taps] + [0.0] * spare), axis)
            margin -= spare + len(taps) // 2
        return pixels

    def _pad_again(self, pixels: Floats, axis: int, first: int, length: int) -> None:
        """Overwrite what lies beyond the image, in an array that starts at position `first`."""
        positions = first + np.arange(pixels.shape[axis])
        beyond = (positions < 0) | (positions >= length)
        lines, folded = np.moveaxis(pixels, axis, 0), positions[beyond] % (2 * length)
        if self.boundary == "zero":
            lines[beyond] = 0
        elif self.boundary == "nearest":
            lines[beyond] = lines[positions[beyond].clip(0, length - 1) - first]
        elif self.boundary == "mirror":
            lines[beyond] = lines[np.minimum(folded, 2 * length - 1 - folded) - first]


def check_letters(count: int, plane_axis: int | None) -> None:
    if count == 3 and plane_axis is not None:
        raise ValueError("within a plane, a kernel has two parts, not three.")


def _reach(factor: Factor) -> int:
    return sum(len(taps) // 2 for taps in factor)


def _rotations(kernel: Kernel) -> Iterator[Kernel]:
    """The exchanges and flips of axes that are no reflection: 4 in 2D, and 24 in 3D."""
    for order in permutations(range(len(kernel))):
        exchanges = sum(one > other for one, other in combinations(order, 2))
        for steps in product((1, -1), repeat=len(kernel)):
            if (exchanges + steps.count(-1)) % 2 == 0:
                yield tuple(
                    tuple(taps[::step] for taps in kernel[axis])
                    for axis, step in zip(order, steps, strict=True)
                )
