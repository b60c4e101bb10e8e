"""How long work tells its caller where it has got to."""

from collections.abc import Callable

Report = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is (0 if unknown)."""


def no_report(description: str, done: int, total: int) -> None:
    pass
