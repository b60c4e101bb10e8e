"""L-BFGS (Liu and Nocedal, 1989), which with an L1 penalty becomes OWL-QN (Andrew and Gao, 2007).

It minimises f(w) + Σ l2[i] w[i]² + Σ l1[i] |w[i]|, in the variables w / scale.

The two-loop recursion runs on the dot products of the remembered steps, not on the steps
themselves (Chen, Wang and Zhou, 2014). An iteration then reads the memory twice, not 24 times.
All that touches whole vectors is in `lbfgs_kernels`.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats
from frustrating.crf.lbfgs_kernels import (
    Chunk,
    accept_step,
    cut_into_chunks,
    set_direction,
    trial_step,
)
from frustrating.crf.problem import LIMIT_REACHED, Outcome
from frustrating.crf.settings import CRFSettings
from frustrating.jobs import Map

Function = Callable[[Floats, Floats], float]
"""Gives f at its first argument, and writes the gradient into its second."""

_SUFFICIENT_DECREASE = 1e-4
_SOFT_DELTA = 2e-3  # on a large corpus, F1 has settled by the time that the loss is this flat


class Penalty(NamedTuple):
    l1: Floats  # empty for none
    l2: Floats


def minimize(
    function: Function,
    weights: Floats,
    penalty: Penalty,
    scale: Floats,
    settings: CRFSettings,
    report: Callable[[int, float], None],
    map_: Map = map,
) -> Outcome:
    """Move `weights` to the best found. `report` gets the number and loss of each iteration."""
    trial, gradient = np.empty((2, len(weights)))
    chunks = cut_into_chunks(weights, trial, gradient, *penalty, scale, settings.num_memories)
    memory = _Memory(settings.num_memories)

    def on_chunks(kernel: Callable[..., Any], *arguments: Any) -> list[Any]:
        def run(chunk: Chunk) -> Any:
            return kernel(chunk, *arguments)

        return list(map_(run, chunks)) if len(chunks) > 1 else [run(chunks[0])]

    def try_step(step: float) -> tuple[float, float]:
        cost, predicted = map(sum, zip(*on_chunks(trial_step, step), strict=True))
        return function(trial, gradient) + cost, predicted

    losses = [try_step(0.0)[0]]
    for iteration in count():
        slot = memory.free_slot()
        *dots, slope_norm, weight_norm, scaled_norm = np.sum(
            on_chunks(accept_step, slot), axis=0
        ).tolist()
        memory.remember(slot, dots)
        report(iteration, losses[-1])
        reason = _reason_to_stop(losses, math.sqrt(slope_norm / max(1.0, weight_norm)), settings)
        if reason:
            break
        on_chunks(set_direction, *memory.direction())
        step = 1.0 if memory.order else 1.0 / math.sqrt(scaled_norm or 1.0)
        loss = _line_search(try_step, step, losses[-1], settings.max_linesearch)
        if loss is None:
            break
        losses.append(loss)
    return Outcome(losses[-1], len(losses) - 1, reason or "no step lowers the loss")


def _reason_to_stop(losses: list[float], steepness: float, settings: CRFSettings) -> str | None:
    if steepness <= settings.epsilon:
        return "the gradient vanished"
    if 0 < settings.period < len(losses):
        gain = losses[-1 - settings.period] - losses[-1]
        if gain < settings.delta * losses[-1]:
            return "the loss stopped falling"
        if len(losses) > 2 * settings.period:
            # The gains shrink geometrically, so what is left is the sum of their series.
            before = losses[-1 - 2 * settings.period] - losses[-1 - settings.period]
            if gain * gain < settings.max_gap * losses[-1] * (before - gain):
                return f"the loss is within about {settings.max_gap:.2%} of its least"
        if len(losses) > (settings.soft_limit or math.inf) and gain < _SOFT_DELTA * losses[-1]:
            return f"the loss fell by under {_SOFT_DELTA:.1%} in {settings.period} iterations"
    if len(losses) - 1 == settings.max_iterations:
        return LIMIT_REACHED
    return None


def _line_search(
    try_step: Callable[[float], tuple[float, float]], step: float, loss: float, tries: int
) -> float | None:
    """Backtrack until the loss falls by enough of the predicted change (Armijo's condition)."""
    for _ in range(tries):
        new_loss, predicted = try_step(step)
        if not math.isfinite(new_loss):
            step *= 0.1
        elif predicted >= 0:  # with some weights stopped at 0, this is no descent
            step *= 0.5
        elif new_loss < loss + _SUFFICIENT_DECREASE * predicted:
            return new_loss
        else:  # to the minimum of the quadratic interpolation
            step *= min(0.5, max(0.1, -predicted / (2 * (new_loss - loss - predicted))))
    return None


class _Memory:
    """The dot products of the latest steps s and gradient changes y, which lie in a ring of slots.

    Row 2k of a chunk's memory is slot k's s, and row 2k + 1 its y.
    """

    def __init__(self, slots: int) -> None:
        self.order: list[int] = []  # the slots in use, oldest first
        self._dot_y: list[list[float]] = [[] for _ in range(slots)]  # [k][r]: row r · slot k's y
        self._dot_slope: list[float] = []

    def free_slot(self) -> int:
        free = set(range(len(self._dot_y))).difference(self.order)
        return min(free) if free else self.order.pop(0)

    def remember(self, slot: int, dots: list[float]) -> None:
        self._dot_y[slot], self._dot_slope = dots[0::2], dots[1::2]
        # With partial labels the loss is not convex, and a step can show no curvature.
        if self._dot_y[slot][2 * slot] > 0 and self._dot_y[slot][2 * slot + 1] > 0:
            self.order.append(slot)

    def direction(self) -> tuple[Floats, float]:
        """The inverse Hessian times the slope, as coefficients of the memory's rows and itself."""
        order, dot_y = self.order, self._dot_y
        coefficients = [0.0] * len(self._dot_slope)
        alphas: dict[int, float] = {}
        for k in reversed(order):
            along = self._dot_slope[2 * k] - sum(a * dot_y[j][2 * k] for j, a in alphas.items())
            alphas[k] = along / dot_y[k][2 * k]
        gamma = dot_y[k := order[-1]][2 * k] / dot_y[k][2 * k + 1] if order else 1.0
        for age, k in enumerate(order):
            along = self._dot_slope[2 * k + 1]
            along -= sum(alphas[j] * dot_y[k][2 * j + 1] for j in order[:age])
            along -= sum(alphas[j] * dot_y[j][2 * k + 1] for j in order[age:])
            along = gamma * along + sum(coefficients[2 * j] * dot_y[k][2 * j] for j in order[:age])
            coefficients[2 * k] = alphas[k] - along / dot_y[k][2 * k]
            coefficients[2 * k + 1] = -gamma * alphas[k]
        return np.array(coefficients, np.float32), gamma
