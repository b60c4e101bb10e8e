"""frustrating evaluate"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli import data_options as reading
from frustrating.cli.terminal import print_table, write_json
from frustrating.cli.training_options import Device, Jobs, Json
from frustrating.errors import check_choice
from frustrating.text import counted


def evaluate(
    model_path: Annotated[Path, typer.Argument(metavar="MODEL")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A file or a folder.")],
    json: Json = False,
    part: Annotated[
        str, typer.Option(metavar="train|dev|test", help="The part to score, if DATA has parts.")
    ] = "test",
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="The domain of all the sentences.")
    ] = None,
    device: Device = None,
    jobs: Jobs = None,
    format: reading.Format = None,
    encoding: reading.Encoding = None,
    domain_field: reading.DomainField = None,
    scheme: reading.SchemeName = None,
    tokenizer: reading.TokenizerName = None,
    text_field: reading.TextField = None,
    token_field: reading.TokenField = None,
    tag_field: reading.TagField = None,
) -> None:
    """Score a model on the test part of DATA, by domain and by slot."""
    from frustrating.arguments import arguments_for
    from frustrating.corpus.parts import PARTS, UNSPLIT
    from frustrating.corpus.reading import ReadOptions, read_parts
    from frustrating.evaluation.evaluate import evaluate
    from frustrating.evaluation.score_tables import score_tables
    from frustrating.model.model import Model

    check_choice("part", part, PARTS)
    model = Model.load(model_path)
    model.use_device(device)
    if scheme is None and not model.scheme.has_spans:
        scheme = model.scheme.name
    tokenizer = tokenizer or model.about["tokenizer"]
    options = ReadOptions(**arguments_for(ReadOptions, locals()))
    [(part, corpus)] = read_parts(data, options, [part]).items()
    trained_on = model.about["data"]
    is_training_set = (
        len(corpus) == trained_on["sentences"] and corpus.fingerprint() == trained_on["hash"]
    )
    if domain is not None:
        corpus = replace(corpus, domains=[domain] * len(corpus))
    scores = evaluate(model, corpus, jobs)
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
