"""The libraries that are installed only on request."""

from importlib import import_module
from typing import Any

from frustrating.errors import SettingError

_EXTRAS = {
    "distributed": "dask",
    "torch": "neural",
    **dict.fromkeys(("morfessor", "ufal.udpipe"), "rerank"),
    **dict.fromkeys(("openpyxl", "pyarrow.ipc", "pyarrow.parquet"), "tables"),
}


def import_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise SettingError(
            f"This needs the package {module}, which is in the [{_EXTRAS[module]}] extra. "
            f'In a clone of frustrating, run: pip install ".[{_EXTRAS[module]}]"'
        ) from None


def neural(module: str) -> Any:
    """A module of `frustrating.neural`. The rest of the package reaches PyTorch only this way."""
    import_extra("torch")
    return import_module(f"frustrating.neural.{module}")
