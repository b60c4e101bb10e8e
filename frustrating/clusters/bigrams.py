"""Counts of adjacent words: all that Brown clustering needs to know of a text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column

BOUNDARY = 0
"""Stands between sentences in a stream of ids, where the words are numbered from 1."""


@dataclass(frozen=True)
class Bigrams:
    """Each distinct pair once. The id `len(words)` is a rare word, and the next id a boundary."""

    words: list[str]  # most frequent first, and equally frequent ones by spelling
    word_counts: Ints  # (words,)
    lefts: Ints  # (pairs,)
    rights: Ints  # (pairs,)
    counts: Ints  # (pairs,)

    @staticmethod
    def of(sentences: Column, min_count: int = 1) -> Bigrams:
        counter = BigramCounter()
        counter.add(np.insert(sentences.ids + 1, sentences.starts[1:], BOUNDARY))
        return counter.finish(sentences.types, min_count)


class BigramCounter:
    """Counts a stream of ids a batch at a time, in 16 bytes for each distinct pair."""

    def __init__(self) -> None:
        self._pairs: Ints = np.empty(0, np.int64)  # left << 32 | right, sorted
        self._counts: Ints = np.empty(0, np.int64)
        self._last = BOUNDARY

    def __len__(self) -> int:
        return len(self._pairs)

    def add(self, ids: Ints) -> None:
        """Continue the stream, which must end with a boundary before `finish`."""
        stream = np.concatenate([[self._last], ids], dtype=np.int64)
        self._last = int(stream[-1])
        pairs, counts = np.unique(stream[:-1] << 32 | stream[1:], return_counts=True)
        places = np.searchsorted(self._pairs, pairs)
        known = np.append(self._pairs, -1)[places] == pairs
        self._counts[places[known]] += counts[known]
        self._pairs = np.insert(self._pairs, places[~known], pairs[~known])
        self._counts = np.insert(self._counts, places[~known], counts[~known])

    def finish(self, types: Sequence[str], min_count: int) -> Bigrams:
        """Renumber the words by rank, so that the order in which they were met leaves no trace."""
        lefts, rights = self._pairs >> 32, self._pairs & 0xFFFFFFFF
        totals = np.bincount(lefts, self._counts, len(types) + 1)[1:].astype(np.int64)
        kept = np.flatnonzero(totals >= min_count).tolist()
        by_spelling = np.array(sorted(kept, key=types.__getitem__), np.int64)
        ranked = by_spelling[np.argsort(-totals[by_spelling], kind="stable")]
        ranks = np.full(len(types) + 1, len(ranked), np.int32)
        ranks[ranked + 1] = np.arange(len(ranked))
        ranks[BOUNDARY] = len(ranked) + 1
        words = [types[index] for index in ranked.tolist()]
        return Bigrams(words, totals[ranked], ranks[lefts], ranks[rights], self._counts)
