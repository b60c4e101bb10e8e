"""Sentences from rows of named fields: JSON objects, or the rows of any kind of table."""

from collections.abc import Iterator
from typing import Any

from frustrating.corpus.readers.layout import EMPTY, Layout, decode
from frustrating.corpus.readers.record import InputFile, Record, Row, peek
from frustrating.corpus.readers.spans import in_characters, read_spans
from frustrating.corpus.readers.token_rows import has_row_per_token, join_tokens
from frustrating.errors import DataError, listing

_NOT_ACCEPTED = {"reject": "rejected row", "ignore": "ignored row"}  # by Prodigy's `answer`


def read_rows(source: InputFile, rows: Iterator[Row]) -> Iterator[Record]:
    return _read_rows(source, rows) if source.labelled else _read_up_to_a_bad_line(source, rows)


def _read_up_to_a_bad_line(source: InputFile, rows: Iterator[Row]) -> Iterator[Record]:
    """For `tag`: give the rows above a bad line before its error, even if the sample meets it."""
    errors: list[DataError] = []

    def good_rows() -> Iterator[Row]:
        try:
            yield from rows
        except DataError as error:
            errors.append(error)

    yield from _read_rows(source, good_rows())
    if errors:
        raise errors[0]


def _read_rows(source: InputFile, rows: Iterator[Row]) -> Iterator[Record]:
    sample, rows = peek(rows, source.sample_size())
    while sample and not any(fields for _, fields in sample):
        sample, rows = peek(filter(lambda row: row[1], rows), source.sample_size())
    if not sample:
        return iter(())
    if has_row_per_token(source, sample):
        return join_tokens(source, sample, rows)
    records = _sentences(source, [row for row in sample if row[1]], rows)
    return in_characters(source, records) if source.labelled else records


def _sentences(source: InputFile, sample: list[Row], rows: Iterator[Row]) -> Iterator[Record]:
    layout = Layout(source, sample)
    marked: Record | None = None  # the first whose inline slots were read
    for line, fields in rows:
        if not layout.fields.issuperset(fields) and _brings_a_role(source, layout, fields):
            sample.append((line, fields))
            layout = Layout(source, sample)
            if marked and not layout.markup:
                doubt = f"This row has a field of spans or tags, but line {marked.line} has markup"
                raise source.refusal(line, doubt, fields, "--tag-field")
        if not fields:
            continue
        kind = "answer" in fields and _NOT_ACCEPTED.get(str(fields["answer"]).lower())
        if kind and source.labelled:
            source.pass_over(kind)
            continue
        record = source.record(line, fields, layout.roles)
        if layout.has_only_lists:  # the home format, which must be quick
            record.tokens, record.tags = fields.get(layout.tokens[0]), fields.get(layout.tags[0])
        if type(record.tokens) is not list or type(record.tags) is not list:
            record.tokens = record.tags = None
            _read_sentence(source, layout, record)
        if layout.markup and record.spans and source.labelled:
            marked = marked or record
        yield record


def _brings_a_role(source: InputFile, layout: Layout, fields: dict[str, Any]) -> bool:
    """Whether the row has a known field that the sample lacked, so the layout may change."""
    roles = source.roles(fields)
    known = {*roles.words, *roles.annotations, roles.domain, roles.intent, roles.part}
    return bool(known & fields.keys() - layout.fields)


def _read_sentence(source: InputFile, layout: Layout, record: Record) -> None:
    values = record.fields
    if layout.encoded:
        values = values | {name: decode(values.get(name)) for name in layout.encoded}
    if layout.tags:
        record.tags = _list(record, layout, values, layout.tags)
    # A row of a file with both kinds of annotation may leave its tags empty.
    if record.tags or not source.labelled or (record.tags is not None and not layout.spans):
        record.tokens = _list(record, layout, values, layout.tokens)
    if record.tokens is not None:
        for name, column in layout.columns:
            if type(items := values.get(name)) is list and len(items) == len(record.tokens):
                record.columns[column] = list(map(str, items))
        if source.labelled:
            return
    record.text = _text(record, values, layout.text)
    if record.tokens is not None:
        return
    if record.text is None:
        lacking = layout.tags if layout.tags and not record.tags else layout.tokens + layout.text
        raise _lacks(record, lacking)
    if layout.markup:
        layout.markup(source, record, record.text)
    elif layout.spans or (layout.empty_spans and not layout.tags):
        record.spans = read_spans(record, _spans(layout, values))
    elif source.labelled:
        raise _lacks(record, layout.tags)


def _lacks(record: Record, names: tuple[str, ...]) -> DataError:
    found = listing(name for name, value in record.fields.items() if value is not None)
    return record.error(f"This row has no {names[0]!r}, as others do. It has {found or 'nothing'}.")


def _list(
    record: Record, layout: Layout, values: dict[str, Any], names: tuple[str, ...]
) -> list[Any] | None:
    for name in names:
        value = values.get(name)
        if type(value) is list:
            return value
        if type(value) is str and not (value and name in layout.encoded):
            return value.split()
        if value is not None:
            raise record.error(f"{name!r} must be a list, not {value!r:.60}.")
    return None


def _text(record: Record, values: dict[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        value = values.get(name)
        if type(value) in (str, int):
            return str(value)
        if value is not None:
            raise record.error(f"{name!r} must be text, not {value!r:.60}.")
    return None


def _spans(layout: Layout, values: dict[str, Any]) -> Any:
    """Prodigy and Label Studio leave the field out where there are no spans."""
    given = [values[name] for name in layout.spans if values.get(name) is not None]
    given = given[:1] + [values.get(name) for name in layout.empty_spans]
    return next((value for value in given if value not in EMPTY), [])
