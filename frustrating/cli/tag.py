"""frustrating tag"""

import os
import select
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from frustrating.cli.flags import Domain, Flags, Jobs, ModelPath, Running, flag, open_model
from frustrating.cli.terminal import json_line, out, write_line
from frustrating.errors import SettingError
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.text import printable

if TYPE_CHECKING:
    from rich.text import Text

    from frustrating.model.stream import Extras, Tagged

_COLOURS = ("cyan", "green", "magenta", "yellow", "blue", "red")


def tag(
    model_path: ModelPath,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="INPUT", help="A sentence a line, or data. By default, stdin."),
    ] = None,
    *,
    text: Annotated[str | None, flag("--text", "TEXT", "Tag this.")] = None,
    domain: Domain = None,
    routing: Annotated[DomainOptions, Flags(only="unknown_domain")],
    confidence: Annotated[bool, flag("--confidence", None, "Add each span's probability.")] = False,
    n_best: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Add the N likeliest tag sequences.")
    ] = None,
    marginals: Annotated[
        bool, flag("--marginals", None, "Add each token's tags' probabilities.")
    ] = False,
    json: Annotated[bool, flag("--json", None, "Print JSON Lines on a terminal too.")] = False,
    conll: Annotated[
        bool, flag("--conll", None, "Print columns: the word, any tag that it came with, and ours.")
    ] = False,
    jobs: Jobs = None,
    running: Running,
    reading: Annotated[ReadOptions, Flags(without="scheme tokenizer tag_field")],
) -> None:
    """Find the slots in sentences. Shown in colour, or written as JSON Lines."""
    from frustrating.corpus.readers.record import Record
    from frustrating.corpus.reading import read_records
    from frustrating.model.stream import Extras, tag_records
    from frustrating.reports.conll import conll_sentence

    if text is not None and source is not None:
        raise SettingError("Give either INPUT or --text, not both.")
    if conll and (json or confidence or marginals or n_best):
        raise SettingError("--conll prints only tags. For anything more, use the JSON.")
    unknown = routing.given().get("unknown_domain", "error")
    model = open_model(model_path, running)
    source = source or Path("-")
    if text is None:
        records = read_records(source, reading)
    else:
        records = iter([Record("--text", 0, text=text)])
    piped = text is None and source == Path("-")
    extras = Extras(confidence, marginals, n_best)
    in_colour = sys.stdout.isatty() and not (json or marginals)
    for batch in tag_records(
        model, records, domain, _stdin_has_more if piped else lambda: True, jobs, unknown
    ):
        if conll:
            lines = (conll_sentence(*tagged.columns()) for tagged in batch)
            write_line("".join(lines), end="")
        elif in_colour:
            console = out()
            for tagged in batch:
                console.print(_coloured(tagged, extras), soft_wrap=True)
        elif batch:
            write_line("\n".join([json_line(tagged.to_dict(extras)) for tagged in batch]))


def _stdin_has_more() -> bool:
    """If not, someone may be waiting for the answers so far."""
    return os.name == "posix" and bool(select.select([sys.stdin], [], [], 0)[0])


def _coloured(tagged: Tagged, extras: Extras) -> Text:
    from rich.text import Text

    line, done, text = Text(), 0, tagged.text
    if guess := tagged.guess:
        line.append(f"{printable(guess.domain)} {guess.confidence:.2f}  ", "dim")
    for span in tagged.spans(extras.confidence):
        colour = _COLOURS[zlib.crc32(printable(span.label).encode()) % len(_COLOURS)]
        chance = "" if span.confidence is None else f" {span.confidence:.2f}"
        line.append(printable(text[done : span.start]))
        line.append(f"[{printable(span.text)}]", f"bold {colour}")
        line.append(f"({printable(span.label)}{chance})", colour)
        done = span.end
    line.append(printable(text[done:]))
    for tags, probability in tagged.analysis.n_best(extras.n_best) if extras.n_best else []:
        line.append(f"\n  {probability:.4f}  {printable(' '.join(tags))}", "dim")
    return line
