"""A table with a header and a row for each token."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from frustrating.corpus.normalize import compose
from frustrating.corpus.readers.conll import BLANK_TOKEN, DOCUMENT_START, Comments
from frustrating.corpus.readers.fields import (
    Roles,
    TagKind,
    comes_in_runs,
    has_span_tag,
    mostly,
    plain_name,
    tag_kind,
)
from frustrating.corpus.readers.layout import refuse_if_entities_are_elsewhere
from frustrating.corpus.readers.record import InputFile, Record, Row, field_names

_SENTENCE_ID = re.compile(r"(sent|sentence|utt|utterance|query)_?(id|idx|index|no|nr|num|number)?")
_DOCUMENT_ID = re.compile(r"(doc|document|file|dialog|dialogue)(_?id)?")
_IDS_REMEMBERED = 10_000

Cells = dict[str, list[str]]  # by column


def names_one_token(roles: Roles) -> bool:
    """Whether the words' column has a name in the singular."""
    return bool(roles.tokens) and plain_name(roles.tokens[0]) in ("token", "word", "form")


def has_row_per_token(source: InputFile, sample: list[Row]) -> bool:
    first = next(fields for _, fields in sample if fields)
    roles = source.roles(first)
    if not roles.words or source.options.text_field is not None:
        return False
    if any(isinstance(first[name], list | dict) for name in roles.words + roles.annotations):
        return False
    cells = _columns(sample)
    if not cells:
        return names_one_token(roles)
    words = cells[roles.words[0]]
    single = [" " not in word and (word[:1] != "[" or len(word) == 1) for word in words]
    if roles.tokens and roles.text and not _goes_with_tokens(cells[roles.text[0]], words):
        return False
    if names_one_token(roles) and roles.words[0] != source.options.token_field:
        return mostly(single) or len(words) == 1
    if not mostly(single, 0.95) or len(words) == 1:
        return False
    ids = [name for name in cells if _SENTENCE_ID.fullmatch(plain_name(name))]
    tags = [cells[name] for name in roles.annotations]
    return (
        any(_repeats(cells[name]) for name in ids if name != roles.words[0])
        or any(map(has_span_tag, tags))
        or (source.labelled and TagKind.ENTITIES in map(tag_kind, tags))
        or (bool(roles.tokens) and (bool(tags) or source.options.token_field is not None))
    )


def _goes_with_tokens(texts: list[str], words: list[str]) -> bool:
    """Whether a column like `sentence` numbers the tokens' sentences, or repeats their text."""
    if all(re.fullmatch(r"\D{0,10}[\d.-]+|", text) for text in texts):
        return True
    pairs = zip(words, texts, strict=True)
    return _repeats(texts) and mostly(word in text for word, text in pairs if text)


