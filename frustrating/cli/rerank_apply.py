"""frustrating rerank apply"""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli import rerank_options as own
from frustrating.cli.rerank_options import Encoding
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.errors import SettingError, check_choice
from frustrating.text import counted, printable

log = logging.getLogger(__name__)


def apply(
    model_path: Annotated[Path, typer.Argument(metavar="MODEL")],
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help="N-best lists. By default, or with -, stdin.", show_default=False
        ),
    ] = Path("-"),
    to: Annotated[
        str | None,
        typer.Option(
            metavar="jsonl|trn|kaldi|text", help="What to write. By default jsonl, or trn to X.trn."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, stdout.")
    ] = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="The domain of all the lists.")
    ] = None,
    format: own.Format = None,
    encoding: Encoding = None,
    domain_field: own.DomainField = None,
    references: own.References = None,
    acoustic_costs: own.AcousticCosts = None,
    lm_costs: own.LMCosts = None,
    acoustic_scale: own.AcousticScale = None,
    conllu: own.CoNLLU = None,
) -> None:
    """Choose the best hypothesis of each list. With references, also report the WER."""
    arguments = locals()
    from frustrating.files import check_output, write_atomically
    from frustrating.reports.table import percent
    from frustrating.rerank.model import Model
    from frustrating.rerank.readers.home import lists_of
    from frustrating.rerank.readers.reading import read_to_rerank
    from frustrating.rerank.wer import count_errors
    from frustrating.rerank.writing import WRITERS

    if format == "trn":
        raise SettingError("--format is the input's. To write trn, give --to trn.")
    output = None if output == Path("-") else output
    to = to or ("trn" if output and output.suffix.lower() == ".trn" else "jsonl")
    check_choice("output format", to, WRITERS)
    options = own.list_options(arguments)
    if output:
        check_output(output, [model_path, *options.files(source)])
    model = Model.load(model_path)
    lists = lists_of(read_to_rerank(source, options, model.about["acoustic_scale"]), domains=domain)
    if references:
        lists.check_references()
    with progress_bar() as report:
        chosen = model.choose(lists, report)
    lines = list(map(WRITERS[to], lists.ids, model.texts(lists, chosen)))
    if output:
        write_atomically(output, (f"{line}\n".encode() for line in lines))
    else:
        write_line("\n".join(map(printable, lines) if sys.stdout.isatty() else lines))
    if lists.referenced.all():
        errors = count_errors(lists, model.annotator.marked)
        choices = (lists.first_best(), chosen, errors.oracles(lists))
        rates = (percent(errors.rate(each)) for each in choices)
        log.info("On %s, WER goes from %s to %s (oracle %s).", counted(len(lists), "list"), *rates)
