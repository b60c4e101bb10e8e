"""Punctuation, symbols and emoji: where the training data gives a reason to keep them.

A *mark* is a token with no letter or digit. One in a place where training had none is hidden from
the model, so the words round it are tagged as if it weren't there. One that the model sees may
start or end a span only where training had it do so.

A rule is a triple (left, mark, right). Each side is a token, or one of the wildcards below.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
import regex

from frustrating.arrays import Bools, Ints
from frustrating.corpus.column import Column
from frustrating.corpus.normalize import lower_case, plain_form
from frustrating.corpus.schemes import Spans
from frustrating.corpus.tokenizers import EMOTICON
from frustrating.features.properties import WordCache
from frustrating.kernels import int64, portable_kernel, subroutine

HIDDEN, NO_START, NO_END = 1, 2, 4
"""A token's flags."""

# Outside spans, rules say whether a word or the sentence's edge is on each side. In a span, they
# name the token on each side, the span's edge, or any token.
_WILDCARDS = ["<word>", "<sentence edge>", "<span edge>", "<any>", "<unknown>"]
_WORD, _SENTENCE_EDGE, _SPAN_EDGE, _ANY, _UNKNOWN = range(5)
_EMOJI = "<emoji>"  # all count as one mark

_IS_EMOJI = regex.compile(r"[\p{ExtPict}\p{RI}--[©®™]]", regex.V1)
# What people add to any text. It takes more evidence than a symbol such as $ or & does.
_EVERYDAY = regex.compile(r"[\p{Terminal_Punctuation}\p{Quotation_Mark}\p{Pd}\p{C}¿¡()*]+|<emoji>")
# The shares of sentences that must have such a mark in some place outside spans, and at their edge.
_COMMON, _HABITUAL = 0.005, 0.02
_NUMBER = regex.compile(r"\d+")

Rule = tuple[str, str, str]


def is_mark(token: str) -> bool:
    if not token or token.isalnum():
        return False
    return not any(map(str.isalnum, token)) or bool(EMOTICON.fullmatch(token))


def _name(token: str) -> str:
    if is_mark(token) and _IS_EMOJI.search(token):
        return _EMOJI
    return str(_NUMBER.sub("0", lower_case(plain_form(token))))


class Marks:
    def __init__(self, rules: Iterable[Iterable[str]]) -> None:
        self.rules = [(left, mark, right) for left, mark, right in rules]
        names = dict.fromkeys([*_WILDCARDS, *(name for rule in self.rules for name in rule)])
        numbers = dict(zip(names, count()))
        keys = [_key(*map(numbers.__getitem__, rule)) for rule in self.rules]
        self._keys = np.array(sorted(keys), np.int64)
        self._codes = WordCache(
            lambda token: 2 * numbers.get(_name(token), _UNKNOWN) + is_mark(token)
        )

    @staticmethod
    def learn(tokens: Column, spans: Spans) -> Marks:
        marks = np.array(list(map(is_mark, tokens.types)), bool)[tokens.ids]
        if not marks.any():
            return Marks([])
        named = tokens.renamed(map(_name, tokens.types))
        common = max(2, _COMMON * len(tokens))
        rules = {*_outside_rules(named, marks, spans, common)}
        return Marks(sorted(rules.union(_span_rules(named, marks, spans))))

    def flags(self, tokens: Column) -> Ints:
        codes = np.fromiter(self._codes.of(tokens.types), np.int64, len(tokens.types))
        return _flag_marks(self._keys, codes, tokens.ids, tokens.starts)


def _count(named: Column, at: Ints, left: Ints, right: Ints) -> Counter[Rule]:
    """For the marks `at` those places. A side is a type's id, or a wildcard below 0."""
    names = [*_WILDCARDS, *named.types]
    triples = np.array([left, named.ids[at], right], np.int64) + len(_WILDCARDS)
    shape = (len(names),) * 3
    keys, counts = np.unique(np.ravel_multi_index(tuple(triples), shape), return_counts=True)
    sides = (map(names.__getitem__, side.tolist()) for side in np.unravel_index(keys, shape))
    return Counter(dict(zip(zip(*sides, strict=True), counts.tolist(), strict=True)))


def _wild(wildcard: int) -> int:
    return wildcard - len(_WILDCARDS)


