"""The things that templates look at, each as a type per token and a row of values per type."""

import struct
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, repeat
from typing import NamedTuple, Protocol

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.column import Column
from frustrating.corpus.normalize import compose, lower_case
from frustrating.errors import DataError
from frustrating.features.case import caseless_sentences
from frustrating.features.encoding import EDGES
from frustrating.features.gazetteers import ROLES, Gazetteers
from frustrating.features.lexicons import Lexicons
from frustrating.features.properties import CACHED_WORDS, Property, WordCache, word_function
from frustrating.features.vectors import Vectors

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

    def take(self, sentences: Ints) -> "Words":
        columns = {name: column.take(sentences) for name, column in self.columns.items()}
        folds = None if self.folds is None else self.folds[sentences]
        caseless = None if self.caseless is None else self.caseless[sentences]
        return Words(self.tokens.take(sentences), columns, folds, caseless)


class Spelling(NamedTuple):
    language: str | None
    ignore_case: bool
    adapt_to_case: bool = False  # as in `case.py`
    common_words: Sequence[str] = ()  # whose lower-case properties are the same when caseless


class Reading(NamedTuple):
    type_ids: Ints  # (tokens,)
    table: bytes  # int32 (2 + types, properties), with the rows of the two `EDGES` first
    strengths: Floats | None = None  # like the table, if they are not all 1


class Source(Protocol):
    def values(self, index: int) -> list[str]:
        """What the ids of the source's property number `index` stand for."""

    def read(self, words: Words) -> Reading: ...


def source_of(asked: Property) -> Property:
    if asked.name == "column":
        return asked
    return Property(asked.name if asked.name in ("gazetteer", "seen_as", "vector") else "word")


class StringSource:
    """The words, or an extra column."""

    def __init__(
        self,
        column: str | None,
        properties: list[Property],
        vocabularies: list[list[str]],
        spelling: Spelling,
        lexicons: Lexicons,
        nearest: Callable[[str], str],
    ) -> None:
        self._column, self._language = column, spelling.language
        self._ignore_case = spelling.ignore_case and column is None
        self._adapts_to_case = spelling.adapt_to_case and column is None
        self._common = frozenset(spelling.common_words)
        self._functions = [
            word_function(asked, spelling.language, lexicons.present().get(asked.name, {}), nearest)
            for asked in properties
        ]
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
        return list(map(computed.get, texts, rows))

    def _compute_rows(self, texts: list[str], caseless: bool) -> Iterator[bytes]:
        """A property at a time, which keeps the loops out of Python."""
        lower = list(map(lower_case, texts, repeat(self._language)))
        forms = (lower if self._ignore_case or caseless else list(map(compose, texts)), lower)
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
        return map(self._pack, *columns)

    def learn(self, words: Words) -> None:
        """Give an id to each value that the words have."""
        self._learning = True
        self.read(words)
        self._learning = False

    def values(self, index: int) -> list[str]:
        return [*EDGES, *(value for value in self._ids[index] if value is not None)]

    def read(self, words: Words) -> Reading:
        column = words.tokens if self._column is None else words.columns.get(self._column)
        if column is None:
            raise DataError(
                f"This model needs the column {self._column!r} beside the tokens. Give it as a "
                f"field of the input or, from Python, as columns={{{self._column!r}: ...}}."
            )
        if not self._adapts_to_case:
            return Reading(column.ids, self._edges + b"".join(self._rows(column.types)))
        caseless = caseless_sentences(column) if words.caseless is None else words.caseless
        if len(caseless) == 1:
            rows = self._rows(column.types, bool(caseless[0]))
            return Reading(column.ids, self._edges + b"".join(rows))
        # A word has one row for cased sentences and another for caseless ones, if it is in both.
        n_types = len(column.types)
        ids = column.ids + np.repeat(caseless * np.int32(n_types), column.lengths)
        used = np.bincount(ids, minlength=2 * n_types) > 0
        rows = []
        for is_caseless, half in zip((False, True), used.reshape(2, -1).tolist(), strict=True):
            rows += self._rows(list(compress(column.types, half)), is_caseless)
        return Reading((used.cumsum(dtype=np.int32) - 1)[ids], self._edges + b"".join(rows))


class GazetteerSource:
    def __init__(
        self,
        gazetteers: Gazetteers,
        properties: list[Property],
        correct: Callable[[str], str],
    ) -> None:
        """Words are matched as `correct` gives them."""
        self._gazetteers = gazetteers
        self._spelt = WordCache(lambda word: gazetteers.spell(correct(word)))
        self._lists = np.array([gazetteers.names.index(asked.argument) for asked in properties])
        self._edges = np.full(2 * len(properties), -1, np.int32).tobytes()

    def values(self, index: int) -> list[str]:
        return ROLES

    def read(self, words: Words) -> Reading:
        kinds, roles = self._gazetteers.match(words.tokens, words.folds, self._spelt.__getitem__)
        return Reading(kinds, self._edges + roles.take(self._lists, axis=1).tobytes())


class VectorSource:
    """Each dimension is a property with one value, whose strength is the word's coordinate."""

    def __init__(self, vectors: Vectors, properties: list[Property], language: str | None) -> None:
        self._vectors, self._language = vectors, language
        self._dimensions = [int(asked.argument) for asked in properties]

    def values(self, index: int) -> list[str]:
        return [""]

    def read(self, words: Words) -> Reading:
        rows = np.append([-1] * len(EDGES), self._vectors.rows(words.tokens.types, self._language))
        table = np.where(rows < 0, -1, 0).astype(np.int32).repeat(len(self._dimensions))
        strengths = self._vectors.values[rows][:, self._dimensions].astype(float) * _VECTOR_LENGTH
        return Reading(words.tokens.ids, table.tobytes(), strengths.ravel())
