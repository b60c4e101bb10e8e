"""frustrating compare"""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.flags import Data, Flags, Jobs, Json, Scheduler, data_or_sample, flag
from frustrating.cli.terminal import print_table, progress_bar, write_json
from frustrating.errors import SettingError
from frustrating.options.comparison import CompareOptions
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions

log = logging.getLogger(__name__)

_OUTPUT = "Also save as .md, .tex, .csv or .json, or a full report as .html. Repeatable."
_MODELS = "A saved model. Repeatable. Then nothing is trained, unless --modes says so."
_FAIL = "Exit with 3 if a system's Micro is significantly below the baseline's."
_FEATURES = "default, paper, plain, or a template file. Repeat it to compare them."
_PREDICTIONS = "Another system's tagged test part. Repeatable."


def compare(
    data: Data = None,
    *,
    json: Json = False,
    output: Annotated[list[Path] | None, flag("--output -o", "FILE", _OUTPUT)] = None,
    jobs: Jobs = None,
    routing: DomainOptions,
    plan: CompareOptions,
    models: Annotated[list[str] | None, flag("--model", "NAME=FILE", _MODELS, "Comparison")] = None,
    predictions: Annotated[
        list[str] | None, flag("--predictions", "NAME=FILE", _PREDICTIONS, "Comparison")
    ] = None,
    fail_if_worse: Annotated[bool, flag("--fail-if-worse", None, _FAIL, "Comparison")] = False,
    features: Annotated[
        list[str] | None, flag("--features", "NAME_OR_FILE", _FEATURES, "Features")
    ] = None,
    training: Annotated[TaggerOptions, Flags(without="mode seed features")],
    scheduler: Scheduler = None,
    reading: ReadOptions,
) -> None:
    """Train NoAdapt, Union and Daume, or other modes, and show their scores side by side."""
    from frustrating.experiments.comparison import compare

    with progress_bar() as report:
        comparison = compare(
            data_or_sample(data),
            models=_named_files("--model", models or []),
            predictions=_named_files("--predictions", predictions or []),
            features=features or None,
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
    if fail_if_worse and comparison.worse:
        worse = " and ".join(comparison.titles[system] for system in comparison.worse)
        log.info("Significantly worse than %s: %s.", comparison.titles[comparison.baseline], worse)
        raise typer.Exit(3)


def _named_files(option: str, pairs: list[str]) -> dict[str, Path]:
    files = {}
    for pair in pairs:
        name, _, file = pair.partition("=")
        if not name or not file:
            raise SettingError(
                f"{option} takes NAME=FILE, with a name for its column, not {pair!r}."
            )
        if name in files:
            raise SettingError(f"{option} names {name!r} twice.")
        files[name] = Path(os.path.expanduser(file))  # a shell leaves ~ alone after =
    return files
