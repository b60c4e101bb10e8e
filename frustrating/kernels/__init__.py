"""Numeric functions, which numba compiles on first use, caches on disk, and runs without the GIL.

Importing numba takes a third of a second, and compiling takes several. So in a *short job*, such as
tagging one sentence, a kernel that is not loaded yet runs as plain Python. If that keeps happening,
a background thread loads it. Such kernels are *portable*: their arithmetic is done as written, so
Python and every processor give the same result to the last bit.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, cast

import numpy as np

from frustrating.kernels.simd import LANES

int64 = cast(Callable[[Any], int], np.int64)
"""Widens an argument or a literal, so that a subroutine is compiled once and not for each type."""

uint32, uint64 = (cast(Callable[[Any], int], kind) for kind in (np.uint32, np.uint64))
"""An unsigned index needs no check for wrapping around, which also lets loops vectorise."""

Fields = tuple[Any, ...]
"""A named tuple as a plain one, `named[:]`. numba takes microseconds to recognise a named tuple,
which tells in the kernels that may be called for one short sentence."""

_MOST_STEPS = 150_000  # of a short job: about a second as Python
_STEPS_FOR_FEATURES = 400  # of a token, with the default templates
_PATIENCE = 0.2  # seconds spent as Python, after which numba is worth importing


class Kernel:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.function, self.options = function, options
        self.is_portable, self.is_loaded = options.get("fastmath") is False, False
        self._dispatcher: Any = None

    @property  # a `cached_property` would take a lock, and deadlock with the compiler's
    def dispatcher(self) -> Any:
        """numba's, which compiles the function for each set of argument types."""
        if self._dispatcher is None:
            from frustrating.kernels.compiler import dispatcher_of

            self._dispatcher = dispatcher_of(self)
        return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        """How numba learns that one kernel calls another."""
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        if _thread.is_in_python:
            return self.function(*arguments)
        is_urgent = not self.is_loaded and self.is_portable and _thread.short_jobs
        if is_urgent and _loader.will_load(self):
            return _loader.run_meanwhile(self, arguments)
        result = self.dispatcher(*arguments)
        self.is_loaded = True
        return result


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that Python calls. Its sums may be reordered and fused, for speed."""
    return cast(Function, Kernel(function))


def portable_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """One that tagging calls. Any subroutine of its that does arithmetic must be `inlined`."""
    return cast(Function, Kernel(function, fastmath=False))


def subroutine[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """A function that only kernels call, and that allocates nothing.

    Without reference counting, passing it arrays costs no atomic operations.
    """
    return cast(Function, Kernel(function, no_cpython_wrapper=True, _nrt=False, **options))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A portable subroutine, so short that a call would cost more than its work."""
    return subroutine(function, forceinline=True, fastmath=False)


class _ThreadState(threading.local):
    """Entering it begins a short job."""

    is_in_python = False  # within a kernel that runs as Python
    short_jobs = 0
    must_compile = False

    def __enter__(self) -> None:
        self.short_jobs += 1

    def __exit__(self, *error: object) -> None:
        self.short_jobs -= 1


_thread, _LONG_JOB = _ThreadState(), nullcontext()


def job_of(n_tokens: int, n_labels: int = 0) -> AbstractContextManager[None]:
    """Held while tagging. If the job is short, nothing within it waits for numba."""
    is_short = n_tokens * (_STEPS_FOR_FEATURES + n_labels**2 // LANES) <= _MOST_STEPS
    return _thread if is_short and not _thread.must_compile else _LONG_JOB


@contextmanager
def no_short_jobs() -> Iterator[None]:
    """Within it, this thread waits for its kernels."""
    before, _thread.must_compile = _thread.must_compile, True
    try:
        yield
    finally:
        _thread.must_compile = before


class _Loader:
    """Loads kernels on a thread of its own, while they run as Python."""

    def __init__(self) -> None:
        self._spent = 0.0
        self._start_afresh()
        if hasattr(os, "register_at_fork"):  # a child would inherit numba's locks, held for ever
            os.register_at_fork(
                before=lambda: self._loading.acquire(),
                after_in_parent=lambda: self._loading.release(),
                after_in_child=self._start_afresh,
            )

    def _start_afresh(self) -> None:
        self._loading, self._threads = threading.Lock(), dict[Kernel, threading.Thread]()

    def will_load(self, kernel: Kernel) -> bool:
        """Not if its thread has given up, as it does once the main thread has ended."""
        return kernel not in self._threads or self._threads[kernel].is_alive()

    def run_meanwhile(self, kernel: Kernel, arguments: tuple[Any, ...]) -> Any:
        started, _thread.is_in_python = time.perf_counter(), True
        try:
            with np.errstate(all="ignore"):
                result = kernel.function(*arguments)
        finally:
            _thread.is_in_python = False
        seconds = time.perf_counter() - started
        self._spent += seconds
        if self._spent > _PATIENCE or "numba" in sys.modules:
            if kernel not in self._threads:
                new = threading.Thread(target=self._load, args=(kernel, arguments), daemon=False)
                with suppress(RuntimeError):  # Python is exiting
                    new.start()
                self._threads[kernel] = new
            time.sleep(2 * seconds)  # or a busy caller would starve the loader of the GIL
        return result

    def _load(self, kernel: Kernel, arguments: tuple[Any, ...]) -> None:
        with self._loading:
            if threading.main_thread().is_alive():  # an exit waits for one kernel at most
                dispatcher = kernel.dispatcher
                dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
                kernel.is_loaded = True


_loader = _Loader()
