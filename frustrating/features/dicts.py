"""Features that users build themselves, in the forms that python-crfsuite takes.

    {"word": "home"}            the attribute word:home, with value 1
    {"length": 4, "is_up": True}  attributes with real values
    {"left": {"word": "call"}}  nested dicts, lists and sets join their keys with ":"
    {"glove": vector}           the attributes glove:0, glove:1, ...
    ["word=home", "bias"]       attributes with value 1

Tokens repeat the same (key, value) pairs, so each distinct pair is interpreted only once.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, count, islice, repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, positions_of, row_of_each, starts_of
from frustrating.corpus.column import ColumnBuilder, check_length, in_order_met
from frustrating.errors import DataError
from frustrating.features.dict_vectors import VectorKeys
from frustrating.features.matrix import DenseFeatures, TokenFeatures
from frustrating.features.trie import Trie, child, grow
from frustrating.kernels import Fields, int64, job_of, portable_kernel
from frustrating.kernels.sparse import Rows, multiply, single_entries, stack, take

_NO_VECTORS = DenseFeatures(np.empty(0, np.int32), np.empty((0, 0)))


class FeatureDicts(NamedTuple):
    """Sentences of feature dicts, coded."""

    names: list[str]  # these may repeat, until `in_order_met`
    rows: Rows  # (tokens, names)
    starts: Ints
    dense: DenseFeatures | None = None  # whose attributes are places in `names`

    @staticmethod
    def of(sentences: Iterable[Iterable[Any]]) -> FeatureDicts:
        if isinstance(sentences, str | Mapping) or not isinstance(sentences, Iterable):
            raise DataError(f"X must be a list of sentences, not {sentences!r:.60}.")
        coder, lengths = _PairCoder(), array("q")
        numbered, keys, vectors = enumerate(sentences), None, []
        while batch := {
            n: each if type(each) is list else _tokens(each, n) for n, each in islice(numbered, 500)
        }:
            lengths.extend(map(len, batch.values()))
            check_length(max(lengths[-len(batch) :]))
            tokens = list(chain.from_iterable(batch.values()))
            if len(lengths) == len(batch):
                keys = VectorKeys.among(tokens)
            if keys:
                values, tokens = keys.split(tokens)
                vectors.append(values)
            try:
                coder.add(map(tuple, map(dict.keys, tokens)), map(dict.values, tokens))
            except TypeError:  # a token that is no dict, or a value that can't be hashed
                places = ((n, place) for n, each in batch.items() for place in range(len(each)))
                tokens = [_pairs(t, *place) for t, place in zip(tokens, places, strict=True)]
                coder.add((own for own, _ in tokens), (own for _, own in tokens))
        starts = starts_of(lengths)
        with job_of(int(starts[-1])):
            distinct, pairs = coder.pairs()
            names, meanings = _interpret(*distinct, pairs, starts)
            rows = multiply(pairs, meanings)
        if not keys:
            return FeatureDicts(names, rows, starts)
        dense = DenseFeatures(len(names) + np.arange(len(keys.names)), np.concatenate(vectors))
        return FeatureDicts(names + keys.names, rows, starts, dense)

    def units(self) -> Floats | None:
        """Each attribute's mean size of value, but at least 1. `None` if no value is over 1."""
        indices, sizes = self.rows.indices, np.abs(self.rows.values)
        attributes, values, _ = self.dense or _NO_VECTORS
        if max(sizes.max(initial=0), values.max(initial=0), -values.min(initial=0)) <= 1:
            return None
        sizes = np.abs(self.rows.full_values())
        uses = np.bincount(indices, sizes > 0, len(self.names))
        uses = uses + np.bincount(attributes, np.count_nonzero(values, axis=0), len(uses))
        uses = uses.clip(1)
        means = np.bincount(indices, sizes / uses[indices], len(uses)).astype(float)
        means[attributes] += np.abs(values / uses[attributes]).sum(axis=0)
        return means.clip(1)

    def in_order_met(self) -> FeatureDicts:
        attributes, n_entries = (self.dense or _NO_VECTORS).attributes, len(self.rows.indices)
        names, indices = in_order_met(self.names, np.append(self.rows.indices, attributes))
        dense = self.dense and self.dense._replace(attributes=indices[n_entries:])
        rows = self.rows._replace(indices=indices[:n_entries])
        return FeatureDicts(names, rows, self.starts, dense)

    def take(self, sentences: Ints) -> FeatureDicts:
        """Those sentences, with only the names that they use."""
        tokens, starts = positions_of(self.starts, sentences)
        rows, dense = take(self.rows, tokens), self.dense
        used = np.zeros(len(self.names), bool)
        used[rows.indices] = used[(dense or _NO_VECTORS).attributes] = True
        names = list(map(self.names.__getitem__, np.flatnonzero(used).tolist()))
        numbers = used.cumsum(dtype=np.int32) - 1
        dense = dense and DenseFeatures(numbers[dense.attributes], dense.values[tokens])
        return FeatureDicts(names, rows._replace(indices=numbers[rows.indices]), starts, dense)


