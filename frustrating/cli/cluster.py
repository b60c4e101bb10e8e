"""`frustrating cluster`: Brown clusters from raw text."""

from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.flags import Flags, flag
from frustrating.cli.terminal import print_lines, progress_bar
from frustrating.options.reading import ReadOptions

_TEXTS = "Plain or gzipped text, a sentence a line. - reads stdin."
_MIN_COUNT = "Leave out words that occur fewer times."
_LANGUAGE = "Lower-case by this language's rules, as fit does."


def cluster(
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help=_TEXTS)],
    k: Annotated[int, flag("--clusters -k", "N", "How many clusters.")],
    output: Annotated[Path, flag("--output -o", "FILE", "The paths file to write.")],
    min_count: Annotated[int, typer.Option(metavar="N", help=_MIN_COUNT)] = 1,
    language: Annotated[str | None, flag("--language", "NAME", _LANGUAGE)] = None,
    *,
    reading: Annotated[ReadOptions, Flags(only="tokenizer encoding")],
) -> None:
    """Group the words of raw text into Brown clusters, for fit --clusters."""
    from frustrating.clusters import text

    with progress_bar() as report:
        paths = text.cluster(
            texts,
            k,
            output=output,
            min_count=min_count,
            language=language,
            tokenizer=reading.tokenizer,
            encoding=reading.encoding,
            progress=report,
        )
    print_lines(f"Wrote {len(paths):,} words in {len(set(paths.values())):,} clusters to {output}")
