"""The training words, and the known word that an unknown one stands for."""

import re
import unicodedata
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np

from frustrating.corpus.column import Column
from frustrating.corpus.normalize import lower_case, plain_form

_SHORTEST_TYPO = 4  # shorter words are one edit from too many others
_LONGEST_TYPO = 30
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b\ufe0f]")


class Vocabulary:
    def __init__(self, words: list[str], n_repeated: int) -> None:
        """`words` are in lower case, commonest first. The first `n_repeated` are repeated."""
        self.words, self._n_repeated = words, n_repeated
        self._ranks = dict(zip(words, count()))
        self.nearest = lru_cache(50_000)(self._nearest)

    @staticmethod
    def of(lowered: Column) -> Vocabulary:
        counts = lowered.counts()
        order = np.argsort(-counts, kind="stable").tolist()
        return Vocabulary([lowered.types[word] for word in order], int(np.sum(counts > 1)))

    def plus(self, other: Vocabulary) -> Vocabulary:
        repeated = dict.fromkeys(self.words[: self._n_repeated] + other.words[: other._n_repeated])
        return Vocabulary(
            list(dict.fromkeys([*repeated, *self.words, *other.words])), len(repeated)
        )

    def __contains__(self, word: str) -> bool:
        return word in self._ranks

    def respell(self, word: str, language: str | None) -> str:
        """The word as training has it, if the two differ only in the form of their characters, or
        in accents or apostrophes."""
        plain = plain_form(word)
        for form in (word, plain):
            if lower_case(form, language) in self._ranks:
                return form
        skeleton = _skeleton(plain)
        alike = filter(self.__contains__, [skeleton, self._by_skeleton.get(skeleton, skeleton)])
        if not (known := min(alike, key=self._ranks.__getitem__, default=None)):
            return plain
        n_capitals = len(known) if plain.isupper() else plain[0].isupper()
        return "".join(_capital(c, language) for c in known[:n_capitals]) + known[n_capitals:]

    @cached_property
    def _by_skeleton(self) -> dict[str, str]:
        """All but the many words that are their own skeletons."""
        words = (word for word in reversed(self.words) if not (word.isascii() and word.isalnum()))
        return {_skeleton(word): word for word in words}

    def _nearest(self, word: str) -> str:
        """The commonest known word that is one edit away, or else the word itself.

        A word that training has only once counts as unknown. Training thus meets unknown words as
        tagging will, and learns how far their neighbours can be trusted.
        """
        if self._ranks.get(word, self._n_repeated) < self._n_repeated or not _may_be_typo(word):
            return word
        from rapidfuzz.distance import OSA

        ranks = {rank for form in _deletions(word) for rank in self._by_deletion.get(form, ())}
        candidates = map(self.words.__getitem__, sorted(ranks))
        return next((known for known in candidates if OSA.distance(word, known) == 1), word)

    @cached_property
    def _by_deletion(self) -> dict[str, list[int]]:
        """Two words that are one edit apart are alike once each has lost at most a letter."""
        index: dict[str, list[int]] = {}
        for rank, word in enumerate(self.words[: self._n_repeated]):
            if _SHORTEST_TYPO - 1 <= len(word) <= _LONGEST_TYPO:
                for form in _deletions(word):
                    index.setdefault(form, []).append(rank)
        return index

    def state(self) -> dict[str, Any]:
        return {"words": self.words, "n_repeated": self._n_repeated}


def _may_be_typo(word: str) -> bool:
    return _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO and word.replace("'", "").isalpha()


def _deletions(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]


def _skeleton(word: str) -> str:
    word = plain_form(word).casefold()
    if not word.isascii() and len(word) <= _LONGEST_TYPO:
        word = _ACCENTS.sub("", unicodedata.normalize("NFD", word)).replace("ı", "i")
    return word.replace("'", "") or word


def _capital(letter: str, language: str | None) -> str:
    """A letter such as ß or ı stays as it is if its capital would be read as another."""
    return letter.upper() if lower_case(letter.upper(), language) == letter else letter
