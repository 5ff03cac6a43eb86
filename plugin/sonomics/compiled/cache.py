"""Compiled kernels on disk: one file each, named after all that its machine code depends on.

Numba's own cache misses a change to a kernel or constant in another file. It also numbers its
files through an index, so two processes that compile at once can each load the other's code.
"""

import os
import pickle
import sys
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from sonomics import __version__
from sonomics.compiled.stamps import stamp

_PACKAGE = Path(__file__).parents[1]
_VERSIONS = __version__, numba.__version__, np.__version__


@cache
def folders() -> tuple[Path, ...]:
    """Kernels are read from any of these, and written to the first that allows it."""
    own = Path(f"{sys.implementation.cache_tag}-{stamp(str(_PACKAGE))}")
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return (Path(chosen, "sonomics", own),)
    return (
        _PACKAGE / "__pycache__" / f"kernels.{sys.implementation.cache_tag}",
        user_cache_path("sonomics", appauthor=False) / "kernels" / own,
    )


class KernelCache(NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher
        self._name = stamp((dispatcher.py_func.__module__, dispatcher.py_func.__qualname__))

    def is_filled(self) -> bool:
        pattern = f"{self._current}-*.kernel"
        with suppress(OSError):
            return any(any(folder.glob(pattern)) for folder in folders())
        return False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for folder in folders():
            try:
                saved = pickle.loads((folder / self._file(sig)).read_bytes())
            except (OSError, EOFError, pickle.UnpicklingError):
                continue
            # Running needs only the allocator. Numba would load its whole compiler, and SciPy.
            rtsys.initialize(target_context)
            return CompileResult._rebuild(target_context, *saved)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        content = dumps(cres._reduce())
        for folder in folders():
            with suppress(OSError):
                _write_whole(folder / self._file(sig), content)
                for file in folder.glob(f"{self._name}-*"):
                    if not file.name.startswith(self._current):
                        file.unlink(missing_ok=True)
                return

    @cached_property
    def _current(self) -> str:
        return f"{self._name}-{stamp((_VERSIONS, self._dispatcher))}"

    def _file(self, signature: Any) -> str:
        processor = self._dispatcher.targetctx.codegen().magic_tuple()
        checks = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        return f"{self._current}-{stamp((tuple(signature), processor, checks))}.kernel"


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(uuid4().hex)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
