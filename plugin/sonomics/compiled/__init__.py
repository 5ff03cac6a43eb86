"""The one way in which Sonomics compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from sonomics.compiled.cache import KernelCache
from sonomics.compiled.enum_indices import allow_enum_indices

allow_enum_indices()

Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves a number unsigned, and a constant would add a signature."""


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL. 0/0 gives NaN, as in NumPy.

    Callers pass one set of argument types, since each further set is compiled anew.
    """
    return _cached(function)


def summing_kernel(function: Function) -> Function:
    """A `kernel` whose floating-point sums may be reordered, so that they vectorise."""
    return _cached(function, fastmath={"reassoc", "nsz"})


def inlined(function: Function) -> Function:
    """A short step whose body is compiled into each kernel that calls it, for that one's types."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


def is_cached(compiled: Callable[..., Any]) -> bool:
    """Whether a kernel is compiled already, in this process or on disk."""
    dispatcher = cast(Any, compiled)
    return bool(dispatcher.signatures or dispatcher._cache.is_filled())


def _cached(function: Function, **options: Any) -> Function:
    # No kernel is called through a C pointer, so that wrapper need not be compiled.
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(**options)(function)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)
