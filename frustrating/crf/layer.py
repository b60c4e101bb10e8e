"""A CRF on top of scores that something else computes: a small batch's loss and gradients.

A sentence's loss is log Z over all paths, less log Z over the paths that its labels allow. With
every transition at 0, that is the loss of a softmax at each token.
"""

import math
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.crf.lattice import Lattice, Transitions, backward, forward, set_transitions
from frustrating.kernels import kernel
from frustrating.kernels.simd import LANES, padded


class Targets(NamedTuple):
    starts: Ints  # (sentences + 1,). It is fastest with the sentences in order of length
    allowed: Bools  # (tokens, labels): the gold label, or all that fit
    weights: Floats  # (sentences,)


def chain_loss(
    scores: Floats, transitions: Floats | None, targets: Targets
) -> tuple[float, Floats, Floats]:
    """The loss, and its gradients for `scores` (tokens, labels) and for `transitions`."""
    n_labels, longest = scores.shape[1], int(np.diff(targets.starts).max())
    has_weight = np.full((n_labels, n_labels), transitions is not None)
    pair_scores = np.zeros(has_weight.shape) if transitions is None else transitions.astype(float)
    lattice = Lattice(
        np.empty((longest, LANES, padded(n_labels))),
        *np.empty((2, longest + 1, padded(n_labels), LANES)),
        *np.empty((2, longest, LANES)),
    )
    tables = lattice, np.empty((longest, LANES)), Transitions.allocate(n_labels, np.dtype(float))
    gradient, pair_sums = np.zeros(scores.shape), np.zeros(has_weight.shape)
    loss = _run(
        scores.astype(float), pair_scores, has_weight, targets, *tables, gradient, pair_sums
    )
    return loss, gradient, pair_sums * np.exp(pair_scores)


@kernel
def _run(
    scores: Floats,
    pair_scores: Floats,
    has_weight: Bools,
    targets: Targets,
    lattice: Lattice,
    endings: Floats,
    transitions: Transitions,
    gradient: Floats,
    pair_sums: Floats,
) -> float:
    """Each sentence takes two lanes: an even one for all paths, an odd one for those allowed."""
    starts, allowed, weights = targets
    set_transitions(transitions, pair_scores, has_weight)
    loss = 0.0
    for first in range(0, len(weights), LANES // 2):
        n_lanes, count = 2 * min(LANES // 2, len(weights) - first), 0
        for sentence in range(first, first + n_lanes // 2):
            count = max(count, starts[sentence + 1] - starts[sentence])
        lattice.scores[:count], lattice.potentials[count], endings[:count] = 0.0, 0.0, 0.0
        for lane in range(n_lanes):
            start, end = starts[first + lane // 2], starts[first + lane // 2 + 1]
            endings[end - start - 1, lane] = weights[first + lane // 2] * (1 - 2 * (lane % 2))
            for token in range(start, end):
                for label in range(scores.shape[1]):
                    is_open = lane % 2 == 0 or allowed[token, label]
                    score = scores[token, label] if is_open else -math.inf
                    lattice.scores[token - start, lane, label] = score
        forward(lattice, transitions, count, True)
        backward(lattice, transitions, count, endings, pair_sums)
        for lane in range(n_lanes):
            start, end = starts[first + lane // 2], starts[first + lane // 2 + 1]
            for t in range(end - start):
                log_sum = lattice.shifts[t, lane] + math.log(lattice.sums[t, lane])
                loss += endings[end - start - 1, lane] * log_sum
                for label in range(scores.shape[1]):
                    gradient[start + t, label] += lattice.scores[t, lane, label]
    return loss
