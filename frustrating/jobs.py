"""Running long work: on several threads, and with reports of its progress."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from frustrating.errors import SettingError

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Report = Callable[[str, int, int], None]
"""A progress callback: what is being done, how much is done, and the total (0 if unknown)."""


def count_threads(jobs: object) -> int:
    """`None` and -1 mean every core that this process may use, and -2 all but one."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    cores = len(usable) if usable else os.cpu_count() or 1
    if jobs is None:
        return cores
    if not isinstance(jobs, Integral) or int(jobs) == 0:
        raise SettingError(f"The number of jobs must be 1 or more, or -1 for all, not {jobs!r}.")
    return int(jobs) if int(jobs) > 0 else max(1, cores + 1 + int(jobs))


@contextmanager
def thread_map(threads: int) -> Iterator[Map]:
    """Gives a `map` that runs on threads. Work not yet started is dropped on an error or Ctrl-C."""
    if threads <= 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def no_report(description: str, done: int, total: int) -> None:
    pass
