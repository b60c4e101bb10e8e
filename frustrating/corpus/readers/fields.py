"""What the names of fields and columns say that they hold."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from frustrating.corpus.readers.record import InputFile, Record
from frustrating.errors import DataError, listing, suggest
from frustrating.options.reading import Field, ReadOptions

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

    @property
    def words(self) -> tuple[str, ...]:
        return self.tokens + self.text

    @property
    def annotations(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.tags + self.spans + self.pos))

    @property
    def n_known(self) -> int:
        """How many kinds of thing the names account for."""
        return sum(map(bool, (self.words, self.annotations, self.domain, self.intent, self.part)))


def plain_name(name: str) -> str:
    """One spelling for `NER Tags`, `ner-tags` and `ner_tags`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def find_field(wanted: Field, names: Sequence[str]) -> str | None:
    """The field of that name, however it is spelled, or else of that number."""
    wanted = str(wanted)
    if wanted in names:
        return wanted
    if wanted.isdecimal() and len(wanted) < 9:
        return names[int(wanted) - 1] if 0 < int(wanted) <= len(names) else None
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


@lru_cache(maxsize=256)
def roles_of(names: tuple[str, ...], options: ReadOptions) -> Roles:
    """A field that an option names has that role, and no other field has."""
    spellings = {plain_name(name): name for name in reversed(names)}
    spellings |= {name: name for name in names if name in spellings}  # "tags" beats "Tags"
    fields = (options.text_field, options.token_field, options.tag_field, options.domain_field)
    named = {field: find_field(field, names) for field in fields if field is not None}

    def find(usual: Iterable[str], field: Field = None) -> tuple[str, ...]:
        if field is not None:
            return tuple(filter(None, [named[field]]))
        found = (spellings[name] for name in usual if name in spellings)
        return tuple(name for name in found if name not in named.values())

    def first(usual: Iterable[str], field: Field = None) -> str | None:
        return next(iter(find(usual, field)), None)

    tokens = find(_TOKENS if options.text_field is None else (), options.token_field)
    text = find(_TEXT, options.text_field)
    tags, spans = find(_TAGS, options.tag_field), find(_SPANS, options.tag_field)
    if options.tag_field is not None and not (text or tokens):
        text = tuple(name for name in tags if plain_name(name) in _TEXT)  # with inline slots
    pos = find(_POS) if options.tag_field is None else ()
    domain, part = first(_DOMAIN, options.domain_field), first(_PART)
    known = (*tokens, *text, *tags, *spans, domain, part)
    others = tuple((name, plain) for plain, name in spellings.items() if name not in known)[::-1]
    return Roles(tokens, text, tags, pos, spans, domain, first(["intent"]), part, others)


def checked_roles(source: InputFile, line: int, names: Sequence[str]) -> Roles:
    """The roles of a file's fields, which must include the words and all that options name."""
    for option, field in source.options.named_fields.items():
        if find_field(field, names) is None:
            raise refusal(source, line, f"There is no field {field!r}", names, option)
    roles = roles_of(tuple(names), source.options)
    if not roles.words:
        way_out = "--text-field or --token-field"
        raise refusal(source, line, "No field is named 'text' or 'tokens'", names, way_out)
    return roles


def refusal(
    source: InputFile, line: int, doubt: str, names: Iterable[str], option: str
) -> DataError:
    found = listing(names, most=30) or "none"
    return source.error(
        line, f"{doubt}. The fields are {found}. Choose with {option}, by name or number."
    )


def new_record(
    source: InputFile, line: int, fields: dict[str, Any], roles: Roles | None = None
) -> Record:
    """A record with the domain and part that the fields name, and no sentence yet."""
    roles = roles or roles_of(tuple(fields), source.options)
    record = Record(source.name, line, fields)
    if roles.domain in fields:
        record.domain = _name(record, roles.domain)
    elif source.options.domain_field is not None and source.labelled:
        wanted = str(source.options.domain_field)
        advice = suggest(wanted, fields) if fields else "Leave out --domain-field."
        raise record.error(f"There is no field {wanted!r}. {advice}")
    elif roles.intent in fields and isinstance(fields[roles.intent], str):
        record.intent = _name(record, roles.intent)
    if roles.part in fields:
        record.part = fields[roles.part]
    return record


def _name(record: Record, field: str) -> str | None:
    value = record.fields[field]
    if type(value) is str:
        return value.strip() or None
    if isinstance(value, list | dict):
        raise record.error(f"{field!r} must be one name, not {value!r:.60}.")
    return None if value is None else str(value)
