"""`frustrating download`: fetch a public corpus."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.terminal import out, progress_bar
from frustrating.text import printable


def download(
    name: Annotated[str, typer.Argument(metavar="massive|snips", help="The data set.")],
    locale: Annotated[
        str | None, typer.Option(metavar="NAME", help="MASSIVE's language. By default, en-US.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FOLDER", help="Where to put it. By default, in its own name."
        ),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Fetch the same files from under this address instead."),
    ] = None,
) -> None:
    """Fetch MASSIVE or SNIPS, checked against the published hashes."""
    from frustrating.corpus import download as fetching

    with progress_bar() as report:
        path = fetching.download(name, output, locale=locale, mirror=mirror, progress=report)
    data_set = fetching.DATA_SETS[name]
    for line in (
        f"{data_set.title} is in {path}",
        f"Credit: {data_set.credit}",
        f"Licence: {data_set.licence}",
        f"Next: frustrating compare {shlex.quote(str(path))}",
    ):
        out().print(printable(line), soft_wrap=True)
