"""The command line. Commands import what they need when they run, so that --help is quick."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

import frustrating
from frustrating.cli import (
    check,
    cluster,
    compare,
    download,
    evaluate,
    fit,
    inspect,
    rerank,
    tag,
    warm_up,
)
from frustrating.cli.flags import add_command
from frustrating.errors import FrustratingError
from frustrating.text import printable

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(fit.fit, tag.tag, evaluate.evaluate, compare.compare),
    *(check.check, inspect.inspect, cluster.cluster, download.download, warm_up.warm_up),
):
    add_command(app, _command)
app.add_typer(rerank.app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"frustrating {frustrating.__version__}")
        raise typer.Exit


@app.callback()
def _frustrating(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train CRF taggers on data from several domains, with Daume's feature augmentation."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        _say(prefix + record.getMessage())


def _say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the locale's encoding may lack users' words
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("frustrating")
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    # Imports make many objects and no garbage, so frequent collections only cost time.
    gc.set_threshold(700_000)
    # OpenBLAS's idle threads would spin on the cores that our own need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    try:
        try:
            # On Windows, typer would otherwise expand %VAR%, ~ and * inside --text.
            app(prog_name="frustrating", windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except FrustratingError as error:
        _fail(str(error))
    except BrokenPipeError:
        _fail(None)
    except OSError as error:
        _fail(f"{error.filename or 'The output'}: {error.strerror or error}.")
    except MemoryError:
        _fail("There is not enough memory for this.")
    finally:
        if "torch" not in sys.modules:  # its Triton would list its objects as leaks
            gc.freeze()  # spares the exit a last walk over all those objects


def _fail(message: str | None) -> None:
    if message:
        _say(f"Error: {message}")
    # Whatever can't be flushed would fail again, noisily, at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(1)
