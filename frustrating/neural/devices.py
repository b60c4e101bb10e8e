"""Where PyTorch runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from frustrating.errors import SettingError
from frustrating.jobs import count_threads

_lock = threading.Lock()
_settings: list[int] = []  # the user's own number of threads, once for each call that overrides it


def choose_device(name: str | None) -> torch.device:
    """By default, a CUDA GPU if there is one."""
    if name is None or name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    known = ["cpu", "cuda", *gpus] if gpus else ["cpu"]
    if (chosen := str(name).lower()) not in known:
        offered = ", ".join(known) if gpus else "cpu: PyTorch sees no CUDA GPU"
        raise SettingError(f"Can't use the device {name!r}. This machine has {offered}.")
    return torch.device(chosen)


@contextmanager
def torch_threads(jobs: int | None) -> Iterator[None]:
    """`None` leaves PyTorch's own setting, which is one thread a core."""
    if jobs is None:
        yield
        return
    with _lock:
        _settings.append(_settings[0] if _settings else torch.get_num_threads())
    try:
        torch.set_num_threads(count_threads(jobs))
        yield
    finally:
        with _lock:
            torch.set_num_threads(_settings.pop())
