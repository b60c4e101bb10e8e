"""The integer-coded data that an engine trains on, and the weights that it gives back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, group_by, positions_of, row_of_each, starts_of
from frustrating.features.matrix import TokenFeatures

FeaturesOf = Callable[[Ints], TokenFeatures]
"""Gives the features of the sentences with those numbers. A large corpus's are never all held."""

# The tokens of a larger bucket have more work in common; smaller ones spread over more cores.
_BUCKET_TOKENS = (24_000, 250_000)
_BUCKETS_WANTED = 32


class View(NamedTuple):
    """What a domain sees of a model: some of its weight blocks, and some of its labels."""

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
    prior: Weights | None = None  # what the penalties pull toward, if not 0

    @property
    def n_labels(self) -> int:
        return int(self.allowed.shape[1])

    def partly_labelled(self) -> Bools:
        """For each sentence, whether some token's label is left open."""
        owners = np.searchsorted(self.starts, np.flatnonzero(self.gold >= self.n_labels), "right")
        return np.bincount(owners - 1, minlength=len(self.view_ids)) > 0


class Bucket(NamedTuple):
    """Sentences of one view and of similar lengths: the unit of work for a thread."""

    view: View
    sentences: Ints  # longest first, so that sentences side by side need little padding
    partial: Bools  # (sentences,): some token's label is left open

    def gold(self, problem: Problem) -> tuple[Ints, Ints, Bools]:
        """Each token's row of `allowed`, the sentences' starts, and which tokens follow another."""
        tokens, starts = positions_of(problem.starts, self.sentences)
        follows = np.ones(len(tokens), bool)
        follows[starts[:-1]] = False
        return problem.gold[tokens], starts, follows


def make_buckets(problem: Problem) -> list[Bucket]:
    """The cuts depend on the data alone, so the model is the same on any number of cores."""
    lengths, partial = np.diff(problem.starts), problem.partly_labelled()
    most_tokens = np.clip(lengths.sum() // _BUCKETS_WANTED, *_BUCKET_TOKENS)
    buckets = []
    groups = group_by(problem.view_ids, len(problem.views))
    for view, members in zip(problem.views, groups, strict=True):
        sentences = members[np.argsort(-lengths[members], kind="stable")]
        ends = lengths[sentences].cumsum()
        size = lengths[sentences].sum()
        count = -(-size // most_tokens)
        if count > 1:
            count += count % 2  # an odd one out would leave a core idle
        cuts = np.searchsorted(ends, np.arange(1, count) * size // max(count, 1))
        buckets += [
            Bucket(view, run, partial[run]) for run in np.split(sentences, cuts) if len(run)
        ]
    return buckets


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
    ) -> Weights:
        n_blocks = 1 + int(blocks.max(initial=0))
        keys = (attributes.astype(np.int64) * n_blocks + blocks) * len(transitions) + labels
        order = np.argsort(keys, kind="stable")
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

    def without_zeros(self) -> Weights:
        return self.take(np.flatnonzero(self.values))

    def take(self, kept: Ints) -> Weights:
        """Those weights, whose numbers ascend."""
        is_kept = np.zeros(len(self.values), bool)
        is_kept[kept] = True
        starts = starts_of(is_kept)[self.starts]
        return Weights(
            starts, self.blocks[kept], self.labels[kept], self.values[kept], self.transitions
        )


LIMIT_REACHED = "the iteration limit was reached"


class Outcome(NamedTuple):
    """How a training run ended."""

    loss: float
    iterations: int
    reason: str
