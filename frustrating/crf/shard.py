"""A share of the training data that can be evaluated alone: weights in, log Z and its gradient out.

A shard's sentences have one view. They are sorted by length and run in batches of `LANES`.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each, starts_of
from frustrating.crf.emissions import Plan, add_up, plan_emissions, spread
from frustrating.crf.lattice import (
    Lattice,
    Transitions,
    backward,
    copy_position,
    forward,
    set_transitions,
)
from frustrating.crf.parameters import Parameters
from frustrating.crf.problem import Problem, View
from frustrating.crf.simd import LANES, padded
from frustrating.kernels import kernel, subroutine

# Longer sentences run in stretches of this many positions, so that the tables stay small.
STRETCH = 128


class Batches(NamedTuple):
    starts: Ints  # (batches + 1,): each batch's first position
    lengths: Ints  # (batches, LANES)
    weights: Floats  # (batches, LANES)
    pins: Ints  # (positions * LANES,): a row of `allowed`, or -1; empty if nothing is pinned
    allowed: Bools  # (rows, labels)


class Shard:
    def __init__(
        self, problem: Problem, parameters: Parameters, view: View, sentences: Ints, pinned: bool
    ) -> None:
        """A `pinned` shard subtracts log Z over just the paths that the partial labels allow."""
        lengths = problem.starts[sentences + 1] - problem.starts[sentences]
        order = np.argsort(-lengths, kind="stable")

        def in_lanes(values: Ints | Floats) -> np.ndarray:
            return np.pad(values[order], (0, -len(order) % LANES)).reshape(-1, LANES)

        lengths = in_lanes(lengths)
        starts = starts_of(lengths[:, 0])
        batch = row_of_each(starts)
        steps = (np.arange(len(batch)) - starts[batch])[:, None]
        firsts = in_lanes(problem.starts[sentences])
        tokens = np.where(steps < lengths[batch], firsts[batch] + steps, -1).ravel()
        pins = np.where(tokens >= 0, problem.gold[tokens], -1) if pinned else tokens[:0]
        self.batches = Batches(
            starts,
            lengths,
            in_lanes(problem.sentence_weights[sentences]) * (-1 if pinned else 1),
            pins.astype(np.int32),
            np.ascontiguousarray(problem.allowed[: None if pinned else 0, view.labels]),
        )
        self.plan = plan_emissions(problem.features, tokens, view, parameters.counts)
        numbers = parameters.has_transition.cumsum().reshape(parameters.has_transition.shape)
        pairs = np.ix_(view.labels, view.labels)
        self.has_transition = parameters.has_transition[pairs]
        transitions = len(parameters.counts.values) - 1 + numbers[pairs][self.has_transition]
        self.parameters = np.concatenate([self.plan.parameters, transitions], dtype=np.int32)
        self.plan = self.plan._replace(parameters=self.parameters[: len(self.plan.places)])
        self.cost = len(tokens) * (LANES + len(view.labels))

    def evaluate(self, vector: Floats, workspace: "Workspace") -> tuple[float, Floats]:
        """Σ weight × log Z, and its gradient for each of `self.parameters`."""
        gradient = np.empty(len(self.parameters))
        shard = (self.plan, self.batches, self.has_transition, self.parameters)
        return _evaluate(*shard, workspace.tables_for(self), vector, gradient), gradient


class _Tables(NamedTuple):
    weights: Floats  # (rows, labels padded)
    flat_weights: Floats
    expected: Floats  # like `weights`
    flat_expected: Floats
    transition_scores: Floats  # (labels, labels)
    pair_sums: Floats  # (labels, labels)
    transitions: Transitions
    lattice: Lattice
    token_rows: Floats  # the lattice's scores as (positions * LANES, labels padded)
    endings: Floats  # (positions, LANES)
    checkpoints: Floats  # (stretches, labels, LANES): alpha at the start of each


class Workspace(threading.local):
    """Each thread's tables. All shards use the same memory, which so stays in the cache."""

    def __init__(self) -> None:
        self._memory = np.empty(0)
        self._tables: dict[Shard, _Tables] = {}
        self._transitions: dict[int, Transitions] = {}

    def tables_for(self, shard: Shard) -> _Tables:
        if shard not in self._tables:
            tables = self._lay_out(shard)
            self._tables[shard] = tables
        return self._tables[shard]

    def _lay_out(self, shard: Shard) -> _Tables:
        n_labels, longest = len(shard.has_transition), int(shard.batches.lengths[0, 0])
        width, positions = padded(n_labels), min(longest, STRETCH)
        shapes = [
            *[(shard.plan.n_rows, width)] * 2,
            *[(n_labels, n_labels)] * 2,
            (longest // STRETCH + 1, n_labels, LANES),
            (positions, LANES, width),
            *[(positions + 1, n_labels, LANES)] * 2,
            *[(positions, LANES)] * 3,
        ]
        starts = starts_of([padded(math.prod(shape)) for shape in shapes])
        if starts[-1] > len(self._memory):
            memory = np.empty(starts[-1] * 5 // 4 + 8)
            self._memory = memory[-memory.ctypes.data // 8 % 8 :]  # from a cache line's start
            self._tables.clear()
        weights, expected, scores, pair_sums, checkpoints, *lattice, endings = (
            self._memory[start : start + math.prod(shape)].reshape(shape)
            for start, shape in zip(starts, shapes, strict=False)
        )
        if n_labels not in self._transitions:
            self._transitions[n_labels] = Transitions.allocate(n_labels)
        return _Tables(
            *(weights, weights.ravel(), expected, expected.ravel(), scores, pair_sums),
            *(self._transitions[n_labels], Lattice(*lattice), lattice[0].reshape(-1, width)),
            *(endings, checkpoints),
        )


@kernel
def _evaluate(
    plan: Plan,
    batches: Batches,
    has_transition: Bools,
    parameters: Ints,
    tables: _Tables,
    vector: Floats,
    gradient: Floats,
) -> float:
    weights, flat_weights, expected, flat_expected, transition_scores, pair_sums = tables[:6]
    n_labels, n_links = len(has_transition), len(plan.places)
    first_bundle = plan.n_rows - (len(plan.bundles.dense.starts) - 1)

    for place in range(first_bundle * weights.shape[1]):
        flat_weights[place] = 0.0
    for place in range(len(flat_expected)):
        flat_expected[place] = 0.0
    for link in range(n_links):
        flat_weights[plan.places[link]] += vector[parameters[link]]
    add_up(
        plan.bundles, np.int64(0), plan.cell_labels, weights, flat_weights, weights[first_bundle:]
    )
    link = n_links
    for i in range(n_labels):
        for j in range(n_labels):
            transition_scores[i, j] = vector[parameters[link]] if has_transition[i, j] else 0.0
            pair_sums[i, j] = 0.0
            link += has_transition[i, j]
    set_transitions(tables.transitions, transition_scores, has_transition)

    log_partition = 0.0
    for batch in range(len(batches.lengths)):
        log_partition += _run_batch(plan, batches, batch, tables)

    spread(
        plan.bundles,
        np.int64(0),
        plan.cell_labels,
        expected,
        flat_expected,
        expected[first_bundle:],
    )
    for link in range(n_links):
        gradient[link] = flat_expected[plan.places[link]]
    link = n_links
    for i in range(n_labels):
        for j in range(n_labels):
            if has_transition[i, j]:
                gradient[link] = pair_sums[i, j] * math.exp(transition_scores[i, j])
                link += 1
    return log_partition


@subroutine
def _run_batch(plan: Plan, batches: Batches, batch: int, tables: _Tables) -> float:
    """Forward through every stretch, then backward, redoing the forward pass of all but the last."""
    lattice, longest = tables.lattice, batches.lengths[batch, 0]
    last = (longest - 1) // STRETCH
    log_partition = 0.0
    for turn in range(2 * last + 1):
        stretch = turn if turn <= last else 2 * last - turn
        done = stretch * STRETCH
        count = STRETCH if stretch < last else longest - done
        first = (batches.starts[batch] + done) * LANES
        rows = tables.token_rows[: count * LANES]

        if turn > last:
            copy_position(lattice.potentials, np.int64(0), lattice.potentials, count)
        elif turn > 0:
            copy_position(lattice.alpha, np.int64(STRETCH), tables.checkpoints, stretch)
        if stretch > 0:
            copy_position(tables.checkpoints, stretch, lattice.alpha, np.int64(0))
        add_up(plan.tokens, first, plan.cell_labels, tables.weights, tables.flat_weights, rows)
        for row in range(len(rows) if len(batches.pins) else 0):
            pin = batches.pins[first + row]
            for label in range(batches.allowed.shape[1] if pin >= 0 else 0):
                if not batches.allowed[pin, label]:
                    rows[row, label] = -math.inf
        forward(lattice, tables.transitions, count, stretch == 0)

        for t in range(count):
            for lane in range(LANES):
                weight, left = batches.weights[batch, lane], batches.lengths[batch, lane] - done - t
                tables.endings[t, lane] = weight if left == 1 else 0.0
                if left > 0 and turn <= last:
                    log_sum = math.log(lattice.sums[t, lane])
                    log_partition += weight * (lattice.shifts[t, lane] + log_sum)
        if turn == last:
            for label in range(lattice.potentials.shape[1]):
                for lane in range(LANES):
                    lattice.potentials[count, label, lane] = 0.0
        if turn >= last:
            backward(lattice, tables.transitions, count, tables.endings, tables.pair_sums)
            spread(
                plan.tokens, first, plan.cell_labels, tables.expected, tables.flat_expected, rows
            )
    return log_partition
