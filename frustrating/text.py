"""Users' text made safe to show."""

import re
from collections.abc import Callable

# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, escape: Callable[[str], str] = lambda c: ascii(c)[1:-1]) -> str:
    """The text with everything that a terminal would obey written as an escape."""
    return _UNPRINTABLE.sub(lambda match: escape(match[0]), text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
