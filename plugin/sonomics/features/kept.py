"""Work that several families share, done once for a sample or a footprint."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")


def kept(function: Function) -> Function:
    """Keep each result on the first argument, so that it lives exactly as long as that does."""

    @wraps(function)
    def keeping(owner: object, *arguments: Hashable) -> Any:
        results = vars(owner).setdefault("_kept", {})
        if (key := (function, arguments)) not in results:
            results[key] = function(owner, *arguments)
        return results[key]

    return cast(Function, keeping)


class kept_property(Generic[Value]):  # noqa: N801
    """`cached_property` without the lock that, up to Python 3.11, all threads have to share."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> Value:
        if owner is None:
            return cast(Value, self)
        value = vars(owner)[self._compute.__name__] = self._compute(owner)
        return value
