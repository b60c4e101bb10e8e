"""frustrating fit"""

import logging
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from frustrating.adaptation import MODES
from frustrating.backends import backend_of
from frustrating.cli.flags import Data, Jobs, Scheduler, data_or_sample, flag, name_of
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.text import counted, printable

if TYPE_CHECKING:
    from frustrating.model.model import Model

log = logging.getLogger(__name__)

_UNLABELLED = "The teacher's text, as tag reads it. By default, variations of the train part."


def fit(
    data: Data = None,
    *,
    output: Annotated[
        Path | None, flag("--output -o", "MODEL", "By default, DATA-MODE.model.")
    ] = None,
    jobs: Jobs = None,
    options: TaggerOptions,
    warm_start: Annotated[
        Path | None, flag("--warm-start", "MODEL", "Start from this model's weights.", "CRFs")
    ] = None,
    teacher: Annotated[
        Path | None,
        flag("--teacher", "MODEL", "Also learn from what it says of more text.", "Encoders"),
    ] = None,
    unlabelled: Annotated[
        Path | None, flag("--unlabelled", "TEXT", _UNLABELLED, "Encoders")
    ] = None,
    scheduler: Scheduler = None,
    reading: ReadOptions,
) -> None:
    """Train a tagger on the train part of DATA, and save it."""
    started = time.perf_counter()
    from frustrating.corpus.reading import data_files, read_parts, read_records
    from frustrating.files import check_output
    from frustrating.model.model import Model
    from frustrating.training.examples import Job
    from frustrating.training.recipe import Recipe
    from frustrating.training.tagger import train_model

    recipe = Recipe.of(options, reading.encoding)
    recipe.check_job(scheduler, warm_start)
    mode = recipe.options.mode
    output = output or Path(f"{name_of(data)}-{mode}.model")
    data = data_or_sample(data)
    inputs = [*data_files(data), *recipe.files(), *filter(None, [warm_start, teacher])]
    check_output(output, [*inputs, *(data_files(unlabelled) if unlabelled else [])])
    job = Job(jobs=jobs, scheduler=scheduler, teacher=Model.load(teacher) if teacher else None)
    if unlabelled:
        job = job._replace(
            unlabelled=read_records(unlabelled, ReadOptions(encoding=reading.encoding))
        )
    previous = Model.load(warm_start) if warm_start else None
    parts = read_parts(data, reading, ["train", "dev"] if recipe.uses_dev else ["train"])
    dev = parts.pop("dev", None)
    [corpus] = (parts or read_parts(data, reading, ["train"])).values()
    log.info("Training %s on %s.", MODES[mode].title, counted(len(corpus), "sentence"))
    with progress_bar() as report:
        model = train_model(corpus, recipe, job._replace(dev=dev, previous=previous, report=report))
    model.save(output)
    for chosen in model.about.get("tuned", []):
        own = "" if chosen["c2_domain"] is None else f" --c2-domain {chosen['c2_domain']:g}"
        where = f" for {chosen['domains'][0]}" if len(model.submodels) > 1 else ""
        log.info("Tuning chose --c2 %g%s%s.", chosen["c2"], own, where)
    log.info("%s", _how_it_ended(model))
    write_line(f"Saved {printable(str(output))} after {time.perf_counter() - started:.1f} s.")


def _how_it_ended(model: "Model") -> str:
    outcomes = [submodel.outcome for submodel in model.submodels]
    loss = f"The final loss is {sum(outcome.loss for outcome in outcomes):,.2f}."
    longest = counted(
        max(outcome.iterations for outcome in outcomes), backend_of(model.about["mode"]).step
    )
    if len(outcomes) == 1:
        return f"Stopped after {longest}: {outcomes[0].reason}. {loss}"
    reasons = Counter(outcome.reason for outcome in outcomes).most_common()
    listed = "; ".join(f"{reason} in {counted(count, 'domain')}" for reason, count in reasons)
    return f"Stopped after at most {longest}: {listed}. {loss}"
