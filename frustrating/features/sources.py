"""The things that templates look at, each as a type per token and a row of values per type."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.column import Column, VectorColumn
from frustrating.corpus.normalize import compose, lower_case
from frustrating.errors import DataError
from frustrating.features.case import caseless_sentences
from frustrating.features.encoding import EDGES
from frustrating.features.gazetteers import ROLES, Gazetteers
from frustrating.features.properties import CACHED_WORDS, Property, WordCache, word_function
from frustrating.features.vocabulary import Vocabulary

_VECTOR_LENGTH = 2.5  # against 1 for a binary feature, under the same penalty
CASELESS = " (caseless)"
"""Ends every value of a word in a caseless sentence."""


class Words(NamedTuple):
    """Sentences to extract features from."""

    tokens: Column
    columns: dict[str, Column]
    folds: Ints | None = None  # in training, each sentence's fold (see `Gazetteers.match`)
    caseless: Bools | None = None  # in training, the sentences to read as caseless

    @property
    def starts(self) -> Ints:
        return self.tokens.starts

    def take(self, sentences: Ints) -> Words:
        columns = {name: column.take(sentences) for name, column in self.columns.items()}
        folds = None if self.folds is None else self.folds[sentences]
        caseless = None if self.caseless is None else self.caseless[sentences]
        return Words(self.tokens.take(sentences), columns, folds, caseless)


class Spelling(NamedTuple):
    language: str | None
    ignore_case: bool
    adapt_to_case: bool = False  # as in `case.py`
    common_words: Sequence[str] = ()  # whose lower-case properties are the same when caseless


Lexicons = dict[str, Any]
"""What features know of words beyond their spelling, under the property that reads each."""


class Context(NamedTuple):
    """What a source is built from."""

    spelling: Spelling
    lexicons: Lexicons
    values: dict[str, list[str]]  # those that training met, by property
    typos: Vocabulary | None  # the words that typos are matched to, if a template asks for that

    def nearest(self, word: str) -> str:
        """A word that has a vector is a real one, and no typo."""
        if self.typos is None or word in self.lexicons.get("vector_cluster", ()):
            return word
        return self.typos.nearest(word)


class Lookup(NamedTuple):
    type_ids: Ints  # (tokens,)
    table: bytes  # int32 (2 + types, properties), with the rows of the two `EDGES` first
    strengths: Floats | None = None  # like the table, if they are not all 1


class Source(ABC):
    """It serves all the properties that share its key."""

    is_real_valued = False

    @abstractmethod
    def __init__(self, properties: list[Property], context: Context) -> None: ...

    @staticmethod
    def key(asked: Property) -> object:
        return asked.name

    @abstractmethod
    def values(self, index: int) -> list[str]:
        """What the ids of the source's property number `index` stand for."""

    @abstractmethod
    def read(self, words: Words) -> Lookup: ...

    def learn(self, words: Words) -> dict[str, list[str]]:
        """Give an id to each value that the words have. Gives the values to store, by property."""
        return {}


