"""frustrating rerank compare"""

from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli import rerank_options as own
from frustrating.cli.flags import Data, Jobs, Json
from frustrating.cli.rerank_options import Encoding
from frustrating.cli.terminal import print_table, progress_bar, write_json


def compare(
    data: Data = None,
    feature_sets: Annotated[
        list[str] | None,
        typer.Option(
            "--features",
            metavar="SET",
            help="A row, such as 'W(1)+PoS(1,2)'. Repeatable. By default, the paper's rows.",
        ),
    ] = None,
    json: Json = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Also save as .md, .tex, .csv or .json. Repeatable.",
        ),
    ] = None,
    mode: own.Mode = "union",
    update: own.Update = "loss",
    score_weight: own.ScoreWeight = None,
    passes: own.Passes = None,
    marked_morphs: own.MarkedMorphs = False,
    morfessor: own.Morfessor = None,
    analyses: own.Analyses = None,
    udpipe: own.UDPipe = None,
    clusters: own.Clusters = None,
    n_classes: own.Classes = 50,
    n_triggers: own.Triggers = 1000,
    seed: own.Seed = 0,
    jobs: Jobs = None,
    format: own.Format = None,
    encoding: Encoding = None,
    domain_field: own.DomainField = None,
    references: own.References = None,
    acoustic_costs: own.AcousticCosts = None,
    lm_costs: own.LMCosts = None,
    acoustic_scale: own.AcousticScale = None,
    conllu: own.CoNLLU = None,
) -> None:
    """Train on each of several feature sets, and show their word error rates side by side."""
    recipe, options = own.recipe_and_options(locals())
    from frustrating.rerank.comparison import compare

    data = own.data_or_sample(data)
    with progress_bar() as report:
        results = compare(data, feature_sets or [], recipe, options, output or [], jobs, report)
    if json:
        write_json(results.to_dict())
    else:
        print_table(results.table())
