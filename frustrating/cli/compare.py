"""frustrating compare"""

import os
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli import data_options as reading
from frustrating.cli import training_options as training
from frustrating.cli.terminal import print_table, progress_bar, write_json
from frustrating.errors import SettingError


def compare(
    data: training.Data = None,
    json: training.Json = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Also save as .md, .tex, .csv or .json, or a full report as .html. Repeatable.",
        ),
    ] = None,
    modes: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...",
            help="What to train: any modes of fit, and the controls union-mask and daume-shuffled. "
            "By default noadapt,union,daume; all adds the controls.",
        ),
    ] = None,
    neural: Annotated[
        bool, typer.Option("--neural", help="Train the Daume CRF and the five LSTM modes.")
    ] = False,
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="Another system's tagged test part. Repeatable."),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The column to test against. By default, noadapt or lstm."
        ),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="DOMAIN", help="Add learning curves for this domain.")
    ] = None,
    sizes: Annotated[
        str | None,
        typer.Option(
            metavar="N,N,...", help="The target's training sizes. By default, 10,30,100,300,..."
        ),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Random samples of each size. By default, 3.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For every random choice.")] = 0,
    features: training.Features = None,
    gazetteers: training.Gazetteers = None,
    clusters: training.Clusters = None,
    vectors: training.Vectors = None,
    language: training.Language = None,
    ignore_case: training.IgnoreCase = False,
    labels: training.Labels = None,
    engine: training.Engine = "native",
    paper: training.Paper = False,
    c1: training.C1 = None,
    c2: training.C2 = None,
    c2_domain: training.C2Domain = None,
    max_iterations: training.MaxIterations = None,
    tune: training.Tune = False,
    epochs: training.Epochs = None,
    hidden_size: training.HiddenSize = None,
    dropout: training.Dropout = None,
    learning_rate: training.LearningRate = None,
    batch_size: training.BatchSize = None,
    device: training.Device = None,
    jobs: training.Jobs = None,
    scheduler: training.Scheduler = None,
    format: reading.Format = None,
    encoding: reading.Encoding = None,
    domain_field: reading.DomainField = None,
    scheme: reading.SchemeName = None,
    tokenizer: reading.TokenizerName = None,
    text_field: reading.TextField = None,
    token_field: reading.TokenField = None,
    tag_field: reading.TagField = None,
) -> None:
    """Train NoAdapt, Union and Daume, or other modes, and show their scores side by side."""
    from frustrating.arguments import arguments_for
    from frustrating.evaluation.comparison import compare
    from frustrating.evaluation.comparison_tables import summary_tables

    arguments = arguments_for(compare, locals())
    arguments |= {
        "data": training.data_or_sample(data),
        "predictions": _named_files(predictions or []),
        "sizes": None if sizes is None else _numbers(sizes),
    }
    with progress_bar() as report:
        comparison = compare(**arguments, n_jobs=jobs, progress=report)
    if json:
        write_json(comparison.to_dict())
    else:
        for number, table in enumerate(summary_tables(comparison)):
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


def _numbers(text: str) -> list[int]:
    try:
        return list(map(int, text.split(",")))
    except ValueError:
        raise SettingError(f"--sizes takes whole numbers, as in 10,50,200, not {text!r}.") from None
