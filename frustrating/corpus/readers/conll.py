"""CoNLL columns: a row a token, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from frustrating.corpus.readers.fields import new_record, roles_of
from frustrating.corpus.readers.record import Lines, Record, Source
from frustrating.corpus.schemes import looks_like_tag

DOCUMENT_START = "-DOCSTART-"

_METADATA = re.compile(r"#\s*([\w.-]+)(?: ?= |: )(.*)")
_CONLLU_ID = re.compile(r"\d+(?:[-.]\d+)?")
_CONLLU_COLUMNS = {2: "lemma", 4: "xpos", 5: "feats"}


def split_on_spaces(line: str) -> list[str]:
    """Unlike `str.split`, this leaves a no-break space inside its token."""
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def split_on_tabs(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.strip("\t ").split("\t") if cell]


@dataclass
class _Layout:
    tabs: bool
    width: int
    word: int
    tag: int | None
    columns: dict[int, str]
    prefixed: bool = False  # the tags are like O and B-city
    conllu: bool = False
    sentence_ids: bool = False  # the first column holds them

    def cells(self, line: str) -> list[str]:
        """By tabs or by spaces: a file edited by hand has rows of both kinds."""
        cells = split_on_tabs(line) if self.tabs else split_on_spaces(line)
        return cells if len(cells) == self.width or "\t" in line else split_on_spaces(line)

    def is_comment(self, line: str, cells: list[str]) -> bool:
        """`#` and `#hashtag` are tokens when the rest of their row is a token's."""
        if self.conllu or len(cells) != self.width:
            return True
        if self.width == 1:
            return line.startswith("# ")
        if "\t" in line:
            return False
        if self.prefixed and self.tag is not None:
            return cells[0] == "#" and not looks_like_tag(cells[self.tag])
        return self.tabs or _METADATA.match(line) is not None


def read_conll(source: Source) -> Iterator[Record]:
    head = _first_sentences(source.lines, source.sample_size())
    layout = _find_layout(source, head)
    rows: list[list[str]] = []
    fields: dict[str, str] = {}
    first_line = 0
    for number, line in chain(head, source.lines, [(0, "")]):
        if not line or line.isspace() or DOCUMENT_START in line:
            if rows:
                yield _record(source, first_line, rows, fields, layout)
                rows, fields = [], {}
            continue
        cells = layout.cells(line)
        # Inside a sentence, a hashtag that lacks its tag must not pass for a comment.
        if line[0] == "#" and not (rows and line[1:2].strip()) and layout.is_comment(line, cells):
            if metadata := _METADATA.match(line):
                fields[metadata[1]] = metadata[2]
        elif len(cells) != layout.width:
            raise source.error(
                number,
                f"Expected {layout.width} columns, as on other lines, but found {len(cells)}: "
                f"{line!r:.80}. A row is a token and its tag; a blank line ends a sentence.",
            )
        elif not layout.conllu or cells[0].isdigit():  # "1-2" and "1.1" aren't words
            if layout.sentence_ids and rows and cells[0] != rows[0][0]:
                yield _record(source, first_line, rows, fields, layout)
                rows, fields = [], {}
            if not rows:
                first_line = number
            rows.append(cells)


def _record(
    source: Source, line: int, rows: list[list[str]], fields: dict[str, str], layout: _Layout
) -> Record:
    record = new_record(source, line, fields, roles_of(tuple(fields), source.domain_field))
    record.tokens = [row[layout.word] for row in rows]
    if layout.tag is not None:
        record.tags = [row[layout.tag] for row in rows]
    record.columns = {name: [row[index] for row in rows] for index, name in layout.columns.items()}
    return record


def _is_row(line: str) -> bool:
    return bool(line.strip()) and DOCUMENT_START not in line


def _first_sentences(lines: Lines, size: int) -> list[tuple[int, str]]:
    """At least `size` lines and one token, up to the end of a sentence."""
    head, has_token = [], False
    for number, line in lines:
        head.append((number, line))
        has_token = has_token or (_is_row(line) and line[0] != "#")
        if has_token and len(head) >= size and (not line.strip() or len(head) > 10_000):
            break
    return head


def _find_layout(source: Source, head: list[tuple[int, str]]) -> _Layout:
    lines = [line for _, line in head if _is_row(line)]
    lines = [line for line in lines if line[0] != "#"] or [
        line for line in lines if not _METADATA.match(line)
    ]
    if not lines:
        return _Layout(False, 2, 0, 1, {})
    tabs = 2 * sum("\t" in line.strip() for line in lines) >= len(lines)
    rows = list(map(split_on_tabs if tabs else split_on_spaces, lines))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    if width == 10 and all(map(_CONLLU_ID.fullmatch, columns[0])) and not _tag_share(columns[9]):
        return _Layout(tabs, width, 1, 3, _CONLLU_COLUMNS, conllu=True)

    numbered = width > 2 and _counts_tokens(columns[0])
    sentence_ids = width > 2 and _names_sentences(columns[0], columns[1])
    indices = list(range(numbered or sentence_ids, width))
    shares = {index: _tag_share(columns[index]) for index in indices}
    enough = max(max(shares.values()) / 2, 1 / 6)
    tagged = [index for index in indices[1:] if shares[index] >= enough]
    # CoNLL-2003 has chunks before its tags. GermEval has nested spans after them.
    tag = 2 if numbered and 2 in tagged else max(tagged, default=None)
    if tag is None and len(indices) > 1 and shares[indices[0]] >= 1 / 3:
        tag = indices[0]
    if tag is None and len(indices) > 1 and source.labelled:
        tag = indices[-1]
    if source.labelled:
        _check_is_tag_column(source, head, () if tag is None else columns[tag])

    word, *extra = (index for index in indices if index != tag)
    if not source.labelled and extra and tag == indices[-1]:
        extra.append(tag)  # it may be the chunks of a file that has no tags yet
    names = {index: f"column{index + 1}" for index in extra}
    names.update(zip(extra, ("pos", "chunk"), strict=False))
    prefixed = tag is not None and shares[tag] > 0.9
    return _Layout(tabs, width, word, tag, names, prefixed, sentence_ids=sentence_ids)


def _tag_share(cells: tuple[str, ...]) -> float:
    return sum(map(looks_like_tag, cells)) / len(cells)


def _counts_tokens(cells: tuple[str, ...]) -> bool:
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 9 else -1 for cell in cells]
    steps = [after == before + 1 for before, after in pairwise(numbers) if after != numbers[0]]
    return numbers[0] in (0, 1) and bool(steps) and sum(steps) > 0.9 * len(steps)


def _names_sentences(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    # Words may repeat too, but they vary at least as much as their PoS does.
    numeric = all(cell[-1:].isdigit() for cell in first)
    varies_less = len(set(first)) < len(set(second)) + numeric
    return varies_less and comes_in_runs(first) and not _tag_share(first)


def comes_in_runs(cells: Sequence[str]) -> bool:
    """Whether a column is like sentence ids, which repeat or stay blank, and unlike words."""
    repeats = sum(after in (before, "") for before, after in pairwise(cells))
    return len(cells) > 3 and 2 * repeats >= len(cells)


def _check_is_tag_column(
    source: Source, head: list[tuple[int, str]], cells: tuple[str, ...]
) -> None:
    line = next(number for number, line in head if _is_row(line))
    if not cells:
        raise source.error(line, "There is only one column, so the tokens have no tags.")
    if 2 * sum(" " in cell for cell in cells) > len(cells):
        raise source.error(
            line,
            "These rows hold sentences, not tokens. "
            "Put a header above them that names the columns: tokens and tags, or text.",
        )
