"""Which sentences have capitals that tell something.

They tell nothing in lower case, UPPER CASE or Title Case, or when only a sentence's first word has
one. Such a sentence is *caseless*. It is read in lower case, and its words' attributes have weights
of their own, so a model of cased data holds a caseless model too. Were all the weights shared, rare
words would take over the work of the capitals, and fewer new names would be found.
"""

from itertools import compress

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.column import Column
from frustrating.features.properties import WordCache
from frustrating.kernels import portable_kernel

_OTHER, _MARK, _STOP, _LOWER, _CAPITALISED, _CAPITALS = range(6)
_COPIED_TOKENS, _COPIED_SHARE = 40_000, 0.2  # whichever is more
_COMMON_COUNT = 15
_SAMPLED_COPY_WEIGHT = 0.3  # heavier copies would blunt the weights that cased text shares
_LEAST_CASED_SHARE = 0.02  # of the sentences, for a model to use capitals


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


def has_one_case(tokens: Column, strictly: bool) -> bool:
    """Unless `strictly`, a few stray capitals don't count."""
    text = "".join(tokens.types)
    if text in (text.lower(), text.upper()):
        return True
    enough = max(_LEAST_CASED_SHARE * len(tokens), min(2, len(tokens) / 10))
    return not strictly and int(np.sum(~caseless_sentences(tokens))) < enough


def with_copies(tokens: Column, lowered: Column) -> tuple[Ints, Bools, Floats, list[str]]:
    """The sentences to train on: all of them, then copies that are read the other way.

    Gives each one's original, whether it is read as caseless, and what its weight is multiplied by.
    Last are the words that have the same weights in both readings.
    """
    caseless = caseless_sentences(tokens)
    copied = choose_copies(lowered, caseless)
    factors, shared = np.ones(len(tokens) + len(copied)), []
    if len(copied) < np.sum(~caseless):  # a sample is too little to learn common words from
        factors[len(tokens) :] = _SAMPLED_COPY_WEIGHT
        shared = list(compress(lowered.types, (lowered.counts() >= _COMMON_COUNT).tolist()))
    rows = np.append(np.arange(len(tokens)), copied)
    return rows, np.append(caseless, ~caseless[copied]), factors, shared


def choose_copies(lowered: Column, caseless: Bools) -> Ints:
    """All of a small corpus. Of a large one, a sample of the cased sentences, with better odds for
    those that have a rare word."""
    budget = max(_COPIED_TOKENS, _COPIED_SHARE * len(lowered.ids))
    if len(lowered.ids) <= budget:
        return np.arange(len(lowered))
    cased = np.flatnonzero(~caseless)
    rarest = np.minimum.reduceat(lowered.counts()[lowered.ids], lowered.starts[:-1])[cased]
    cased = cased[np.argsort(np.random.default_rng(0).random(len(cased)) * np.sqrt(rarest))]
    return np.sort(cased[lowered.lengths[cased].cumsum() <= budget])


@portable_kernel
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
