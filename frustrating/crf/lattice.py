"""The forward-backward algorithm for training (Lafferty, McCallum and Pereira, 2001).

It sees only score tables, and runs `LANES` sentences side by side, one in each vector lane.

Only label pairs seen in training have a weight, so exp(T) is a matrix of ones plus a sparse
`excess`, and a step costs O(labels + seen pairs), not O(labels²). When every pair has a weight,
their expected counts are a matrix product, and the excess leaves out those that L1 holds at 0.

Probabilities are rescaled at each position. That is exact here, where no transition is
forbidden; `decoder` has forbidden ones, and so works with logarithms.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats
from frustrating.crf.products import add_product
from frustrating.kernels import int64, subroutine
from frustrating.kernels.simd import (
    LANES,
    TILE,
    exp,
    filled,
    load,
    maximum,
    padded,
    store,
    total,
    transpose,
)
from frustrating.kernels.sparse import Rows

# Below this weight, 1 + (exp(weight) - 1) would lose too many digits.
_CANCELLATION = -5.0


class Transitions(NamedTuple):
    """exp(T[i, j]) = base[j] + excess[i, j]."""

    base: Floats  # (labels,): 1, or 0 for a column that the excess holds in full
    into: Rows  # the excess by column
    out_of: Rows  # the excess by row
    is_full: Bools  # (1,): every pair has a weight
    pair_table: Floats  # (labels padded, labels padded): for `backward` to sum in, if so

    @staticmethod
    def allocate(n_labels: int, dtype: np.dtype[Any]) -> Transitions:
        into, out_of = (
            Rows(
                np.zeros(n_labels + 1, np.uint32), np.empty(size, np.uint32), np.empty(size, dtype)
            )
            for size in [n_labels**2] * 2
        )
        pair_table = np.zeros((padded(n_labels),) * 2, dtype)
        return Transitions(np.empty(n_labels, dtype), into, out_of, np.zeros(1, bool), pair_table)


class Lattice(NamedTuple):
    """Working tables for a stretch of positions in `LANES` sentences."""

    scores: Floats  # (positions, LANES, labels padded); `backward` leaves marginals here
    potentials: Floats  # (positions + 1, labels padded, LANES)
    alpha: Floats  # (positions + 1, labels padded, LANES); row t + 1 belongs to position t
    sums: Floats  # (positions, LANES): alpha summed over labels
    shifts: Floats  # (positions, LANES): the best score, taken off before exp


@subroutine
def set_transitions(transitions: Transitions, scores: Floats, has_weight: Bools) -> None:
    """Fill `transitions` from `scores` (labels, labels), and round the scores to match."""
    n_labels, is_full = len(scores), True
    for j in range(n_labels):
        transitions.base[j] = 1.0
        for i in range(n_labels):
            is_full &= has_weight[i, j]
            if scores[i, j] < _CANCELLATION:
                transitions.base[j] = 0.0
    transitions.is_full[0] = is_full
    for by_row in range(2):
        excess = transitions.out_of if by_row else transitions.into
        end = 0
        for outer in range(n_labels):
            for inner in range(n_labels):
                i, j = (outer, inner) if by_row else (inner, outer)
                is_needed = scores[i, j] != 0 if is_full else has_weight[i, j]
                if is_needed or not transitions.base[j]:
                    excess.indices[end] = inner
                    excess.values[end] = math.exp(scores[i, j]) - transitions.base[j]
                    if by_row and has_weight[i, j]:
                        scores[i, j] = math.log(
                            np.float64(excess.values[end]) + transitions.base[j]
                        )
                    end += 1
            excess.starts[outer + 1] = end


@subroutine
def forward(lattice: Lattice, transitions: Transitions, count: int, at_start: bool) -> None:
    """alpha[t, j] = exp(score[t, j]) Σ_i alpha[t - 1, i] exp(T[i, j]), for `count` positions.

    Unless `at_start`, it carries on from `alpha[0]`. log Z = Σ_t shifts[t] + log sums[t].
    """
    scores, potentials, alpha, sums, shifts = lattice
    base, into = transitions.base, transitions.into
    n_labels = len(base)
    previous_sum = filled(alpha, 1.0 if at_start else 0.0)
    for i in range(0 if at_start else n_labels):
        previous_sum += load(alpha, (0, i))
    for t in range(count):
        _transpose(scores, t, potentials, t)
        shift = filled(alpha, -math.inf)
        for j in range(n_labels):
            shift = maximum(shift, load(potentials, (t, j)))
        rescale = 1.0 / previous_sum
        for j in range(n_labels):
            store(potentials, (t, j), exp(load(potentials, (t, j)) - shift) * rescale)
        new_sum = filled(alpha, 0.0)
        for j in range(n_labels):
            incoming = previous_sum
            if t > 0 or not at_start:
                incoming *= base[j]
                for entry in range(into.starts[j], into.starts[j + 1]):
                    incoming += load(alpha, (t, into.indices[entry])) * into.values[entry]
            incoming *= load(potentials, (t, j))
            store(alpha, (t + 1, j), incoming)
            new_sum += incoming
        store(sums, (t,), new_sum)
        store(shifts, (t,), shift)
        previous_sum = new_sum


@subroutine
def backward(
    lattice: Lattice, transitions: Transitions, count: int, endings: Floats, pair_sums: Floats
) -> None:
    """beta[t, i] = Σ_j exp(T[i, j]) exp(score[t + 1, j]) beta[t + 1, j], after `forward`.

    `endings` (positions, LANES) holds each sentence's weight at its last position, and 0
    elsewhere. Each row of `potentials` is multiplied by beta on the way, and row `count` must
    hold that product for the next position. The weighted marginals replace the scores, and
    `pair_sums[i, j]` grows by the expected count of i → j, over exp(T[i, j]). `alpha[0]` is used as
    scratch space, and so is each position's row of scores before its marginals are written.
    """
    marginals, potentials, alpha, sums, _ = lattice
    base, _, out_of, is_full, pair_table = transitions
    n_labels = len(base)
    for t in range(count - 1, -1, -1):
        common = load(endings, (t,)) / load(sums, (t,))
        for j in range(n_labels):
            common += load(potentials, (t + 1, j)) * base[j]
        for i in range(n_labels):
            beta = common
            for entry in range(out_of.starts[i], out_of.starts[i + 1]):
                beta += load(potentials, (t + 1, out_of.indices[entry])) * out_of.values[entry]
            store(alpha, (0, i), load(alpha, (t + 1, i)) * beta)
            store(potentials, (t, i), load(potentials, (t, i)) * beta)
        for i in range(n_labels, alpha.shape[1]):
            store(alpha, (0, i), filled(alpha, 0.0))
        if is_full[0]:
            _transpose(potentials, t + 1, marginals, t)
            add_product(alpha[t + 1], marginals[t], pair_table)
        _transpose(alpha, int64(0), marginals, t)
    for i in range(n_labels):
        if is_full[0]:
            for j in range(n_labels):
                pair_sums[i, j] += pair_table[i, j]
                pair_table[i, j] = 0.0
            continue
        for entry in range(out_of.starts[i], out_of.starts[i + 1]):
            j, flow = out_of.indices[entry], filled(alpha, 0.0)
            for t in range(1, count + 1):
                flow += load(alpha, (t, i)) * load(potentials, (t, j))
            pair_sums[i, j] += total(flow)


@subroutine
def _transpose(source: Floats, position: int, target: Floats, target_position: int) -> None:
    for row in range(0, source.shape[1], LANES):
        for column in range(0, source.shape[2], TILE):
            transpose(source[position], target[target_position], row, column)


@subroutine
def copy_position(source: Floats, row: int, target: Floats, target_row: int) -> None:
    """Between tables of shape (positions, labels padded, LANES)."""
    for label in range(source.shape[1]):
        for lane in range(LANES):
            target[target_row, label, lane] = source[row, label, lane]
