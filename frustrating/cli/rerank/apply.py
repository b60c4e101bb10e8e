"""frustrating rerank apply"""

import json
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from frustrating.cli.flags import ModelPath, flag
from frustrating.cli.terminal import progress_bar, write_line
from frustrating.errors import DataError, SettingError, check_choice
from frustrating.options.reranker import ListOptions
from frustrating.text import counted, printable

log = logging.getLogger(__name__)

# For each output format, the line for an utterance's id and its chosen text.
WRITERS: dict[str, Callable[[str | int, str], str]] = {
    "jsonl": lambda name, text: json.dumps({"id": name, "text": text}, ensure_ascii=False),
    "trn": lambda name, text: f"{text} ({_checked_id(name, 'trn', '()')})".lstrip(),
    "kaldi": lambda name, text: f"{_checked_id(name, 'kaldi')} {text}".rstrip(),
    "text": lambda name, text: text,
}
_INPUT = typer.Argument(
    metavar="INPUT", help="N-best lists. By default, or with -, stdin.", show_default=False
)
_TO = "What to write. By default jsonl, or trn to X.trn."


def apply(
    model_path: ModelPath,
    source: Annotated[Path, _INPUT] = Path("-"),
    *,
    to: Annotated[str | None, flag("--to", "|".join(WRITERS), _TO)] = None,
    output: Annotated[Path | None, flag("--output -o", "FILE", "By default, stdout.")] = None,
    domain: Annotated[str | None, flag("--domain", "NAME", "The domain of all the lists.")] = None,
    reading: ListOptions,
) -> None:
    """Choose the best hypothesis of each list. With references, also report the WER."""
    from frustrating.files import check_output, write_atomically
    from frustrating.reports.table import percent
    from frustrating.rerank.model import RerankModel
    from frustrating.rerank.readers.json_lists import lists_of
    from frustrating.rerank.readers.reading import input_files, read_to_rerank
    from frustrating.rerank.wer import count_errors

    if reading.format == "trn":
        raise SettingError("--format is the input's. To write trn, give --to trn.")
    output = None if output == Path("-") else output
    to = to or ("trn" if output and output.suffix.lower() == ".trn" else "jsonl")
    check_choice("output format", to, WRITERS)
    if output:
        check_output(output, [model_path, *input_files(source, reading)])
    model = RerankModel.load(model_path)
    lists = lists_of(read_to_rerank(source, reading, model.about["acoustic_scale"]), domains=domain)
    if reading.references:
        lists.check_references()
    with progress_bar() as report:
        chosen = model.choose(lists, report)
    lines = list(map(WRITERS[to], lists.ids, model.texts(lists, chosen), strict=True))
    if output:
        write_atomically(output, (f"{line}\n".encode() for line in lines))
    else:
        write_line("\n".join(map(printable, lines) if sys.stdout.isatty() else lines))
    if lists.referenced.all():
        errors = count_errors(lists, model.annotator.marked)
        choices = (lists.first_best(), chosen, errors.oracles(lists))
        rates = (percent(errors.rate(each)) for each in choices)
        log.info("On %s, WER goes from %s to %s (oracle %s).", counted(len(lists), "list"), *rates)


def _checked_id(name: str | int, format: str, forbidden: str = "") -> str:
    if str(name).split() != [str(name)] or set(str(name)) & set(forbidden):
        raise DataError(f"The id {name!r:.80} can't be written as {format}. Use --to jsonl.")
    return str(name)
