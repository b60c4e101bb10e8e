"""Spans given by their offsets in a text, as annotation tools export them."""

from collections.abc import Iterator
from typing import Any

from frustrating.corpus.readers.record import CharacterSpan, InputFile, Record

_START = ("start", "start_offset", "start_char", "startOffset", "begin")
_END = ("end", "end_offset", "end_char", "endOffset", "exclusive_end")
_LABEL = ("label", "entity", "slot", "type", "tag", "labels")
_LAST_SINGLE_UNIT = "\uffff"  # UTF-16 takes two units for any later character, such as an emoji


def is_span(item: Any) -> bool:
    return isinstance(item, dict) and _get(item, _START) is not None


def read_spans(record: Record, value: Any) -> list[CharacterSpan]:
    """From the value of a row's span field, in any tool's shape."""
    if isinstance(value, dict):
        if "entities" in value:  # spaCy's
            value = value["entities"] or []
        elif is_span(value) and all(type(column) is list for column in value.values()):
            # Hugging Face keeps a list of objects as an object of lists.
            value = [
                dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)
            ]
    items = value if isinstance(value, list) else [value]
    return [_span(record, item) for item in items if not _is_rejected(item)]


def _is_rejected(item: Any) -> bool:
    return isinstance(item, dict) and item.get("answer") == "reject"  # in Prodigy


def _span(record: Record, item: Any) -> CharacterSpan:
    start = end = slot = quoted = None
    if isinstance(item, dict):
        start, end, slot = _get(item, _START), _get(item, _END), _get(item, _LABEL)
        quoted = item["text"] if isinstance(item.get("text"), str) else None
        if "entity" in item and item.get("role"):
            slot = with_role(slot, item["role"])
    elif isinstance(item, list) and len(item) >= 3:
        start, end, slot = item[:3]
    if isinstance(slot, list) and slot:
        slot = only_label(record, slot)
    start, end = _offset(start), _offset(end)
    if start is None or end is None or type(slot) not in (str, int):
        raise record.error(
            f"{item!r:.80} is not a span. Write [start, end, label], with offsets in characters, "
            "or name another field with --tag-field."
        )
    return CharacterSpan(start, end, str(slot), quoted)


def with_role(entity: Any, role: Any) -> str:
    """Rasa's `city` in the role `from` is the slot `city.from`."""
    return f"{entity}.{role}" if role else str(entity)


def only_label(record: Record, labels: list[Any]) -> Any:
    if len(labels) > 1:
        count = "two" if len(labels) == 2 else len(labels)
        raise record.error(f"A span has {count} labels, {labels!r:.80}, and may have only one.")
    return labels[0]


def _offset(value: Any) -> int | None:
    """A whole number, also as a spreadsheet or pandas leaves it: "5" or 5.0."""
    digits = str(value).removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 12 else None


def _get(item: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((item[name] for name in names if name in item), None)


def in_characters(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with offsets that count characters.

    Tools that run in a browser count UTF-16 units instead. The two agree until a span comes after
    an emoji, so the records are held back from that one on, and all of them decide the unit.
    """
    values: set[tuple[str, str]] = set()  # the slots' values in spans that are not in doubt
    held: list[tuple[Record, list[CharacterSpan] | None]] = []
    for record in records:
        if not (record.spans or held):
            yield record
            continue
        other = _from_utf16(record)
        if other is None and record.spans:
            text = record.text or ""
            values.update((span.slot, text[span.start : span.end]) for span in record.spans)
        if held or other is not None:
            held.append((record, other))
        else:
            yield _checked(record)
    doubtful = [(record, other) for record, other in held if other is not None]
    if doubtful and _counts_utf16(doubtful, values):
        source.take("offsets", ["UTF-16 units"])
        for record, other in doubtful:
            record.spans = other
    for record, _ in held:
        yield _checked(record)


def _from_utf16(record: Record) -> list[CharacterSpan] | None:
    """The spans converted from UTF-16 units to characters, or `None` if that changes nothing."""
    text = record.text or ""
    if not record.spans or text.isascii() or max(text) <= _LAST_SINGLE_UNIT:
        return None
    characters: dict[int, int] = {}  # by unit
    unit = 0
    for index, character in enumerate(text + " "):
        characters[unit] = index
        unit += 1 + (character > _LAST_SINGLE_UNIT)
    spans = [
        span._replace(start=characters.get(span.start, -1), end=characters.get(span.end, -1))
        for span in record.spans
    ]
    return None if spans == record.spans else spans


def _counts_utf16(
    doubtful: list[tuple[Record, list[CharacterSpan]]], values: set[tuple[str, str]]
) -> bool:
    """Each span votes for the unit in which it fits its text better. A close vote is an error."""
    for_characters = for_utf16 = 0
    for record, other in doubtful:
        for spans in zip(record.spans or (), other, strict=True):
            as_characters, as_utf16 = (_fit(record.text or "", span, values) for span in spans)
            for_characters += as_characters > as_utf16
            for_utf16 += as_utf16 > as_characters
    if max(for_characters, for_utf16) <= 4 * min(for_characters, for_utf16):
        raise doubtful[0][0].error(
            "An emoji comes before a span, and the file doesn't show whether its offsets count "
            "characters or UTF-16 units, as a browser's do. Give such spans their own text, as in "
            '{"start": 3, "end": 7, "label": "city", "text": "Oslo"}.'
        )
    return for_utf16 > for_characters


def _fit(text: str, span: CharacterSpan, values: set[tuple[str, str]]) -> tuple[int, ...]:
    """How well the span lies in the text. More is better, and earlier numbers matter more."""
    if not 0 <= span.start < span.end <= len(text):
        return ()
    covered = text[span.start : span.end]
    before, after = text[span.start - 1 : span.start], text[span.end : span.end + 1]
    edges = [(covered[0], before), (covered[-1], after)]
    at_word_edges = sum(inner.isalnum() and not outer.isalnum() for inner, outer in edges)
    return _is_as_quoted(text, span), (span.slot, covered) in values, at_word_edges


def _is_as_quoted(text: str, span: CharacterSpan) -> bool:
    """A browser's selection has its white space tidied, and Label Studio escapes line ends."""
    if span.quoted is None:
        return True
    texts = (text[span.start : span.end], span.quoted)
    covered, quoted = ("".join(each.replace("\\n", " ").split()) for each in texts)
    return covered == quoted


def _checked(record: Record) -> Record:
    text = record.text or ""
    for span in record.spans or ():
        if not _is_as_quoted(text, span):
            raise record.error(
                f"The span {span.start}-{span.end} should be {span.quoted!r:.40} but is "
                f"{text[span.start : span.end]!r:.40}. Offsets count characters from 0, and the "
                "end is the one after the last."
            )
    return record
