"""frustrating compare"""

from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli import data_options as reading
from frustrating.cli import training_options as training
from frustrating.cli.terminal import print_table, progress_bar, write_json


def compare(
    context: typer.Context,
    data: training.Data = None,
    json: training.Json = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.md", help="Also save the table."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For splitting unsplit data.")] = 0,
    features: training.Features = None,
    gazetteers: training.Gazetteers = None,
    clusters: training.Clusters = None,
    vectors: training.Vectors = None,
    language: training.Language = None,
    labels: training.Labels = None,
    engine: training.Engine = "native",
    paper: training.Paper = False,
    c1: training.C1 = None,
    c2: training.C2 = None,
    c2_domain: training.C2Domain = None,
    max_iterations: training.MaxIterations = None,
    tune: training.Tune = False,
    jobs: training.Jobs = None,
    format: reading.Format = None,
    encoding: reading.Encoding = None,
    domain_field: reading.DomainField = None,
    scheme: reading.SchemeName = None,
    tokenizer: reading.TokenizerName = None,
) -> None:
    """Train NoAdapt, Union and Daume, and show their scores side by side."""
    from frustrating.corpus.reading import ReadOptions, read_parts
    from frustrating.errors import check_choice
    from frustrating.evaluation.comparison import compare_parts
    from frustrating.files import write_atomically

    recipe = training.recipe_from("daume", context)
    data = training.data_or_sample(data)
    if output:
        check_choice("kind of table file", output.suffix.lower(), [".md"])
        training.check_against_inputs(output, data, recipe)
    parts = read_parts(data, ReadOptions(format, encoding, domain_field, scheme, tokenizer))
    with progress_bar() as report:
        comparison = compare_parts(parts, recipe, seed, jobs, report)
    if output:
        write_atomically(output, [comparison.table().to_markdown().encode()])
    if json:
        write_json(comparison.to_dict())
    else:
        print_table(comparison.table())
