"""The table of readers, and telling a file's format from its name and first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from frustrating.corpus.readers.conll import DOCUMENT_START, read_conll, split_on_spaces
from frustrating.corpus.readers.fields import has_several_tags, mostly
from frustrating.corpus.readers.frames import read_arrow, read_parquet, read_xlsx
from frustrating.corpus.readers.markup import has_markup
from frustrating.corpus.readers.objects import read_json
from frustrating.corpus.readers.rasa_snips import RASA_HEADING, read_rasa_markdown, read_yaml
from frustrating.corpus.readers.record import InputFile, Record, peek
from frustrating.corpus.readers.table import find_table, read_table
from frustrating.corpus.readers.text import (
    read_inline,
    read_nltk,
    read_seq,
    read_text,
    tag_separator,
)
from frustrating.corpus.schemes import looks_like_tag

_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2", ".bmes"), "conll"),
    **dict.fromkeys((".yml", ".yaml"), "rasa"),
    **{f".{name}": name for name in ("json", "csv", "tsv", "xlsx", "parquet", "arrow")},
}
_WITHOUT_FIELDS = ("seq", "inline", "rasa", "snips", "text")
_JSON_START = re.compile(
    r"""\s*(?: \{\s*(?: "(?:[^"\\]|\\.)*+"\s*: | $ )
             | \[\s*(?: \{\s*(?:"|$) | \[\s*(?:"|$) | $ | "[^"]*"\s*(?:,|\]\s*$) ) )""",
    re.VERBOSE,
)


def _read_rasa_or_snips(source: InputFile) -> Iterator[Record]:
    return read_rasa_markdown(source) if _is_markdown(source) else read_yaml(source)


READERS: dict[str, Callable[[InputFile], Iterator[Record]]] = {
    "jsonl": read_json,
    "json": read_json,
    "conll": read_conll,
    "nltk": read_nltk,
    "seq": read_seq,
    "csv": read_table,
    "tsv": read_table,
    "xlsx": read_xlsx,
    "parquet": read_parquet,
    "arrow": read_arrow,
    "inline": read_inline,
    "rasa": _read_rasa_or_snips,
    "snips": _read_rasa_or_snips,
    "text": read_text,
}


def read_source(source: InputFile) -> Iterator[Record]:
    format = source.options.format or _choose_format(source)
    source.reading.formats[source.name] = format
    if format in _WITHOUT_FIELDS and (named := source.options.named_fields):
        raise source.error(
            1,
            f"This is read as {format}, which has no fields for {' or '.join(named)} to name. "
            "If it is something else, say what with --format.",
        )
    return READERS[format](source)


def plain_path(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_by_name(path: Path) -> str | None:
    plain = plain_path(path)
    return "seq" if plain.name == "seq.in" else _BY_SUFFIX.get(plain.suffix.lower())


def _choose_format(source: InputFile) -> str:
    named = format_by_name(source.path)
    if named and named not in ("tsv", "conll"):
        return named
    lines = [line for _, line in source.head()]
    if not lines:
        return named or "text"
    if named is None and _JSON_START.match(lines[0]):
        return "jsonl"
    is_markdown = plain_path(source.path).suffix.lower() == ".md"
    if named is None and (source.labelled or is_markdown) and _is_markdown(source):
        return "rasa"
    if named is None and not source.labelled and not source.options.named_fields:
        if len(lines) > 3 and mostly((_ends_in_tag(line) for line in lines), 0.8):
            source.warn_once(1, "Each line is tagged as text. For columns, pass --format conll.")
        return "text"
    return _by_content(source, named, lines)


def _is_markdown(source: InputFile) -> bool:
    is_yaml = format_by_name(source.path) == "rasa"
    return not is_yaml and any(RASA_HEADING.match(line) for _, line in source.head())


def _ends_in_tag(line: str) -> bool:
    cells = split_on_spaces(line)
    return len(cells) > 1 and looks_like_tag(cells[-1])


def _by_content(source: InputFile, named: str | None, lines: list[str]) -> str:
    """The format that the lines give evidence of. With none, a table or plain text, whose readers
    refuse what they can't read. `named` is the format by the file's name."""
    if lines[0].startswith("#FORMAT=WebAnno"):
        return "conll"  # whose reader refuses it by name
    table = find_table(source)
    header, delimiter = table if table else (None, ",")
    tabular = "tsv" if delimiter == "\t" else "csv"
    # "word" or "text" may be a token, so a header needs two known names, or to top a .tsv file.
    if header and (
        header.evidence > 1 or (header.evidence and named == "tsv" and header.n_rows == 1)
    ):
        return tabular
    if source.options.text_field is not None:
        return tabular
    rows = [line for line in lines if line[0] != "#" and DOCUMENT_START not in line] or lines
    if tag_separator(rows) and not any(map(has_markup, rows)):
        return "nltk"
    if mostly(map(_holds_a_sentence, rows)) and (named != "conll" or source.options.named_fields):
        return tabular
    if named == "conll" or any(line.startswith(DOCUMENT_START) for line in lines):
        return "conll"
    if _has_columns(source, rows, named):
        return "conll"
    if named and any("\t" in line.strip() for line in rows):
        return tabular
    if source.labelled and any(map(has_markup, lines)):
        return "inline"
    return tabular if source.options.named_fields else "text"


def _holds_a_sentence(line: str) -> bool:
    """Whether a cell between tabs has several words, and none has just one tag."""
    cells = [cell.strip() for cell in line.strip().split("\t")]
    has_one_tag = any(looks_like_tag(cell) and not has_several_tags(cell) for cell in cells)
    return len(cells) > 1 and any(" " in cell for cell in cells) and not has_one_tag


def _has_columns(source: InputFile, rows: list[str], named: str | None) -> bool:
    """Whether the lines are rows of tokens: they have tags, or one width and sentence breaks."""
    split = list(map(split_on_spaces, rows))
    tagged = [len(row) > 1 and any(map(looks_like_tag, row)) for row in split]
    if any(has_markup(line) and not tags for line, tags in zip(rows, tagged, strict=True)):
        return False
    if mostly(tagged, 0.8):
        return True
    width = Counter(map(len, split)).most_common(1)[0][0]
    if not mostly((len(row) == width for row in split), 0.8):
        return False
    if named:
        return width == 1 or source.labelled or all("\t" in line for line in rows)
    first, source.lines = peek(source.lines, source.sample_size())
    has_breaks = any(not line.strip() for _, line in first)
    return width > 1 and (has_breaks or any(tagged) or any("\t" in line for line in rows))
