"""frustrating fit"""

import logging
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from frustrating.adaptation import CRF_MODES, LSTM_MODES, MODES
from frustrating.cli import data_options as reading
from frustrating.cli import training_options as training
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.text import counted, printable

if TYPE_CHECKING:
    from frustrating.model.model import Model

log = logging.getLogger(__name__)


def fit(
    data: training.Data = None,
    mode: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=f"A CRF: {', '.join(CRF_MODES)}. Or an LSTM: {', '.join(LSTM_MODES)}.",
        ),
    ] = "daume",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="MODEL", help="By default, DATA-MODE.model."),
    ] = None,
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
    warm_start: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Start from this model's weights.")
    ] = None,
    epochs: training.Epochs = None,
    hidden_size: training.HiddenSize = None,
    dropout: training.Dropout = None,
    learning_rate: training.LearningRate = None,
    batch_size: training.BatchSize = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="LSTMs: for every random choice. By default, 0.")
    ] = None,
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
    """Train a tagger on the train part of DATA, and save it."""
    started = time.perf_counter()
    from frustrating.arguments import arguments_for
    from frustrating.corpus.reading import ReadOptions, data_files, read_parts
    from frustrating.files import check_output
    from frustrating.model.model import Model
    from frustrating.model.recipe import Recipe
    from frustrating.model.training import train_model

    recipe = Recipe.of(**arguments_for(Recipe.of, locals()))
    output = output or Path(f"{training.name_of(data)}-{recipe.mode}.model")
    data = training.data_or_sample(data)
    check_output(output, [*data_files(data), *recipe.files(), *filter(None, [warm_start])])
    previous = Model.load(warm_start) if warm_start else None
    options = ReadOptions(**arguments_for(ReadOptions, locals()))
    parts = read_parts(data, options, ["train", "dev"] if recipe.uses_dev else ["train"])
    dev = parts.pop("dev", None)
    [corpus] = (parts or read_parts(data, options, ["train"])).values()
    log.info("Training %s on %s.", MODES[recipe.mode], counted(len(corpus), "sentence"))
    with progress_bar() as report:
        model = train_model(corpus, recipe, dev=dev, previous=previous, jobs=jobs, report=report)
    model.save(output)
    for chosen in model.about.get("tuned", []):
        own = "" if chosen["c2_domain"] is None else f" --c2-domain {chosen['c2_domain']:g}"
        where = f" for {chosen['domains'][0]}" if len(model.parts) > 1 else ""
        log.info("Tuning chose --c2 %g%s%s.", chosen["c2"], own, where)
    log.info("%s", _how_it_ended(model))
    write_line(f"Saved {printable(str(output))} after {time.perf_counter() - started:.1f} s.")


def _how_it_ended(model: "Model") -> str:
    outcomes = [part.labeller.outcome for part in model.parts]
    loss = f"The final loss is {sum(outcome.loss for outcome in outcomes):,.2f}."
    longest = counted(max(outcome.iterations for outcome in outcomes), model.training_step)
    if len(outcomes) == 1:
        return f"Stopped after {longest}: {outcomes[0].reason}. {loss}"
    reasons = Counter(outcome.reason for outcome in outcomes).most_common()
    listed = "; ".join(f"{reason} in {counted(count, 'domain')}" for reason, count in reasons)
    return f"Stopped after at most {longest}: {listed}. {loss}"
