"""Sentences from named fields: a JSON object, or a row of a table."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from frustrating.corpus.readers.markup import has_markup, read_markup
from frustrating.corpus.readers.record import CharacterSpan, Record, Source
from frustrating.corpus.schemes import looks_like_tag
from frustrating.errors import listing, suggest

# The names that each thing goes by, best first.
_TOKENS = ("tokens", "words", "token", "word", "form", "seq_in")
_TEXT = ("annot_utt", "text", "utt", "utterance", "sentence", "query", "content", "data")
_TAGS = (
    *("tags", "ner_tags", "labels", "slots", "slot_labels", "slot_tags", "ner", "seq_out"),
    *("tag", "ner_tag", "label", "slot", "bio", "iob", "bio_tag", "iob_tag", "entity"),
)
_POS = ("pos_tags", "upos", "pos")  # the tags only where nothing else is
_SPANS = ("spans", "entities", "ents", "annotations", "labels", "label", "slots")
_DOMAIN = ("domain", "scenario")
_PART = ("partition", "split")


class Roles(NamedTuple):
    """The fields that may hold each thing, as the file spells them."""

    tokens: tuple[str, ...]
    text: tuple[str, ...]
    tags: tuple[str, ...]
    pos: tuple[str, ...]
    spans: tuple[str, ...]
    domain: str | None
    intent: str | None
    part: str | None
    others: tuple[tuple[str, str], ...]  # each with the name that it would have as a column


def plain_name(name: str) -> str:
    """One spelling for `NER Tags`, `ner-tags` and `ner_tags`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


@lru_cache(maxsize=256)
def roles_of(names: tuple[str, ...], domain_field: str | None = None) -> Roles:
    spellings = {plain_name(name): name for name in reversed(names)}

    def find(wanted: Iterable[str]) -> tuple[str, ...]:
        return tuple(spellings[name] for name in wanted if name in spellings)

    def first(wanted: Iterable[str]) -> str | None:
        return next(iter(find(wanted)), None)

    domain = first([plain_name(domain_field)] if domain_field else _DOMAIN)
    if domain_field in names:
        domain = domain_field
    known = (*find((*_TOKENS, *_TEXT, *_TAGS, *_SPANS, *_PART)), domain)
    others = tuple((name, plain) for plain, name in spellings.items() if name not in known)[::-1]
    tags = tuple(name for name in find(_TAGS) if name != domain)
    return Roles(
        *(find(_TOKENS), find(_TEXT), tags, find(_POS), find(_SPANS)),
        *(domain, first(["intent"]), first(_PART), others),
    )


def new_record(source: Source, line: int, fields: dict[str, Any], roles: Roles) -> Record:
    """A record with the domain and part that the fields name, and no sentence yet."""
    record = Record(source.name, line, fields)
    if roles.domain is not None:
        record.domain = _name(record, roles.domain)
    elif source.domain_field and source.labelled:
        advice = suggest(source.domain_field, fields) if fields else "Leave out --domain-field."
        raise record.error(f"There is no field {source.domain_field!r}. {advice}")
    elif roles.intent is not None and isinstance(fields[roles.intent], str):
        record.intent = _name(record, roles.intent)
    if roles.part is not None:
        record.part = fields[roles.part]
    return record


def record_of(source: Source, line: int, fields: dict[str, Any]) -> Record:
    roles = roles_of(tuple(fields), source.domain_field)
    record = new_record(source, line, fields, roles)
    for name in roles.text:
        if type(fields[name]) is str:
            record.text = fields[name]
            break
    record.tokens = _first_flat_list(fields, roles.tokens + roles.text)
    record.tags = _first_flat_list(fields, roles.tags)
    if record.tokens is None or record.tags is None:
        _read_other_shapes(source, record, roles)
    if record.tokens is not None:
        for name, column in roles.others:
            values = fields[name]
            fits = type(values) is list and len(values) == len(record.tokens) and _is_flat(values)
            if fits and (values is not record.tags or not source.labelled):
                record.columns[column] = list(map(str, values))
    return record


