"""numba, with a cache of machine code that suits an installed package.

numba's own cache is not read from a read-only folder, misses changes to subroutines in other files,
is tied to one model of processor, and imports the whole compiler before it loads anything.
"""

import hashlib
import inspect
import logging
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_features
from numba.core import caching, compiler, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from frustrating import __version__
from frustrating.errors import SettingError
from frustrating.files import write_atomically
from frustrating.kernels import Kernel

log = logging.getLogger(__name__)

_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},  # infinities keep their meaning
    "no_cfunc_wrapper": True,
    "nogil": True,
}
_OWN_FILES = list(Path(__file__).parent.glob("*.py"))
unsaved: list[str] = []
"""Why compiled kernels could not be cached."""


def dispatcher_of(kernel: Kernel) -> Any:
    with global_compiler_lock:  # so that threads get the same one
        return _dispatcher_of(kernel)


@cache
def _dispatcher_of(kernel: Kernel) -> Any:
    dispatcher = numba.njit(kernel.function, **_OPTIONS | kernel.options)
    if not kernel.options.get("no_cpython_wrapper"):
        dispatcher._cache = _Cache(kernel)
    return dispatcher


def compile_for_any_processor() -> None:
    """Of this one's family. It must be called before any kernel is."""
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = _common_processors()[0]


@cache
def _common_processors() -> list[tuple[str, str]]:
    """The names and features of those whose code runs here, the fastest first."""
    has_avx2 = get_host_cpu_features().get("avx2")
    return [("generic", features) for features in (["+avx2", ""] if has_avx2 else [""])]


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature and processor. A damaged or outdated one costs only a compile."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        platform, *processor = context.codegen().magic_tuple()
        for each in [processor, *(_common_processors() if self._kernel.is_portable else [])]:
            for path in self._paths(signature, platform, *each):
                with suppress(OSError):
                    stored = path.read_bytes()
                    if stored[:32] == self._checksum(stored[32:]):
                        rtsys.initialize(context)
                        return compiler.CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        _prepare_to_compile()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = serialize.dumps(compiled._reduce())
        for path in self._paths(signature, *compiled.codegen.magic_tuple()):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                return write_atomically(path, [self._checksum(payload), payload])
            except (OSError, SettingError) as error:
                reason = str(error)
        unsaved.append(reason)

    def _paths(self, signature: Any, *processor: str) -> Iterator[Path]:
        function = self._kernel.function
        identity = repr([function.__module__, str(signature), *processor])
        key = hashlib.sha256(identity.encode()).hexdigest()[:16]
        name = f"{function.__name__.strip('<>')}.{sys.implementation.cache_tag}.{key}.nbc"
        folders = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        for folder in [caching.UserProvidedCacheLocator] if numba.config.CACHE_DIR else folders:
            yield Path(folder(function, inspect.getfile(function)).get_cache_path(), name)

    def _checksum(self, payload: bytes) -> bytes:
        """It covers all that the code was made from, too."""
        files = {*_source_files(self._kernel), *_OWN_FILES}
        sources = b"".join(map(_digest, sorted(files)))
        versions = f"{__version__} {numba.__version__}".encode()
        return hashlib.sha256(versions + sources + payload).digest()


def _source_files(kernel: Kernel) -> Iterator[Path]:
    """Its own, and those of the kernels that it calls."""
    yield Path(inspect.getfile(kernel.function))
    for name in kernel.function.__code__.co_names:
        if isinstance(called := kernel.function.__globals__.get(name), Kernel):
            yield from _source_files(called)


@cache
def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@cache
def _prepare_to_compile() -> None:
    log.info("Compiling. This takes some seconds, the first time only.")
    import_module("frustrating.kernels.simd_llvm")
