"""`frustrating cluster`: Brown clusters from raw text."""

from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.flags import Flags
from frustrating.cli.terminal import out, progress_bar
from frustrating.options.reading import ReadOptions


def cluster(
    texts: Annotated[
        list[Path],
        typer.Argument(
            metavar="TEXT...", help="Plain or gzipped text, a sentence a line. - reads stdin."
        ),
    ],
    k: Annotated[int, typer.Option("-k", "--clusters", metavar="N", help="How many clusters.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The paths file to write.")
    ],
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Leave out words that occur fewer times.")
    ] = 1,
    language: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Lower-case by this language's rules, as fit does."),
    ] = None,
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
    summary = f"Wrote {len(paths):,} words in {len(set(paths.values())):,} clusters to {output}"
    out().print(summary, soft_wrap=True)
