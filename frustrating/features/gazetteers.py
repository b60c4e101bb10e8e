"""Lists of names and phrases, and where they occur in sentences.

Entries and words are both lower-cased and cut into their finest pieces, so "St. Louis" is found
whether the data spells it `st. louis` or `St . Louis`. A match covers whole tokens. Within one
list, the leftmost match wins, and then the longest.

A sentence is read once, backwards, by an Aho-Corasick automaton of the reversed entries. Its state
at a token gives all entries that start there, so long, repetitive entries cost no more than others.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column, ColumnBuilder, joined
from frustrating.corpus.normalize import check_language, lower_case, plain_form
from frustrating.corpus.tokenizers import pieces
from frustrating.features.trie import Trie, child, grow
from frustrating.kernels import Fields, int64, portable_kernel, subroutine
from frustrating.stored import check_form, check_indices, checked_starts, names

ROLES = ["first", "inner", "last", "whole"]
"""A token's place in a match."""


class _Index(NamedTuple):
    trie: Trie  # of the entries' pieces, last first
    depths: Ints  # (nodes,)
    fallbacks: Ints  # (nodes,): the node of the path's longest proper suffix that has one
    shorter: Ints  # (nodes,): the next node along the fallbacks where an entry ends, or 0
    latest: Ints  # (nodes,): an entry that ends at the node, or -1
    earlier: Ints  # (entries,): another that ends at the same node, or -1
    lists: Ints  # (entries,)
    folds: Ints  # (entries,): the one training fold that the entry comes from, or -1

    @staticmethod
    def of(entries: Column, lists: Ints, folds: Ints) -> _Index:
        """Built a depth at a time in numpy, so that opening a model compiles nothing."""
        keys = np.empty(len(entries.ids), np.int64)
        depths, fallbacks, shorter = np.zeros((3, len(entries.ids) + 1), np.int32)
        nodes, n_edges, lengths = np.zeros(len(entries), np.int64), 0, entries.lengths
        longer, levels = np.arange(len(entries)), []
        for depth in range(1, lengths.max(initial=0) + 1):
            longer = longer[lengths[longer] >= depth]
            steps = nodes[longer] << 32 | entries.ids[entries.starts[longer + 1] - depth]
            new, numbers = np.unique(steps, return_inverse=True)
            levels.append(level := slice(1 + n_edges, 1 + n_edges + len(new)))
            depths[level], fallbacks[level] = depth, _fallbacks(new, keys[:n_edges], fallbacks)
            keys[n_edges : n_edges + len(new)], nodes[longer] = new, level.start + numbers
            n_edges += len(new)

        order, earlier = np.argsort(nodes, kind="stable"), np.full_like(lists, -1)
        repeats = np.flatnonzero(np.diff(nodes[order]) == 0)
        earlier[order[repeats + 1]] = order[repeats]
        latest = np.full_like(depths, -1)
        np.maximum.at(latest, nodes, np.arange(len(nodes), dtype=np.int32))
        for level in levels:
            back = fallbacks[level]
            shorter[level] = np.where(latest[back] >= 0, back, shorter[back])
        trie = Trie.of(1, keys[:n_edges])
        return _Index(trie, depths, fallbacks, shorter, latest, earlier, lists, folds)


def _fallbacks(new: Ints, keys: Ints, fallbacks: Ints) -> Ints:
    """For the nodes that the `new` edges lead to. `keys`, the edges above them, are sorted."""
    nodes, pieces = np.divmod(new, 1 << 32)
    found, waiting = np.zeros(len(new), np.int32), np.flatnonzero(nodes)
    while len(waiting):
        nodes[waiting] = fallbacks[nodes[waiting]]
        wanted = nodes[waiting] << 32 | pieces[waiting]
        edges = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        exists = keys[edges] == wanted
        found[waiting[exists]] = 1 + edges[exists]
        waiting = waiting[~exists & (nodes[waiting] > 0)]
    return found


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
        folds = np.full_like(lists, -1) if folds is None else folds
        self._index = _Index.of(entries, lists, folds)
        self._piece_ids = dict(zip(entries.types, count()))

    def spell(self, word: str) -> bytes:
        """The word's pieces, as `match` takes them."""
        for form in (word, plain_form(word)):
            ids = [
                self._piece_ids.get(piece, -1) for piece in pieces(lower_case(form, self._language))
            ]
            if -1 not in ids:
                break
        return array("i", [*(ids or [-1]), _END_OF_WORD]).tobytes()

    @staticmethod
    def build(
        lists: Mapping[str, Iterable[str]], language: str | None = None, folds: Ints | None = None
    ) -> Gazetteers:
        entries, sizes, language = ColumnBuilder(), [], check_language(language)
        for name in sorted(lists):
            before = len(entries)
            for entry in lists[name]:
                entries.append(pieces(lower_case(plain_form(entry), language)))
            sizes.append(len(entries) - before)
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return Gazetteers(sorted(lists), entries.build(), owners, language, folds)

    def plus(self, other: Gazetteers) -> Gazetteers:
        """The entries of both, with lists of one name merged. These match in every fold."""
        names = sorted({*self.names, *other.names})
        lists = [
            np.array(list(map(names.index, each.names)), int)[each._index.lists]
            for each in (self, other)
        ]
        folds = np.append(np.full_like(self._index.folds, -1), other._index.folds)
        entries = joined([self._entries, other._entries])
        return Gazetteers(
            names, entries, np.concatenate(lists, dtype=np.int32), self._language, folds
        )

    def match(
        self, tokens: Column, folds: Ints | None = None, spell: Callable[[str], bytes] | None = None
    ) -> tuple[Ints, Ints]:
        """Each token's kind, and for each kind its role in each list (an index into `ROLES`,
        or -1). Given the sentences' `folds`, entries don't match in the fold they come from."""
        spelling = np.frombuffer(bytearray().join(map(spell or self.spell, tokens.types)), np.int32)
        words = (spelling, tokens.ids, tokens.starts, _NO_FOLDS if folds is None else folds)
        index = (self._index.trie[:], *self._index[1:])
        room = min(4 * len(tokens.ids), 1 << 16)
        return grow(1, room, lambda kinds: _match(index, len(self.names), *words, kinds[:]))[1]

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
    def from_state(state: dict[str, Any]) -> Gazetteers:
        check_form(state, {"names": names, "pieces": names, "language": str | None})
        ids = check_indices(state["ids"], len(state["pieces"]))
        lists = check_indices(state["lists"], len(state["names"]))
        starts = checked_starts(state["lengths"], len(lists), len(ids))
        entries = Column(state["pieces"], ids, starts)
        return Gazetteers(state["names"], entries, lists, state["language"])


