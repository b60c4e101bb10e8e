"""Labelled sentences with their domains."""

import hashlib
import json
from collections.abc import Container, Iterable, Mapping, Set, Sized
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column, TextColumn, VectorColumn, code
from frustrating.corpus.normalize import compose
from frustrating.corpus.schemes import Scheme, TagError, detect_scheme, find_spans
from frustrating.errors import DataError

DEFAULT_DOMAIN = "default"
"""The domain of every sentence in data that names none."""

Sentences = Iterable[Iterable[Any]]


@dataclass(frozen=True, repr=False)
class Corpus:
    tokens: Column
    tags: Column  # as the data spells them
    domains: list[str]  # one per sentence
    scheme: Scheme
    columns: dict[str, Column] = field(default_factory=dict)  # such as "pos"
    gazetteers: dict[str, list[str]] = field(default_factory=dict)  # lists that came with the data

    @staticmethod
    def of(
        tokens: Sentences,
        tags: Sentences,
        domains: Iterable[Any] | None = None,
        columns: Mapping[str, Sentences] | None = None,
        scheme: str | None = None,
    ) -> Corpus:
        """A corpus from lists, checked to line up. A tag may be `None` where it is unknown."""
        words = Column.of(tokens, "tokens")
        if isinstance(tokens, list):
            texts = [getattr(sentence, "text", None) for sentence in tokens]
            words = TextColumn(words, texts) if any(texts) else words
        labels = aligned(Column.of(tags, "tags", unknown=True), "tags", words.starts)
        try:
            detected = detect_scheme(labels, scheme)
        except TagError as error:
            sentence, token = labels.locate_type(labels.types.index(error.tag))
            raise DataError(f"tags[{sentence}][{token}]: {error}") from None
        names = domain_names(domains, len(words))
        return Corpus(words, labels, names, detected, code_columns(columns, words))

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences in {len(set(self.domains))} domains>"

    def take(self, sentences: Ints) -> Corpus:
        return Corpus(
            self.tokens.take(sentences),
            self.tags.take(sentences),
            [self.domains[sentence] for sentence in sentences.tolist()],
            self.scheme,
            {name: column.take(sentences) for name, column in self.columns.items()},
            self.gazetteers,
        )

    def in_domains(self, domains: Container[str]) -> Corpus:
        return self.take(np.flatnonzero([domain in domains for domain in self.domains]))

    def fingerprint(self) -> str:
        """A hash of the words, spans and domains, whatever their order, file format or scheme."""
        words = self.tokens.canonical()
        tags = find_spans(self.tags, self.scheme).spell(Scheme("bio"))
        domains, domain_ids = code(self.domains)
        digest = hashlib.sha256(json.dumps([words.types, tags.types, domains]).encode())
        for key in sorted(sentence_keys([words, tags], domain_ids)):
            digest.update(len(key).to_bytes(4) + key)
        return digest.hexdigest()[:16]


def sentence_keys(columns: list[Column], domain_ids: Ints | None = None) -> list[bytes]:
    """A key for each sentence. Two are equal if the sentences agree in all the columns."""
    starts = columns[0].starts
    ids = [column.ids for column in columns]
    if domain_ids is not None:
        ids.append(np.repeat(domain_ids, np.diff(starts)))
    packed = np.stack(ids, axis=1, dtype=">i4").tobytes()
    bounds = (starts * 4 * len(ids)).tolist()
    return list(map(packed.__getitem__, map(slice, bounds, bounds[1:], strict=False)))


def sentence_numbers(columns: list[Column], domain_ids: Ints | None = None) -> Ints:
    """Each sentence's rank among the distinct ones."""
    return code(sentence_keys(columns, domain_ids))[1]


def aligned(column: Column, name: str, starts: Ints) -> Column:
    """The column, checked to have one value for each token of the sentences at `starts`."""
    if len(column) != len(starts) - 1:
        raise DataError(f"There are {len(starts) - 1} sentences but {len(column)} lists in {name}.")
    if not np.array_equal(column.starts, starts):
        lengths = np.diff(starts)
        sentence = int(np.argmax(column.lengths != lengths))
        raise DataError(
            f"Sentence {sentence} has {lengths[sentence]} tokens, "
            f"but {name}[{sentence}] has {column.lengths[sentence]}."
        )
    return column


def code_columns(columns: Mapping[str, Sentences] | None, words: Column) -> dict[str, Column]:
    coded = {}
    for key, values in (columns or {}).items():
        name = f"columns[{key!r}]"
        if isinstance(values, Iterable) and not isinstance(values, Column | str):
            values = list(values)
            if _holds_vectors(values):
                values = VectorColumn.from_arrays(values, name)
        coded[key] = aligned(Column.of(values, name), name, words.starts)
    return coded


def _holds_vectors(sentences: list[Any]) -> bool:
    first = next((each for each in sentences if isinstance(each, Sized) and len(each)), None)
    if isinstance(first, list | tuple):
        return isinstance(first[0], list | tuple | np.ndarray)
    return getattr(first, "ndim", 0) == 2


def domain_names(domains: Iterable[Any] | None, n_sentences: int) -> list[str]:
    """One name per sentence, from a name for all of them, a name or number for each, or none."""
    if domains is None or isinstance(domains, str):
        return [compose(domains or DEFAULT_DOMAIN)] * n_sentences
    if isinstance(domains, Mapping | Set):
        raise DataError("domains must be a list, with a name for each sentence in order.")
    names = list(domains) if isinstance(domains, Iterable) else [domains] * n_sentences
    if len(names) != n_sentences:
        raise DataError(f"There are {n_sentences} sentences but {len(names)} domains.")
    for number, name in enumerate(names):
        if type(name) is not str:
            if not isinstance(name, str | int | np.integer):
                raise DataError(f"domains[{number}] must be a name, not {name!r:.60}.")
            names[number] = str(name)
    return names if "".join(names).isascii() else list(map(compose, names))
