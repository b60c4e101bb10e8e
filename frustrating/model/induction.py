"""Lexicons learned from the training sentences themselves."""

from collections import defaultdict

import numpy as np

from frustrating.arrays import Ints
from frustrating.clusters.brown import brown_clusters
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import sentence_numbers
from frustrating.corpus.schemes import Spans
from frustrating.features.gazetteers import Gazetteers

_FOLDS = 5
_CLUSTERS = 50
_MIN_COUNT = 2  # rarer words get no cluster, just as new words won't


def induce_clusters(words: Column) -> dict[str, str]:
    return brown_clusters(words, _CLUSTERS, min_count=_MIN_COUNT)


def induce_gazetteers(words: Column, spans: Spans, language: str | None) -> tuple[Gazetteers, Ints]:
    """A list of each slot's values, and each sentence's fold.

    Every training span is in its own slot's list, so a model trained on plain matches would trust
    them blindly. A value therefore matches in a fold only if some other fold has it, which is how
    new text meets the lists. Repeats of a sentence share a fold.
    """
    folds = (sentence_numbers([words]) % _FOLDS).astype(np.int32)
    starts, ends, slot_ids = spans.table()
    span_folds = folds[np.searchsorted(words.starts, starts, side="right") - 1]
    packed = words.ids.tobytes()
    only_fold: dict[tuple[int, bytes], int] = {}
    for start, end, slot, fold in np.stack(
        [4 * starts, 4 * ends, slot_ids, span_folds], 1
    ).tolist():
        value = (slot, packed[start:end])
        if only_fold.setdefault(value, fold) != fold:
            only_fold[value] = -1
    lists = defaultdict(list)
    values = sorted(only_fold)
    for slot, ids in values:
        lists[spans.slots[slot]].append(" ".join(words.types[i] for i in memoryview(ids).cast("i")))
    entry_folds = np.array([only_fold[value] for value in values], np.int32)
    return Gazetteers.build(lists, language, entry_folds), folds
