"""Lists of names and phrases, and where they occur in sentences.

Entries and words are both lower-cased and cut into their finest pieces, so "St. Louis" is found
whether the data spells it `st. louis` or `St . Louis`. A match covers whole tokens. Within one
list, the leftmost match wins, and then the longest.
"""

from array import array
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Ints, check_indices, check_starts, starts_of
from frustrating.corpus.column import Column, ColumnBuilder
from frustrating.corpus.normalize import check_language, lower_case
from frustrating.corpus.tokenizers import pieces
from frustrating.features.properties import CACHED_WORDS
from frustrating.features.trie import Trie, child, grow
from frustrating.kernels import int64, kernel

ROLES = ["first", "inner", "last", "whole"]
"""A token's place in a match."""


class _Index(NamedTuple):
    trie: Trie  # of the entries' pieces
    latest: Ints  # (nodes,): an entry that ends at the node, or -1
    earlier: Ints  # (entries,): another that ends at the same node, or -1
    lists: Ints  # (entries,)
    folds: Ints  # (entries,): the one training fold that the entry comes from, or -1


class Gazetteers:
    def __init__(
        self,
        names: list[str],
        entries: Column,
        lists: Ints,
        language: str | None,
        folds: Ints | None = None,
    ) -> None:
        """Entry e, a row of pieces, belongs to the list `names[lists[e]]`."""
        self.names, self._entries, self._language = names, entries, language
        trie = Trie.of(1, np.empty(0, np.int64), len(entries.ids))
        latest, earlier = np.full(len(entries.ids) + 1, -1, np.int32), np.empty_like(lists)
        _add_entries(trie, entries.ids, entries.starts, latest, earlier)
        folds = np.full_like(lists, -1) if folds is None else folds
        self._index = _Index(Trie.of(1, trie.edges()), latest, earlier, lists, folds)
        piece_ids = dict(zip(entries.types, count()))

        @lru_cache(CACHED_WORDS)
        def spell(word: str) -> bytes:
            ids = [piece_ids.get(piece, -1) for piece in pieces(lower_case(word, language))]
            return array("i", [*(ids or [-1]), _END_OF_WORD]).tobytes()

        self._spell = spell

    @staticmethod
    def build(
        lists: Mapping[str, Iterable[str]], language: str | None = None, folds: Ints | None = None
    ) -> "Gazetteers":
        entries, sizes, language = ColumnBuilder(), [], check_language(language)
        for name in sorted(lists):
            before = len(entries)
            for entry in lists[name]:
                entries.append(pieces(lower_case(entry, language)))
            sizes.append(len(entries) - before)
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return Gazetteers(sorted(lists), entries.build(), owners, language, folds)

    def match(self, tokens: Column, folds: Ints | None = None) -> tuple[Ints, Ints]:
        """Each token's kind, and for each kind its role in each list (an index into `ROLES`,
        or -1). Given the sentences' `folds`, entries don't match in the fold they come from."""
        spelling = np.frombuffer(bytearray().join(map(self._spell, tokens.types)), np.int32)
        words = (spelling, tokens.ids, tokens.starts, _NO_FOLDS if folds is None else folds)
        room = min(4 * len(tokens.ids), 1 << 16)
        return grow(1, room, lambda kinds: _match(self._index, len(self.names), *words, kinds))[1]

    def unmatched(self, tokens: Column) -> list[str]:
        """The names of the lists that match nowhere."""
        _, roles = self.match(tokens)
        return [name for name, found in zip(self.names, roles.T, strict=True) if found.max() < 0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Gazetteers.from_state, (self.state(),)

    def state(self) -> dict[str, Any]:
        entries = self._entries
        return {
            "names": self.names,
            "pieces": entries.types,
            "ids": entries.ids,
            "lengths": entries.lengths.astype(np.int32),
            "lists": self._index.lists,
            "language": self._language,
        }

    @staticmethod
    def from_state(state: dict[str, Any]) -> "Gazetteers":
        ids = check_indices(state["ids"], len(state["pieces"]))
        starts = check_starts(starts_of(state["lengths"]), len(state["lists"]), len(ids))
        lists = check_indices(state["lists"], len(state["names"]))
        entries = Column(state["pieces"], ids, starts)
        return Gazetteers(state["names"], entries, lists, state["language"])


_END_OF_WORD = -2
_NO_FOLDS = np.empty(0, np.int32)


@kernel
def _add_entries(trie: Trie, ids: Ints, starts: Ints, latest: Ints, earlier: Ints) -> None:
    for entry in range(len(earlier)):
        node = int64(0)
        for position in range(starts[entry], starts[entry + 1]):
            node = child(trie, node, int64(ids[position]))
        earlier[entry], latest[node] = latest[node], entry


@kernel
def _match(
    index: _Index, n_lists: int, spelling: Ints, ids: Ints, starts: Ints, folds: Ints, kinds: Trie
) -> tuple[Ints, Ints]:
    """`spelling` is each word type's pieces, then `_END_OF_WORD`. A token's kind is the node
    of `kinds` that its (list, role) marks lead to."""
    spelling_starts, n_types = np.zeros(len(spelling) + 1, np.int32), 0
    for position in range(len(spelling)):
        if spelling[position] == _END_OF_WORD:
            n_types += 1
            spelling_starts[n_types] = position + 1

    kind = np.zeros(len(ids), np.int32)
    match_start, match_end = np.zeros(n_lists, np.int32), np.zeros(n_lists, np.int32)
    found = np.zeros(n_lists, np.int32)
    for sentence in range(len(starts) - 1):
        for first in range(starts[sentence], starts[sentence + 1]):
            node, n_found = int64(0), 0
            for last in range(first, starts[sentence + 1]):
                for at in range(spelling_starts[ids[last]], spelling_starts[ids[last] + 1] - 1):
                    node = child(index.trie, node, int64(spelling[at]))
                if node < 0:
                    break
                entry = index.latest[node]
                while entry >= 0:
                    owner = index.lists[entry]
                    if not (len(folds) and index.folds[entry] == folds[sentence]):
                        if match_end[owner] <= first:
                            match_start[owner], found[n_found] = first, owner
                            n_found += 1
                        if match_start[owner] == first:
                            match_end[owner] = last + 1
                    entry = index.earlier[entry]
            for owner in found[:n_found]:
                for token in range(first, match_end[owner]):
                    opens, closes = token == first, token == match_end[owner] - 1
                    role = (3 if closes else 0) if opens else (2 if closes else 1)
                    kind[token] = child(kinds, int64(kind[token]), owner * 4 + role)

    roles = np.empty((kinds.n_edges[0] + 1, n_lists), np.int32)
    for node in range(len(roles)):
        for owner in range(n_lists):
            roles[node, owner] = roles[kinds.keys[node - 1] >> 32, owner] if node else -1
        if node:
            mark = kinds.keys[node - 1] & 0xFFFFFFFF
            roles[node, mark // 4] = mark % 4
    return kind, roles
