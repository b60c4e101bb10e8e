"""Where commands print: results to stdout, everything else to stderr."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from frustrating.jobs import Report
from frustrating.text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from frustrating.reports.table import Table

_LOG_SECONDS = 20
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def out(stderr: bool = False) -> Console:
    from rich.console import Console

    # Users' words must never be read as rich's markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_lines(*lines: str, style: str | None = None) -> None:
    """For people to read, so with control characters escaped."""
    out().print("\n".join(map(printable, lines)), style=style, soft_wrap=True)


def write_line(text: str, end: str = "\n") -> None:
    """To stdout, at once, and in UTF-8 whatever the locale."""
    sys.stdout.buffer.write((text + end).encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


def json_line(value: object) -> str:
    text = _ENCODER.encode(value)
    return text if text.isascii() and text.isprintable() else printable(text, escape=_json_escape)


def _json_escape(character: str) -> str:
    return f"\\u{ord(character):04x}"


def write_json(value: object) -> None:
    write_line(json.dumps(value, indent=2))


def print_table(table: Table, spaced: bool = False) -> None:
    from frustrating.reports.terminal import draw

    console = out()
    with console.capture() as drawn:
        console.line(spaced)
        draw(table, console)
    write_line(drawn.get().removesuffix("\n"))


@contextmanager
def progress_bar() -> Iterator[Report]:
    """Draws a bar if stderr is a terminal. A log gets a line now and then."""
    if not sys.stderr.isatty():
        due = time.monotonic() + _LOG_SECONDS

        def log_line(description: str, done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _LOG_SECONDS
                share = f" ({done / total:.0%})" if total else ""
                print(printable(description) + share, file=sys.stderr)

        yield log_line
        return

    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=out(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda description, done, total: bar.update(
            task, description=printable(description), completed=done, total=total or None
        )
