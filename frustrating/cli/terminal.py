"""Where commands print: results to stdout, everything else to stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from frustrating.text import printable

if TYPE_CHECKING:
    from rich.console import Console


def _console(stderr: bool) -> "Console":
    from rich.console import Console

    # Users' words must never be read as rich's markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def out() -> "Console":
    return _console(stderr=False)


def err() -> "Console":
    return _console(stderr=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `report(description, done, total)`, which draws a bar if stderr is a terminal."""
    import sys

    if not sys.stderr.isatty():
        yield lambda description, done, total: None
        return

    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda description, done, total: bar.update(
            task, description=printable(description), completed=done, total=total
        )
