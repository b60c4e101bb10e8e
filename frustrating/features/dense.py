"""Sources that give each token a vector: a pretrained encoder, and users' own columns."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, batches_of, row_of_each
from frustrating.corpus.column import Column, VectorColumn
from frustrating.corpus.normalize import compose, lower_case
from frustrating.errors import DataError
from frustrating.features.case import caseless_sentences
from frustrating.features.encoding import FIRST, LAST
from frustrating.features.pretrained import TextEncoder
from frustrating.features.properties import Property
from frustrating.features.sources import Context, Lookup, Source, Spelling, Words
from frustrating.features.vectors import main_axes
from frustrating.stored import array_of, check_form, require

UNIT = 1 / 20
"""Projected values are held as bytes, in steps of this."""

_LENGTH = 5.5  # of a typical projected vector, against 1 for a binary feature
_SAMPLE_TOKENS = 30_000  # that decide the projection
_BATCH_TOKENS = 2_000


class Projection(NamedTuple):
    """Onto the principal components of the standardised vectors, the strongest first.

    They are half whitened: weak components gain on strong ones, but stay weaker.
    """

    centre: Floats  # float32 (width,)
    axes: Floats  # float32 (width, dimensions)

    @staticmethod
    def learn(sample: Floats) -> Projection:
        centre = sample.mean(axis=0, dtype=float).astype(np.float32)
        standard = sample - centre
        spreads = np.sqrt(np.einsum("td,td->d", standard, standard, dtype=float) / len(sample))
        factors = (spreads > 1e-6 * np.abs(centre)) / np.where(spreads > 0, spreads, 1)
        standard *= factors
        most = min(int(np.clip(len(centre) // 2, 256, 384)), len(sample))
        axes, variances = main_axes(standard, most)
        kept = variances > 1e-5 * variances[0]
        kept[0] = True
        deviations = np.sqrt(variances[kept].clip(1e-12))
        length = min(_LENGTH, np.sqrt(len(deviations)))
        scales = length / np.sqrt(deviations * deviations.sum()) / UNIT
        axes = factors[:, None] * axes[:, kept] * scales
        return Projection(centre, axes.astype(np.float32))

    def apply(self, vectors: Floats) -> Ints:
        return np.asarray(np.rint((vectors - self.centre) @ self.axes).clip(-127, 127), np.int8)


class Projections(dict[str, Projection]):
    """A lexicon: the projection of each column of vectors, and the encoder's under ""."""

    def state(self) -> dict[str, Any]:
        return {name: projection._asdict() for name, projection in self.items()}

    @staticmethod
    def from_state(state: dict[str, Any]) -> Projections:
        form = {"centre": array_of(np.float32), "axes": array_of(np.float32, 2)}
        check_form(state, {str: form}, "projections")
        loaded = Projections({name: Projection(**own) for name, own in state.items()})
        for centre, axes in loaded.values():
            require(axes.size and len(centre) == len(axes), "a projection is out of shape")
        return loaded


class DenseSource(Source):
    """A property's values are the numbers of its dimensions. They bypass the sparse kernel."""

    is_real_valued = True
    _name = ""  # of its projection

    def __init__(self, properties: list[Property], context: Context) -> None:
        self._properties, self._lexicons = properties, context.lexicons

    @abstractmethod
    def _vectors(self, words: Words) -> Floats:
        """(tokens, width)."""

    @property
    def _projection(self) -> Projection:
        projections: Projections = self._lexicons["dense"]
        return projections[self._name]

    def _in_batches(self, words: Words, sentences: Ints) -> Iterator[Floats]:
        for batch in batches_of(sentences, words.starts, _BATCH_TOKENS):
            yield self._vectors(words.take(batch))

    def learn(self, words: Words) -> dict[str, list[str]]:
        if self._name in self._lexicons.get("dense", {}):  # an earlier model's weights need its own
            return {}
        sample = np.arange(0, len(words.tokens), 1 + int(words.starts[-1]) // _SAMPLE_TOKENS)
        vectors = np.concatenate(list(self._in_batches(words, sample)))
        self._lexicons.setdefault("dense", Projections())[self._name] = Projection.learn(vectors)
        return {}

    def values(self, index: int) -> list[str]:
        return list(map(str, range(self._projection.axes.shape[1])))

    def read(self, words: Words) -> Lookup:
        nothing = np.full(3 * len(self._properties), -1, np.int32).tobytes()
        return Lookup(np.zeros(words.starts[-1], np.int32), nothing)

    def project(self, words: Words) -> Ints:
        """(tokens, dimensions), in steps of `UNIT`."""
        batches = self._in_batches(words, np.arange(len(words.tokens)))
        return np.concatenate(list(map(self._projection.apply, batches)))


def at_offset(values: Ints, offset: int, starts: Ints) -> Ints:
    """For each token, the row of the token at that offset, or zeros beyond the sentence."""
    if not offset:
        return values
    sentences = row_of_each(starts)
    first, last = starts[sentences], starts[sentences + 1] - 1
    wanted = {FIRST: first, LAST: last}.get(offset, np.arange(len(values)) + offset)
    found = wanted.clip(first, last)
    return np.asarray(values[found] * (found == wanted)[:, None])


class VectorColumnSource(DenseSource):
    @staticmethod
    def key(asked: Property) -> object:
        return asked

    def __init__(self, properties: list[Property], context: Context) -> None:
        super().__init__(properties, context)
        self._name = properties[0].argument

    def _vectors(self, words: Words) -> Floats:
        column, known = words.columns.get(self._name), self._lexicons.get("dense", {})
        width = len(known[self._name].centre) if self._name in known else None
        if width and not words.starts[-1]:
            return np.empty((0, width), np.float32)
        if not isinstance(column, VectorColumn) or width not in (None, column.vectors.shape[1]):
            raise DataError(
                f"This model needs a vector of {width} numbers for each token. Give them from "
                f"Python, as columns={{{self._name!r}: ...}}, with an array for each sentence."
            )
        return column.vectors[column.ids]


class EncoderSource(DenseSource):
    def __init__(self, properties: list[Property], context: Context) -> None:
        super().__init__(properties, context)
        self._encoder: TextEncoder = context.lexicons["encoder"]
        self._spelling = context.spelling
        known = self._lexicons.get("dense", {}).get(self._name)
        require(not known or len(known.centre) == self._encoder.identity.width, "widths differ")

    def values(self, index: int) -> list[str]:
        return super().values(index)[: int(self._properties[index].argument or 0) or None]

    def _vectors(self, words: Words) -> Floats:
        return self._encoder.vectors(as_encoded(words, self._spelling, self._encoder))

    def project(self, words: Words) -> Ints:
        # All at once, so that sentences of like length share a batch.
        self._encoder.prepare(as_encoded(words, self._spelling, self._encoder))
        return super().project(words)


def as_encoded(words: Words, spelling: Spelling, encoder: TextEncoder) -> Column:
    """The words that the encoder reads. They are in lower case where capitals tell nothing."""
    tokens = words.tokens
    lower = [lower_case(word, spelling.language) for word in tokens.types]
    if spelling.ignore_case or not encoder.identity.is_cased:
        return Column(lower, tokens.ids, tokens.starts)
    caseless = caseless_sentences(tokens) if words.caseless is None else words.caseless
    ids = tokens.ids + np.repeat(caseless * np.int32(len(lower)), tokens.lengths)
    return Column([*map(compose, tokens.types), *lower], ids, tokens.starts)
