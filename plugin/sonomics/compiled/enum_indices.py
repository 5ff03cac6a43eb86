"""Formulas index arrays by `IntEnum`, which Numba 0.62, the last for Intel macOS, cannot do."""

import operator
from typing import Any

import numba
from numba.core import types
from numba.extending import overload


def allow_enum_indices() -> None:
    if numba.version_info.short < (0, 68):
        overload(operator.getitem)(_get)
        overload(operator.setitem)(_set)


def _get(array: Any, slot: Any) -> Any:
    def get(array: Any, slot: Any) -> Any:
        return array[slot.value]

    return get if _applies(array, slot) else None


def _set(array: Any, slot: Any, value: Any) -> Any:
    def set_(array: Any, slot: Any, value: Any) -> Any:
        array[slot.value] = value

    return set_ if _applies(array, slot) else None


def _applies(array: Any, slot: Any) -> bool:
    return isinstance(array, types.Array) and isinstance(slot, types.IntEnumMember)