_END_OF_WORD = -2
_NO_FOLDS = np.empty(0, np.int32)


@subroutine
def _advance(trie: Trie, fallbacks: Ints, node: int, piece: int) -> int:
    reached = child(trie, node, piece)
    while reached < 0 and node:
        node = int64(fallbacks[node])
        reached = child(trie, node, piece)
    return max(reached, 0)


@subroutine
def _token_at(offsets: Ints, offset: int, first: int, end: int) -> int:
    """The token from `first` to `end` that starts at that piece, or -1."""
    while first < end:
        middle = (first + end) // 2
        first, end = (middle + 1, end) if offsets[middle] < offset else (first, middle)
    return first if offsets[first] == offset else -1


@portable_kernel
def _match(
    index_fields: Fields,
    n_lists: int,
    spelling: Ints,
    ids: Ints,
    starts: Ints,
    folds: Ints,
    kind_fields: Fields,
) -> tuple[Ints, Ints]:
    """`spelling` is each word type's pieces, then `_END_OF_WORD`. A token's kind is the node
    of `kinds` that its (list, role) marks lead to."""
    index, kinds = _Index(Trie(*index_fields[0]), *index_fields[1:]), Trie(*kind_fields)
    spelling_starts, n_types = np.zeros(len(spelling) + 1, np.int32), 0
    for position in range(len(spelling)):
        if spelling[position] == _END_OF_WORD:
            n_types += 1
            spelling_starts[n_types] = position + 1

    offsets = np.zeros(len(ids) + 1, np.int64)  # how many pieces come before each token
    for token, word in enumerate(ids):
        offsets[token + 1] = offsets[token] + spelling_starts[word + 1] - spelling_starts[word] - 1

    kind, states = np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int32)
    match_end = np.zeros(n_lists, np.int32)
    for sentence in range(len(starts) - 1):
        node, sentence_end = int64(0), starts[sentence + 1]
        for token in range(sentence_end - 1, starts[sentence] - 1, -1):
            word = ids[token]
            for at in range(spelling_starts[word + 1] - 2, spelling_starts[word] - 1, -1):
                node = _advance(index.trie, index.fallbacks, node, int64(spelling[at]))
            states[token] = node
        for first in range(starts[sentence], sentence_end):
            node = int64(states[first])
            while node:  # from the longest entry that starts here to the shortest
                entry, depth = index.latest[node], index.depths[node]
                while entry >= 0:
                    owner = index.lists[entry]
                    is_own = len(folds) and index.folds[entry] == folds[sentence]
                    if match_end[owner] <= first and not is_own:
                        furthest = min(first + depth, sentence_end)
                        end = _token_at(offsets, offsets[first] + depth, first, furthest)
                        match_end[owner] = end
                        for token in range(first, end):
                            opens, closes = token == first, token == end - 1
                            role = (3 if closes else 0) if opens else (2 if closes else 1)
                            kind[token] = child(kinds, int64(kind[token]), owner * 4 + role)
                    entry = index.earlier[entry]
                node = int64(index.shorter[node])

    roles = np.empty((kinds.n_edges[0] + 1, n_lists), np.int32)
    for node in range(len(roles)):
        for owner in range(n_lists):
            roles[node, owner] = roles[kinds.keys[node - 1] >> 32, owner] if node else -1
        if node:
            mark = kinds.keys[node - 1] & 0xFFFFFFFF
            roles[node, mark // 4] = mark % 4
    return kind, roles
