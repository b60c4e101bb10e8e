"""Word errors: the fewest substitutions, insertions and deletions that give the reference."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from frustrating.arrays import Ints, row_of_each
from frustrating.corpus.column import Column
from frustrating.rerank.annotation.pieces import composed, words_of
from frustrating.rerank.lists import NBestLists, highest


class Errors(NamedTuple):
    counts: Ints  # int32 (hypotheses,)
    words: Ints  # (lists,): in the reference

    def oracles(self, lists: NBestLists) -> Ints:
        """Each list's hypothesis with the fewest errors, and of those the recogniser's choice."""
        fewest = np.minimum.reduceat(self.counts, lists.starts[:-1]).repeat(np.diff(lists.starts))
        return highest(np.where(self.counts == fewest, lists.scores, -np.inf), lists.starts)

    def rate(self, chosen: Ints) -> float | None:
        return word_error_rate(int(self.counts[chosen].sum()), int(self.words.sum()))


def word_error_rate(errors: int, words: int) -> float | None:
    """In per cent. There is none without words."""
    return 100 * errors / words if words else None


def count_errors(lists: NBestLists, marked: bool, threads: int = 1) -> Errors:
    """`marked` morphs are joined into words first."""
    lists.check_references()
    counts: list[Ints] = [np.empty(0, np.int32)]
    words: list[Ints] = [np.empty(0, np.int64)]
    for batch in lists.batches():
        references = words_of(composed(batch.references), marked)
        # A word becomes a letter. Those that no reference has are wrong alike, so they share one.
        letters = {word: letter for letter, word in enumerate(references.types, 1)}
        truths = np.array(_spelled(references, letters), object)[row_of_each(batch.starts)]
        guesses = _spelled(words_of(composed(batch.hypotheses), marked), letters)
        counts.append(
            cpdist(
                truths.tolist(),
                guesses,
                scorer=Levenshtein.distance,
                dtype=np.int32,
                workers=threads,
            )
        )
        words.append(references.lengths)
    return Errors(np.concatenate(counts), np.concatenate(words))


def _spelled(words: Column, letters: dict[str, int]) -> list[str]:
    codes = np.array([letters.get(word, 0) for word in words.types], "<u4")[words.ids]
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    return [text[start:end] for start, end in pairwise(words.starts.tolist())]
