"""frustrating compare"""

import os
from pathlib import Path
from typing import Annotated

from frustrating.cli.flags import Data, Flags, Jobs, Json, Scheduler, data_or_sample, flag
from frustrating.cli.terminal import print_table, progress_bar, write_json
from frustrating.errors import SettingError
from frustrating.options.comparison import CompareOptions
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions

_OUTPUT = "Also save as .md, .tex, .csv or .json, or a full report as .html. Repeatable."
_PREDICTIONS = "Another system's tagged test part. Repeatable."


def compare(
    data: Data = None,
    *,
    json: Json = False,
    output: Annotated[list[Path] | None, flag("--output -o", "FILE", _OUTPUT)] = None,
    jobs: Jobs = None,
    routing: DomainOptions,
    plan: CompareOptions,
    predictions: Annotated[
        list[str] | None, flag("--predictions", "NAME=FILE", _PREDICTIONS, "Comparison")
    ] = None,
    training: Annotated[TaggerOptions, Flags(without="mode seed")],
    scheduler: Scheduler = None,
    reading: ReadOptions,
) -> None:
    """Train NoAdapt, Union and Daume, or other modes, and show their scores side by side."""
    from frustrating.experiments.comparison import compare

    with progress_bar() as report:
        comparison = compare(
            data_or_sample(data),
            predictions=_named_files(predictions or []),
            output=output,
            n_jobs=jobs,
            scheduler=scheduler,
            progress=report,
            **plan.given() | routing.given() | training.given() | reading.given(),
        )
    if json:
        write_json(comparison.to_dict())
    else:
        for number, table in enumerate(comparison.tables()):
            print_table(table, spaced=number > 0)


def _named_files(pairs: list[str]) -> dict[str, Path]:
    files = {}
    for pair in pairs:
        name, _, file = pair.partition("=")
        if not name or not file:
            raise SettingError(
                f"--predictions takes NAME=FILE, as in bert=out.jsonl, not {pair!r}."
            )
        if name in files:
            raise SettingError(f"--predictions names {name!r} twice.")
        files[name] = Path(os.path.expanduser(file))  # a shell leaves ~ alone after =
    return files
