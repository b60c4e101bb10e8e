"""`str.split` and a vocabulary in one kernel: N-best lists have tens of millions of words.

A word is a path in a trie, with a step for every four ASCII characters and for each other one.
"""

from array import array

import numpy as np

from frustrating.arrays import Bools, Ints, starts_of
from frustrating.corpus.column import Column
from frustrating.features.trie import Trie, child
from frustrating.kernels import int64, kernel

_TEXTS_AT_ONCE = 4_000
_IS_SPACE = np.array([chr(code).isspace() for code in range(ord("\u3000") + 1)])
_NO_CHARACTERS, _FOUR_CHARACTERS, _NOT_ASCII = 1, 1 << 28, 1 << 30


class Splitter:
    """Makes a column of the words of texts."""

    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._trie = Trie.of(1, np.empty(0, np.int64))
        self._type_ids = np.empty(0, np.int32)  # by node, with -1 where no word ends
        self._types: list[str] = []
        self._ids, self._starts = array("i"), array("q", [0])

    def extend(self, texts: list[str]) -> None:
        self._waiting += texts
        if len(self._waiting) >= _TEXTS_AT_ONCE:
            self._split_waiting()

    def build(self) -> Column:
        self._split_waiting()
        ids, starts = np.frombuffer(self._ids, np.int32), np.frombuffer(self._starts, np.int64)
        return Column(self._types, ids, starts)

    def _split_waiting(self) -> None:
        text = " ".join([*self._waiting, ""])
        bounds = starts_of([len(each) + 1 for each in self._waiting])
        characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        self._trie = self._trie.with_room(len(text))
        if (lacking := 1 + len(self._trie.keys) - len(self._type_ids)) > 0:
            self._type_ids = np.pad(self._type_ids, (0, lacking), constant_values=-1)
        known = (self._trie, self._type_ids, len(self._types))
        ids, ends, new_words = _split(characters, bounds, _IS_SPACE, *known)
        self._types += [text[start:end] for start, end in new_words.tolist()]
        self._starts.frombytes((ends + len(self._ids)).tobytes())
        self._ids.frombytes(ids.tobytes())
        self._waiting = []


@kernel
def _split(
    characters: Ints, bounds: Ints, is_space: Bools, trie: Trie, type_ids: Ints, n_types: int
) -> tuple[Ints, Ints, Ints]:
    """The words' ids, where each text's ids end, and the span of each new word's first use.

    Each text ends in a space.
    """
    most = len(characters) // 2
    ids, new_words = np.empty(most, np.int32), np.empty((most, 2), np.int64)
    ends, n_ids, n_new = np.empty(len(bounds) - 1, np.int64), 0, 0
    for text in range(len(ends)):
        start, node, packed = bounds[text], int64(0), int64(_NO_CHARACTERS)
        for position in range(bounds[text], bounds[text + 1]):
            code = int64(characters[position])
            if code < len(is_space) and is_space[code]:
                if position > start:
                    node = child(trie, node, packed)
                    if type_ids[node] < 0:
                        type_ids[node] = n_types + n_new
                        new_words[n_new, 0], new_words[n_new, 1] = start, position
                        n_new += 1
                    ids[n_ids] = type_ids[node]
                    n_ids += 1
                start, node, packed = position + 1, 0, _NO_CHARACTERS
            else:
                if packed >= _FOUR_CHARACTERS or (code > 127 and packed != _NO_CHARACTERS):
                    node, packed = child(trie, node, packed), _NO_CHARACTERS
                packed = _NOT_ASCII | code if code > 127 else packed << 7 | code
        ends[text] = n_ids
    return ids[:n_ids], ends, new_words[:n_new]
