"""CSV, TSV and other tables of text: finding the delimiter and header, and splitting the rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from frustrating.corpus.readers.fields import mostly, plain_name, roles_of
from frustrating.corpus.readers.record import InputFile, Record, Row, peek
from frustrating.corpus.readers.rows import read_rows
from frustrating.corpus.readers.token_rows import names_one_token
from frustrating.corpus.schemes import looks_like_tag
from frustrating.errors import MAX_LINE_BYTES, listing
from frustrating.options.reading import ReadOptions

_DELIMITERS = "\t,;|"
_LONGEST_HEADER = 10_000
_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *+"((?:[^"]|"")*+)" *+(?![^\t\n])')
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')
HEADER_SEARCH_ROWS = 20


class Header(NamedTuple):
    n_rows: int  # the rows of the file up to and including the header
    names: list[str]
    evidence: int  # how many roles its names have: 0 if it is taken only for being first


def find_table(source: InputFile) -> tuple[Header, str] | None:
    """The header and the delimiter, if the file has any rows."""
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
    for record in read_rows(source, _named_rows(source, header, rows, advice)):
        if source.labelled and not (record.tokens or (record.text or "").strip()):
            raise record.error("The row has no text.")
        yield record


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip(" \t") for cell in cells]


def csv_rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Spaces may stand round a quoted cell. Raises `csv.Error` for a misplaced quotation mark."""
    ended = (line.rstrip(" ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)


def _parse(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(csv_rows([line], delimiter), [])
    except csv.Error:
        return None


def _cells(
    source: InputFile, header: Header, delimiter: str, header_is_quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    width = len(header.names)
    one_token = names_one_token(source.roles(header.names))
    quoted = True if delimiter != "\t" or header_is_quoted else None  # None until a " is met
    n_rows = 0
    while (numbered := next(source.lines, None)) is not None:  # `peek` replaces the iterator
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
    """Whether the " marks in a TSV file are a CSV writer's quoting, and not part of the text.

    A writer leaves none outside a quoted cell, and quotes either what it must or every row.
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
    """The row that starts on this line and has a line end inside a quoted cell."""
    taken = []

    def lines() -> Iterator[str]:
        for _, text in chain([(number, line)], source.lines):
            taken.append(text)
            yield text

    advice = 'Write """" for the mark itself, or "" inside a quoted cell.'
    try:
        cells = next(csv_rows(lines(), delimiter))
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


def find_header(rows: list[list[str]], options: ReadOptions) -> Header | None:
    """The row with the most known names, or else the first full one.

    A cell of the data may well be "text", so a row with just one known name counts only if
    nothing but a title is above it.
    """
    by_name = _without_numbers(options)
    sizes = [sum(map(bool, cells)) for cells in rows]
    best = None
    for index, cells in enumerate(rows):
        roles = roles_of(tuple(cells), by_name)
        if not roles.words or any(cell == "O" or cell[:2] in ("B-", "I-") for cell in cells):
            continue
        evidence = roles.n_known + bool({*by_name.named_fields.values()} & {*cells})
        under_title = all(size < sizes[index] for size in sizes[:index]) or (
            sizes[index - 1] == 0 and sum(map(bool, sizes[:index])) < 3
        )
        # A title may be the one word "Data", so the wider and lower of two such rows wins.
        if (under_title or evidence > 1) and (
            best is None or (evidence, sizes[index]) > (best.evidence, sizes[best.n_rows - 1])
        ):
            best = Header(index + 1, cells, evidence)
    if best or not any(sizes):
        return best
    first = next(index for index, size in enumerate(sizes) if 2 * size > max(sizes))
    if by_name != options and not _looks_like_header(rows[first], rows[first + 1 :]):
        return Header(first, [""] * max(map(len, rows)), 0)  # numbered columns need no header
    return Header(first + 1, rows[first], 0)


def _without_numbers(options: ReadOptions) -> ReadOptions:
    names = ("text_field", "token_field", "tag_field", "domain_field")
    numbered = [name for name in names if str(getattr(options, name)).isdecimal()]
    return replace(options, **dict.fromkeys(numbered))


def _looks_like_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether it has a name that headers have, or a word above a column of numbers or tags."""

    def is_plain_data(cell: str) -> bool:
        return any(map(str.isdigit, cell)) or "[" in cell or looks_like_tag(cell.partition(" ")[0])

    if roles_of(tuple(cells), ReadOptions()).n_known or "id" in map(plain_name, cells):
        return True
    return any(
        cell.replace("_", "").replace("-", "").isalpha()
        and not is_plain_data(cell)
        and mostly((is_plain_data(row[index]) for row in below if any(row[index:])), 0.9)
        for index, cell in enumerate(cells)
    )


def _named_rows(
    source: InputFile, header: Header, rows: Iterable[tuple[int, list[str]]], advice: str = ""
) -> Iterator[Row]:
    """The rows under the header, with their cells by name."""
    names = [name or f"column{index}" for index, name in enumerate(header.names, 1)]
    if not header.evidence and not source.options.named_fields:
        doubt = "No header names a column 'text' or 'token'"
        raise source.refusal(header.n_rows, doubt, names, "--text-field or --token-field")
    if header.n_rows and (repeated := sorted({n for n in names if names.count(n) > 1})):
        raise source.error(header.n_rows, f"Two columns are named {listing(repeated)}.")
    width, lower_names = len(names), [name.lower() for name in header.names]
    # Spreadsheets leave empty columns at the edge. Numbered ones must keep their places.
    spare = set() if source.options.named_fields else {*names} - {*header.names}
    for number, cells in rows:
        if any(cells[width:]):
            if cells[0].startswith("# "):  # a comment
                cells = [" ".join(cells)]
            else:
                problem = f"The row has {len(cells)} cells and the header has {width}."
                raise source.error(number, f"{problem} {advice}".strip())
        cells = cells[:width] + [""] * (width - len(cells))
        if not any(cells):
            yield number, {}
        elif width == 1 or not _repeats_header(cells, lower_names):
            fields = zip(names, cells, strict=True)
            yield number, {name: cell for name, cell in fields if cell or name not in spare}


def _repeats_header(cells: list[str], lower_names: list[str]) -> bool:
    """Joining files leaves the later ones' headers among the rows."""
    return cells[0].lower() == lower_names[0] and [cell.lower() for cell in cells] == lower_names