class WordSource(Source):
    """Properties that are functions of the word."""

    @staticmethod
    def key(asked: Property) -> object:
        return "word"

    def __init__(self, properties: list[Property], context: Context) -> None:
        self._properties, self._spelling = properties, context.spelling
        self._common = frozenset(context.spelling.common_words)
        language, lexicons = context.spelling.language, context.lexicons
        self._functions = [
            word_function(asked, language, lexicons.get(asked.name, {}), context.nearest)
            for asked in properties
        ]
        vocabularies = [context.values.get(str(asked), []) for asked in properties]
        self._ids: list[dict[str | None, int]] = [
            {None: -1} | dict(zip(known, range(2, len(known) + 2), strict=True))
            for known in vocabularies
        ]
        self._edges = np.repeat(np.arange(2, dtype=np.int32), len(properties)).tobytes()
        self._learning = False
        self._pack = struct.Struct(f"{len(properties)}i").pack
        self._caches: tuple[dict[str, bytes], ...] = ({}, {})  # the second for caseless sentences

    def _rows(self, texts: list[str], caseless: bool = False) -> list[bytes]:
        cache = self._caches[caseless]
        rows = list(map(cache.get, texts, repeat(b"")))
        if all(rows):
            return rows
        new = [text for text, row in zip(texts, rows, strict=True) if not row]
        computed = dict(zip(new, self._compute_rows(new, caseless), strict=True))
        if len(cache) > CACHED_WORDS:
            cache.clear()
        cache.update(computed)
        return list(map(computed.get, texts, rows, strict=True))

    def _compute_rows(self, texts: list[str], caseless: bool) -> Iterator[bytes]:
        """A property at a time, which keeps the loops out of Python."""
        lower = list(map(lower_case, texts, repeat(self._spelling.language)))
        forms = (
            lower if self._spelling.ignore_case or caseless else list(map(compose, texts)),
            lower,
        )
        columns = []
        for (function, form), ids in zip(self._functions, self._ids, strict=True):
            values = list(map(function, forms[form]))
            if caseless:
                values = [
                    value if value is None or (form and word in self._common) else value + CASELESS
                    for value, word in zip(values, lower, strict=True)
                ]
            for value in dict.fromkeys(values) if self._learning else ():
                ids.setdefault(value, len(ids) + 1)
            columns.append(map(ids.get, values, repeat(-1)))
        return map(self._pack, *columns, strict=True)

    def learn(self, words: Words) -> dict[str, list[str]]:
        self._learning = True
        self.read(words)
        self._learning = False
        return {
            str(asked): self.values(n)[len(EDGES) :] for n, asked in enumerate(self._properties)
        }

    def values(self, index: int) -> list[str]:
        return [*EDGES, *(value for value in self._ids[index] if value is not None)]

    def read(self, words: Words) -> Lookup:
        column = words.tokens
        if not self._spelling.adapt_to_case:
            return Lookup(column.ids, self._edges + b"".join(self._rows(column.types)))
        caseless = caseless_sentences(column) if words.caseless is None else words.caseless
        if len(caseless) == 1:
            rows = self._rows(column.types, bool(caseless[0]))
            return Lookup(column.ids, self._edges + b"".join(rows))
        # A word has one row for cased sentences and another for caseless ones, if it is in both.
        n_types = len(column.types)
        ids = column.ids + np.repeat(caseless * np.int32(n_types), column.lengths)
        used = np.bincount(ids, minlength=2 * n_types) > 0
        rows = []
        for is_caseless, half in zip((False, True), used.reshape(2, -1).tolist(), strict=True):
            rows += self._rows(list(compress(column.types, half)), is_caseless)
        return Lookup((used.cumsum(dtype=np.int32) - 1)[ids], self._edges + b"".join(rows))


class ColumnSource(WordSource):
    """An extra column of the data, whose values have properties as words do."""

    @staticmethod
    def key(asked: Property) -> object:
        return asked.source_column

    def __init__(self, properties: list[Property], context: Context) -> None:
        super().__init__(properties, context._replace(spelling=Spelling(None, False)))

    def read(self, words: Words) -> Lookup:
        name = self._properties[0].source_column
        if name not in words.columns or isinstance(words.columns[name], VectorColumn):
            raise DataError(
                f"This model needs the column {name!r} beside the tokens. Give it as a "
                f"field of the input or, from Python, as columns={{{name!r}: ...}}."
            )
        return super().read(Words(words.columns[name], {}))


class GazetteerSource(Source):
    def __init__(self, properties: list[Property], context: Context) -> None:
        gazetteers: Gazetteers = context.lexicons[properties[0].name]
        self._gazetteers = gazetteers
        self._spelt = WordCache(lambda word: gazetteers.spell(self._to_match(word, context)))
        self._lists = np.array([gazetteers.names.index(asked.argument) for asked in properties])
        self._edges = np.full(2 * len(properties), -1, np.int32).tobytes()

    def _to_match(self, word: str, context: Context) -> str:
        return word

    def values(self, index: int) -> list[str]:
        return ROLES

    def read(self, words: Words) -> Lookup:
        kinds, roles = self._gazetteers.match(words.tokens, words.folds, self._spelt.__getitem__)
        return Lookup(kinds, self._edges + roles.take(self._lists, axis=1).tobytes())


class SlotValueSource(GazetteerSource):
    """Its lists hold only training words, so any other word is matched as its nearest one."""

    def _to_match(self, word: str, context: Context) -> str:
        word = lower_case(word, context.spelling.language)
        return word if context.typos and word in context.typos else context.nearest(word)


class VectorSource(Source):
    """Each dimension is a property with one value, whose strength is the word's coordinate."""

    is_real_valued = True

    def __init__(self, properties: list[Property], context: Context) -> None:
        self._vectors, self._language = context.lexicons["vector"], context.spelling.language
        self._dimensions = [int(asked.argument) for asked in properties]

    def values(self, index: int) -> list[str]:
        return [""]

    def read(self, words: Words) -> Lookup:
        rows = np.append([-1] * len(EDGES), self._vectors.rows(words.tokens.types, self._language))
        table = np.where(rows < 0, -1, 0).astype(np.int32).repeat(len(self._dimensions))
        strengths = self._vectors.values[rows][:, self._dimensions].astype(float) * _VECTOR_LENGTH
        return Lookup(words.tokens.ids, table.tobytes(), strengths.ravel())
