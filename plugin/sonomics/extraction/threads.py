"""How many threads one case may use."""

import numba

from sonomics.errors import SettingsError


def thread_count(wanted: int | None) -> int:
    """By default one per core, or as NUMBA_NUM_THREADS says, which is 1 in a cohort's workers."""
    if wanted is None:
        return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if wanted < 1:
        raise SettingsError(f"threads must be at least 1, not {wanted}.")
    return wanted
