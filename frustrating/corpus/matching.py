"""Which predicted spans are right."""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import UNKNOWN, Column
from frustrating.corpus.schemes import Scheme, Spans, find_spans


class Matches(NamedTuple):
    """Each table is (3, spans): start, end and index in `slots`."""

    slots: list[str]
    correct: Ints
    predicted: Ints
    gold: Ints


def match_spans(truth: Column, guess: Column, scheme: Scheme, guess_scheme: Scheme) -> Matches:
    """A span that touches an unknown gold tag can't be judged, so is left out on both sides."""
    sides = find_spans(truth, scheme), find_spans(guess, guess_scheme)
    slots = sorted({*sides[0].slots, *sides[1].slots})
    true, found = (_judgeable(side, slots, truth, scheme) for side in sides)
    _, in_true, in_found = np.intersect1d(true[0], found[0], return_indices=True)
    correct = true[:, in_true[(true[:, in_true] == found[:, in_found]).all(axis=0)]]
    return Matches(slots, correct, found, true)


def _judgeable(spans: Spans, slots: list[str], truth: Column, scheme: Scheme) -> Ints:
    """(3, spans): start, end and index in `slots`."""
    starts, ends, slot_ids = spans.table()
    table = np.array([starts, ends, np.array([slots.index(s) for s in spans.slots], int)[slot_ids]])
    if UNKNOWN not in truth.types:
        return table
    unknown_before = np.append(0, truth.unknown().cumsum())
    if scheme.has_spans:  # an unknown neighbour might belong to the span
        sentences = np.searchsorted(truth.starts, starts, side="right")
        starts = np.maximum(starts - 1, truth.starts[sentences - 1])
        ends = np.minimum(ends + 1, truth.starts[sentences])
    return table[:, unknown_before[starts] == unknown_before[ends]]
