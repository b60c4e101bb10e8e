"""Finding a table's header, which may have a title above it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from frustrating.corpus.readers.evidence import mostly
from frustrating.corpus.readers.fields import plain_name, refusal, roles_of
from frustrating.corpus.readers.record import InputFile, Row
from frustrating.corpus.schemes import looks_like_tag
from frustrating.errors import listing
from frustrating.options.reading import ReadOptions

HEADER_SEARCH_ROWS = 20


class Header(NamedTuple):
    n_rows: int  # up to and including it
    names: list[str]
    evidence: int  # 0 for a row that is only the first, 1 if it names the words, and so on


def find_header(rows: list[list[str]], options: ReadOptions) -> Header | None:
    """The row with the most known names, or else the first full one.

    A cell of the data may well be "text", so one known name counts only under a mere title.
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
    if by_name != options and not _is_unlike_the_rest(rows[first], rows[first + 1 :]):
        return Header(first, [""] * max(map(len, rows)), 0)  # numbered columns need no header
    return Header(first + 1, rows[first], 0)


def _without_numbers(options: ReadOptions) -> ReadOptions:
    names = ("text_field", "token_field", "tag_field", "domain_field")
    numbered = [name for name in names if str(getattr(options, name)).isdecimal()]
    return replace(options, **dict.fromkeys(numbered))


def _is_unlike_the_rest(cells: list[str], below: list[list[str]]) -> bool:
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


def named_rows(
    source: InputFile, header: Header, rows: Iterable[tuple[int, list[str]]], advice: str = ""
) -> Iterator[Row]:
    """The rows under the header, with their cells by name."""
    names = [name or f"column{index}" for index, name in enumerate(header.names, 1)]
    if not header.evidence and not source.options.named_fields:
        doubt = "No header names a column 'text' or 'token'"
        raise refusal(source, header.n_rows, doubt, names, "--text-field or --token-field")
    if header.n_rows and (repeated := sorted({n for n in names if names.count(n) > 1})):
        raise source.error(header.n_rows, f"Two columns are named {listing(repeated)}.")
    width = len(names)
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
        elif width == 1 or cells != header.names:  # joining files repeats the header
            fields = zip(names, cells, strict=True)
            yield number, {name: cell for name, cell in fields if cell or name not in spare}
