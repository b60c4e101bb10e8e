"""One string per token, such as the word or the tag, held as integers."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import accumulate, chain, count, pairwise
from typing import Any, overload

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, positions_of, starts_of
from frustrating.errors import MAX_SENTENCE_TOKENS, DataError

UNKNOWN = ""
"""Stands in a tag column for a tag given as `None`."""


class Column(Sequence[list[str]]):
    """Reads like a list of lists of strings, at four bytes a token."""

    __slots__ = ("ids", "starts", "types")

    def __init__(self, types: list[str], ids: Ints, starts: Ints) -> None:
        self.types = types  # the distinct strings
        self.ids = ids  # int32 (tokens,): indices into `types`
        self.starts = starts  # int64 (sentences + 1,): indices into `ids`

    @staticmethod
    def of(sentences: Iterable[Iterable[Any]], name: str, *, unknown: bool = False) -> Column:
        """From a caller's lists, which errors call `name`. With `unknown`, `None` is allowed."""
        if isinstance(sentences, Column):
            return sentences
        builder = ColumnBuilder()
        try:
            builder.extend(sentences)
        except TypeError as error:
            if not isinstance(sentences, Iterable):
                raise DataError(
                    f"{name} must be a list of sentences, not {sentences!r:.60}."
                ) from None
            raise DataError(
                f"{name}[{len(builder)}] must be a list of strings ({error})."
            ) from None
        column = builder.build()
        for type_id, value in enumerate(column.types):
            if type(value) is str:
                continue
            if isinstance(value, str):
                column.types[type_id] = str(value)  # numpy's strings become Python's
            elif value is None and unknown:
                column.types[type_id] = UNKNOWN
            else:
                sentence, token = column.locate_type(type_id)
                raise DataError(f"{name}[{sentence}][{token}] must be a string, not {value!r:.60}.")
        return column

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def counts(self) -> Ints:
        """How often each type occurs."""
        return np.bincount(self.ids, minlength=len(self.types))

    def unknown(self) -> Bools:
        """For each token of a tag column, whether its tag is `UNKNOWN`."""
        return np.array([tag == UNKNOWN for tag in self.types], bool)[self.ids]

    def locate(self, position: int) -> tuple[int, int]:
        """The sentence that holds a token, and the token's place in it."""
        sentence = int(np.searchsorted(self.starts, position, side="right")) - 1
        return sentence, position - int(self.starts[sentence])

    def locate_type(self, type_id: int) -> tuple[int, int]:
        """Where the type first occurs."""
        return self.locate(int(np.argmax(self.ids == type_id)))

    def take(self, sentences: Ints) -> Column:
        """Those sentences, with only the types that they use."""
        positions, starts = positions_of(self.starts, sentences)
        ids = self.ids[positions]
        used = np.bincount(ids, minlength=len(self.types)) > 0
        types = [self.types[index] for index in np.flatnonzero(used).tolist()]
        return Column(types, (used.cumsum(dtype=np.int32) - 1)[ids], starts)

    def renamed(self, names: Iterable[str]) -> Column:
        """The column with a new name for each type. Equal names merge, and the types are sorted."""
        types, new_ids = code(names)
        return Column(types, new_ids[self.ids], self.starts)

    def canonical(self) -> Column:
        """With ids that only the values decide, and not the order that they came in."""
        return self.renamed(self.types)

    def with_ids(self, ids: Ints, starts: Ints) -> Column:
        return Column(self.types, ids, starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, index: int) -> list[str]: ...
    @overload
    def __getitem__(self, index: slice) -> Column: ...
    def __getitem__(self, index: int | slice) -> list[str] | Column:
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        sentence = range(len(self))[index]
        ids = self.ids[self.starts[sentence] : self.starts[sentence + 1]]
        return [self.types[type_id] for type_id in ids.tolist()]

    def __iter__(self) -> Iterator[list[str]]:
        step = 4096
        for first in range(0, len(self), step):
            bounds = self.starts[first : first + step + 1].tolist()
            base = bounds[0]
            values = list(map(self.types.__getitem__, self.ids[base : bounds[-1]].tolist()))
            for start, end in pairwise(bounds):
                yield values[start - base : end - base]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __add__(self, other: Iterable[list[str]]) -> list[list[str]]:
        return [*self, *other]

    def __radd__(self, other: Iterable[list[str]]) -> list[list[str]]:
        return [*other, *self]

    def __repr__(self) -> str:
        rest = f" and {len(self) - 3:,} more" if len(self) > 3 else ""
        return f"Column({list(self[:3])}{rest})"


class SplitText(list[str]):
    """The tokens of a sentence that came as raw text."""

    text: str | None


class TextColumn(Column):
    """Tokens that remember the raw text that they were cut from.

    They are also cut at the edges of gold spans, which would give those spans away. So a model is
    scored on the text, even after the sentences have been sliced or shuffled as lists.
    """

    __slots__ = ("texts",)

    def __init__(self, tokens: Column, texts: list[str | None]) -> None:
        """The text is `None` for a sentence that came as tokens."""
        super().__init__(tokens.types, tokens.ids, tokens.starts)
        self.texts = texts

    def take(self, sentences: Ints) -> TextColumn:
        return TextColumn(super().take(sentences), [self.texts[n] for n in sentences.tolist()])

    def renamed(self, names: Iterable[str]) -> TextColumn:
        return TextColumn(super().renamed(names), self.texts)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found if isinstance(index, slice) else _with_text(found, self.texts[index])

    def __iter__(self) -> Iterator[list[str]]:
        return map(_with_text, super().__iter__(), self.texts, strict=True)


