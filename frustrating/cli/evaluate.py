"""frustrating evaluate"""

from dataclasses import replace
from pathlib import Path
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

_OUTPUT = "Also save as .md, .tex, .csv, .json or .conll, or its mistakes as .html. Repeatable."


def evaluate(
    model_path: ModelPath,
    data: LabelledData,
    *,
    json: Json = False,
    output: Annotated[list[Path] | None, flag("--output -o", "FILE", _OUTPUT)] = None,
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
    from frustrating.corpus.reading import data_files, read_parts
    from frustrating.corpus.split import PARTS, UNSPLIT
    from frustrating.evaluation.evaluate import predict, score
    from frustrating.reports.evaluation import Evaluation

    check_choice("part", part, PARTS)
    routing.given()  # checks the values before any file is read
    inputs = [model_path, *data_files(data)]
    Evaluation.check_outputs(output or [], inputs)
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
        found = predict(model, corpus, jobs, routing, with_confidence=json or bool(output))
    named_part = None if part == UNSPLIT else part
    result = Evaluation(
        model_path.name, corpus, score(corpus, found), named_part, is_training_set, inputs
    )
    for path in output or []:
        result.save(path)
    if json:
        return write_json(result.to_dict())
    for number, table in enumerate(result.tables()):
        print_table(table, spaced=number > 0)