def join_tokens(source: InputFile, sample: list[Row], rows: Iterator[Row]) -> Iterator[Record]:
    """A sentence ends where its id, domain or part changes, or at a blank row."""
    line = next(number for number, fields in sample if fields)
    names = field_names(sample)
    roles = source.checked_roles(line, names)
    cells: Cells = _columns(sample) or {name: [] for name in names}
    word, tag = roles.words[0], _choose_tag(source, line, roles, cells)
    sentence_id = _sentence_id(roles, cells)
    keys = [name for name in (sentence_id, roles.domain, roles.intent, roles.part) if name]
    keys += [name for name, plain in roles.others if _DOCUMENT_ID.fullmatch(plain)]
    keys += [name for name in roles.text if name != word]  # a token's row may repeat its sentence
    taken = [*keys, tag if source.labelled else None]
    extra = {name: column for name, column in roles.others if name not in taken}
    blank_ends = _blank_rows_end_sentences(sentence_id, sample)
    source.take("tokens", [repr(word)])
    source.take("tags", [repr(tag)])

    comments, seen = Comments(), set[tuple[Any, ...]]()
    record, tokens, tags = None, list[str](), list[str]()
    for number, fields in rows:
        if comment := _comment(fields):
            comments.add(comment)
            continue
        row = {name: _cell(fields.get(name)) for name in names}
        # A row between sentences may still have its number, as pandas writes it.
        is_blank = not (row[word] or (tag and row[tag])) or row[word] == DOCUMENT_START
        row |= {key: compose(row[key]) for key in keys}
        changed = record and any(row[key] not in ("", record.fields[key]) for key in keys)
        if record and (blank_ends if is_blank else changed):
            yield record
            record = None
        if is_blank:
            continue
        if record is None:
            record = source.record(number, comments.take() | {key: row[key] for key in keys})
            record.tokens, record.tags = tokens, tags = [], []
            record.columns = {column: [] for column in extra.values()}
            if (key := tuple(row[name] for name in keys)) in seen:
                source.warn_once(number, "This sentence id came before. Are the rows in order?")
            elif not blank_ends and len(seen) < _IDS_REMEMBERED:
                seen.add(key)
        if not row[word]:
            source.warn_once(number, BLANK_TOKEN)
            continue
        if tag and source.labelled and not row[tag]:
            raise source.error(number, f"The {tag!r} cell is empty.")
        tokens.append(row[word])
        if tag:
            tags.append(row[tag])
        for name, column in extra.items():
            record.columns[column].append(row[name])
    if record:
        yield record


def _cell(value: Any) -> str:
    return "" if value is None else str(value).strip(" \t")


def _comment(fields: dict[str, Any]) -> str | None:
    """A row that has only its first cell, which starts like `# doc = one`."""
    first, *rest = fields.values() or [None]
    is_comment = type(first) is str and first.startswith("# ") and not any(map(_cell, rest))
    return first if is_comment else None


def _columns(sample: list[Row]) -> Cells:
    rows = [(line, fields) for line, fields in sample if fields and not _comment(fields)]
    return {name: [_cell(fields.get(name)) for _, fields in rows] for name in field_names(rows)}


def _repeats(cells: list[str]) -> bool:
    return any(after in (before, "") for before, after in pairwise(cells))


def _choose_tag(source: InputFile, line: int, roles: Roles, cells: Cells) -> str | None:
    def rank(name: str) -> tuple[bool, TagKind, bool]:
        column = cells[name]
        kind = TagKind.OTHER if name in roles.pos else tag_kind(column)
        return not any(column), kind, set(column) == {"O"}

    tag = min(roles.annotations, key=rank, default=None)
    if source.labelled:
        if tag is None:
            raise source.refusal(line, "No column is named 'tag'", cells, "--tag-field")
        if tag_kind(cells[tag]) != TagKind.ENTITIES:
            refuse_if_entities_are_elsewhere(source, line, roles, tag, cells)
    return tag


def _sentence_id(roles: Roles, cells: Cells) -> str | None:
    others = {name: plain_name(name) for name in cells if name != roles.words[0]}
    for name, plain in others.items():
        if _SENTENCE_ID.fullmatch(plain):
            return name
    for name, plain in others.items():
        # An id that changes on every row numbers the tokens.
        if re.fullmatch(r"(.*_)?id", plain) and _repeats(cells[name]):
            return name
    first = next(iter(cells))
    is_free = first in dict(roles.others) and first not in (*roles.pos, roles.intent)
    return first if is_free and comes_in_runs(cells[first]) else None


def _blank_rows_end_sentences(sentence_id: str | None, sample: list[Row]) -> bool:
    """Not if sentence ids do that. A plain `id` is taken for one if it changes without a blank
    row. Otherwise it may be a document's."""
    name = plain_name(sentence_id or "")
    if sentence_id is None or name != "id":
        return not _SENTENCE_ID.fullmatch(name)
    rows = [fields for _, fields in sample]
    unmarked_changes = (
        before and _cell(after.get(sentence_id)) not in ("", _cell(before.get(sentence_id)))
        for before, after in pairwise(rows)
    )
    return not any(unmarked_changes)
