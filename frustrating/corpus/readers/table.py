"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from frustrating.corpus.readers.fields import roles_of
from frustrating.corpus.readers.header import HEADER_SEARCH_ROWS, Header, find_header, named_rows
from frustrating.corpus.readers.record import InputFile, Record, peek
from frustrating.corpus.readers.rows import read_rows
from frustrating.corpus.readers.token_rows import names_one_token
from frustrating.errors import MAX_LINE_BYTES

_DELIMITERS = "\t,;|"
_LONGEST_HEADER = 10_000
_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *+"((?:[^"]|"")*+)" *+(?![^\t\n])')
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')


def find_table(source: InputFile) -> tuple[Header, str] | None:
    """The header and the delimiter."""
    csv.field_size_limit(MAX_LINE_BYTES)
    n_blank = head[0][0] - 1 if (head := source.head()) else 0
    n_lines = n_blank + min(source.sample_size(), HEADER_SEARCH_ROWS)
    first, source.lines = peek(source.lines, n_lines)
    lines = [line[:_LONGEST_HEADER] for _, line in first]
    found = []
    for delimiter in _DELIMITERS:
        rows = [_stripped(_parse(line, delimiter) or line.split(delimiter)) for line in lines]
        if header := find_header(rows, source.options):
            # With no known name to go by, the right delimiter is one that most lines have.
            n_split = 0 if header.evidence else sum(len(cells) > 1 for cells in rows)
            found.append(((header.evidence, n_split, len(header.names) > 1), header, delimiter))
    if not found:
        return None
    _, header, delimiter = max(found, key=lambda each: each[0])
    if len(header.names) == 1 and ".tsv" not in source.path.name.lower():
        delimiter = ","
    return header, delimiter


def read_table(source: InputFile) -> Iterator[Record]:
    if (table := find_table(source)) is None:
        return
    header, delimiter = table
    above = [line for _, line in islice(source.lines, header.n_rows)]
    cells = _cells(source, header, delimiter, any('"' in line for line in above[-1:]))
    advice = f"Put a cell that holds {delimiter!r} in double quotes."
    yield from read_cells(source, header, cells, advice)


def read_cells(
    source: InputFile, header: Header, rows: Iterator[tuple[int, list[str]]], advice: str = ""
) -> Iterator[Record]:
    """The sentences of any table whose cells are text."""
    for record in read_rows(source, named_rows(source, header, rows, advice)):
        if source.labelled and not (record.tokens or (record.text or "").strip()):
            raise record.error("The row has no text.")
        yield record


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip(" \t") for cell in cells]


def _parse(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(
            csv.reader([line.rstrip(" ")], delimiter=delimiter, strict=True, skipinitialspace=True),
            [],
        )
    except csv.Error:
        return None


def _cells(
    source: InputFile, header: Header, delimiter: str, header_is_quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    width = len(header.names)
    one_token = names_one_token(roles_of(tuple(header.names), source.options))
    quoted = True if delimiter != "\t" or header_is_quoted else None  # None until a mark is met
    n_rows = 0
    while (numbered := next(source.lines, None)) is not None:
        number, line = numbered
        cells = line.split(delimiter)
        if '"' in line and quoted is None:
            ahead, source.lines = peek(source.lines, source.sample_size() - 1)
            quoted = _tabs_are_quoted(
                [line, *(text for _, text in ahead)], n_rows, one_token or width == 1
            )
        if '"' in line and quoted:
            parsed = _parse(line, delimiter)
            # Scripts write the token `"` bare, where a spreadsheet would quote it.
            is_bare = len(cells) == width and (one_token or ('"' in cells and parsed is not None))
            if parsed is not None and not (is_bare and len(parsed) != width):
                cells = parsed
            elif not is_bare and _parse(line + '"', delimiter):
                cells = _cells_over_lines(source, number, line, delimiter, width)
        n_rows += any(cells)
        yield number, _stripped(cells)


def _tabs_are_quoted(lines: list[str], n_rows_above: int, row_a_line: bool) -> bool:
    """Whether the marks in a TSV file are a CSV writer's, and not part of the text.

    A writer leaves no mark outside a quoted cell, and quotes either what it must or every row.
    """
    text = "\n".join(lines)
    cells = _QUOTED_CELL.findall(text)
    rest = _QUOTED_CELL.sub("", text)
    if len(lines) >= 1000:  # the sample may end inside a cell
        rest = rest[: rest.rfind('\t"') + 1 or None]
    joins_rows = any("\n" in cell and ("\t" in cell or row_a_line) for cell in cells)
    if '"' in rest or joins_rows:
        return False
    in_every_row = not n_rows_above and len(lines) > 1 and all('"' in x for x in lines if x.strip())
    return in_every_row or all(map(_NEEDS_QUOTES.search, cells))


def _cells_over_lines(
    source: InputFile, number: int, line: str, delimiter: str, width: int
) -> list[str]:
    taken = []

    def lines() -> Iterator[str]:
        for _, text in chain([(number, line)], source.lines):
            taken.append(text)
            yield text.rstrip(" ") + "\n"

    advice = 'Write """" for the mark itself, or "" inside a quoted cell.'
    try:
        cells = next(csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        raise source.error(number, f'A cell opens with " and is never closed. {advice}') from None
    # In prose, a comma has a space after it.
    are_rows = all(
        text.count(delimiter) == width - 1 and f"{delimiter} " not in text for text in taken
    )
    if are_rows and width > 1:
        raise source.error(number, f'A cell opens with " and takes in the rows below it. {advice}')
    if are_rows and len(taken) > 2:
        source.warn_once(number, f'A cell that opens with " takes in the lines below it. {advice}')
    return cells
