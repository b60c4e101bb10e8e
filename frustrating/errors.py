"""Users' mistakes, and the sizes past which input is refused.

Each message names the place and, where there is one, the fix.
"""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any

# Each limit is far above what real data needs.
MAX_SENTENCE_TOKENS = 1_000_000
MAX_LSTM_SENTENCE_TOKENS = 20_000  # in training
MAX_HIDDEN_SIZE = 4_096
MAX_LINE_BYTES = 256 << 20
MAX_LABELS = 2_000
MAX_TEMPLATES = 5_000
MAX_OFFSET = 100
MAX_N_BEST = 10_000
MAX_HYPOTHESIS_TOKENS = 10_000
MAX_CLUSTERS = 5_000  # Brown clustering takes 48·k² bytes: 1.2 GB at the limit
MAX_MODEL_BYTES = 8 << 30


class FrustratingError(ValueError):
    """The base of all errors that the user can put right."""


class DataError(FrustratingError):
    """Sentences, tags, domains or a resource file that can't be used."""


class TemplateError(FrustratingError):
    """A mistake in a feature template."""


class SettingError(FrustratingError):
    """An option with a bad value, or options that don't go together."""


class ModelError(FrustratingError):
    """A model file that can't be opened."""


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, quoted so that odd characters show, and cut short if many."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggest(name: str, known: Collection[str]) -> str:
    """A sentence that offers the known names nearest to a wrong one."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(name.lower()[:100], by_lower_case)
    if near:
        return f"Did you mean {' or '.join(repr(by_lower_case[match]) for match in near)}?"
    return f"Choose from {listing(known, most=20)}."


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise SettingError(f"Unknown {option} {value!r}. {suggest(str(value), choices)}")


_EXTRAS = {
    "distributed": "dask",
    **dict.fromkeys(("torch", "transformers"), "neural"),
    **dict.fromkeys(("morfessor", "ufal.udpipe"), "rerank"),
    **dict.fromkeys(("openpyxl", "pyarrow.ipc", "pyarrow.parquet"), "tables"),
}


def import_extra(module: str) -> Any:
    """A library that is installed only on request."""
    try:
        return import_module(module)
    except ImportError:
        raise SettingError(
            f"This needs the package {module}, which is in the [{_EXTRAS[module]}] extra. "
            f'In a clone of frustrating, run: pip install ".[{_EXTRAS[module]}]"'
        ) from None
