"""What every engine is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each
from frustrating.features.matrix import TokenFeatures

FeaturesOf = Callable[[Ints], TokenFeatures]
"""Gives the features of the sentences with those numbers. A large corpus's are never all held."""


class View(NamedTuple):
    """The part of a model that a sentence is scored with."""

    blocks: Ints  # int32, ascending: the weight blocks to sum
    labels: Ints  # int32, ascending: the labels to normalise over
    shared_scale: float = 1.0  # in tagging, what block 0 is multiplied by

    def columns(self, n_labels: int) -> Ints:
        """Each of the model's labels' place in this view, or -1."""
        columns = np.full(n_labels, -1, np.int32)
        columns[self.labels] = np.arange(len(self.labels))
        return columns


class Problem(NamedTuple):
    n_attributes: int
    features: FeaturesOf
    starts: Ints  # (sentences + 1,): each sentence's first token
    gold: Ints  # (tokens,): a row of `allowed`
    allowed: Bools  # (rows, labels): row l allows label l alone; later rows are partial labels
    views: list[View]
    view_ids: Ints  # (sentences,)
    sentence_weights: Floats  # (sentences,)
    units: Floats | None = None  # (attributes,): the typical size of values, where not bundled

    @property
    def n_labels(self) -> int:
        return int(self.allowed.shape[1])

    def partly_labelled(self) -> Bools:
        """For each sentence, whether some token's label is left open."""
        owners = np.searchsorted(self.starts, np.flatnonzero(self.gold >= self.n_labels), "right")
        return np.bincount(owners - 1, minlength=len(self.view_ids)) > 0


class Weights(NamedTuple):
    """State weights, sorted by attribute, block and label, and transition weights."""

    starts: Ints  # int64 (attributes + 1,): each attribute's first weight
    blocks: Ints  # int32 (weights,)
    labels: Ints  # int32 (weights,)
    values: Floats  # (weights,)
    transitions: Floats  # (labels, labels), from row to column

    @staticmethod
    def sorted(
        n_attributes: int,
        attributes: Ints,
        blocks: Ints,
        labels: Ints,
        values: Floats,
        transitions: Floats,
    ) -> "Weights":
        order = np.lexsort((labels, blocks, attributes))
        starts = np.searchsorted(attributes[order], np.arange(n_attributes + 1))
        blocks, labels = blocks[order].astype(np.int32), labels[order].astype(np.int32)
        return Weights(starts, blocks, labels, values[order], transitions)

    def attributes(self) -> Ints:
        return row_of_each(self.starts)

    def groups(self) -> Ints:
        """For each weight, the number of its (attribute, block)."""
        opens = np.append(np.diff(self.blocks, prepend=-1) != 0, False)
        opens[self.starts] = True
        return np.asarray(opens[:-1].cumsum() - 1)

    def without_zeros(self) -> "Weights":
        kept = np.flatnonzero(self.values)
        starts = np.searchsorted(kept, self.starts)
        return Weights(
            starts, self.blocks[kept], self.labels[kept], self.values[kept], self.transitions
        )


LIMIT_REACHED = "the iteration limit was reached"


class Outcome(NamedTuple):
    """How a training run ended."""

    loss: float
    iterations: int
    reason: str
