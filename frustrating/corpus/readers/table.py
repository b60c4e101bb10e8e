"""CSV and TSV with a header: a row a token, or a row a sentence."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from frustrating.corpus.readers.conll import comes_in_runs
from frustrating.corpus.readers.fields import Roles, new_record, plain_name, record_of, roles_of
from frustrating.corpus.readers.record import Record, Source, peek
from frustrating.errors import listing
from frustrating.limits import MAX_LINE_BYTES

HEADER_SEARCH_LINES = 20

_LONGEST_HEADER = 10_000
_SENTENCE_ID = re.compile(r"(sent|sentence|utt|utterance|query)_?(id|idx|index|no|nr|num|number)?")
_DOCUMENT_ID = re.compile(r"(doc|document|file|dialog|dialogue)(_?id)?")
_IDS_REMEMBERED = 10_000
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:(?:{_QUOTED})[\s,]*+)*+\]")

Row = tuple[int, dict[str, str]]  # a blank row has no cells


class Header(NamedTuple):
    lines_above: int
    delimiter: str
    names: list[str]


def find_header(lines: list[str]) -> Header | None:
    """The row that names a column of words, and the most others. Rows above it are a title."""
    csv.field_size_limit(MAX_LINE_BYTES)
    best, most = None, 0
    for index, line in enumerate(lines[:HEADER_SEARCH_LINES]):
        for delimiter in ",;\t|" if len(line) < _LONGEST_HEADER else "":
            names = [name.strip() for name in _parse(line, delimiter) or ()]
            roles = roles_of(tuple(names))
            # A title may be the one word "Data", but the header has more known names than that.
            known = sum(map(bool, roles[:-1])) + (sum(map(bool, names)) > 1)
            if (roles.tokens or roles.text) and known > most:
                best, most = Header(index, delimiter, names), known
    return best


def read_table(source: Source) -> Iterator[Record]:
    head, source.lines = peek(source.lines, min(source.sample_size(), HEADER_SEARCH_LINES))
    header = find_header([line for _, line in head])
    if header is None:
        if any(line.strip() for _, line in head):
            raise source.error(
                1,
                "No header row names a column of words. Name the columns 'sentence_id', 'token' "
                "and 'tag' for a row a token, or 'text' for a row a sentence.",
            )
        return
    names = [name or f"column{index}" for index, name in enumerate(header.names, 1)]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise source.error(header.lines_above + 1, f"Two columns are named {listing(repeated)}.")
    roles = roles_of(tuple(names), source.domain_field)
    source.lines = islice(source.lines, header.lines_above + 1, None)
    sample, rows = peek(_rows(source, header, names, roles), source.sample_size())
    filled = [cells for _, cells in sample if cells]
    if _has_row_per_token(filled, roles):
        yield from _join_tokens(source, rows, roles, _sentence_id(names, roles, filled))
        return
    named = [name for name, given in zip(names, header.names, strict=True) if given]
    for number, cells in rows:
        if cells:
            kept = {name: cell for name, cell in cells.items() if cell or name in named}
            lists = _lists(kept, roles)
            record = record_of(source, number, kept | lists)
            record.fields = kept
            if source.labelled and not (record.tokens or (record.text or "").strip()):
                raise record.error("The row has no text.")
            yield record


def _parse(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(
            csv.reader([line.rstrip(" ")], delimiter=delimiter, strict=True, skipinitialspace=True),
            [],
        )
    except csv.Error:
        return None


def _rows(source: Source, header: Header, names: list[str], roles: Roles) -> Iterator[Row]:
    delimiter, width = header.delimiter, len(names)
    for number, line in source.lines:
        cells = line.split(delimiter)
        if '"' in line:
            parsed = _parse(line, delimiter)
            # Scripts write `"` bare, where a spreadsheet would quote it.
            bare = len(cells) == width and ('"' in cells or '""' in cells) and roles.tokens
            if parsed is not None and not (bare and _loses_token(parsed, names, roles)):
                cells = parsed
            elif not bare and _parse(line + '"', delimiter) and not _is_token_name(roles):
                cells = _cells_over_lines(source, number, line, delimiter)
        cells = [cell.strip(" \t") for cell in cells]
        if any(cells[width:]):
            raise source.error(
                number,
                f"The row has {len(cells)} cells and the header has {width}. "
                f"Put a cell that holds {delimiter!r} in double quotes.",
            )
        cells = cells[:width] + [""] * (width - len(cells))
        if width == 1 or cells != header.names:  # joining files repeats the header
            yield number, dict(zip(names, cells, strict=True)) if any(cells) else {}


def _loses_token(cells: list[str], names: list[str], roles: Roles) -> bool:
    return len(cells) != len(names) or not cells[names.index(roles.tokens[0])]


def _is_token_name(roles: Roles) -> bool:
    return bool(roles.tokens) and plain_name(roles.tokens[0]) in ("token", "word", "form")


def _cells_over_lines(source: Source, number: int, line: str, delimiter: str) -> list[str]:
    lines = (text.rstrip(" ") + "\n" for _, text in chain([(number, line)], source.lines))
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        raise source.error(
            number, 'A cell opens with " and is never closed. Write """" for the mark itself.'
        ) from None


