"""L-BFGS's passes over its vectors, which are cut into chunks so that threads can share the work.

The *slope* is the gradient of the whole loss or, with an L1 penalty, OWL-QN's pseudo-gradient.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats
from frustrating.kernels import kernel, uint64

_LEAST_SIZE = 50_000
_BLOCK = 1024  # weights at a time, few enough to stay in the nearest cache


class Chunk(NamedTuple):
    """The same slice of every vector. Those that only choose the search direction are float32."""

    weights: Floats
    trial: Floats  # the weights being tried
    gradient: Floats  # of f, at `trial`
    l1: Floats  # empty for none
    l2: Floats
    scale: Floats
    old_gradient: Floats  # of f + the L2 penalty, at `weights`
    slope: Floats  # at `weights`, times the scale
    direction: Floats
    memory: Floats  # (2 × slots, size): the latest steps s and gradient changes y


def cut_into_chunks(
    weights: Floats,
    trial: Floats,
    gradient: Floats,
    l1: Floats,
    l2: Floats,
    scale: Floats,
    slots: int,
) -> list[Chunk]:
    count = min(32, 1 << max(0, (len(weights) // _LEAST_SIZE).bit_length() - 1))
    # The compiler tests whether a whole l1 would overlap what a loop writes, even an empty one.
    # Were that left to where it happens to lie, sums would sometimes run in another order.
    l1 = l1 if len(l1) else l2[:0]
    return [
        Chunk._make(
            [
                *(vector[start:end] for vector in (weights, trial, gradient, l1, l2, scale)),
                np.zeros(end - start),
                *np.zeros((2, end - start), np.float32),
                np.zeros((2 * slots, end - start), np.float32),
            ]
        )
        for start, end in pairwise(np.arange(count + 1) * len(weights) // count)
    ]


@kernel
def trial_step(chunk: Chunk, step: float) -> tuple[float, float]:
    """Set `trial` to weights + step × direction. Under L1, a weight that would cross 0 stops there.

    Gives the trial's penalty, and the change in loss that the slope predicts for it.
    """
    cost = predicted = 0.0
    for i in range(len(chunk.weights)):
        weight = chunk.weights[i] + step * chunk.direction[i]
        if len(chunk.l1):
            weight = 0.0 if weight * chunk.weights[i] < 0 else weight
            cost += chunk.l1[i] * abs(weight)
        chunk.trial[i] = weight
        cost += chunk.l2[i] * weight * weight
        predicted += chunk.slope[i] / chunk.scale[i] * (weight - chunk.weights[i])
    return cost, predicted


@kernel
def accept_step(chunk: Chunk, slot: int) -> Floats:
    """Accept the trial, and remember the step in `slot`.

    Gives each memory row's dot products with the new y and with the slope, and then the squared
    norms of the unscaled slope, the weights and the slope.
    """
    weights, trial, gradient, l1, l2, scale, old_gradient, slope, _, memory = chunk
    sums = np.zeros(2 * len(memory) + 3, np.float64)
    slope_norm = weight_norm = scaled_norm = 0.0
    for first in range(0, len(weights), _BLOCK):
        start, size = uint64(first), uint64(len(weights[first : first + _BLOCK]))
        for k in range(size):
            i = start + k
            memory[2 * slot, i] = (trial[i] - weights[i]) / scale[i]
            weights[i] = trial[i]
            weight_norm += trial[i] * trial[i]
        for k in range(size):
            i = start + k
            smooth = gradient[i] + 2 * l2[i] * weights[i]
            memory[2 * slot + 1, i] = (smooth - old_gradient[i]) * scale[i]
            old_gradient[i] = smooth
        for k in range(size):
            i = start + k
            steepest = old_gradient[i]
            if len(l1):  # at 0, L1 takes whichever slope in [-l1, l1] cancels the most
                at_zero = -l1[i] if steepest > l1[i] else l1[i] if steepest < -l1[i] else -steepest
                steepest += l1[i] if weights[i] > 0 else -l1[i] if weights[i] < 0 else at_zero
            slope[i] = steepest * scale[i]
            slope_norm += steepest * steepest
            scaled_norm += (steepest * scale[i]) * (steepest * scale[i])
        for row in range(len(memory)):
            with_y = with_slope = np.float32(0)
            for k in range(size):
                with_y += memory[row, start + k] * memory[2 * slot + 1, start + k]
                with_slope += memory[row, start + k] * slope[start + k]
            sums[2 * row] += with_y
            sums[2 * row + 1] += with_slope
    sums[-3], sums[-2], sums[-1] = slope_norm, weight_norm, scaled_norm
    return sums


@kernel
def set_direction(chunk: Chunk, coefficients: Floats, slope_coefficient: float) -> None:
    """direction = −(coefficients · memory + slope_coefficient × slope), in the weights' units."""
    direction, slope, memory = chunk.direction, chunk.slope, chunk.memory
    for first in range(0, len(direction), _BLOCK):
        start, size = uint64(first), uint64(len(direction[first : first + _BLOCK]))
        for k in range(size):
            direction[start + k] = np.float32(slope_coefficient) * slope[start + k]
        for row in range(0, len(memory), 2):
            of_s, of_y = coefficients[row], coefficients[row + 1]
            for k in range(size):
                i = start + k
                direction[i] += of_s * memory[row, i] + of_y * memory[row + 1, i]
        for k in range(size):
            i = start + k
            # Under L1, a weight leaves 0 only downhill.
            is_held = (
                len(chunk.l1) > 0
                and chunk.weights[i] == 0
                and np.float64(direction[i]) * slope[i] <= 0
            )
            direction[i] = 0 if is_held else -direction[i] * chunk.scale[i]
