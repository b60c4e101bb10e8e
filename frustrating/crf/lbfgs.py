"""L-BFGS (Liu and Nocedal, 1989), which with an L1 penalty becomes OWL-QN (Andrew and Gao, 2007).

It minimises f(w) + Σ l2[i] w[i]² + Σ l1[i] |w[i]|, in the variables w / scale.

The two-loop recursion runs on the dot products of the remembered steps, not on the steps
themselves (Chen, Wang and Zhou, 2014). An iteration then reads the memory twice, not 24 times.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats
from frustrating.crf.problem import LIMIT_REACHED, Outcome
from frustrating.crf.settings import CRFSettings
from frustrating.kernels import kernel

Function = Callable[[Floats, Floats], float]
"""Gives f at its first argument, and writes the gradient into its second."""

_SUFFICIENT_DECREASE = 1e-4
_BLOCK = 1024  # weights at a time, few enough to stay in the nearest cache


class Penalty(NamedTuple):
    l1: Floats  # empty for none
    l2: Floats


class _Point(NamedTuple):
    weights: Floats
    gradient: Floats  # of the smooth part


def minimize(
    function: Function,
    start: Floats,
    penalty: Penalty,
    scale: Floats,
    settings: CRFSettings,
    report: Callable[[int, float], None],
) -> tuple[Floats, Outcome]:
    """The best weights found. `report` gets the number and loss of each iteration."""
    size = len(start)
    old, new = _Point(start.copy(), np.zeros(size)), _Point(np.empty(size), np.empty(size))
    slope, direction = np.zeros(size), np.zeros(size)  # the slope includes the L1 term
    memory = _Memory(settings.num_memories, scale)

    def try_step(step: float) -> tuple[float, float]:
        cost, promised = _move(old.weights, direction, step, slope, penalty, new.weights)
        return function(new.weights, new.gradient) + cost, promised

    losses = [try_step(0.0)[0]]
    for iteration in count():
        slope_norm, weight_norm, scaled_norm = memory.absorb(old, new, penalty, slope)
        old, new = new, old
        report(iteration, losses[-1])
        reason = _reason_to_stop(losses, slope_norm / max(1.0, weight_norm), settings)
        if reason:
            break
        memory.aim(slope, len(penalty.l1) > 0, direction)
        step = 1.0 if memory.order else 1.0 / scaled_norm
        loss = _line_search(try_step, step, losses[-1], settings.max_linesearch)
        if loss is None:
            reason = "no step lowers the loss"
            break
        losses.append(loss)
    return old.weights, Outcome(losses[-1], len(losses) - 1, reason or "")


def _reason_to_stop(losses: list[float], steepness: float, settings: CRFSettings) -> str | None:
    if steepness <= settings.epsilon:
        return "the gradient vanished"
    if 0 < settings.period < len(losses):
        gain = losses[-1 - settings.period] - losses[-1]
        if gain < settings.delta * losses[-1]:
            return "the loss stopped falling"
    if len(losses) - 1 == settings.max_iterations:
        return LIMIT_REACHED
    return None


def _line_search(
    try_step: Callable[[float], tuple[float, float]], step: float, loss: float, tries: int
) -> float | None:
    """Backtrack until the loss falls by a fair share of what the slope promised."""
    for _ in range(tries):
        new_loss, promised = try_step(step)
        if not promised < 0:
            return None
        if not math.isfinite(new_loss):
            step *= 0.1
        elif new_loss <= loss + _SUFFICIENT_DECREASE * promised:
            return new_loss
        else:  # to the low point of the parabola through what is known
            step *= min(0.5, max(0.1, -promised / (2 * (new_loss - loss - promised))))
    return None


class _Memory:
    """The latest steps s and gradient changes y, in a ring of slots."""

    def __init__(self, slots: int, scale: Floats) -> None:
        self.order: list[int] = []  # the slots in use, oldest first
        self._scale = scale
        # Row 2k is slot k's s and row 2k + 1 its y. They only shape a guess, so float32 will do.
        self._rows = np.zeros((2 * slots, len(scale)), np.float32)
        self._scratch = np.empty(_BLOCK, np.float32)
        self._dot_y: list[list[float]] = [[] for _ in range(slots)]  # [k][r]: row r · slot k's y
        self._dot_slope: list[float] = []
        self._started = False

    def absorb(
        self, old: _Point, new: _Point, penalty: Penalty, slope: Floats
    ) -> tuple[float, float, float]:
        """Remember a step and set the slope. Gives the norms of slope, weights and scaled slope."""
        free = set(range(len(self._dot_y))).difference(self.order)
        slot = min(free) if free else self.order.pop(0)
        dots = np.zeros((2, len(self._rows)))
        norms = _absorb(
            old, new, penalty, self._scale, slope, self._rows, slot, self._scratch, dots
        )
        self._dot_y[slot], self._dot_slope = dots.tolist()
        # With partial labels the loss is not convex, and a step can show no curvature.
        if self._dot_y[slot][2 * slot] > 0 and self._dot_y[slot][2 * slot + 1] > 0:
            self.order.append(slot)
        return norms

    def aim(self, slope: Floats, keep_signs: bool, direction: Floats) -> None:
        """Set the direction to -H slope, which is a weighted sum of the slope and the rows."""
        order, dot_y = self.order, self._dot_y
        shares = [0.0] * len(self._rows)
        alphas: dict[int, float] = {}
        for k in reversed(order):
            along = self._dot_slope[2 * k] - sum(a * dot_y[j][2 * k] for j, a in alphas.items())
            alphas[k] = along / dot_y[k][2 * k]
        gamma = dot_y[k := order[-1]][2 * k] / dot_y[k][2 * k + 1] if order else 1.0
        for age, k in enumerate(order):
            along = self._dot_slope[2 * k + 1]
            along -= sum(alphas[j] * dot_y[k][2 * j + 1] for j in order[:age])
            along -= sum(alphas[j] * dot_y[j][2 * k + 1] for j in order[age:])
            along = gamma * along + sum(shares[2 * j] * dot_y[k][2 * j] for j in order[:age])
            shares[2 * k] = alphas[k] - along / dot_y[k][2 * k]
            shares[2 * k + 1] = -gamma * alphas[k]
        _combine(self._rows, np.array(shares), gamma, self._scale, slope, keep_signs, direction)


@kernel
def _move(
    origin: Floats, direction: Floats, step: float, slope: Floats, penalty: Penalty, weights: Floats
) -> tuple[float, float]:
    """Take a step, stopping at 0 under L1. Gives the penalty and the change the slope promises."""
    cost = promised = 0.0
    for i in range(len(origin)):
        weight = origin[i] + step * direction[i]
        if len(penalty.l1):
            weight = 0.0 if weight * origin[i] < 0 else weight
            cost += penalty.l1[i] * abs(weight)
        weights[i] = weight
        cost += penalty.l2[i] * weight * weight
        promised += slope[i] * (weight - origin[i])
    return cost, promised


@kernel
def _absorb(
    old: _Point,
    new: _Point,
    penalty: Penalty,
    scale: Floats,
    slope: Floats,
    rows: Floats,
    slot: int,
    scaled_slope: Floats,
    dots: Floats,
) -> tuple[float, float, float]:
    """`dots` (2, rows) gets each row's dot product with the new y, and with the scaled slope."""
    slope_norm = weight_norm = scaled_norm = 0.0
    for first in range(0, len(scale), _BLOCK):
        size = np.uint64(len(scale[first : first + _BLOCK]))
        start = np.uint64(first)  # unsigned indices need no wrap-around check, so loops vectorise
        for k in range(size):
            i = start + k
            weight = new.weights[i]
            gradient = new.gradient[i] + 2 * penalty.l2[i] * weight
            new.gradient[i] = gradient
            # At 0, the L1 term takes whichever slope in [-l1, l1] cancels most of the gradient.
            l1 = penalty.l1[i] if len(penalty.l1) else 0.0
            right, left = gradient + l1, gradient - l1
            steepest = right if weight > 0 or (weight == 0 and right < 0) else left
            steepest = 0.0 if weight == 0 and left <= 0 <= right else steepest
            slope[i] = steepest
            slope_norm += steepest * steepest
            weight_norm += weight * weight
        for k in range(size):
            i = start + k
            rows[2 * slot, i] = (new.weights[i] - old.weights[i]) / scale[i]
            rows[2 * slot + 1, i] = (new.gradient[i] - old.gradient[i]) * scale[i]
        for k in range(size):
            scaled = slope[start + k] * scale[start + k]
            scaled_slope[k] = scaled
            scaled_norm += scaled * scaled
        for row in range(len(rows)):
            with_y = with_slope = np.float32(0)
            for k in range(size):
                with_y += rows[row, start + k] * rows[2 * slot + 1, start + k]
                with_slope += rows[row, start + k] * scaled_slope[k]
            dots[0, row] += with_y
            dots[1, row] += with_slope
    return math.sqrt(slope_norm), math.sqrt(weight_norm), math.sqrt(scaled_norm)


@kernel
def _combine(
    rows: Floats,
    shares: Floats,
    slope_share: float,
    scale: Floats,
    slope: Floats,
    keep_signs: bool,
    direction: Floats,
) -> None:
    for first in range(0, len(scale), _BLOCK):
        size = np.uint64(len(scale[first : first + _BLOCK]))
        start = np.uint64(first)
        for k in range(size):
            direction[start + k] = slope_share * slope[start + k] * scale[start + k]
        for row in range(0, len(rows), 2):
            of_s, of_y = shares[row], shares[row + 1]
            for k in range(size):
                direction[start + k] += (
                    of_s * rows[row, start + k] + of_y * rows[row + 1, start + k]
                )
        for k in range(size):
            move = -direction[start + k] * scale[start + k]
            direction[start + k] = 0.0 if keep_signs and move * slope[start + k] >= 0 else move
