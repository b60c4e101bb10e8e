"""Dense features in training: the matrix products for their scores and their gradient.

    scores (tokens, labels) += values · weights          gradient += valuesᵀ · marginals

Both run inside the lattice's loop, a position at a time. So the values can be stored as bytes, are
read from memory once an iteration, and are summed in the same order on any number of threads. A
call to BLAS would give up all three.
"""

from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.features.matrix import DenseFeatures
from frustrating.kernels import subroutine
from frustrating.kernels.simd import LANES, TILE, load, store


def tiled(size: int) -> int:
    """The size rounded up to whole tiles."""
    return -(-size // TILE) * TILE


class LaneValues(NamedTuple):
    """A shard's dense features, in the order of its lanes."""

    values: np.ndarray[Any, Any]  # (positions * LANES, dimensions tiled)
    unit: float

    @staticmethod
    def of(dense: DenseFeatures, tokens: Ints) -> LaneValues:
        """-1 in `tokens` is padding."""
        width = len(dense.attributes)
        values = np.zeros((len(tokens), tiled(width)), dense.values.dtype)
        values[tokens >= 0, :width] = dense.values[tokens[tokens >= 0]]
        return LaneValues(values, dense.unit)


@subroutine
def add_scores(
    dense: LaneValues, first: int, unpacked: Floats, weights: Floats, scores: Floats
) -> None:
    """For the tokens from `first` on. `unpacked` is room for one position's values."""
    for row in range(0, len(scores), LANES):
        _unpack(dense, first + row, unpacked)
        add_product(unpacked, weights, scores[row : row + LANES])


@subroutine
def add_gradient(
    dense: LaneValues, first: int, unpacked: Floats, gradient: Floats, marginals: Floats
) -> None:
    for row in range(0, len(marginals), LANES):
        _unpack(dense, first + row, unpacked)
        add_product(unpacked.T, marginals[row : row + LANES], gradient)


@subroutine
def _unpack(dense: LaneValues, first: int, unpacked: Floats) -> None:
    unit = unpacked.dtype.type(dense.unit)
    for lane in range(LANES):
        source, target = dense.values[first + lane], unpacked[lane]
        for dimension in range(len(target)):
            target[dimension] = unpacked.dtype.type(source[dimension]) * unit


@subroutine
def add_product(left: Floats, right: Floats, out: Floats) -> None:
    """out += left · right, with the sums of `TILE` rows of `out` held in registers."""
    for row in range(0, left.shape[0], TILE):
        for column in range(0, out.shape[1], LANES):
            first, second = load(out, (row, column)), load(out, (row + 1, column))
            third, fourth = load(out, (row + 2, column)), load(out, (row + 3, column))
            tile = left[row : row + TILE]
            for inner in range(left.shape[1]):
                factor = load(right, (inner, column))
                first += factor * tile[0, inner]
                second += factor * tile[1, inner]
                third += factor * tile[2, inner]
                fourth += factor * tile[3, inner]
            store(out, (row, column), first)
            store(out, (row + 1, column), second)
            store(out, (row + 2, column), third)
            store(out, (row + 3, column), fourth)
