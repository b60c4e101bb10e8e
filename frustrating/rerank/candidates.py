"""Lists as the perceptron sees them.

Only differences within a list matter, and its hypotheses are much alike. So each is kept as two
rows: the features that it has more of than the list's first, and those that it has fewer of.
"""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.kernels import kernel
from frustrating.sparse import Rows, stack

_LOWEST_SCORE = -1e100  # against the first-best's 0, so that no product overflows


class Candidates(NamedTuple):
    starts: Ints  # (lists + 1,)
    scores: Floats  # (hypotheses,): the recogniser's, less its first-best's
    row_starts: Ints  # uint64 (2 * hypotheses + 1,): kernels index faster with unsigned integers
    features: Ints  # uint32 (entries,)
    other_scores: Floats  # float32 (hypotheses, scores): the real-valued features
    other_places: Ints  # (lists, blocks seen): where their weights start, counted from the end


def _relative_scores(scores: Floats, starts: Ints) -> Floats:
    best = np.maximum.reduceat(scores, starts[:-1]).repeat(np.diff(starts))
    with np.errstate(over="ignore"):
        return np.maximum(scores - best, _LOWEST_SCORE)


def candidates_of(
    scores: Floats,
    starts: Ints,
    batches: Iterable[tuple[Ints, list[Rows], int]],
    other_scores: Floats,
    other_places: Ints,
) -> Candidates:
    """Each batch is its lists' starts, each template's features, and a bound on their numbers."""
    row_starts, features = array("q", [0]), array("i")
    counts = np.zeros(0, np.int32)
    for list_starts, tables, size in batches:
        if size > len(counts):
            counts = np.zeros(2 * size, np.int32)
        rows = stack(*tables)
        ends, differences = _differences(rows.starts, rows.indices, list_starts, counts)
        row_starts.frombytes((ends + len(features)).tobytes())
        features.frombytes(differences.tobytes())
    return Candidates(
        starts,
        _relative_scores(scores, starts),
        np.frombuffer(row_starts, np.uint64),
        np.frombuffer(features, np.uint32),
        other_scores,
        other_places,
    )


@kernel
def _differences(starts: Ints, features: Ints, lists: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The rows' ends and entries. Row t · hypotheses + h of the input is template t's features of
    hypothesis h. `counts` has a zero for each feature, and is left so."""
    n_hypotheses, n_rows, most = lists[-1], len(starts) - 1, len(features)
    for number in range(len(lists) - 1):
        for row in range(lists[number], n_rows, n_hypotheses):
            most += (starts[row + 1] - starts[row]) * (lists[number + 1] - lists[number])
    ends, entries, end = np.empty(2 * n_hypotheses, np.int64), np.empty(most, np.int32), 0
    for number in range(len(lists) - 1):
        for hypothesis in range(lists[number], lists[number + 1]):
            sides = ((hypothesis, 1), (lists[number], -1))
            for own, sign in sides:
                for row in range(own, n_rows, n_hypotheses):
                    for entry in range(starts[row], starts[row + 1]):
                        counts[features[entry]] += sign
            for own, sign in sides:
                for row in range(own, n_rows, n_hypotheses):
                    for entry in range(starts[row], starts[row + 1]):
                        if sign * counts[features[entry]] > 0:
                            counts[features[entry]] -= sign
                            entries[end] = features[entry]
                            end += 1
                ends[2 * hypothesis + (sign < 0)] = end
    return ends, entries[:end]
