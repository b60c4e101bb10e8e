"""CoNLL columns: a row a token, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from frustrating.corpus.readers.columns import choose_columns
from frustrating.corpus.readers.fields import FEATURE, has_span_tag, mostly, tag_share
from frustrating.corpus.readers.record import InputFile, Lines, Record
from frustrating.corpus.schemes import PLACEHOLDERS, looks_like_tag

DOCUMENT_START = "-DOCSTART-"
BLANK_TOKEN = "Rows whose token is blank are left out."

_FIELD = re.compile(r"#?\s*(\w[\w.:-]*?(?: id)?)(?: ?= ?|: )(.*)")
_OF_ONE_SENTENCE = re.compile(r"sent_id|text|translit|newpar")


def split_on_spaces(line: str) -> list[str]:
    """Unlike `str.split`, this leaves a no-break space inside its token."""
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def split_on_tabs(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.strip("\t ").split("\t") if cell]


def is_row(line: str) -> bool:
    return bool(line.strip()) and DOCUMENT_START not in line


def read_conll(source: InputFile) -> Iterator[Record]:
    head = _first_sentences(source.lines, source.sample_size())
    lines = [(number, line) for number, line in head if is_row(line)]
    _refuse_other_formats(source, lines)
    lines = [row for row in lines if row[1][0] != "#"] or [
        row for row in lines if not comment_fields(row[1])
    ]
    if not lines:
        return
    grid = _Grid(source, lines)
    columns, comments = grid.columns, Comments()
    ids = columns.sentence_id
    rows: list[list[str]] = []
    first_line, fields = 0, dict[str, str]()
    for number, line in chain(head, source.lines, [(0, "")]):
        cells = grid.cells(number, line) if is_row(line) else None
        # Inside a sentence, a hashtag that lacks its tag must not pass for a comment.
        if (
            cells
            and line[0] == "#"
            and not (rows and line[1:2].strip())
            and grid.is_comment(line, cells)
        ):
            comments.add(line)
            continue
        if cells and not grid.is_token(number, line, cells):
            continue
        if rows and (cells is None or (ids is not None and cells[ids] != rows[0][ids])):
            yield columns.record(source, first_line, rows, fields)
            rows = []
        if cells:
            if not rows:
                first_line, fields = number, comments.take()
            rows.append(cells)


class _Grid:
    """How a file's lines divide into cells, and what each column is."""

    def __init__(self, source: InputFile, lines: list[tuple[int, str]]) -> None:
        self._source = source
        self._tabs = 2 * sum("\t" in line.strip() for _, line in lines) >= len(lines)
        rows = [self._split(line) for _, line in lines]
        # A label may hold a space, so the rows that end in O show the width best.
        plain = [row for row in rows if row[-1] == "O" and len(row) > 1]
        self._width = Counter(map(len, plain or rows)).most_common(1)[0][0]
        self._header = rows[0] if len(rows) > 1 and self._is_header(rows[0]) else None
        rows = [self.cells(*line) for line in lines[bool(self._header) :]]
        rows = [row for row in rows if len(row) == self._width] or [self._split(lines[0][1])]
        self.columns = choose_columns(source, lines[0][0], rows, self._header)
        tag = self.columns.tag
        tokens = [row for row in rows if row[self.columns.word]]
        self._has_prefixes = tag is not None and tag_share(row[tag] for row in tokens) > 0.9

    def _split(self, line: str) -> list[str]:
        """By tabs or by spaces: a file edited by hand has rows of both kinds."""
        return split_on_tabs(line) if self._tabs and "\t" in line.strip() else split_on_spaces(line)

    def _is_header(self, cells: list[str]) -> bool:
        named = self._source.options.named_fields.values()
        if len(cells) != self._width or any(map(looks_like_tag, cells)):
            return False
        if any(field.isdecimal() for field in named):  # a number names any cell
            return False
        roles = self._source.roles(cells)
        return bool(roles.words and roles.annotations)

    def cells(self, number: int, line: str) -> list[str]:
        """The row, with empty cells restored or a label's words joined if that gives its width."""
        cells, width = self._split(line), self._width
        if len(cells) == width:
            return cells
        if self._tabs and len(with_empty := line.split("\t")) == width:
            return [cell.strip(" ") for cell in with_empty]
        if len(cells) == width - 1 and line[0].isspace():
            return ["", *cells]
        label, rest = cells[width - 1 : width], cells[width:]
        if "\t" not in line and has_span_tag(label) and all(map(_continues_label, rest)):
            self._source.warn_once(number, "Words after a tag are read as the rest of its label.")
            return [*cells[: width - 1], " ".join(label + rest)]
        return cells

    def is_comment(self, line: str, cells: list[str]) -> bool:
        """`#` and `#hashtag` are tokens when the rest of their row is a token's."""
        tag = self.columns.tag
        if len(cells) != self._width or self.columns.conllu:
            return True
        if self._has_prefixes and tag is not None:
            return not looks_like_tag(cells[tag]) and cells[tag] not in PLACEHOLDERS
        is_odd = self._tabs or self._width == 1 or bool(comment_fields(line))
        return line.startswith("# ") and is_odd

    def is_token(self, number: int, line: str, cells: list[str]) -> bool:
        """False for a row to skip, such as a repeated header. A broken row is an error."""
        word = self.columns.word
        if len(cells) == self._width and cells[word]:
            # In CoNLL-U, "1-2" and "1.1" aren't words.
            return cells[0].isdigit() if self.columns.conllu else cells != self._header
        # An indented word that lacks its tag is not a tag that lacks its word.
        if len(cells) == self._width and (
            not self._has_prefixes or any(looks_like_tag(cell) or cell == "0" for cell in cells)
        ):
            self._source.warn_once(number, BLANK_TOKEN)
            return False
        raise self._source.error(
            number,
            f"Expected {self._width} columns, as on other lines, but found "
            f"{sum(map(bool, cells))}: {line!r:.80}. A row is a token and its tag; a blank line "
            "ends a sentence.",
        )