def _tokens(sentence: Any, number: int) -> list[Any]:
    if hasattr(sentence, "items") and not isinstance(sentence, Iterable):
        raise DataError(
            f"X[{number}] is an ItemSequence, which doesn't give back an attribute's repeats. Pass "
            "the lists or dicts that it was made from or, if no token has repeats, its items()."
        )
    if isinstance(sentence, str | bytes | Mapping | Set) or not isinstance(sentence, Iterable):
        raise DataError(
            f"X[{number}] must be a list with each token's features, not {sentence!r:.60}."
        )
    return list(sentence)


class _PairCoder:
    """Numbers tokens' (key, value) pairs in the order met. Python looks up only each value and each
    token's tuple of keys, which is faster than looking up each pair."""

    def __init__(self) -> None:
        self._layouts, self._values = (defaultdict[Any, int](count().__next__) for _ in range(2))
        self._layout_ids, self._value_ids = [np.empty(0, np.int32)], [np.empty(0, np.int32)]

    def add(self, keys: Iterable[tuple[Any, ...]], values: Iterable[Iterable[Any]]) -> None:
        ids = np.fromiter(map(self._values.__getitem__, chain.from_iterable(values)), np.int32)
        self._layout_ids.append(np.fromiter(map(self._layouts.__getitem__, keys), np.int32))
        self._value_ids.append(ids)

    def pairs(self) -> tuple[tuple[list[Any], list[Any]], Rows]:
        """The distinct pairs' keys and values, and each token's pairs."""
        keys, values = ColumnBuilder(), list(self._values)
        keys.extend(self._layouts)
        layouts, value_ids = keys.build(), np.concatenate(self._value_ids)
        rows = take(Rows(layouts.starts, layouts.ids), np.concatenate(self._layout_ids))
        ids = np.empty_like(value_ids)
        room = min(len(ids), 4 * len(values))
        trie, _ = grow(0, room, lambda trie: _number_pairs(trie[:], rows.indices, value_ids, ids))
        of_keys, of_values = (each.tolist() for each in np.divmod(trie.edges(), 1 << 32))
        distinct = [layouts.types[n] for n in of_keys], [values[n] for n in of_values]
        return distinct, Rows(rows.starts, ids)


@portable_kernel
def _number_pairs(trie_fields: Fields, keys: Ints, values: Ints, ids: Ints) -> None:
    trie = Trie(*trie_fields)
    for pair in range(len(ids)):
        ids[pair] = child(trie, int64(keys[pair]), int64(values[pair]))


def _pairs(token: Any, sentence: int, place: int) -> tuple[tuple[str, ...], Iterable[float]]:
    """The token's attributes, and their values."""
    try:
        if type(token) is list and set(map(type, token)) == {str}:
            return tuple(token), repeat(1.0, len(token))
        pairs = list(flatten(token))
        return tuple(name for name, _ in pairs), [value for _, value in pairs]
    except DataError as error:
        raise DataError(f"X[{sentence}][{place}]: {error}") from None


