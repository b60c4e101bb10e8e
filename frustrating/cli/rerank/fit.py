"""frustrating rerank fit"""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from frustrating.cli.flags import Data, Jobs, data_or_sample, flag, name_of
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.files import SAMPLE_LISTS
from frustrating.options.reranker import ListOptions, RerankerOptions
from frustrating.text import counted, printable

if TYPE_CHECKING:
    from frustrating.rerank.model import RerankOutcome

log = logging.getLogger(__name__)

_OUTPUT = "By default, DATA-reranker.model."


def fit(
    data: Data = None,
    *,
    output: Annotated[Path | None, flag("--output -o", "MODEL", _OUTPUT)] = None,
    jobs: Jobs = None,
    options: RerankerOptions,
    reading: ListOptions,
) -> None:
    """Train a reranker on the train part of DATA, and save it."""
    started = time.perf_counter()
    from frustrating.files import check_output
    from frustrating.rerank.readers.reading import input_files, read_training_parts
    from frustrating.rerank.recipe import RerankRecipe
    from frustrating.rerank.training import train_model

    recipe = RerankRecipe(options, reading.encoding)
    output = output or Path(f"{name_of(data)}-reranker.model")
    data = data_or_sample(data, SAMPLE_LISTS, "simulated")
    check_output(output, [*input_files(data, reading), *options.files().values()])
    with progress_bar() as report:
        report("Reading", 0, 0)
        train, dev, _ = read_training_parts(data, reading, ["train", "dev"])
        log.info("Training %s on %s.", recipe.features, counted(len(train), "list"))
        model = train_model(train, recipe, dev, jobs, report)
    model.save(output)
    for submodel in model.submodels:
        where = f"{submodel.domains[0]}: " if len(model.submodels) > 1 else ""
        log.info("%s%s", where, _how_it_went(submodel.outcome))
    log.info("%s of %s are active.", f"{model.n_active:,}", counted(model.n_features, "feature"))
    write_line(f"Saved {printable(str(output))} after {time.perf_counter() - started:.1f} s.")


def _how_it_went(outcome: RerankOutcome) -> str:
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
