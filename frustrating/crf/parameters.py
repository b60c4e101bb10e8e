"""Which weights a model has, and how often the training data uses each.

As in CRFsuite, a weight exists only for an attribute-label pair or a label pair seen in training.
The vector that the optimiser moves is the state weights, then the transition weights.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each, starts_of
from frustrating.crf.problem import Problem, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.sparse import Rows, multiply


class Parameters(NamedTuple):
    counts: Weights  # in each weight's place, its feature's value summed over the training data
    has_transition: Bools  # (labels, labels)
    observed: Floats  # (parameters,): the same sums, over fully labelled sentences alone

    def flatten(self, weights: Weights) -> Floats:
        return np.concatenate([weights.values, weights.transitions[self.has_transition]])

    def unflatten(self, vector: Floats) -> Weights:
        n_state = len(self.counts.values)
        transitions = np.zeros(self.has_transition.shape)
        transitions[self.has_transition] = vector[n_state:]
        return self.counts._replace(values=vector[:n_state], transitions=transitions)

    def adopt(self, weights: Weights) -> Floats:
        """A vector with those of another model's weights that have a place in this one."""
        n_labels = len(self.has_transition)
        n_blocks = 1 + max(self.counts.blocks.max(initial=0), weights.blocks.max(initial=0))
        mine, theirs = (
            (each.attributes().astype(np.int64) * n_blocks + each.blocks) * n_labels + each.labels
            for each in (self.counts, weights)
        )
        _, here, there = np.intersect1d(mine, theirs, return_indices=True)
        values = np.zeros(len(mine))
        values[here] = weights.values[there]
        return self.flatten(weights._replace(values=values))


def find_parameters(
    problem: Problem, settings: CRFSettings, units: Floats | None = None
) -> Parameters:
    """`units` are what each attribute's values have been divided by."""
    counts, seen = _count_features(problem, problem.sentence_weights, settings.all_possible_states)
    has_transition = seen | settings.all_possible_transitions
    if settings.min_freq:
        has_transition &= counts.transitions >= settings.min_freq
        sums = counts.values if units is None else counts.values * units[counts.attributes()]
        frequent = np.where(sums >= settings.min_freq, counts.values, 0)
        counts = counts._replace(values=frequent).without_zeros()
    parameters = Parameters(counts, has_transition, np.empty(0))
    partial = problem.partly_labelled()
    if not partial.any():
        return parameters._replace(observed=parameters.flatten(counts))
    complete, _ = _count_features(problem, problem.sentence_weights * ~partial, False)
    return parameters._replace(observed=parameters.adopt(complete))


def _count_features(
    problem: Problem, sentence_weights: Floats, all_labels: bool
) -> tuple[Weights, Bools]:
    """The gold paths' feature sums, and which label pairs occur in them."""
    features, n_labels, gold = problem.features, problem.n_labels, problem.gold
    lengths = np.diff(problem.starts)
    token_weights = np.repeat(sentence_weights, lengths)

    known = gold < n_labels
    linked = known[:-1] & known[1:]
    linked[problem.starts[1:-1] - 1] = False
    pairs = (gold[:-1] * n_labels + gold[1:])[linked]
    shape = (n_labels, n_labels)
    transitions = np.bincount(pairs, token_weights[1:][linked], n_labels**2).reshape(shape)
    seen = np.bincount(pairs, minlength=n_labels**2).reshape(shape) > 0

    # The sums are matrix products: (block, label) × (view, gold) × token × item × attribute.
    n_golds = len(problem.allowed)
    groups = np.repeat(problem.view_ids * n_golds, lengths) + gold
    sums = _members(groups, len(problem.views) * n_golds, token_weights)
    expansion = features.item_attributes()
    sums = multiply(sums, features.tokens, merge_among=len(expansion.starts))
    views = np.concatenate([[number] * len(v.blocks) for number, v in enumerate(problem.views)])
    blocks = np.concatenate([view.blocks for view in problem.views])
    n_blocks = int(blocks.max()) + 1
    telling = ~problem.allowed.all(axis=1) | (np.arange(n_golds) < n_labels)
    golds, labels = np.nonzero(problem.allowed & telling[:, None])
    by_block = _members((blocks[:, None] * n_labels + labels).ravel(), n_blocks * n_labels)
    view_rows = (views[:, None] * n_golds + golds).ravel().astype(np.int32)
    by_block = Rows(by_block.starts, view_rows[by_block.indices])
    sums = multiply(by_block, sums, merge_among=len(expansion.starts))
    sums = multiply(sums, expansion, merge_among=features.n_attributes + 1)

    by_attribute = _members(sums.indices, features.n_attributes, sums.values)
    block, label = np.divmod(row_of_each(sums.starts)[by_attribute.indices], np.int32(n_labels))
    counts = Weights(by_attribute.starts, block, label, by_attribute.values, transitions)
    return _with_all_labels(counts) if all_labels else counts, seen


def _members(groups: Ints, n_groups: int, values: Floats | None = None) -> Rows:
    """For each group, the positions that are in it, in order."""
    # Sorting packed integers is several times faster than a stable argsort.
    packed = groups.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(groups))
    packed.sort()
    members = packed.astype(np.int32)
    rows = Rows(np.searchsorted(packed, np.arange(n_groups + 1) << 32), members)
    return rows if values is None else rows._replace(values=values[members])


def _with_all_labels(counts: Weights) -> Weights:
    """Each attribute, in each block that has it, gets a weight for every label."""
    n_labels = len(counts.transitions)
    attributes = counts.attributes()
    opens = (np.diff(attributes, prepend=-1) != 0) | (np.diff(counts.blocks, prepend=-1) != 0)
    values = np.zeros((opens.sum(), n_labels))
    values[opens.cumsum() - 1, counts.labels] = counts.values
    return Weights(
        starts_of(np.bincount(attributes[opens], minlength=len(counts.starts) - 1) * n_labels),
        np.repeat(counts.blocks[opens], n_labels),
        np.tile(np.arange(n_labels, dtype=np.int32), len(values)),
        values.ravel(),
        counts.transitions,
    )
