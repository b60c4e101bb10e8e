"""Word error rates, and the test of whether two systems differ in them."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from frustrating.arrays import Ints, row_of_each
from frustrating.corpus.column import Column
from frustrating.rerank.annotation.pieces import composed, words_of
from frustrating.rerank.lists import NBestLists, highest

_BOUNDARY_WORDS = 2
Sentences = Iterable[list[str]]


class WordErrors(NamedTuple):
    """The fewest substitutions, insertions and deletions that give each reference."""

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


def count_errors(lists: NBestLists, marked: bool, threads: int = 1) -> WordErrors:
    """`marked` morphs are joined into words first."""
    lists.check_references()
    counts: list[Ints] = [np.empty(0, np.int32)]
    words: list[Ints] = [np.empty(0, np.int64)]
    for batch in lists.batches():
        references = words_of(composed(batch.references), marked)
        # Each word becomes one character, for rapidfuzz. Words in no reference all share one.
        letters = {word: letter for letter, word in enumerate(references.types, 1)}
        truths = np.array(_spelled(references, letters), object)[row_of_each(batch.starts)].tolist()
        guesses = _spelled(words_of(composed(batch.hypotheses), marked), letters)
        counts.append(
            cpdist(truths, guesses, scorer=Levenshtein.distance, dtype=np.int32, workers=threads)
        )
        words.append(references.lengths)
    return WordErrors(np.concatenate(counts), np.concatenate(words))


def _spelled(words: Column, letters: dict[str, int]) -> list[str]:
    codes = np.array([letters.get(word, 0) for word in words.types], "<u4")[words.ids]
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    return [text[start:end] for start, end in pairwise(words.starts.tolist())]


class MatchedPairs(NamedTuple):
    segments: int
    mean: float  # of the baseline's errors less the system's
    z: float
    p: float  # two-sided


def matched_pairs(references: Sentences, system: Sentences, baseline: Sentences) -> MatchedPairs:
    """NIST's matched-pairs sentence-segment word error test, MAPSSWE (Gillick and Cox 1989).

    A sentence is cut wherever both systems have two words in a row right, so that segments' errors
    are nearly independent. Over the segments with an error, the mean difference in errors, divided
    by its standard error, is normal if neither system is better.
    """
    differences: list[int] = []
    for reference, ours, theirs in zip(references, system, baseline, strict=True):
        right_from = -_BOUNDARY_WORDS  # the word after the latest error
        errors = _errors(reference, ours, -1) + _errors(reference, theirs, 1)
        for start, end, sign in sorted(errors):
            if start - right_from >= _BOUNDARY_WORDS:
                differences.append(0)
            differences[-1] += sign
            right_from = end
    if not any(differences):
        return MatchedPairs(len(differences), 0.0, 0.0, 1.0)
    mean = float(np.mean(differences))
    # If all are equal, their spread is taken about 0, which is the mean that is being tested.
    spread = float(np.std(differences, ddof=1)) if len(set(differences)) > 1 else abs(mean)
    z = mean / spread * math.sqrt(len(differences))
    return MatchedPairs(len(differences), mean, z, math.erfc(abs(z) / math.sqrt(2)))


def _errors(reference: list[str], hypothesis: list[str], sign: int) -> list[tuple[int, int, int]]:
    """The span of the reference that each error covers. An insertion's is empty."""
    edits = Levenshtein.editops(reference, hypothesis)
    return [(edit.src_pos, edit.src_pos + (edit.tag != "insert"), sign) for edit in edits]
