"""Which tag sequences are legal, and the states that the decoder searches over."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints
from frustrating.corpus.column import code
from frustrating.corpus.schemes import Scheme
from frustrating.errors import MAX_LABELS


class Grammar(NamedTuple):
    """Both tables are (tags + 1, tags + 1), from row to column. Index -1 is the sentence's edge."""

    legal: Bools
    joined: Bools  # the two tokens are in one span

    @staticmethod
    def of(tags: list[str], scheme: Scheme) -> Grammar:
        meanings = [*map(scheme.read, tags), (None, False, False)]
        inside, opens, closes = np.array([(s is not None, o, c) for s, o, c in meanings], bool).T
        slots = code(slot or "" for slot, _, _ in meanings)[1]
        same_slot = (slots[:, None] == slots) & inside[:, None] & inside
        joined = same_slot & ~closes[:, None] & ~opens
        if scheme.name in ("bare", "token"):
            return Grammar(np.ones_like(joined), joined)
        if scheme.name == "iob1":
            return Grammar(same_slot | ~opens, joined)
        may_begin = opens | ~inside
        may_finish = closes | ~inside | (scheme.name == "bio")
        return Grammar(joined | (may_finish[:, None] & may_begin), joined)


@lru_cache(MAX_LABELS)  # every domain asks it of every label
def spellings(slot: str | None, inner: Scheme, outer: Scheme) -> tuple[tuple[str, str], ...]:
    """Each way that a token of the slot can be spelt in two schemes at once."""
    roles = product((True, False), (False, True), (False, True))
    return tuple(
        dict.fromkeys((inner.spell(slot, *role), outer.spell(slot, *role)) for role in roles)
    )


class States(NamedTuple):
    """The CRF's labels may be BIO while its users' tags are IOB1 or BILOU. A state is a label and
    a tag that can go together, so each legal path of states is one path in both schemes."""

    labels: Ints  # (states,)
    tags: list[str]
    grammar: Grammar

    @staticmethod
    def translating(labels: list[str], inner: Scheme, outer: Scheme) -> States:
        pairs = [
            (number, tag)
            for number, label in enumerate(labels)
            for spelt, tag in spellings(inner.read(label).slot, inner, outer)
            if spelt == label
        ]
        numbers, tags = [number for number, _ in pairs], [tag for _, tag in pairs]
        ours, theirs = Grammar.of([labels[n] for n in numbers], inner), Grammar.of(tags, outer)
        legal = ours.legal & theirs.legal & (ours.joined == theirs.joined)
        return States(np.array(numbers), tags, Grammar(legal, ours.joined))

    @staticmethod
    def as_they_come(labels: list[str], scheme: Scheme, seen: Bools) -> States:
        """The labels are the tags, and whatever was `seen` in training is legal."""
        legal, joined = Grammar.of(labels, scheme)
        legal |= seen
        if not np.any(legal[-1, :-1] & legal[:-1, -1] & legal.diagonal()[:-1]):
            legal[:] = True  # with no label that can fill any sentence, some would have no path
        return States(np.arange(len(labels)), labels, Grammar(legal, joined))
