"""A bucket of training sentences, laid out for the lattice: weights in, loss and gradient out.

Sentences run in batches of `LANES`. A sentence's loss is log Z less its gold path's score. If it
is partly labelled, a second, *pinned* shard takes off log Z over the paths that its labels allow.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each, starts_of
from frustrating.crf.emissions import (
    EmissionPlan,
    fill_table,
    plan_emissions,
    read_gradient,
    scatter_gradient,
    sum_scores,
)
from frustrating.crf.lattice import backward, copy_position, forward, set_transitions
from frustrating.crf.parameters import Parameters
from frustrating.crf.problem import Bucket, Problem
from frustrating.crf.products import LaneValues, add_gradient, add_scores
from frustrating.crf.workspace import STRETCH, ShardSize, Workspace, WorkTables
from frustrating.kernels import int64, kernel, subroutine
from frustrating.kernels.simd import LANES


class LaneBatches(NamedTuple):
    """The sentences, `LANES` at a time, padded to the longest of each batch."""

    starts: Ints  # (batches + 1,): each batch's first position
    lengths: Ints  # (batches, LANES)
    weights: Floats  # (batches, LANES)
    gold: Ints  # (positions * LANES,): a label or, if pinned, a row of `allowed`; or else -1
    allowed: Bools  # (rows, labels), with no rows unless pinned
    has_transition: Bools  # (labels, labels)
    gold_transitions: Floats  # for each of those, its weighted count in the gold paths


class Shard:
    def __init__(
        self, problem: Problem, parameters: Parameters, bucket: Bucket, pinned: bool
    ) -> None:
        view, (gold, starts, follows) = bucket.view, bucket.gold(problem)
        lengths, weights = np.diff(starts), problem.sentence_weights[bucket.sentences]
        if not pinned:
            is_open = np.repeat(bucket.partial, lengths)
            gold = np.where(is_open, -1, view.columns(problem.n_labels)[gold * ~is_open])

        def in_lanes(values: Any) -> Any:
            return np.pad(values, (0, -len(values) % LANES)).reshape(-1, LANES)

        batch_starts = starts_of(lengths[::LANES])
        batch = row_of_each(batch_starts)
        steps = (np.arange(len(batch)) - batch_starts[batch])[:, None]
        live = steps < in_lanes(lengths)[batch]
        tokens = np.where(live, in_lanes(starts[:-1])[batch] + steps, -1).ravel()

        n_labels, pairs = len(view.labels), np.ix_(view.labels, view.labels)
        has_transition = parameters.has_transition[pairs]
        linked = follows[1:] & (gold[1:] >= 0) & (not pinned)
        gold_pairs = (gold[:-1] * n_labels + gold[1:])[linked]
        counts = np.bincount(gold_pairs, np.repeat(weights, lengths)[1:][linked], n_labels**2)
        self.batches = LaneBatches(
            batch_starts,
            in_lanes(lengths),
            in_lanes(-weights if pinned else weights),
            np.where(tokens >= 0, gold[tokens], -1).astype(np.int16),
            np.ascontiguousarray(problem.allowed[: None if pinned else 0, view.labels]),
            has_transition,
            counts[has_transition.ravel()].astype(float),
        )
        features = problem.features(bucket.sentences)
        self.plan, states = plan_emissions(features, tokens, view, parameters.counts)
        numbers = parameters.has_transition.cumsum().reshape(parameters.has_transition.shape)
        transitions = len(parameters.counts.values) - 1 + numbers[pairs][has_transition]
        self.parameters = np.concatenate([states, transitions]).astype(np.uint32)
        self.dense = features.dense and LaneValues.of(features.dense, tokens)
        n_dense = self.dense.values.shape[1] if self.dense else 0
        self.cost = len(tokens) * (LANES + n_labels) * (1 + n_dense // 128)
        self._size = ShardSize(self.plan.n_rows, n_labels, int(lengths[0]), n_dense)

    def evaluate(self, vector: Floats, workspace: Workspace) -> tuple[float, Floats]:
        """The loss, and its gradient for each of `self.parameters`."""
        tables = workspace.tables(self._size)
        gradient = np.empty(len(self.parameters))
        return _evaluate(
            self.plan, self.dense, self.batches, self.parameters, tables, vector, gradient
        ), gradient


@kernel
def _evaluate(
    plan: EmissionPlan,
    dense: LaneValues | None,
    batches: LaneBatches,
    parameters: Ints,
    tables: WorkTables,
    vector: Floats,
    gradient: Floats,
) -> float:
    scores, has_transition = tables.transition_scores, batches.has_transition
    n_links = len(plan.places)
    fill_table(plan, parameters, vector, tables.weights, tables.gradients)
    link = n_links
    for i in range(len(scores)):
        for j in range(len(scores)):
            scores[i, j] = vector[parameters[link]] if has_transition[i, j] else 0.0
            tables.pair_sums[i, j] = 0.0
            link += has_transition[i, j]
    set_transitions(tables.transitions, scores, has_transition)

    loss = 0.0
    for batch in range(len(batches.lengths)):
        loss += _run_batch(plan, dense, batches, batch, tables)

    read_gradient(plan, tables.gradients, gradient)
    pair = 0
    for i in range(len(scores)):
        for j in range(len(scores)):
            if has_transition[i, j]:
                expected = tables.pair_sums[i, j] * math.exp(scores[i, j])
                gradient[n_links + pair] = expected - batches.gold_transitions[pair]
                loss -= batches.gold_transitions[pair] * scores[i, j]
                pair += 1
    return loss


@subroutine
def _run_batch(
    plan: EmissionPlan,
    dense: LaneValues | None,
    batches: LaneBatches,
    batch: int,
    tables: WorkTables,
) -> float:
    """Forward-backward with checkpoints: each stretch but the last has its forward pass redone.

    The gold label's score is subtracted token by token, so the sums stay small and precise.
    """
    lattice, longest, pinned = tables.lattice, batches.lengths[batch, 0], len(batches.allowed) > 0
    last = (longest - 1) // STRETCH
    loss = 0.0
    for turn in range(2 * last + 1):
        stretch = turn if turn <= last else 2 * last - turn
        done = stretch * STRETCH
        count = STRETCH if stretch < last else longest - done
        first = (batches.starts[batch] + done) * LANES
        rows = tables.token_rows[: count * LANES]

        if turn > last:
            copy_position(lattice.potentials, int64(0), lattice.potentials, count)
        elif turn > 0:
            copy_position(lattice.alpha, int64(STRETCH), tables.checkpoints, stretch)
        if stretch > 0:
            copy_position(tables.checkpoints, stretch, lattice.alpha, int64(0))
        sum_scores(plan.tokens, first, plan.cell_labels, tables.weights, rows)
        if dense is not None:
            add_scores(dense, first, tables.unpacked, tables.weights.rows[plan.first_dense :], rows)
        for row in range(len(rows) if pinned else 0):
            pin = batches.gold[first + row]
            for label in range(batches.allowed.shape[1] if pin >= 0 else 0):
                if not batches.allowed[pin, label]:
                    rows[row, label] = -math.inf
        forward(lattice, tables.transitions, count, stretch == 0)

        for lane in range(LANES):
            weight, left = batches.weights[batch, lane], batches.lengths[batch, lane] - done
            for t in range(count):
                tables.endings[t, lane] = 0.0
            if 0 < left <= count:
                tables.endings[left - 1, lane] = weight
            own, product = 0.0, 1.0
            for t in range(min(left, count) if turn <= last else 0):
                gold = batches.gold[first + t * LANES + lane]
                reached = lattice.scores[t, lane, gold] if gold >= 0 and not pinned else 0.0
                own += lattice.shifts[t, lane] - reached
                product *= lattice.sums[t, lane]
                if not 1e-20 < product < 1e20:  # a logarithm is too slow to take at every token
                    own, product = own + math.log(product), 1.0
            loss += weight * (own + math.log(product))
        if turn == last:
            for label in range(lattice.potentials.shape[1]):
                for lane in range(LANES):
                    lattice.potentials[count, label, lane] = 0.0
        if turn >= last:
            backward(lattice, tables.transitions, count, tables.endings, tables.pair_sums)
            for row in range(0 if pinned else len(rows)):
                if batches.gold[first + row] >= 0:
                    rows[row, batches.gold[first + row]] -= batches.weights[batch, row % LANES]
            scatter_gradient(plan.tokens, first, plan.cell_labels, tables.gradients, rows)
            if dense is not None:
                gradient = tables.gradients.rows[plan.first_dense :]
                add_gradient(dense, first, tables.unpacked, gradient, rows)
    return loss
