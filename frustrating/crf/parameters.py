"""Which weights a model has.

As in CRFsuite, a weight exists only for an attribute-label pair or a label pair seen in training.
The vector that the optimiser moves is the state weights, then the transition weights.
"""

from copy import deepcopy
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each
from frustrating.crf.problem import Bucket, Problem, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.crf.twins import Twins, hash_attributes, twin_keys
from frustrating.features.matrix import DenseFeatures, TokenFeatures
from frustrating.jobs import Map
from frustrating.kernels.sparse import (
    Rows,
    members_of,
    multiply,
    side_by_side,
    single_entries,
    stack,
)


class Parameters(NamedTuple):
    counts: Weights  # in each weight's place, its feature's value summed over the training data
    has_transition: Bools  # (labels, labels)

    @property
    def size(self) -> int:
        return len(self.counts.values) + int(self.has_transition.sum())

    def flatten(self, weights: Weights) -> Floats:
        return np.concatenate([weights.values, weights.transitions[self.has_transition]])

    def unflatten(self, vector: Floats) -> Weights:
        n_state = len(self.counts.values)
        transitions = np.zeros(self.has_transition.shape)
        transitions[self.has_transition] = vector[n_state:]
        return self.counts._replace(values=vector[:n_state], transitions=transitions)

    def adopt(self, weights: Weights) -> Floats:
        """A vector with those of another model's weights that have a place in this one."""
        mine, theirs = _keys(self.counts, weights)
        places = np.searchsorted(mine, theirs)
        found = np.append(mine, -1)[places] == theirs
        values = np.zeros(len(mine))
        values[places[found]] = weights.values[found]
        return self.flatten(weights._replace(values=values))

    def merged(self, twins: Twins) -> Parameters:
        """With only the first of each set of twins."""
        kept = twins.firsts[twins.firsts < len(self.counts.values)]
        return self._replace(counts=self.counts.take(kept))


def find_parameters(
    problem: Problem, buckets: list[Bucket], settings: CRFSettings, map_: Map = map
) -> tuple[Parameters, Twins]:
    n_labels, n_golds = problem.n_labels, len(problem.allowed)
    tables, hashed, transitions = [], [], np.zeros((n_labels, n_labels))
    for table, pairs, own in map_(partial(_count_bucket, problem, settings.min_freq > 0), buckets):
        tables.append(table)
        hashed.append(own)
        transitions += pairs

    # The counts of a (block, label) are summed over the buckets that see the block, and over the
    # rows of `allowed` that have the label. A row that allows every label says nothing.
    informative = ~problem.allowed.all(axis=1) | (np.arange(n_golds) < n_labels)
    golds, labels = np.nonzero(problem.allowed & informative[:, None])
    numbers, blocks = np.array(
        [(n, b) for n, bucket in enumerate(buckets) for b in bucket.view.blocks]
    ).T
    sources = members_of(
        (blocks[:, None] * n_labels + labels).ravel(), (blocks.max() + 1) * n_labels
    )
    rows = (numbers[:, None] * n_golds + golds).ravel().astype(np.int32)[sources.indices]
    sums = multiply(Rows(sources.starts, rows), stack(*tables), problem.n_attributes + 1)

    by_attribute = members_of(sums.indices, problem.n_attributes, sums.values)
    block, label = np.divmod(row_of_each(sums.starts)[by_attribute.indices], np.int32(n_labels))
    counts = Weights(by_attribute.starts, block, label, by_attribute.values, transitions)
    if settings.all_possible_states:
        counts = _with_all_labels(counts)
    has_transition = (transitions > 0) | settings.all_possible_transitions
    if settings.min_freq:
        has_transition &= transitions >= settings.min_freq
        frequent = np.where(counts.values >= settings.min_freq, counts.values, 0)
        counts = counts._replace(values=frequent).without_zeros()
    if problem.prior:
        counts = _with_places_of(counts, problem.prior)
        has_transition |= problem.prior.transitions != 0
    twins = Twins.of(twin_keys(counts, hashed), int(has_transition.sum()))
    return Parameters(counts, has_transition), twins


