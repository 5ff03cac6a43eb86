"""Work that several families share, done once for a sample or a footprint."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kept(function: Function) -> Function:
    """Keep each result on the first argument, so that it lives exactly as long as that does."""

    @wraps(function)
    def keeping(owner: object, *arguments: Hashable) -> Any:
        results = vars(owner).setdefault("_kept", {})
        if (key := (function, arguments)) not in results:
            results[key] = function(owner, *arguments)
        return results[key]

    return cast(Function, keeping)
