"""A trie over sequences of integers, in flat arrays, so that kernels can walk and grow it.

Nodes below `n_roots` are roots. Edge number e leads to node `n_roots + e`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.kernels import int64, subroutine
from frustrating.stored import array_of, check_form

_NO_EDGES = np.empty(0, np.int64)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Trie(NamedTuple):
    n_roots: int
    n_edges: Ints  # (1,)
    keys: Ints  # int64 (capacity,): each edge's parent << 32 | symbol
    slots: Ints  # int32, a power of two of them: a hash table of edge numbers, with -1 for free

    @staticmethod
    def of(n_roots: int, keys: Ints, room: int = 0) -> Trie:
        """The trie with those edges, and room for more."""
        capacity = len(keys) + room
        slots = np.full(2 << capacity.bit_length(), -1, np.int32)
        if len(keys):  # tagging makes an empty trie for each call, which must be quick
            _fill_slots(slots, keys)
        all_keys = np.empty(capacity, np.int64)
        all_keys[: len(keys)] = keys
        return Trie(n_roots, np.array([len(keys)], np.int64), all_keys, slots)

    @staticmethod
    def checked(n_roots: int, keys: Ints) -> Trie:
        """For edges out of a file: each must be new, and start above itself."""
        check_form(keys, array_of(np.int64), "a trie")
        is_above = (keys >> 32 < n_roots + np.arange(len(keys))) & (keys >= 0)
        if not (is_above.all() and np.diff(np.sort(keys)).all()):
            raise ValueError("the edges don't form a trie")
        return Trie.of(n_roots, keys)

    def edges(self) -> Ints:
        return self.keys[: self.n_edges[0]]

    def with_room(self, n_edges: int) -> Trie:
        """This trie, or a larger copy if that many new edges might not fit."""
        edges = self.edges()
        if len(edges) + n_edges <= len(self.keys):
            return self
        return Trie.of(self.n_roots, edges, 2 * n_edges + len(edges) // 2)

    def path(self, node: int) -> tuple[int, list[int]]:
        """The root above a node, and the symbols on the way down."""
        symbols: list[int] = []
        while node >= self.n_roots:
            node, symbol = divmod(int(self.keys[node - self.n_roots]), 1 << 32)
            symbols.insert(0, symbol)
        return node, symbols


def _fill_slots(slots: Ints, keys: Ints) -> None:
    """In the order of their hashes, each edge takes its own slot or the next one that is free."""
    numbers = np.arange(len(keys))
    hashes = (keys.astype(np.uint64) * _GOLDEN >> 32).view(np.int64) & len(slots) - 1
    packed = np.sort(hashes << 32 | numbers)
    places = np.maximum.accumulate((packed >> 32) - numbers) + numbers
    edges, n_inside = packed.astype(np.int32), np.searchsorted(places, len(slots))
    slots[places[:n_inside]] = edges[:n_inside]
    if n_inside < len(keys):  # the rest wrap around
        slots[np.flatnonzero(slots < 0)[: len(keys) - n_inside]] = edges[n_inside:]


def grow[Result](
    n_roots: int, room: int, fill: Callable[[Trie], Result], keys: Ints = _NO_EDGES
) -> tuple[Trie, Result]:
    """Run `fill`, which adds edges, on ever larger tries until they all fit."""
    trie = Trie.of(n_roots, keys, room + 1)
    while True:
        result = fill(trie)
        if trie.n_edges[0] < len(trie.keys):
            return trie, result
        trie = Trie.of(n_roots, trie.keys, 3 * len(trie.keys))


@subroutine
def child(trie: Trie, node: int, symbol: int) -> int:
    """Follow an edge, adding it if it is new and there is room. -1 leads to -1."""
    if node < 0 or symbol < 0:
        return -1
    key = (node << 32) | symbol
    mask = len(trie.slots) - 1
    slot = int64((np.uint64(key) * _GOLDEN) >> np.uint64(32)) & mask
    while trie.slots[slot] >= 0:
        if trie.keys[trie.slots[slot]] == key:
            return trie.n_roots + int64(trie.slots[slot])
        slot = (slot + 1) & mask
    edge = int64(trie.n_edges[0])
    if edge == len(trie.keys):
        return -1
    trie.keys[edge], trie.slots[slot] = key, edge
    trie.n_edges[0] += 1
    return trie.n_roots + edge