def _read_other_shapes(source: Source, record: Record, roles: Roles) -> None:
    """Every shape but a list of tokens beside a list of tags."""
    fields = record.fields
    strings = [fields[name] for name in roles.tokens if type(fields[name]) is str]
    if record.tokens is None and strings:
        record.tokens = strings[0].split()
    if record.tokens is None and record.text is None:
        raise record.error(
            "There is no list of 'tokens' and no 'text'. "
            + (f"The fields are {listing(fields)}." if fields else "There are no fields.")
        )
    if record.tags is None:
        strings = [fields[name].split() for name in roles.tags if type(fields[name]) is str]
        spelled = (tags for tags in strings if _are_tags(tags, record.tokens))
        record.tags = next(spelled, None) or _first_flat_list(fields, roles.pos)
    if record.text is None or (record.tokens is not None and record.tags):
        return
    if source.labelled:
        record.spans = _spans(record, roles)
    marked = has_markup(record.text, source.labelled)
    if record.spans or (record.spans is not None and not marked):
        record.tokens = record.tags = None
    elif record.tags and not marked and (source.labelled or _are_tags(record.tags, None)):
        record.tokens = record.text.split()
    elif record.tokens is None or marked:
        record.tokens = record.tags = None
        read_markup(source, record, record.text)
        if not source.labelled and "annot_utt" in fields and type(fields.get("utt")) is str:
            record.text = fields["utt"]  # without the spaces that the brackets brought


def _are_tags(values: list[Any], tokens: list[str] | None) -> bool:
    """Whether the values tag tokens, and don't name the class of a whole sentence."""
    return tokens is not None or any(looks_like_tag(str(value)) for value in values)


def _is_flat(values: list[Any]) -> bool:
    return not values or not isinstance(values[0], list | dict)


def _first_flat_list(fields: dict[str, Any], names: tuple[str, ...]) -> list[Any] | None:
    for name in names:
        values = fields[name]
        if type(values) is list and (not values or type(values[0]) is str or _is_flat(values)):
            return values
    return None


def _name(record: Record, field: str) -> str | None:
    value = record.fields[field]
    if type(value) is str:
        return value.strip() or None
    if isinstance(value, list | dict):
        raise record.error(f"{field!r} must be one name, not {value!r:.60}.")
    return None if value is None else str(value)


def _spans(record: Record, roles: Roles) -> list[CharacterSpan] | None:
    lists = [record.fields[name] for name in roles.spans]
    lists = [items.get("entities") if type(items) is dict else items for items in lists]
    lists = [items for items in lists if type(items) is list]
    for items in lists:
        if not _is_flat(items):
            return [_span(record, item) for item in items]
    return [] if [] in lists and not record.tags else None


def _span(record: Record, item: Any) -> CharacterSpan:
    quoted = None
    if isinstance(item, dict):
        start = _get(item, "start", "start_offset", "start_char", "startOffset", "begin")
        end = _get(item, "end", "end_offset", "end_char", "endOffset", "exclusive_end")
        slot = _get(item, "label", "entity", "slot", "type", "tag", "labels")
        quoted = item.get("text")
    elif isinstance(item, list) and len(item) >= 3:
        start, end, slot = item[:3]
    else:
        start = end = slot = None
    if isinstance(slot, list) and len(slot) == 1:
        (slot,) = slot
    start, end = _offset(start), _offset(end)
    if start is None or end is None or type(slot) not in (str, int):
        raise record.error(
            f"{item!r:.80} is not a span. Write [start, end, label], with offsets in characters."
        )
    covered = (record.text or "")[start:end]
    if isinstance(quoted, str) and quoted.strip() != covered.strip():
        raise record.error(
            f"The span {start}-{end} should be {quoted!r:.40} but is {covered!r:.40}. "
            "Offsets count characters from 0, and the end is the one after the last."
        )
    return CharacterSpan(start, end, str(slot))


def _offset(value: Any) -> int | None:
    """A whole number, also as a spreadsheet or pandas leaves it: "5" or 5.0."""
    digits = str(value).removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 12 else None


def _get(item: dict[str, Any], *names: str) -> Any:
    return next((item[name] for name in names if name in item), None)
