"""M_LD: pairs of morphs in different words, at any distance, where one predicts the other.

The pairs are chosen by Dunning's likelihood ratio (Manning and Schütze 1999): of all
ordered pairs in the text, is the second morph likelier after the first than after the others?
"""

from collections.abc import Iterator

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, batches_of, row_of_each, starts_of
from frustrating.corpus.column import Column
from frustrating.rerank.annotation.pieces import Pieces

Trigger = tuple[str, str]
_PAIRS_AT_ONCE = 4_000_000


def choose_triggers(morphs: Pieces, most: int) -> list[Trigger]:
    """The pairs with the highest ratios, of those seen twice and more often than by chance."""
    from scipy.sparse import csr_array

    types, ids = morphs.column.types, morphs.column.ids
    every = np.ones(len(types), bool)
    counts = csr_array((len(types), len(types)), dtype=np.int64)
    for firsts, seconds in _pairs(morphs, every, every):
        ones = np.ones(len(firsts), np.int64)
        counts = counts + csr_array((ones, (ids[firsts], ids[seconds])), counts.shape)
    total, as_first, as_second = float(counts.sum()), counts.sum(axis=1), counts.sum(axis=0)
    repeated = np.flatnonzero(counts.data > 1)
    first, second = row_of_each(counts.indptr)[repeated], counts.indices[repeated]
    both, n_first, n_second = counts.data[repeated], as_first[first], as_second[second]
    ratios = log_likelihood_ratio(both, n_first, n_second, total)
    attracted = np.flatnonzero(both * total > n_first.astype(float) * n_second)
    best = attracted[np.argsort(-ratios[attracted], kind="stable")[:most]]
    return [(types[first[pair]], types[second[pair]]) for pair in best]


def log_likelihood_ratio(both: Ints, n_first: Ints, n_second: Ints, total: float) -> Floats:
    """log L(dependent) / L(independent), from the two-by-two table of each pair."""
    from scipy.special import xlogy

    cells = np.stack([both, n_first - both, n_second - both, total - n_first - n_second + both])
    margins = np.stack([n_first, total - n_first, n_second, total - n_second])
    ratios: Floats = xlogy(cells, cells).sum(axis=0) - xlogy(margins, margins).sum(axis=0)
    return ratios + float(xlogy(total, total))


def find_triggers(morphs: Pieces, triggers: list[Trigger]) -> tuple[Column, Column]:
    """The first morph and the second, of each occurrence of a trigger in each sentence."""
    column = morphs.column
    numbers = {morph: number for number, morph in enumerate(column.types)}
    pairs = [(numbers[a], numbers[b]) for a, b in triggers if a in numbers and b in numbers]
    firsts, seconds = np.array(pairs, np.int64).reshape(-1, 2).T
    keys, types = firsts << 32 | seconds, np.arange(len(column.types))
    found = [np.empty((2, 0), np.int64)]
    for left, right in _pairs(morphs, np.isin(types, firsts), np.isin(types, seconds)):
        is_trigger = np.isin(column.ids[left].astype(np.int64) << 32 | column.ids[right], keys)
        found.append(np.stack([left[is_trigger], right[is_trigger]]))
    left, right = np.concatenate(found, axis=1)
    starts = np.searchsorted(left, column.starts)
    triggering, triggered = (Column(column.types, column.ids[at], starts) for at in (left, right))
    return triggering, triggered


def _pairs(morphs: Pieces, can_lead: Bools, can_follow: Bools) -> Iterator[tuple[Ints, Ints]]:
    """The positions of each morph that `can_lead`, and each in a later word that `can_follow`."""
    ids, starts = morphs.column.ids, morphs.column.starts
    leaders, followers = np.flatnonzero(can_lead[ids]), np.flatnonzero(can_follow[ids])
    next_words = morphs.word_starts[row_of_each(morphs.word_starts)[leaders] + 1]
    begins = np.searchsorted(followers, next_words)
    sizes = np.searchsorted(followers, starts[row_of_each(starts)[leaders] + 1]) - begins
    for run in batches_of(np.arange(len(leaders)), starts_of(sizes), _PAIRS_AT_ONCE):
        shifts = np.repeat(begins[run] - starts_of(sizes[run])[:-1], sizes[run])
        yield leaders[run].repeat(sizes[run]), followers[shifts + np.arange(len(shifts))]
