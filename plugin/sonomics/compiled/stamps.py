"""A short digest of a kernel, with every function and constant that is compiled into it.

It is taken from the code in memory, so it is right even if the files have been replaced since.
"""

import hashlib
from collections.abc import Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
from numba.core import types
from numba.core.dispatcher import Dispatcher

_VERSIONED = ("numba", "numpy", "math")
"""Their functions are known by name."""


def stamp(value: object) -> str:
    return hashlib.sha256(repr(_facts(value, [])).encode()).hexdigest()[:16]


def _facts(value: Any, seen: list[FunctionType]) -> object:
    """Plain data that differs whenever the machine code could, and holds no address."""
    match value:
        case tuple() | list():
            return getattr(value, "_fields", None), [_facts(each, seen) for each in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case dict():
            return _facts(sorted(value.items()), seen)
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        case Dispatcher():
            return _facts((value.targetoptions, value.py_func), seen)
        case FunctionType() if not _is_versioned(value.__module__):
            if value in seen:
                return seen.index(value)
            seen.append(value)
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            named = list(_named(value.__code__, value.__globals__))
            return _facts((value.__code__, value.__defaults__, enclosed, named), seen)
        case CodeType():
            return value.co_code, value.co_names, value.co_varnames, _facts(value.co_consts, seen)
        case types.BaseTuple():
            return str(value), getattr(value, "fields", None), _facts(list(cast(Any, value)), seen)
        case types.Type():
            return str(value)
        case EnumType():
            return repr(list(value))
        case type():
            return repr(value), [getattr(value, n, None) for n in ("_fields", "_field_defaults")]
        case _:
            return getattr(value, "__name__", None) or repr(value)


def _named(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """What the code, and any function inside it, takes from a module."""
    for value in (scope[name] for name in code.co_names if name in scope):
        yield value
        if isinstance(value, ModuleType) and not _is_versioned(value.__name__):
            yield [vars(value).get(name) for name in code.co_names]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _named(inner, scope)


def _is_versioned(module: str) -> bool:
    return module.partition(".")[0] in _VERSIONED
