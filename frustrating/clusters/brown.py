"""Word clusters, after Brown et al. 1992, "Class-based n-gram models of natural language".

The k most frequent words start as clusters. Each further word joins as a cluster of its own, and
the pair is merged that loses the least mutual information between adjacent classes,

    I = Σ p(a, b) log p(a, b) / (p(a, ·) p(·, b)).

The last k clusters are then merged by the same rule, into the tree whose paths name them. The
search is greedy and sees one word to each side, so rare words are placed on little evidence.
"""

from collections.abc import Callable

import numpy as np

from frustrating.arrays import Ints, starts_of
from frustrating.clusters.bigrams import Bigrams
from frustrating.clusters.window import UNITS_PER_NAT, Neighbours, Window, advance
from frustrating.corpus.column import Column
from frustrating.errors import MAX_CLUSTERS
from frustrating.options import whole_number

_TABLE_SIZE = 1 << 20
_PAIRS_PER_CALL = 10_000_000  # steps times k², between reports of progress

Progress = Callable[[int, int], None]


def brown_clusters(
    sentences: Column, k: int, *, min_count: int = 1, progress: Progress | None = None
) -> dict[str, str]:
    """The bit string of each word seen `min_count` times, most frequent word first."""
    check_settings(k, min_count)
    return cluster_bigrams(Bigrams.of(sentences, min_count), k, progress)


def check_settings(k: int, min_count: int) -> None:
    whole_number("The number of clusters", k, most=MAX_CLUSTERS)
    whole_number("The minimum count", min_count)


def cluster_bigrams(bigrams: Bigrams, k: int, progress: Progress | None = None) -> dict[str, str]:
    n_words = len(bigrams.words)
    if n_words < 2 or k == 1:
        return dict.fromkeys(bigrams.words, "0")
    merges = greedy_merges(bigrams, k, progress).tolist()
    first_of_tree = max(n_words - k, 0)
    # Undo the merges from the root down. A split within a cluster adds no bit.
    paths = [""] * n_words
    for kept, absorbed in reversed(merges[first_of_tree:]):
        paths[kept], paths[absorbed] = paths[kept] + "0", paths[kept] + "1"
    for kept, absorbed in reversed(merges[:first_of_tree]):
        paths[absorbed] = paths[kept]
    return dict(zip(bigrams.words, paths, strict=True))


def greedy_merges(bigrams: Bigrams, k: int, progress: Progress | None = None) -> Ints:
    """All merges in order, (words - 1, 2): each cluster's most frequent word, the lower first."""
    n_words = len(bigrams.words)
    k = min(int(k), n_words)
    window = _empty_window(k + 1, int(bigrams.word_counts.sum()))
    neighbours = _neighbours(bigrams)
    waiting, boundary = k + 1, k + 2
    class_of = np.full(n_words + 2, waiting, np.int32)
    class_of[-1] = boundary
    merges = np.empty((n_words - 1, 2), np.int64)
    scratch = np.empty(k + 1, np.int64)
    n_steps, stride, floor = n_words + k - 1, max(_PAIRS_PER_CALL // k**2, 1), 0
    for start in range(0, n_steps, stride):
        stop = min(start + stride, n_steps)
        floor = advance(window, neighbours, class_of, merges, scratch, start, stop, floor)
        if progress:
            progress(stop, n_steps)
    return merges


def _empty_window(n_slots: int, n_tokens: int) -> Window:
    n_classes = n_slots + 2
    n = np.arange(min(n_tokens + 1, _TABLE_SIZE))
    return Window(
        sizes=np.zeros(n_slots, np.int64),
        founders=np.zeros(n_slots, np.int64),
        counts=np.zeros((2, n_classes, n_classes), np.int64),
        n_log_n=(n * np.log(np.maximum(n, 1)) * UNITS_PER_NAT).astype(np.int64),
        own=np.zeros((n_slots, n_slots), np.int64),
        overlap=np.zeros((n_slots, n_slots), np.int64),
        applied=np.zeros((2, n_classes, n_slots), np.int64),
        changed=np.zeros(n_classes, np.bool_),
    )


def _neighbours(bigrams: Bigrams) -> Neighbours:
    rows = np.concatenate([2 * bigrams.lefts, 2 * bigrams.rights + 1])
    order = np.argsort(rows)
    return Neighbours(
        starts=starts_of(np.bincount(rows, minlength=2 * len(bigrams.words))),
        words=np.concatenate([bigrams.rights, bigrams.lefts])[order],
        counts=np.tile(bigrams.counts, 2)[order],
    )