def _has_row_per_token(rows: list[dict[str, str]], roles: Roles) -> bool:
    if _is_token_name(roles):
        return True
    names = [(roles.tokens + roles.text)[0], *roles.tags[:1]]
    cells = [row[name] for row in rows for name in names]
    long = sum(" " in cell or (cell[:1] == "[" and len(cell) > 1) for cell in cells)
    return len(names) == 2 and len(rows) > 1 and 20 * long < len(rows)


def _sentence_id(names: list[str], roles: Roles, rows: list[dict[str, str]]) -> str | None:
    others = [name for name in names if name != (roles.tokens + roles.text)[0]]
    for name in others:
        if _SENTENCE_ID.fullmatch(plain_name(name)):
            return name
    for name in others:
        # An id that changes on every row numbers the tokens.
        if re.fullmatch(r"(.*_)?id", plain_name(name)) and any(
            row[name] in ("", before[name]) for before, row in pairwise(rows)
        ):
            return name
    first = names[0]
    unnamed = first in dict(roles.others) and first not in (*roles.pos, roles.intent)
    return first if unnamed and comes_in_runs([row[first] for row in rows]) else None


def _join_tokens(
    source: Source, rows: Iterator[Row], roles: Roles, sentence_id: str | None
) -> Iterator[Record]:
    """A sentence ends where its id, domain or part changes or, with no ids, at a blank row."""
    keys = [name for name in (sentence_id, roles.domain, roles.intent, roles.part) if name]
    keys += [name for name, plain in roles.others if _DOCUMENT_ID.fullmatch(plain)]
    seen: set[tuple[str, ...]] = set()
    word = (roles.tokens + roles.text)[0]
    tag = next(iter(roles.tags + roles.pos), None)
    taken = [*keys, tag if source.labelled else None]
    extra = {name: column for name, column in roles.others if name not in taken}
    record = None
    tokens: list[str] = []
    tags: list[str] = []
    for number, cells in rows:
        changed = record and cells and any(cells[k] not in ("", record.fields[k]) for k in keys)
        if record and (changed or not (cells or sentence_id)):
            yield record
            record = None
        if not cells:
            continue
        if record is None:
            record = new_record(source, number, {name: cells[name] for name in keys}, roles)
            key = tuple(record.fields.values())
            if key in seen:
                source.warn_once(number, "This sentence id came before. Are the rows in order?")
            elif sentence_id and len(seen) < _IDS_REMEMBERED:
                seen.add(key)
            record.tokens = tokens = []
            tags = []
            record.tags = tags if tag else None
            record.columns = {column: [] for column in extra.values()}
        for name in (word, tag if source.labelled else None):
            if name and not cells[name]:
                raise source.error(number, f"The {name!r} cell is empty.")
        tokens.append(cells[word])
        tags.append(cells[tag] if tag else "")
        for name, column in extra.items():
            record.columns[column].append(cells[name])
    if record:
        yield record


def _lists(cells: dict[str, str], roles: Roles) -> dict[str, Any]:
    """The cells that hold a list, as JSON, pandas or numpy writes one."""
    lists: dict[str, Any] = {}
    for name, cell in cells.items():
        if cell[:1] == "[" and cell[-1] == "]" and name not in roles.text:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                lists[name] = _list(cell)
    return lists


def _list(cell: str) -> Any:
    with suppress(ValueError):
        return json.loads(cell)
    with warnings.catch_warnings(action="ignore"):
        if _LIST_OF_STRINGS.fullmatch(cell):  # numpy leaves out the commas
            return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell)]
        return json.loads(json.dumps(ast.literal_eval(cell)))  # tuples become lists
