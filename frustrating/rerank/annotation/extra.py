"""The optional libraries."""

from importlib import import_module
from typing import Any

from frustrating.errors import SettingError


def import_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise SettingError(
            f"These features need {module}, which is in the [rerank] extra. "
            'In a clone of frustrating, run: pip install ".[rerank]"'
        ) from None
