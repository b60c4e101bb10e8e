"""Weights that the data can't tell apart, which the optimiser moves as one.

Two weights are *twins* if they have the same label, and their attributes have the same values at
the same tokens. All the attributes that only one token has are such, and so are Daume's two copies
of an attribute that only one domain has. The likelihood sees only the twins' sum, and the penalty
is least when that is shared out in inverse proportion to their L2 penalties. So the optimum is the
same, with about half the weights to move.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, group_by
from frustrating.crf.problem import Weights
from frustrating.features.matrix import TokenFeatures
from frustrating.kernels.sparse import Rows

_SCRAMBLER = np.uint64(0xBF58476D1CE4E5B9)  # SplitMix64's


class Twins(NamedTuple):
    sets: Ints  # (weights,): the number of each weight's set
    firsts: Ints  # (sets,), ascending: each set's first weight

    @staticmethod
    def of(keys: Ints, n_transitions: int) -> Twins:
        """State weights with equal keys are twins. The transition weights follow, each alone."""
        order = np.argsort(keys)
        opens = np.append(True, np.diff(keys[order]) != 0)[: len(keys)]
        first = np.arange(len(keys) + n_transitions)
        first[order] = np.minimum.reduceat(order, np.flatnonzero(opens))[opens.cumsum() - 1]
        is_first = first == np.arange(len(first))
        return Twins((is_first.cumsum() - 1)[first], np.flatnonzero(is_first))

    def sums(self, vector: Floats) -> Floats:
        return np.bincount(self.sets, vector, len(self.firsts)).astype(float, copy=False)

    def shares(self, l2: Floats) -> Floats:
        """Each weight's share of its set's sum."""
        slack = 1 / l2.clip(1e-100)
        return np.asarray(slack / self.sums(slack)[self.sets])


def hash_attributes(features: TokenFeatures, seed: int) -> tuple[Ints, Ints]:
    """The attributes that these tokens have, and for each a hash of where and with what values.

    A hash is a sum of 64-bit random numbers, one a token, so those of other tokens can be added.
    """
    random, n_attributes = np.random.PCG64(seed).random_raw, features.n_attributes
    hashes = np.zeros(n_attributes + len(features.bundles.starts) - 1, np.uint64)
    _add_to_columns(hashes, features.tokens, random(len(features.tokens.starts) - 1))
    _add_to_columns(hashes, features.bundles, hashes[n_attributes:])
    if features.dense is not None:  # they have no twins
        hashes[features.dense.attributes] += random(len(features.dense.attributes))
    used = np.flatnonzero(hashes[:n_attributes])
    return used, hashes[used]


def _add_to_columns(sums: Ints, rows: Rows, of_rows: Ints) -> None:
    terms = np.repeat(of_rows, np.diff(rows.starts))
    if len(rows.values):  # the factor is 1 for the value 1, and odd for any other
        bits = rows.values.view(np.uint64) ^ np.float64(1).view(np.uint64)
        for _ in range(3):  # scrambled, or repeats' factors could add up alike
            bits = (bits ^ bits >> 31) * _SCRAMBLER
        terms *= (bits ^ bits >> 31) << 1 | 1
    np.add.at(sums, rows.indices, terms)


def twin_keys(weights: Weights, hashed: list[tuple[Ints, Ints, Ints]]) -> Ints:
    """`hashed` has, for each bucket, the blocks that it sees and what `hash_attributes` gave."""
    attributes, keys = weights.attributes(), weights.labels.astype(np.uint64)
    by_block: dict[int, list[tuple[Ints, Ints]]] = {}
    for blocks, used, hashes in hashed:
        for block in blocks.tolist():
            by_block.setdefault(block, []).append((used, hashes))
    sums = np.zeros(len(weights.starts) - 1, np.uint64)
    for block, own in enumerate(group_by(weights.blocks, 1 + max(by_block))):
        for used, hashes in by_block.get(block, []):
            sums[used] += hashes
        keys[own] += sums[attributes[own]]
        for used, _ in by_block.get(block, []):
            sums[used] = 0
    return keys
