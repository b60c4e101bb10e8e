"""Which fields of a file hold the words and which the annotation, decided from its first rows."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from frustrating.corpus.readers.evidence import TagKind, has_span_tag, mostly, tag_kind
from frustrating.corpus.readers.fields import Roles, checked_roles, plain_name, refusal
from frustrating.corpus.readers.markup import MarkupReader, choose_markup, has_markup, read_markup
from frustrating.corpus.readers.record import InputFile, Row

EMPTY: tuple[Any, ...] = (None, "", [], {})

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:(?:{_QUOTED})[\s,]*+)*+\]")
_LIST_OF_NUMBERS = re.compile(r"\[[-\d\s]*+\]")

Columns = dict[str, list[Any]]
"""Each field's value in each row of the sample, with `None` where a row lacks it."""


@dataclass
class Layout:
    """Joined files may spell a field in several ways. A row uses the first name that it has."""

    roles: Roles
    fields: frozenset[str]  # all that the sample had
    encoded: tuple[str, ...]  # those whose lists are written out as strings, as in a table
    columns: tuple[tuple[str, str], ...]
    tokens: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    spans: tuple[str, ...] = ()
    empty_spans: tuple[str, ...] = ()  # span fields that held nothing in the sample
    markup: MarkupReader | None = None
    has_only_lists: bool = False  # of tokens and tags


def decide_layout(source: InputFile, sample: list[Row]) -> Layout:
    line = sample[0][0]
    names = list(dict.fromkeys(chain.from_iterable(fields for _, fields in sample)))
    roles = checked_roles(source, line, names)
    columns = {name: [fields.get(name) for _, fields in sample] for name in names}
    encoded = tuple(name for name in names if _is_encoded(source, roles, name, columns[name]))
    columns |= {name: list(map(decode, columns[name])) for name in encoded}
    extra = tuple(pair for pair in roles.others if _may_be_lists(columns[pair[0]]))
    layout = Layout(roles, frozenset(names), encoded, extra)
    layout.text = tuple(name for name in roles.text if not _holds(columns[name], list | dict))
    if source.labelled:
        _choose_annotation(source, line, layout, columns)
    else:
        _choose_words_to_tag(source, layout, columns)
    if not (layout.tokens or layout.text):
        doubt = f"{roles.words[0]!r} holds neither text nor a list of words"
        raise refusal(source, line, doubt, names, "--text-field or --token-field")
    return layout


def _choose_words_to_tag(source: InputFile, layout: Layout, columns: Columns) -> None:
    """Beside a text, only a list of strings is its tokens: `words` may well be their count."""
    if source.options.token_field is not None:
        layout.tokens = layout.roles.tokens
    else:
        layout.tokens = tuple(name for name in layout.roles.words if _holds_words(columns[name]))
    if not (layout.tokens or layout.text):
        layout.tokens = _flat(layout.roles.tokens, columns)
    if layout.text[:1] == ("annot_utt",) and source.options.text_field is None:
        # MASSIVE has the text without its markup too.
        layout.text, layout.markup = layout.text[1:] or layout.text, None
        if layout.text == ("annot_utt",):
            layout.markup = read_markup


def _choose_annotation(source: InputFile, line: int, layout: Layout, columns: Columns) -> None:
    roles = layout.roles
    if source.options.tag_field is not None and _has_markup(columns[roles.tags[0]]):
        layout.text = roles.tags
    else:
        _choose_tags_and_spans(source, line, layout, columns)
    if layout.tags:
        source.take("tokens", map(repr, layout.tokens[:1]))
        source.take("tags", map(repr, layout.tags))
        layout.columns = tuple(pair for pair in layout.columns if pair[0] not in layout.tags)
        layout.has_only_lists = bool(layout.tokens) and not (layout.columns or layout.spans)
    elif not layout.text:
        doubt = "The tokens have no 'tags'"
        if layout.spans:
            doubt = f"The spans in {layout.spans[0]!r} count characters, so they need a 'text'"
        raise refusal(source, line, doubt, columns, "--tag-field")
    elif layout.spans or layout.empty_spans:
        source.take("text", map(repr, layout.text[:1]))
        source.take("spans", map(repr, layout.spans or layout.empty_spans))
    else:
        texts = [text for text in columns[layout.text[0]] if isinstance(text, str)]
        layout.markup = choose_markup(source, line, texts)
        source.take("text and inline slots", map(repr, layout.text[:1]))


