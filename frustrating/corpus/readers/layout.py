"""Which fields of a file hold the words and which the annotation, decided from its first rows."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from frustrating.corpus.readers.fields import (
    Roles,
    TagKind,
    has_span_tag,
    mostly,
    plain_name,
    tag_kind,
)
from frustrating.corpus.readers.markup import MarkupReader, choose_markup, has_markup, read_markup
from frustrating.corpus.readers.record import InputFile, Row, field_names

EMPTY: tuple[Any, ...] = (None, "", [], {})

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:(?:{_QUOTED})[\s,]*+)*+\]")
_LIST_OF_NUMBERS = re.compile(r"\[[-\d\s]*+\]")

Names = tuple[str, ...]
Values = dict[str, list[Any]]
"""Each field's value in each row of the sample, with `None` where a row lacks it."""


class Layout:
    """The fields to read each thing from.

    Files that were joined may spell a field in several ways, so a row uses the first that it has.
    """

    tokens: Names = ()
    tags: Names = ()
    spans: Names = ()
    empty_spans: Names = ()  # span fields that held nothing in the sample
    markup: MarkupReader | None = None  # if the text has inline slots
    has_only_lists = False  # of tokens and tags, which can be read quickly

    def __init__(self, source: InputFile, sample: list[Row]) -> None:
        self._source, self._line, names = source, sample[0][0], field_names(sample)
        self.fields = frozenset(names)
        self.roles = roles = source.checked_roles(self._line, names)
        self._values = values = {name: [row.get(name) for _, row in sample] for name in names}
        self.encoded = tuple(filter(self._is_encoded, names))
        values |= {name: list(map(decode, values[name])) for name in self.encoded}
        self.columns = [pair for pair in roles.others if _may_be_lists(values[pair[0]])]
        self.text = tuple(name for name in roles.text if not _holds(values[name], list | dict))
        if source.labelled:
            self._choose_annotation()
        else:
            self._choose_words_to_tag()
        if not (self.tokens or self.text):
            doubt = f"{roles.words[0]!r} holds neither text nor a list of words"
            raise source.refusal(self._line, doubt, names, "--text-field or --token-field")

    def _is_encoded(self, name: str) -> bool:
        """Whether the field's lists are written out as strings, as they are in a CSV file."""
        values, roles = self._values[name], self.roles
        if name in roles.text and (not self._source.labelled or plain_name(name) == "annot_utt"):
            return False
        strings = [value for value in values if type(value) is str and value]
        if name in roles.annotations and not _has_markup(strings):
            # One cell like this is enough. The others must then be lists too, or be refused.
            is_empty = all(value in EMPTY for value in values)
            return is_empty or any(value.lstrip()[:1] in ("[", "{") for value in strings)
        return mostly(decode(value) is not value for value in strings[:100])

    def _choose_words_to_tag(self) -> None:
        """Beside a text, only a list of strings is its tokens: `words` may well be their count."""
        options, values = self._source.options, self._values
        if options.token_field is not None:
            self.tokens = self.roles.tokens
        else:
            self.tokens = tuple(name for name in self.roles.words if _holds_words(values[name]))
        if not (self.tokens or self.text):
            self.tokens = _flat(self.roles.tokens, values)
        if self.text == ("annot_utt",) and options.text_field is None:
            self.markup = read_markup
        elif self.text[:1] == ("annot_utt",) and options.text_field is None:
            self.text = self.text[1:]  # MASSIVE has the text without its markup too

    def _choose_annotation(self) -> None:
        source, values = self._source, self._values
        if source.options.tag_field is not None and _has_markup(values[self.roles.tags[0]]):
            self.text = self.roles.tags
        else:
            self._choose_tags_and_spans()
        if self.tags:
            source.take("tokens", map(repr, self.tokens[:1]))
            source.take("tags", map(repr, self.tags))
            self.columns = [pair for pair in self.columns if pair[0] not in self.tags]
            self.has_only_lists = bool(self.tokens) and not (self.columns or self.spans)
        elif not self.text:
            doubt = "The tokens have no 'tags'"
            if self.spans:
                doubt = f"The spans in {self.spans[0]!r} count characters, so they need a 'text'"
            raise source.refusal(self._line, doubt, values, "--tag-field")
        elif self.spans or self.empty_spans:
            source.take("text", map(repr, self.text[:1]))
            source.take("spans", map(repr, self.spans or self.empty_spans))
        else:
            texts = [text for text in values[self.text[0]] if isinstance(text, str)]
            self.markup = choose_markup(source, self._line, texts)
            source.take("text and inline slots", map(repr, self.text[:1]))

    def _choose_tags_and_spans(self) -> None:
        """Entity tags come first, then spans, then tags of any other kind."""
        source, roles, values = self._source, self.roles, self._values
        words = _flat(roles.tokens if source.options.token_field else roles.words, values)
        kinds: dict[str, TagKind] = {}
        spans, empty = [], []
        for name in roles.annotations:
            if all(value in EMPTY for value in values[name]):
                if name not in roles.pos:
                    empty.append(name)
            elif _is_nested(values[name]):
                spans.append(name)
            elif (kind := self._kind_of_tags(name, words)) is not None:
                kinds[name] = kind
            elif name not in roles.tags + roles.pos or source.options.tag_field is not None:
                spans.append(name)  # by its name it is nothing else, so its rows will be refused
        best = min(kinds.values(), default=None)
        tags = [name for name in kinds if kinds[name] == best]
        if best != TagKind.ENTITIES and not source.predicted:
            if spans or (self.text and {*empty} & {*roles.spans} and {*tags} <= {*roles.pos}):
                tags = []
            elif tags:
                items = {name: _items(values[name]) for name in values}
                refuse_if_entities_are_elsewhere(source, self._line, roles, tags[0], items)
        tags = [name for name in tags if name not in roles.pos] or tags
        if tags:
            fitting = [name for name in words if _line_up(values[name], values[tags[0]])]
            self.tags, self.tokens = tuple(tags), tuple(dict.fromkeys([*fitting, *words]))
        self.spans = tuple(sorted(spans, key=lambda name: (*roles.spans, name).index(name)))
        self.empty_spans = tuple(empty)

    def _kind_of_tags(self, name: str, words: Names) -> TagKind | None:
        """`None` if the field doesn't tag tokens. A `label` is often a whole sentence's class."""
        roles, values = self.roles, self._values
        items = _items(values[name])
        kind = tag_kind(items)
        lines_up = any(_line_up(values[field], values[name]) for field in words)
        if has_span_tag(items) or (lines_up and kind == TagKind.ENTITIES):
            return kind
        is_list, has_tokens = _holds(values[name], list), bool({*words} - {*roles.text})
        if name in roles.tags + roles.pos and (
            (lines_up and (is_list or has_tokens or self._source.options.tag_field is not None))
            or (is_list and has_tokens and len(roles.annotations) == 1)
        ):
            return TagKind.OTHER if name in roles.pos and kind == TagKind.NUMBERS else kind
        return None


def refuse_if_entities_are_elsewhere(
    source: InputFile, line: int, roles: Roles, chosen: str, cells: Values
) -> None:
    """Parts of speech must not win just because the entities are under a name we don't know."""
    if source.options.tag_field is None:
        for name, _ in roles.others:
            if tag_kind(cells[name]) == TagKind.ENTITIES and has_span_tag(cells[name]):
                doubt = f"Either {chosen!r} or {name!r} could be the tags"
                raise source.refusal(line, doubt, cells, "--tag-field")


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


def _flat(names: Iterable[str], values: Values) -> Names:
    """Those that could be tokens, lists first. Prodigy's `tokens` are objects, and are not."""
    flat = [name for name in names if not _is_nested(values[name])]
    return tuple(sorted(flat, key=lambda name: not _holds(values[name], list)))


def _has_markup(values: list[Any]) -> bool:
    return any(isinstance(value, str) and has_markup(value) for value in values)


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
                items = re.findall(_QUOTED, text)
                return [ast.literal_eval(item) if "\\" in item else item[1:-1] for item in items]
            return json.loads(json.dumps(ast.literal_eval(text)))  # tuples become lists
    return value