def _continues_label(word: str) -> bool:
    return not looks_like_tag(word) and (word[0].isalpha() or word in ("&", "/", "-"))


def _first_sentences(lines: Lines, size: int) -> list[tuple[int, str]]:
    """At least `size` lines and one token, up to the end of a sentence."""
    head, has_token = [], False
    for number, line in lines:
        head.append((number, line))
        has_token = has_token or (is_row(line) and line[0] != "#")
        if has_token and len(head) >= size and (not line.strip() or len(head) > 10_000):
            break
    return head


def _has_features(line: str) -> bool:
    first, *rest = split_on_spaces(line)
    found = list(map(FEATURE.fullmatch, rest))
    return mostly(found) or (any(found) and looks_like_tag(first))


def _refuse_other_formats(source: InputFile, lines: list[tuple[int, str]]) -> None:
    if lines and lines[0][1].startswith("#FORMAT=WebAnno"):
        raise source.error(
            lines[0][0],
            "This is WebAnno TSV, which can't be read. Export the project as CoNLL 2002 instead.",
        )
    if mostly((_has_features(line) for _, line in lines if line[0] != "#"), 0.8):
        raise source.error(
            lines[0][0],
            "This is CRFsuite's feature format, which has features in place of words. Use the "
            "file of words and tags that it was made from, or give feature dicts to CRF.",
        )


def comment_fields(line: str) -> dict[str, str]:
    """`# name = value`, or several such with tabs between them."""
    matches = map(_FIELD.match, line.split("\t"))
    return {match[1]: match[2].strip() for match in matches if match}


class Comments:
    """Collects the `# name = value` comments above each sentence as its fields.

    As in CoNLL-U, those that come with `# newdoc` hold until the next one.
    """

    def __init__(self) -> None:
        self._document: dict[str, str] = {}
        self._sentence: dict[str, str] = {}
        self._starts_document = False

    def add(self, line: str) -> None:
        self._starts_document |= line.lstrip("# ").startswith("newdoc")
        self._sentence |= comment_fields(line)

    def take(self) -> dict[str, str]:
        """The fields of the sentence that comes next."""
        own, self._sentence = self._sentence, {}
        if self._starts_document:
            self._starts_document = False
            self._document = {name: own[name] for name in own if not _OF_ONE_SENTENCE.match(name)}
        return self._document | own