def _choose_tags_and_spans(source: InputFile, line: int, layout: Layout, columns: Columns) -> None:
    """Entity tags come first, then spans, then tags of any other kind."""
    roles = layout.roles
    words = _flat(roles.tokens if source.options.token_field else roles.words, columns)
    kinds: dict[str, TagKind] = {}
    spans, empty = [], []
    for name in roles.annotations:
        if all(value in EMPTY for value in columns[name]):
            if name not in roles.pos:
                empty.append(name)
        elif _is_nested(columns[name]):
            spans.append(name)
        elif (kind := _kind_of_tags(source, roles, name, words, columns)) is not None:
            kinds[name] = kind
        elif name not in roles.tags + roles.pos or source.options.tag_field is not None:
            spans.append(name)  # by its name it can be nothing else, so its rows will be refused
    best = min(kinds.values(), default=None)
    tags = [name for name in kinds if kinds[name] == best]
    if best != TagKind.ENTITIES and not source.predicted:
        if spans or (layout.text and {*empty} & {*roles.spans} and {*tags} <= {*roles.pos}):
            tags = []
        elif tags:
            refuse_if_entities_are_elsewhere(
                source, line, roles, tags[0], {name: _items(columns[name]) for name in columns}
            )
    tags = [name for name in tags if name not in roles.pos] or tags
    if tags:
        fitting = [name for name in words if _line_up(columns[name], columns[tags[0]])]
        layout.tags, layout.tokens = tuple(tags), tuple(dict.fromkeys([*fitting, *words]))
    layout.spans = tuple(sorted(spans, key=lambda name: (*roles.spans, name).index(name)))
    layout.empty_spans = tuple(empty)


def _kind_of_tags(
    source: InputFile, roles: Roles, name: str, words: tuple[str, ...], columns: Columns
) -> TagKind | None:
    """`None` if the field doesn't tag tokens. A `label` is often the class of a whole sentence."""
    items = _items(columns[name])
    kind = tag_kind(items)
    lines_up = any(_line_up(columns[field], columns[name]) for field in words)
    if has_span_tag(items) or (lines_up and kind == TagKind.ENTITIES):
        return kind
    is_list, has_tokens = _holds(columns[name], list), bool({*words} - {*roles.text})
    if name in roles.tags + roles.pos and (
        (lines_up and (is_list or has_tokens or source.options.tag_field is not None))
        or (is_list and has_tokens and len(roles.annotations) == 1)
    ):
        return TagKind.OTHER if name in roles.pos and kind == TagKind.NUMBERS else kind
    return None


def refuse_if_entities_are_elsewhere(
    source: InputFile, line: int, roles: Roles, chosen: str, cells: Columns
) -> None:
    """Parts of speech must not win just because the entities are under a name we don't know."""
    if source.options.tag_field is None:
        for name, _ in roles.others:
            if tag_kind(cells[name]) == TagKind.ENTITIES and has_span_tag(cells[name]):
                doubt = f"Either {chosen!r} or {name!r} could be the tags"
                raise refusal(source, line, doubt, cells, "--tag-field")


def _items(values: list[Any]) -> list[Any]:
    return [item for value in values for item in _split(value) if not isinstance(item, list | dict)]


def _split(value: Any) -> list[Any]:
    return value.split() if type(value) is str else value if type(value) is list else []


def _line_up(words: list[Any], tags: list[Any]) -> bool:
    pairs = zip(map(_split, words), map(_split, tags), strict=True)
    return mostly(len(a) == len(b) for a, b in pairs if a and b)


def _holds(values: list[Any], kind: Any) -> bool:
    return mostly(isinstance(value, kind) for value in values if value not in (None, ""))


def _holds_words(values: list[Any]) -> bool:
    lists = [value for value in values if type(value) is list]
    return bool(lists) and all(not items or isinstance(items[0], str) for items in lists)


def _may_be_lists(values: list[Any]) -> bool:
    return any(type(value) is list for value in values) and not _is_nested(values)


def _is_nested(values: list[Any]) -> bool:
    firsts = (value[0] if type(value) is list else value for value in values if value)
    return any(isinstance(first, list | dict) for first in firsts)


def _flat(names: Iterable[str], columns: Columns) -> tuple[str, ...]:
    """Those that could be tokens, lists first. Prodigy's `tokens` are objects, and are not."""
    flat = [name for name in names if not _is_nested(columns[name])]
    return tuple(sorted(flat, key=lambda name: not _holds(columns[name], list)))


def _has_markup(values: list[Any]) -> bool:
    return any(isinstance(value, str) and has_markup(value) for value in values)


def _is_encoded(source: InputFile, roles: Roles, name: str, values: list[Any]) -> bool:
    if name in roles.text and (not source.labelled or plain_name(name) == "annot_utt"):
        return False
    strings = [value for value in values if type(value) is str and value]
    if name in roles.annotations and not _has_markup(strings):
        # One cell like this is enough. The others must then be lists too, or be refused.
        is_empty = all(value in EMPTY for value in values)
        return is_empty or any(value.lstrip()[:1] in ("[", "{") for value in strings)
    return mostly(decode(value) is not value for value in strings[:100])


def decode(value: Any) -> Any:
    """The list or object that JSON, pandas or numpy wrote as this string, or else the string."""
    if type(value) is str and (text := value.strip()) and text[0] + text[-1] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        with (
            suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError),
            warnings.catch_warnings(action="ignore"),
        ):
            # numpy leaves out the commas.
            if _LIST_OF_NUMBERS.fullmatch(text):
                return list(map(int, text[1:-1].split()))
            if _LIST_OF_STRINGS.fullmatch(text):
                return [ast.literal_eval(item) for item in re.findall(_QUOTED, text)]
            return json.loads(json.dumps(ast.literal_eval(text)))  # tuples become lists
    return value