def _with_places_of(counts: Weights, other: Weights) -> Weights:
    """Each weight that only the other has gets a count of 0."""
    their_keys, my_keys = _keys(other, counts)
    new = ~np.isin(their_keys, my_keys, assume_unique=True)
    theirs = other.attributes(), other.blocks, other.labels, np.zeros(len(new))
    mine = counts.attributes(), counts.blocks, counts.labels, counts.values
    attributes, blocks, labels, values = (
        np.append(own, more[new]) for own, more in zip(mine, theirs, strict=True)
    )
    return Weights.sorted(
        len(counts.starts) - 1, attributes, blocks, labels, values, counts.transitions
    )


def _keys(first: Weights, second: Weights) -> list[Ints]:
    """A number for each weight of each, that its attribute, block and label decide."""
    n_labels = len(first.transitions)
    n_blocks = 1 + max(first.blocks.max(initial=0), second.blocks.max(initial=0))
    return [
        (each.attributes().astype(np.int64) * n_blocks + each.blocks) * n_labels + each.labels
        for each in (first, second)
    ]


def _count_bucket(
    problem: Problem, exact: bool, bucket: Bucket
) -> tuple[Rows, Floats, tuple[Ints, Ints, Ints]]:
    """The attributes' summed values under each row of `allowed`, the label pairs' counts, and the
    bucket's part in `twin_keys`.

    Unless the sums must be `exact`, dense features count by their mean square. Their signs would
    cancel in a sum, which would hide how sharply the loss curves along them.
    """
    features, n_labels = problem.features(bucket.sentences), problem.n_labels
    hashed = bucket.view.blocks, *hash_attributes(features, int(bucket.sentences[0]))
    if features.dense is not None:
        features = features.all_sparse() if exact else _as_one_bundle(features, problem.units)
    gold, starts, follows = bucket.gold(problem)
    weights = np.repeat(problem.sentence_weights[bucket.sentences], np.diff(starts))
    sums = features.sums(members_of(gold, len(problem.allowed), weights))

    linked = follows[1:] & (gold[:-1] < n_labels) & (gold[1:] < n_labels)
    pairs = np.bincount((gold[:-1] * n_labels + gold[1:])[linked], weights[1:][linked], n_labels**2)
    return deepcopy(sums), pairs.reshape(n_labels, n_labels).astype(float), hashed


def _as_one_bundle(features: TokenFeatures, units: Floats | None) -> TokenFeatures:
    """Each token that has the dense features gets a bundle of their mean squares instead."""
    attributes, values, unit = cast(DenseFeatures, features.dense)
    squares = np.einsum("td,td->d", values, values, dtype=float) * unit**2 / len(values)
    sizes = squares if units is None else squares / units[attributes]
    bundle = Rows(np.array([0, len(attributes)]), attributes.astype(np.int32), sizes)
    item = features.n_attributes + len(features.bundles.starts) - 1
    present = np.asarray(values.any(axis=1))
    tokens = side_by_side(features.tokens, single_entries(np.full(len(values), item), present))
    return TokenFeatures(features.n_attributes, tokens, stack(features.bundles, bundle))


def _with_all_labels(counts: Weights) -> Weights:
    """Each attribute, in each block that has it, gets a weight for every label."""
    n_labels = len(counts.transitions)
    groups = counts.groups()
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    values = np.zeros((len(firsts), n_labels))
    values[groups, counts.labels] = counts.values
    return Weights(
        np.searchsorted(firsts, counts.starts) * n_labels,
        np.repeat(counts.blocks[firsts], n_labels),
        np.tile(np.arange(n_labels, dtype=np.int32), len(values)),
        values.ravel(),
        counts.transitions,
    )
