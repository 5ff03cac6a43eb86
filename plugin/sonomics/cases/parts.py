"""How many separate pieces a mask has, from its runs along the rows."""

import numpy as np
from numpy.typing import NDArray

from sonomics.compiled import kernel


def count_parts(inside: NDArray[np.bool_]) -> int:
    """Pixels that share a corner are joined."""
    volume = inside.reshape((1,) * (3 - inside.ndim) + inside.shape)
    padded = np.zeros([length + 2 for length in volume.shape], dtype=bool)
    padded[1:-1, 1:-1, 1:-1] = volume
    flat, (plane, row, _) = padded.ravel(), padded.strides
    edges = (flat[1:] != flat[:-1]).nonzero()[0]
    earlier_rows = np.array([row, plane - row, plane, plane + row])
    return _join_runs(edges, earlier_rows, np.arange(edges.size // 2))


@kernel
def _join_runs(
    edges: NDArray[np.intp], earlier_rows: NDArray[np.intp], parent: NDArray[np.intp]
) -> int:
    """Union-find. `edges` holds each run's start and stop, in order."""
    parts = parent.size
    for back in earlier_rows:
        first = 0
        for run in range(parent.size):
            while edges[2 * first + 1] < edges[2 * run] - back:
                first += 1
            for other in range(first, run):
                if edges[2 * other] > edges[2 * run + 1] - back:
                    break
                a, b = run, other
                while parent[a] != parent[b]:  # climb both trees, and splice on the way
                    if parent[a] < parent[b]:
                        a, b = b, a
                    above, parent[a] = parent[a], parent[b]
                    parts -= above == a
                    a = above
    return parts
