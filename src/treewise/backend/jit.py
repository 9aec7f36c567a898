"""Compiling loops with numba, for this processor. The machine code is kept on disk.

This uses private parts of numba, so pyproject.toml bounds its version.
"""

import hashlib
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from treewise.core.errors import TreewiseError
from treewise.core.progress import say
from treewise.core.signals import on_stop

if numba.config.DISABLE_JIT:
    raise TreewiseError("treewise runs only compiled; unset NUMBA_DISABLE_JIT")

_FAST_MATH = {"contract", "nnan", "nsz"}
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_CACHE_FAULTS = (OSError, EOFError, UnpicklingError)
# numba notices when a kernel's own file changes, but not when that of one which it calls does.
_CALLED = ("backend/jit.py", "backend/matmul.py", "backend/kernels.py", "engine/*.py", "*/rules.py")
_FILES = sorted(file for name in _CALLED for file in Path(__file__).parents[1].glob(name))
_VERSION = hashlib.sha256(b"".join(map(Path.read_bytes, _FILES))).hexdigest()


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of machine code, except that a full disk or a damaged file costs only time."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(*_CACHE_FAULTS):
            return super().load_overload(*arguments)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*_CACHE_FAULTS):
            super().save_overload(*arguments)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return (*super()._index_key(signature, codegen), _VERSION)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says why the first call is slow, once."""

    said = False

    def on_start(self, compiling: Any) -> None:
        compiled = compiling.data["dispatcher"]
        if not self.said and compiled.py_func.__module__.startswith("treewise."):
            self.said, often = True, "once"
            if not isinstance(compiled._cache, _OptionalCache):
                often = "in every run, unless NUMBA_CACHE_DIR names a folder that can be written to"
            say(f"treewise: compiling for this processor, up to a minute, {often}", quiet=False)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function when Python first calls it. It runs without Python's lock."""
    compiled = numba.njit(**_OPTIONS, fastmath=_FAST_MATH, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError, OSError):  # no folder can be written to
        compiled._cache = _OptionalCache(function)  # in place of cache=True
    compiled.compile = partial(_without_interruption, compiled.compile)
    return compiled


def subroutine(function: Callable[..., Any], in_any_order: bool = False) -> Any:
    """Compile a function that only kernels call. It must not make arrays, and builds sooner.

    With `in_any_order`, its sums may be regrouped, so that they are vectorised.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    fast_math = _FAST_MATH | {"reassoc"} if in_any_order else _FAST_MATH
    return numba.njit(**_OPTIONS, **options, fastmath=fast_math)(function)


def _without_interruption(compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Put off Ctrl-C and its kin. Raised in one of LLVM's callbacks, it would be lost."""
    received: list[int] = []
    try:
        with on_stop(lambda number, _: received.append(number)):
            return compile_for(signature)
    finally:
        for number in received[:1]:
            signal.raise_signal(number)
