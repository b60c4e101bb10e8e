"""Each thread's working tables. All shards reuse the same memory, so it stays in the cache."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, starts_of
from frustrating.crf.emissions import WeightTable
from frustrating.crf.lattice import Lattice, Transitions
from frustrating.kernels.simd import LANES, padded

STRETCH = 128
"""Longer sentences run in stretches of this many positions, so that the tables stay small."""


class ShardSize(NamedTuple):
    n_rows: int
    n_labels: int
    longest: int
    n_dense: int


class WorkTables(NamedTuple):
    weights: WeightTable
    gradients: WeightTable  # for each place in `weights`
    lattice: Lattice
    token_rows: Floats  # the lattice's scores, as (positions * LANES, labels padded)
    endings: Floats  # (positions, LANES)
    checkpoints: Floats  # (stretches, labels padded, LANES): alpha at the start of each
    unpacked: Floats  # (LANES, dense features): one position's values
    transitions: Transitions
    transition_scores: Floats  # (labels, labels)
    pair_sums: Floats  # (labels, labels)


class Workspace(threading.local):
    def __init__(self, precision: type[np.floating[Any]]) -> None:
        self._memory = np.empty(0, precision)
        self._tables: dict[ShardSize, WorkTables] = {}
        self._by_labels: dict[int, tuple[Transitions, Floats, Floats]] = {}

    def tables(self, size: ShardSize) -> WorkTables:
        if size not in self._tables:
            tables = self._lay_out(*size)
            self._tables[size] = tables
        return self._tables[size]

    def _lay_out(self, n_rows: int, n_labels: int, longest: int, n_dense: int) -> WorkTables:
        width, positions, dtype = padded(n_labels), min(longest, STRETCH), self._memory.dtype
        shapes = [
            *[(n_rows, width)] * 2,
            (longest // STRETCH + 1, width, LANES),
            (positions, LANES, width),
            *[(positions + 1, width, LANES)] * 2,
            *[(positions, LANES)] * 3,
            (LANES, n_dense),
        ]
        starts = starts_of([math.prod(shape) for shape in shapes])
        if starts[-1] > len(self._memory):
            memory = np.empty(starts[-1] * 5 // 4 + LANES, dtype)
            self._memory = memory[-memory.ctypes.data % 64 // dtype.itemsize :]  # on a cache line
            self._tables.clear()
        weights, gradients, checkpoints, *lattice, endings, unpacked = (
            self._memory[start : start + math.prod(shape)].reshape(shape)
            for start, shape in zip(starts, shapes, strict=False)
        )
        if n_labels not in self._by_labels:
            scores, pair_sums = np.empty((2, n_labels, n_labels))
            self._by_labels[n_labels] = Transitions.allocate(n_labels, dtype), scores, pair_sums
        return WorkTables(
            WeightTable(weights, weights.ravel()),
            WeightTable(gradients, gradients.ravel()),
            Lattice(*lattice),
            lattice[0].reshape(-1, width),
            endings,
            checkpoints,
            unpacked,
            *self._by_labels[n_labels],
        )