def _outside_rules(named: Column, marks: Ints, spans: Spans, common: float) -> Iterator[Rule]:
    at = np.flatnonzero(marks & (spans.slot_ids < 0))
    after = np.searchsorted(named.starts, at, side="right")
    words_before = np.append(0, np.cumsum(~marks))
    left = np.where(marks[at - 1], named.ids[at - 1], _wild(_WORD))
    left[at == named.starts[after - 1]] = _wild(_SENTENCE_EDGE)
    is_final = words_before[named.starts[after]] == words_before[at]
    right = np.where(is_final, _wild(_SENTENCE_EDGE), _wild(_WORD))
    for rule, number in _count(named, at, left, right).items():
        if number >= common or not _EVERYDAY.fullmatch(rule[1]):
            yield rule


def _span_rules(named: Column, marks: Ints, spans: Spans) -> Iterator[Rule]:
    at = np.flatnonzero(marks & (spans.slot_ids >= 0))
    left = np.where(spans.first[at], _wild(_SPAN_EDGE), named.ids[at - 1])
    right = np.where(spans.last[at], _wild(_SPAN_EDGE), named.ids[(at + 1) % len(marks)])
    edge, anything = _WILDCARDS[_SPAN_EDGE], _WILDCARDS[_ANY]
    general: defaultdict[Rule, list[int]] = defaultdict(list)  # its count beside each word
    for (before, mark, after), number in _count(named, at, left, right).items():
        sides = [side if side == edge else anything for side in (before, after)]
        general[sides[0], mark, sides[1]].append(number)
        if anything in sides:
            yield before, mark, after
    uses = dict(zip(named.types, named.counts().tolist(), strict=True))
    habit = max(3, _HABITUAL * len(named))
    for rule, numbers in general.items():
        share, is_varied = sum(numbers) / uses[rule[1]], len(numbers) >= 3 or anything not in rule
        if not _EVERYDAY.fullmatch(rule[1]):
            if edge not in rule or share >= 0.1:
                yield rule
        # That a few titles have a comma, or end in "!", says nothing of other values.
        elif edge in rule and share >= 0.25 and sum(numbers) >= habit and is_varied:
            yield rule


def _key(left: int, mark: int, right: int) -> int:
    return left << 42 | mark << 21 | right


@subroutine
def _has(keys: Ints, left: int, mark: int, right: int) -> bool:
    key = left << 42 | mark << 21 | right
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return bool(low < len(keys) and keys[low] == key)


@portable_kernel
def _flag_marks(keys: Ints, codes: Ints, ids: Ints, starts: Ints) -> Ints:
    """A type's code is twice its number in the rules, plus 1 if it is a mark."""
    flags = np.zeros(len(ids), np.uint8)
    edge, anything = int64(_SPAN_EDGE), int64(_ANY)
    for sentence in range(len(starts) - 1):
        last_word = end = starts[sentence + 1]
        while last_word > starts[sentence] and codes[ids[last_word - 1]] & 1:
            last_word -= 1
        before, left = int64(_UNKNOWN), int64(_SENTENCE_EDGE)  # of the tokens not hidden
        for token in range(starts[sentence], end):
            own = codes[ids[token]] >> 1
            if not codes[ids[token]] & 1:
                before, left = own, int64(_WORD)
                continue
            after = codes[ids[token + 1]] >> 1 if token + 1 < end else int64(_UNKNOWN)
            alone = _has(keys, edge, own, edge)
            opens = alone or _has(keys, edge, own, after) or _has(keys, edge, own, anything)
            closes = alone or _has(keys, before, own, edge) or _has(keys, anything, own, edge)
            right = int64(_WORD if token < last_word else _SENTENCE_EDGE)
            if (
                opens
                or closes
                or _has(keys, left, own, right)
                or _has(keys, before, own, after)
                or (starts[sentence] < token < last_word and _has(keys, anything, own, anything))
            ):
                flags[token] = (0 if opens else NO_START) | (0 if closes else NO_END)
                before = left = own
            else:
                flags[token] = HIDDEN
    return flags


@portable_kernel
def marks_at_edges(flags: Ints, path: Ints, inside: Bools, continues: Bools) -> Ints:
    """The places in `path`, which skips hidden marks, where a mark is at an edge that it may not
    be at. The tables say of each state whether it is in a span, and goes on with one."""
    wrong, n_wrong, place = np.empty(len(path), np.int64), 0, 0
    for flag in flags:
        if flag == HIDDEN:
            continue
        if flag and inside[path[place]]:
            opens = not continues[path[place]]
            closes = place + 1 == len(path) or not continues[path[place + 1]]
            if (opens and flag & NO_START) or (closes and flag & NO_END):
                wrong[n_wrong] = place
                n_wrong += 1
        place += 1
    return wrong[:n_wrong]
