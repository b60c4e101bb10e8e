"""Words in pieces, which are morphs or inflectional groups, and morphs back into words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints, positions_of
from frustrating.corpus.column import Column, code
from frustrating.corpus.normalize import compose

MARK = "+"
"""Starts every morph but a word's first: hizmet +leri."""


class Pieces(NamedTuple):
    column: Column  # a sentence for each hypothesis
    word_starts: Ints  # (words + 1,): where each word's pieces start. Each has at least one

    @staticmethod
    def of(words: Column, by_type: Iterable[Iterable[str]]) -> Pieces:
        """From the pieces of each of the column's types."""
        lexicon = Column.of(by_type, "pieces")
        positions, word_starts = positions_of(lexicon.starts, words.ids)
        column = Column(lexicon.types, lexicon.ids[positions], word_starts[words.starts])
        return Pieces(column, word_starts)

    @staticmethod
    def marked(morphs: Column) -> Pieces:
        """A mark alone is a word, and so is a marked morph that has no word to continue."""
        is_marked = [morph.startswith(MARK) and morph != MARK for morph in morphs.types]
        begins = np.append(~np.array(is_marked, bool)[morphs.ids], True)
        begins[morphs.starts] = True
        return Pieces(morphs, np.flatnonzero(begins))

    def is_initial(self) -> Bools:
        initial = np.zeros(len(self.column.ids), bool)
        initial[self.word_starts[:-1]] = True
        return initial


def with_marks(morphs: Iterable[str]) -> list[str]:
    return [MARK + morph if number else morph for number, morph in enumerate(morphs)]


def composed(tokens: Column) -> Column:
    """With one spelling for composed and decomposed accents."""
    types = list(map(compose, tokens.types))
    return tokens if types == tokens.types else tokens.renamed(types)


def words_of(tokens: Column, marked: bool) -> Column:
    """The tokens or, if they are `marked` morphs, the words that they spell."""
    if not marked:
        return tokens
    morphs = Pieces.marked(tokens)
    spellings = [[morph.removeprefix(MARK), f" {morph}"] for morph in tokens.types]
    choices = 2 * tokens.ids + morphs.is_initial()
    words = "".join(np.array(spellings, object).ravel()[choices].tolist()).split()
    return Column(*code(words), np.searchsorted(morphs.word_starts, tokens.starts))
