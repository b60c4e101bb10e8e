"""The table of readers, and telling a file's format from its name and first lines."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, tee
from pathlib import Path

from frustrating.corpus.readers.conll import DOCUMENT_START, read_conll, split_on_spaces
from frustrating.corpus.readers.fields import roles_of
from frustrating.corpus.readers.json_values import read_json
from frustrating.corpus.readers.markup import has_markup
from frustrating.corpus.readers.record import Record, Source, peek
from frustrating.corpus.readers.seq import read_seq
from frustrating.corpus.readers.table import HEADER_SEARCH_LINES, find_header, read_table
from frustrating.corpus.readers.text import read_inline, read_rasa, read_text
from frustrating.corpus.schemes import looks_like_tag

Reader = Callable[[Source], Iterator[Record]]

READERS: dict[str, Reader] = {
    "jsonl": read_json,
    "json": read_json,
    "conll": read_conll,
    "seq": read_seq,
    "csv": read_table,
    "tsv": read_table,
    "inline": read_inline,
    "rasa": read_rasa,
    "text": read_text,
}
_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2", ".bmes"), "conll"),
    **{".json": "json", ".csv": "csv", ".tsv": "tsv", ".yml": "rasa", ".yaml": "rasa"},
}
_JSON_START = re.compile(r'\s*(?:\{\s*(?:"|\}|$)|\[\s*(?:\{|\[\s*(?:"|$)|\]$|$|"[^"]*"\s*[],]))')
_RASA_START = re.compile(r"##\s*intent\s*:")


def plain_path(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_by_name(path: Path) -> str | None:
    plain = plain_path(path)
    return "seq" if plain.name == "seq.in" else _BY_SUFFIX.get(plain.suffix.lower())


def choose_format(source: Source) -> str:
    named = format_by_name(source.path)
    if named not in (None, "tsv", "conll"):
        return named or ""
    size = source.sample_size()
    head, source.lines = peek(source.lines, size)
    if not any(line.strip() for _, line in head):
        head = _up_to_content(source)
    lines = [line for _, line in head]
    filled = [line for line in lines if line.strip()]
    if not filled:
        return named or "text"
    if named is None and _JSON_START.match(filled[0]):
        return "jsonl"
    if _has_header(lines if source.labelled or named else filled[:1], named):
        return "csv"
    if named is None and any(map(_RASA_START.match, filled)):
        return "rasa"
    if named == "conll" or _has_columns(source, named):
        return "conll"
    if named and any("\t" in line.strip() for line in filled):
        return "tsv"
    # To be tagged, a text with a rare Markdown link is still plain text.
    marked = sum(has_markup(line, source.labelled) for line in filled)
    if marked > (0 if source.labelled else len(filled) / 5):
        return "inline"
    return "text"


def _up_to_content(source: Source) -> list[tuple[int, str]]:
    head = []
    for number, line in source.lines:
        head.append((number, line))
        if line.strip():
            break
    source.lines = chain(head, source.lines)
    return head


def _has_header(lines: list[str], named: str | None) -> bool:
    """A row with "word" or "text" in it could be data, so this asks for a second known name."""
    header = find_header(lines[:HEADER_SEARCH_LINES])
    if header is None or any(map(looks_like_tag, header.names)):
        return False
    roles = roles_of(tuple(header.names))
    if roles.tags or roles.domain or roles.intent or roles.part:
        return True
    return header.lines_above == 0 and (named == "tsv" or bool(roles.pos))


def _has_columns(source: Source, named: str | None) -> bool:
    """Whether the lines are rows of tokens. This reads no further than it must to say no."""
    source.lines, lines = tee(source.lines)
    widths: list[int] = []
    tagged = tabbed = spaced = blank = certain = 0
    for number, line in lines:
        if DOCUMENT_START in line:
            return True
        if not line.strip():
            blank += bool(widths)
        elif not line.startswith("#" if source.labelled or named else "# "):
            cells = split_on_spaces(line)
            tags = [cell for cell in (cells[0], *cells[-2:]) if looks_like_tag(cell)]
            in_tabs = 1 < len(cells) == len(line.strip().split("\t"))
            could_be_row = source.labelled or named or in_tabs or (tags and 1 < len(cells) <= 5)
            if (not could_be_row and len(widths) < 5) or (not tags and has_markup(line, True)):
                return False
            widths.append(len(cells))
            tagged += bool(tags) and len(cells) > 1
            tabbed += in_tabs
            spaced += "\t" in line and " " in line.partition("\t")[0].strip()
            certain += any(tag[0] in "BI" for tag in tags) or bool(tags and in_tabs)
        # On a pipe, one whole sentence is enough to go on.
        if number > 200 or (blank and certain and source.sample_size() == 1):
            break
    if not widths:
        return False
    width = max(set(widths), key=widths.count)
    regular = widths.count(width) >= 0.8 * len(widths)
    if tagged >= 0.8 * len(widths) and (certain or (regular and len(widths) > 2)):
        return True
    if named:
        if 2 * spaced > len(widths):  # a sentence in each row
            return False
        return regular and (width > 1 or not source.labelled) and tabbed in (0, len(widths))
    if source.labelled:
        return regular and width > 1 and bool(blank or tabbed or tagged)
    return tabbed == len(widths) and bool(blank or certain)