def _with_text(tokens: list[str], text: str | None) -> SplitText:
    sentence = SplitText(tokens)
    sentence.text = text
    return sentence


class VectorColumn(Column):
    """A vector for each token, where other columns have a string."""

    __slots__ = ("vectors",)

    def __init__(self, vectors: Floats, ids: Ints, starts: Ints) -> None:
        super().__init__([], ids, starts)
        self.vectors = vectors  # float32 (rows, width), which `ids` index

    @staticmethod
    def from_arrays(sentences: list[Any], name: str) -> VectorColumn:
        """From a (tokens, width) array for each sentence."""
        arrays: list[Floats] = []
        for number, sentence in enumerate(sentences):
            try:
                with np.errstate(over="ignore"):
                    values = np.asarray(sentence, np.float32)
            except TypeError, ValueError:
                values = np.zeros(1, np.float32)
            if values.shape[:1] == (0,):
                continue
            fits = values.ndim == 2 and values.shape[1] == (arrays or [values])[0].shape[1] > 0
            if not fits or not np.isfinite(values).all():
                raise DataError(
                    f"{name}[{number}] must have a vector of finite numbers for each token, "
                    "all as long as the first."
                )
            arrays.append(values)
        starts = starts_of(list(map(len, sentences)))
        return VectorColumn(np.concatenate(arrays), np.arange(starts[-1], dtype=np.int32), starts)

    def with_ids(self, ids: Ints, starts: Ints) -> VectorColumn:
        return VectorColumn(self.vectors, ids, starts)

    def take(self, sentences: Ints) -> VectorColumn:
        positions, starts = positions_of(self.starts, sentences)
        return self.with_ids(self.ids[positions], starts)

    def canonical(self) -> VectorColumn:
        digests = (hashlib.blake2b(row.data, digest_size=16).digest() for row in self.vectors)
        ranks = code(digests)[1]
        firsts = np.unique(ranks, return_index=True)[1]
        return VectorColumn(self.vectors[firsts], ranks[self.ids], self.starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return super().__getitem__(index)
        sentence = range(len(self))[index]
        return self.vectors[self.ids[self.starts[sentence] : self.starts[sentence + 1]]]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


class ColumnBuilder:
    """Makes a column a sentence at a time, so that a reader never holds the strings."""

    def __init__(self) -> None:
        self._type_ids: defaultdict[str, int] = defaultdict(count().__next__)
        self._ids = array("i")
        self._starts = array("q", [0])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def append(self, sentence: Iterable[str]) -> None:
        self.extend((sentence,))

    def extend(self, sentences: Iterable[Iterable[str]]) -> None:
        ids, starts, id_of = self._ids, self._starts, self._type_ids.__getitem__
        if type(sentences) is list and len(sentences) > 8 and set(map(type, sentences)) == {list}:
            lengths = list(map(len, sentences))
            with suppress(TypeError, DataError):  # the loop below finds the sentence at fault
                check_length(max(lengths))
                new = np.fromiter(map(id_of, chain.from_iterable(sentences)), np.int32)
                starts.extend(accumulate(lengths, initial=starts.pop()))
                return ids.frombytes(new.data.cast("B"))
        for sentence in sentences:
            if type(sentence) is not list and isinstance(sentence, str | bytes | Mapping | Set):
                raise TypeError(f"it is {sentence!r:.60}")
            ids.extend(map(id_of, sentence))
            check_length(len(ids) - starts[-1])
            starts.append(len(ids))

    def build(self) -> Column:
        ids, starts = np.frombuffer(self._ids, np.int32), np.frombuffer(self._starts, np.int64)
        return Column(list(self._type_ids), ids, starts)


def in_order_met(names: list[str], ids: Ints) -> tuple[list[str], Ints]:
    """Renumber the names by first occurrence in `ids`, merging equal ones. A subset of a corpus
    then gets the same numbers as if it had been read alone."""
    firsts = np.full(len(names), len(ids))
    np.minimum.at(firsts, ids, np.arange(len(ids)))
    order = np.argsort(firsts, kind="stable")
    numbers: dict[str, int] = {}
    new_ids = np.empty(len(names), np.int32)
    new_ids[order] = [numbers.setdefault(names[index], len(numbers)) for index in order.tolist()]
    return list(numbers), new_ids[ids]


def check_length(n_tokens: int) -> None:
    if n_tokens > MAX_SENTENCE_TOKENS:
        raise DataError(
            f"A sentence has more than {MAX_SENTENCE_TOKENS:,} tokens. Split it into several."
        )


def code[Name: (bytes, str)](values: Iterable[Name]) -> tuple[list[Name], Ints]:
    """The distinct values, sorted, and each value's index among them."""
    values = list(values)
    names = sorted(set(values))
    index = dict(zip(names, count()))
    return names, np.fromiter(map(index.__getitem__, values), np.int32, len(values))


def joined(columns: list[Column]) -> Column:
    """The columns' sentences, one column after another."""
    if len(columns) == 1:
        return columns[0]
    types, new_ids = code(name for column in columns for name in column.types)
    firsts = starts_of([len(column.types) for column in columns])
    ids = [new_ids[first:][column.ids] for first, column in zip(firsts, columns, strict=False)]
    lengths = np.concatenate([column.lengths for column in columns])
    return Column(types, np.concatenate(ids), starts_of(lengths))
