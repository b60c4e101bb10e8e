"""frustrating evaluate"""

from dataclasses import replace
from typing import Annotated

from frustrating.cli.flags import (
    Domain,
    Jobs,
    Json,
    LabelledData,
    ModelPath,
    Running,
    flag,
    open_model,
)
from frustrating.cli.terminal import print_table, progress_bar, write_json
from frustrating.errors import check_choice
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.text import counted


def evaluate(
    model_path: ModelPath,
    data: LabelledData,
    *,
    json: Json = False,
    part: Annotated[
        str, flag("--part", "train|dev|test", "If DATA has parts. By default, test.")
    ] = "test",
    domain: Domain = None,
    routing: DomainOptions,
    jobs: Jobs = None,
    running: Running,
    reading: ReadOptions,
) -> None:
    """Score a model on the test part of DATA, by domain and by slot."""
    from frustrating.corpus.reading import read_parts
    from frustrating.corpus.split import PARTS, UNSPLIT
    from frustrating.evaluation.evaluate import evaluate
    from frustrating.reports.score_tables import score_tables

    check_choice("part", part, PARTS)
    routing.given()  # checks the values before any file is read
    model = open_model(model_path, running)
    if reading.scheme is None and not model.scheme.has_spans:
        reading.scheme = model.scheme.name
    reading.tokenizer = reading.tokenizer or model.about["tokenizer"]
    [(part, corpus)] = read_parts(data, reading, [part]).items()
    trained_on = model.about["data"]
    is_training_set = (
        len(corpus) == trained_on["sentences"] and corpus.fingerprint() == trained_on["hash"]
    )
    if domain is not None:
        corpus = replace(corpus, domains=[domain] * len(corpus))
        routing.unknown_domain = routing.unknown_domain or "error"  # it may well be a typo
    with progress_bar() as report, model.working(jobs, report):
        scores = evaluate(model, corpus, jobs, routing)
    if json:
        write_json(scores.to_dict() | {"sentences": len(corpus), "training_set": is_training_set})
        return
    by_slot, by_domain = score_tables(scores)
    where = "" if part == UNSPLIT else f" of the {part} part"
    by_domain.notes.insert(0, f"In per cent, on {counted(len(corpus), 'sentence')}{where}.")
    if is_training_set:
        by_domain.notes.append(
            "These are training-set scores: the model learned from this very data."
        )
    print_table(by_slot)
    print_table(by_domain, spaced=True)
