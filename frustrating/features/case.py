"""Which sentences have capitals that tell something.

They tell nothing in lower case, UPPER CASE or Title Case, or when only a sentence's first word has
one. Such a sentence is *caseless*. It is read in lower case, and its words' attributes have weights
of their own, so a model of cased data holds a caseless model too. Were all the weights shared, rare
words would take over the work of the capitals, and fewer new names would be found.
"""

from itertools import compress

import numpy as np

from frustrating.arrays import Bools, Ints
from frustrating.corpus.column import Column
from frustrating.features.properties import WordCache
from frustrating.kernels import kernel

_OTHER, _MARK, _STOP, _LOWER, _CAPITALISED, _CAPITALS = range(6)
_COPIED_TOKENS, _COPIED_SHARE = 40_000, 0.2  # whichever is more
_COMMON_COUNT = 15


def _case_of(word: str) -> int:
    if not any(map(str.isalnum, word)):
        return _STOP if word[-1:] in (".", "!", "?", "…") else _MARK
    word = word.replace("’", "'").partition("'")[0]
    if len(word) < 2 or word.lower() == word.upper():  # "I" is a capital in any sentence
        return _OTHER
    if word[0].isalpha():
        if word.islower():
            return _LOWER
        return _CAPITALISED if word[1:] == word[1:].lower() else _CAPITALS
    return _OTHER


_CASES = WordCache(_case_of)


def caseless_sentences(tokens: Column) -> Bools:
    cases = np.frombuffer(bytearray(_CASES.of(tokens.types)), np.uint8)
    return _find_caseless(cases, tokens.ids, tokens.starts)


def common_words(lowered: Column) -> list[str]:
    """The words that share their weights, if the caseless set learns from only a sample."""
    return list(compress(lowered.types, (lowered.counts() >= _COMMON_COUNT).tolist()))


def choose_copies(lowered: Column, caseless: Bools) -> Ints:
    """The sentences to train on a second time, read the other way.

    A small corpus is copied whole. Of a large one the cased sentences are sampled, with better odds
    for those that have a rare word.
    """
    budget = max(_COPIED_TOKENS, _COPIED_SHARE * len(lowered.ids))
    if len(lowered.ids) <= budget:
        return np.arange(len(lowered))
    cased = np.flatnonzero(~caseless)
    rarest = np.minimum.reduceat(lowered.counts()[lowered.ids], lowered.starts[:-1])[cased]
    cased = cased[np.argsort(np.random.default_rng(0).random(len(cased)) * np.sqrt(rarest))]
    return np.sort(cased[lowered.lengths[cased].cumsum() <= budget])


@kernel
def _find_caseless(cases: Ints, ids: Ints, starts: Ints) -> Bools:
    caseless = np.empty(len(starts) - 1, np.bool_)
    for sentence in range(len(caseless)):
        has_capital, has_lower, at_start, after_mark = False, False, True, False
        for token in range(starts[sentence], starts[sentence + 1]):
            case = cases[ids[token]]
            has_capital |= case == _CAPITALS or (case == _CAPITALISED and not at_start)
            # Title Case leaves the "ll" of "We'll" alone, which a tokenizer may split off.
            has_lower |= case == _LOWER and not after_mark
            at_start = case == _STOP or (at_start and case == _MARK)
            after_mark = case in (_MARK, _STOP)
        caseless[sentence] = not (has_capital and has_lower)
    return caseless
