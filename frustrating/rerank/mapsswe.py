"""NIST's matched-pairs sentence-segment word error test (Gillick and Cox 1989), as in `sc_stats`.

A sentence is cut wherever both systems have two words in a row right, so that the errors of one
segment are nearly independent of the next's. Over the segments with an error, the mean difference
in errors, divided by its standard error, is normal if neither system is better.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

_BOUNDARY_WORDS = 2
Sentences = Iterable[list[str]]


class MatchedPairs(NamedTuple):
    segments: int
    mean: float  # of the baseline's errors less the system's
    z: float
    p: float  # two-sided


def matched_pairs(references: Sentences, system: Sentences, baseline: Sentences) -> MatchedPairs:
    differences: list[int] = []
    for reference, ours, theirs in zip(references, system, baseline, strict=True):
        right_from = -_BOUNDARY_WORDS  # the word after the latest error
        for start, end, sign in sorted(
            _errors(reference, ours, -1) + _errors(reference, theirs, 1)
        ):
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
