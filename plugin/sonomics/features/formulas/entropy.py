"""Entropy of counts, as log₂ n − Σ c·log₂ c / n."""

import numpy as np

from sonomics.compiled import inlined

_COUNTS = np.arange(4096)
_C_LOG_C = _COUNTS * np.log2(np.maximum(_COUNTS, 1))


@inlined
def c_log_c(count: float) -> float:
    """c·log₂ c. Most counts are small whole numbers, and come from a table."""
    whole = np.int64(count) & (_C_LOG_C.size - 1)
    if whole == count:
        return _C_LOG_C[whole]  # type: ignore[no-any-return]
    return count * np.log2(count)  # type: ignore[no-any-return]


@inlined
def entropy_bits(sum_c_log_c: float, total: float) -> float:
    return max((c_log_c(total) - sum_c_log_c) / total, 0.0)