def flatten(features: Any, prefix: str = "") -> Iterator[tuple[str, float]]:
    """The attributes of one token, or of one nested value, with their values."""
    if isinstance(features, Mapping):
        for key, value in features.items():
            yield from _attributes(prefix + _text(key), value)
    elif isinstance(features, np.ndarray) and features.dtype.kind in "biuf" and features.ndim == 1:
        yield from flatten(features.tolist(), prefix)
    elif isinstance(features, str | bytes) or not isinstance(features, Iterable):
        raise DataError(f"a token's features must be a dict or a list, not {features!r:.60}.")
    else:
        # A set's order changes from run to run, and would change the model's last digits.
        members = sorted(features, key=repr) if isinstance(features, Set) else features
        for index, member in enumerate(members):
            if isinstance(member, Real) and not isinstance(features, Set):
                yield from _attributes(f"{prefix}{index}", member)
            else:
                yield prefix + _text(member), 1.0


def _attributes(key: str, value: Any) -> Iterable[tuple[str, float]]:
    if isinstance(value, str | bytes):
        return [(f"{key}:{_text(value)}", 1.0)]
    if isinstance(value, Iterable) and getattr(value, "shape", None) != ():
        return flatten(value, key + ":")
    try:
        if math.isfinite(value):
            return [(key, float(value))]
    except TypeError, OverflowError:
        pass
    raise DataError(f"the feature {key!r} is {value!r:.40}, not text or a finite number.")


def _text(name: Any) -> str:
    if isinstance(name, bytes):
        return name.decode("utf-8", "surrogateescape")
    if not isinstance(name, str):
        raise DataError(f"a feature's name must be text, not {name!r:.60}.")
    return str(name)


def _interpret(
    keys: list[Any], given: list[Any], tokens: Rows, starts: Ints
) -> tuple[list[str], Rows]:
    """The attribute names, and the attributes that each pair stands for."""
    pairs = zip(keys, given, strict=True)
    names = [f"{key}:{value}" if type(key) is type(value) is str else "" for key, value in pairs]
    is_text = np.fromiter(map(bool, names), bool, len(names))
    values, ends = [], [0]
    for pair in np.flatnonzero(~is_text).tolist():
        key, value = keys[pair], given[pair]
        try:
            for name, number in _attributes(_text(key), value):
                names.append(name)
                values.append(number)
        except DataError as error:
            token = row_of_each(tokens.starts)[np.argmax(tokens.indices == pair)]
            sentence = row_of_each(starts)[token]
            raise DataError(f"X[{sentence}][{token - starts[sentence]}]: {error}") from None
        ends.append(len(values))
    others = Rows(np.array(ends), np.arange(len(keys), len(names), dtype=np.int32))
    if values.count(1.0) < len(values):
        others = others._replace(values=np.array(values))
    texts = np.arange(len(keys))
    rows = np.where(is_text, texts, len(keys) + (~is_text).cumsum() - 1)
    return names, take(stack(single_entries(texts), others), rows)


class AttributeIndex:
    """The attribute names seen in training, by number. Any others are skipped."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._numbers = dict(zip(names, count()))

    @property
    def n_attributes(self) -> int:
        return len(self.names)

    def describe(self, attribute: int) -> str:
        return self.names[attribute]

    def normalize(self, batch: FeatureDicts, kept: object) -> tuple[FeatureDicts, None]:
        return batch, None

    def encode(self, batch: FeatureDicts) -> TokenFeatures:
        numbers = np.fromiter(map(self._numbers.get, batch.names, repeat(-1)), np.int32)
        rows, dense = multiply(batch.rows, single_entries(numbers, numbers >= 0)), None
        if batch.dense and (known := numbers[batch.dense.attributes] >= 0).any():
            values = batch.dense.values if known.all() else batch.dense.values[:, known]
            dense = DenseFeatures(numbers[batch.dense.attributes[known]], values)
        return TokenFeatures(len(self.names), rows, dense=dense)
