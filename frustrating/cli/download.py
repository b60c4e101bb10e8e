"""`frustrating download`: fetch a public corpus."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.flags import flag
from frustrating.cli.terminal import print_lines, progress_bar

_LOCALE = "MASSIVE's language. By default, en-US."
_OUTPUT = "Where to put it. By default, in its own name."
_MIRROR = "Fetch the same files from under this address instead."


def download(
    name: Annotated[str, typer.Argument(metavar="massive|snips", help="The data set.")],
    locale: Annotated[str | None, flag("--locale", "NAME", _LOCALE)] = None,
    output: Annotated[Path | None, flag("--output -o", "FOLDER", _OUTPUT)] = None,
    mirror: Annotated[str | None, flag("--mirror", "URL", _MIRROR)] = None,
) -> None:
    """Fetch MASSIVE or SNIPS, checked against the published hashes."""
    from frustrating.corpus import download as fetching

    with progress_bar() as report:
        path = fetching.download(name, output, locale=locale, mirror=mirror, progress=report)
    data_set = fetching.DATA_SETS[name]
    print_lines(
        f"{data_set.title} is in {path}",
        f"Credit: {data_set.credit}",
        f"Licence: {data_set.licence}",
        f"Next: frustrating compare {shlex.quote(str(path))}",
    )
