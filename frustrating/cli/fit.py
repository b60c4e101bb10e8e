"""frustrating fit"""

import logging
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from frustrating.adaptation import MODES, check_mode
from frustrating.backends import backend_of
from frustrating.cli.flags import (
    Data,
    Domain,
    Jobs,
    Scheduler,
    data_or_sample,
    flag,
    name_of,
    open_model,
)
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.errors import SettingError, listing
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
    domain: Domain = None,
    jobs: Jobs = None,
    options: TaggerOptions,
    adapt: Annotated[
        Path | None,
        flag(
            "--adapt", "MODEL", "Add DATA's domains to this model, with none of its data.", "CRFs"
        ),
    ] = None,
    warm_start: Annotated[
        Path | None, flag("--warm-start", "MODEL", "Start from this model's weights.", "CRFs")
    ] = None,
    teacher: Annotated[
        Path | None,
        flag("--teacher", "MODEL", "Also learn from what it says of more text.", "Encoders"),
    ] = None,
    teacher_encoder: Annotated[
        str | None,
        flag("--teacher-encoder", "FOLDER", "To load the teacher's encoder from.", "Encoders"),
    ] = None,
    unlabelled: Annotated[
        Path | None, flag("--unlabelled", "TEXT", _UNLABELLED, "Encoders")
    ] = None,
    scheduler: Scheduler = None,
    reading: ReadOptions,
) -> None:
    """Train a tagger on the train part of DATA, and save it."""
    started = time.perf_counter()
    from frustrating.corpus.normalize import compose
    from frustrating.corpus.reading import data_files, read_parts, read_unlabelled
    from frustrating.files import check_output
    from frustrating.model.model import Model
    from frustrating.training.adapting import adapt_model
    from frustrating.training.examples import Job
    from frustrating.training.recipe import Recipe
    from frustrating.training.tagger import train_model

    if adapt:
        _check_adapting(options, warm_start, teacher, unlabelled)
    source = open_model(adapt, options) if adapt else None
    teaching, options = _open_teacher(teacher, teacher_encoder, options)
    recipe = Recipe.of(TaggerOptions(tune=options.tune) if adapt else options, reading.encoding)
    recipe.check_job(scheduler, warm_start)
    output = output or Path(f"{name_of(data)}-{'adapted' if adapt else recipe.options.mode}.model")
    data = data_or_sample(data)
    inputs = [*data_files(data), *recipe.files(), *filter(None, [warm_start, teacher, adapt])]
    check_output(output, [*inputs, *(data_files(unlabelled) if unlabelled else [])])
    job = Job(
        previous=Model.load(warm_start) if warm_start else None,
        jobs=jobs,
        scheduler=scheduler,
        teacher=teaching,
    )
    if unlabelled:
        as_text = ReadOptions(encoding=reading.encoding)
        job = job._replace(unlabelled=read_unlabelled(unlabelled, as_text))
    if source and not source.scheme.has_spans:
        reading.scheme = reading.scheme or source.scheme.name
    parts = read_parts(data, reading, ["train", "dev"] if recipe.uses_dev else ["train"])
    dev = parts.pop("dev", None)
    [corpus] = (parts or read_parts(data, reading, ["train"])).values()
    if domain is not None:
        corpus = replace(corpus, domains=[compose(domain)] * len(corpus))
        dev = dev and replace(dev, domains=[compose(domain)] * len(dev))
    title = f"from {adapt}" if adapt else MODES[recipe.options.mode].title
    log.info("Training %s on %s.", title, counted(len(corpus), "sentence"))
    with progress_bar() as report:
        job = job._replace(dev=dev, report=report)
        if source:
            model = adapt_model(source, corpus, options, job)
        else:
            model = train_model(corpus, recipe, job)
    model.save(output)
    _report(model, source, corpus.columns)
    write_line(f"Saved {printable(str(output))} after {time.perf_counter() - started:.1f} s.")


def _open_teacher(
    path: Path | None, encoder: str | None, options: TaggerOptions
) -> tuple[Model | None, TaggerOptions]:
    """And the student's options, less those that were only for the teacher's encoder."""
    if path is None:
        if encoder is not None:
            raise SettingError("--teacher-encoder needs a --teacher.")
        return None, options
    teacher = open_model(path, TaggerOptions(encoder=encoder))
    if "encoder" not in teacher.given:
        return teacher, options
    teacher.run_with(replace(options, encoder=encoder))
    idle = options.idle_without_encoder([check_mode(options.mode)])
    return teacher, replace(options, **dict.fromkeys(idle))  # type: ignore[arg-type]


def _check_adapting(options: TaggerOptions, *others: object) -> None:
    from frustrating.training.adapting import OWN_OPTIONS

    if any(others) or options.given().keys() - set(OWN_OPTIONS):
        flags = ", ".join(map(options.flag, OWN_OPTIONS))
        raise SettingError(f"--adapt keeps the model's settings, and takes only {flags}.")


def _report(model: Model, source: Model | None, columns: Iterable[str]) -> None:
    """Say how training went. `source` is the model that was adapted, if any."""
    n_tuned_before = len(source.about.get("tuned", [])) if source else 0
    for chosen in model.about.get("tuned", [])[n_tuned_before:]:
        own = "" if chosen["c2_domain"] is None else f" --c2-domain {chosen['c2_domain']:g}"
        where = f" for {chosen['domains'][0]}" if len(model.submodels) > 1 else ""
        log.info("Tuning chose --c2 %g%s%s.", chosen["c2"], own, where)
    log.info("%s", _how_it_ended(model, len(source.submodels) if source else 0))
    read = {name for submodel in model.submodels for name in submodel.extractor.columns}
    if unread := [name for name in columns if name not in read]:
        log.info(
            "No template uses the column %s. To try it, add %s[-1..1] to a --features file.",
            listing(unread),
            unread[0] if unread[0].isidentifier() else f"column({unread[0]})",
        )
    if source and model.guesser:
        log.info("Guesses are still among the old domains, so name a new one to tag in it.")


def _how_it_ended(model: Model, n_old: int) -> str:
    outcomes = [submodel.outcome for submodel in model.submodels[n_old:]]
    loss = f"The final loss is {sum(outcome.loss for outcome in outcomes):,.2f}."
    longest = counted(
        max(outcome.iterations for outcome in outcomes), backend_of(model.about["mode"]).step
    )
    if len(outcomes) == 1:
        return f"Stopped after {longest}: {outcomes[0].reason}. {loss}"
    reasons = Counter(outcome.reason for outcome in outcomes).most_common()
    listed = "; ".join(f"{reason} in {counted(count, 'domain')}" for reason, count in reasons)
    return f"Stopped after at most {longest}: {listed}. {loss}"
