"""frustrating rerank fit"""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from frustrating.cli import rerank_options as own
from frustrating.cli.flags import Data, Jobs, name_of
from frustrating.cli.rerank_options import Encoding
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.text import counted, printable

if TYPE_CHECKING:
    from frustrating.rerank.model import Outcome

log = logging.getLogger(__name__)


def fit(
    data: Data = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="MODEL", help="By default, DATA-reranker.model."),
    ] = None,
    features: Annotated[
        str,
        typer.Option(
            metavar="SET", help="Any of W, M, R, IG, PoS, H2H, C_B, C_MED and M_LD, joined by +."
        ),
    ] = "W(1,2)",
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
    """Train a reranker on the train part of DATA, and save it."""
    arguments, started = locals(), time.perf_counter()
    from frustrating.files import check_output
    from frustrating.rerank.readers.reading import read_training_parts
    from frustrating.rerank.training import train_model

    recipe, options = own.recipe_and_options(arguments)
    output = output or Path(f"{name_of(data)}-reranker.model")
    data = own.data_or_sample(data)
    check_output(output, [*options.files(data), *recipe.files().values()])
    with progress_bar() as report:
        report("Reading", 0, 0)
        train, dev, _ = read_training_parts(data, options, ["train", "dev"])
        log.info("Training %s on %s.", recipe.features, counted(len(train), "list"))
        model = train_model(train, recipe, dev, jobs, report)
    model.save(output)
    for part in model.parts:
        where = f"{part.domains[0]}: " if len(model.parts) > 1 else ""
        log.info("%s%s", where, _how_it_went(part.outcome))
    log.info("%s of %s are active.", f"{model.n_active:,}", counted(model.n_features, "feature"))
    write_line(f"Saved {printable(str(output))} after {time.perf_counter() - started:.1f} s.")


def _how_it_went(outcome: "Outcome") -> str:
    from frustrating.reports.table import percent
    from frustrating.rerank.wer import word_error_rate

    settings = f"--passes {outcome.passes} --score-weight {outcome.score_weight:g}"
    if not (held_out := outcome.held_out):
        return f"Trained with {settings}."
    before, after, oracle = (
        percent(word_error_rate(errors, held_out.words))
        for errors in (held_out.first_best, held_out.reranked, held_out.oracle)
    )
    lists = f"On {counted(held_out.lists, 'held-out list')}"
    if outcome.tried and not outcome.passes:
        return f"{lists}, nothing beat the first-best's WER of {before}, so the model keeps to it."
    return f"{lists}, WER goes from {before} to {after} (oracle {oracle}) with {settings}."
