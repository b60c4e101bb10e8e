"""How numeric functions are compiled: on first use, cached on disk, and without the GIL."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which lets them vectorise. Infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
}

int64 = cast(Callable[[Any], int], np.int64)
"""Widens an argument or a literal, so that a subroutine is compiled once and not for each type."""

unsigned = cast(Callable[[Any], int], np.uint64)
"""An unsigned index needs no check for wrapping around, which also lets loops vectorise."""

Fields = tuple[Any, ...]
"""A named tuple as a plain one, `named[:]`. numba takes microseconds to recognise a named tuple,
which tells in the kernels that may be called for one short sentence."""


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, except that a damaged file or a full disk costs only a compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._forget()  # the index is written first, and may now point to older code

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def subroutine(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    Without reference counting, passing it arrays costs no atomic operations.
    """
    return cast(
        Function, numba.njit(function, no_cpython_wrapper=True, _nrt=False, **_OPTIONS, **options)
    )


def inlined(function: Function) -> Function:
    """A subroutine so short that a call would cost more than its work. It compiles more slowly."""
    return subroutine(function, forceinline=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("frustrating."):
            self.given = True
            log.info("Compiling for this machine. This takes some seconds, the first time only.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
