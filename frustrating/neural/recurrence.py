"""Several LSTMs (Hochreiter and Schmidhuber, 1997) run side by side over sentences, unpadded.

    i, f, o = σ(x U + h V + b)      g = tanh(x U + h V + b)      c = f c + i g      h = o tanh(c)

Tokens are *packed*: all first tokens, then all second ones, with the longest sentence first. A step
is then one matrix product for every LSTM and direction. `torch.nn.LSTM` gives the same numbers, but
must either pad, or leave its fast code and record each step for autograd.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from frustrating.arrays import Ints, row_of_each, starts_of


def run_lstms(inputs: Tensor, starts: Ints, lstms: list[Tensor]) -> list[Tensor]:
    """Each LSTM's outputs (tokens, directions × hidden) for `inputs` (tokens, width).

    An LSTM is one tensor, (directions, width + hidden + 1, 4 × hidden): the rows of U, V and b,
    with the gates in the order above. Its second direction, if it has one, reads from the end.
    """
    (n_tokens, width), directions, hidden = inputs.shape, len(lstms[0]), lstms[0].shape[2] // 4
    steps, orders = _pack(starts)
    order = torch.as_tensor(np.tile(orders[:directions], (len(lstms), 1)), device=inputs.device)
    from_input, from_state, bias = torch.split(torch.cat(lstms), [width, hidden, 1], dim=1)
    packed = inputs.index_select(0, order.ravel()).view(len(order), n_tokens, width)
    states: Tensor = _Recurrence.apply(torch.baddbmm(bias, packed, from_input), from_state, steps)
    places = order.argsort() + n_tokens * torch.arange(len(order), device=inputs.device)[:, None]
    outputs = states.flatten(0, 1).index_select(0, places.T.ravel())
    return list(outputs.view(n_tokens, len(lstms), directions * hidden).unbind(1))


def _pack(starts: Ints) -> tuple[list[int], Ints]:
    """Where each step starts, and the token at each packed place, (2, tokens), by direction."""
    sentences, lengths = row_of_each(starts), np.diff(starts)
    positions = np.arange(starts[-1]) - starts[sentences]
    forwards = np.lexsort((-lengths[sentences], positions))
    mirrored = starts[sentences + 1] - 1 - positions
    return starts_of(np.bincount(positions)).tolist(), np.array([forwards, mirrored[forwards]])


class _Recurrence(torch.autograd.Function):
    """From x U + b, (LSTMs, tokens, 4 × hidden), to h. All that needs no loop is kept out of it."""

    @staticmethod
    def forward(context: Any, drives: Tensor, from_state: Tensor, steps: list[int]) -> Tensor:
        hidden = from_state.shape[1]
        state = cell = drives.new_zeros(len(drives), steps[1], hidden)
        states, record = [], []
        for start, end in pairwise(steps):
            old_state, old_cell, gates = (
                state[:, : end - start],
                cell[:, : end - start],
                drives[:, start:end],
            )
            gates = torch.baddbmm(gates, old_state, from_state) if start else gates.clone()
            # tanh(z) = 2 σ(2 z) - 1, and σ is several times as fast.
            enter, forget, emit, news = gates.chunk(4, dim=2)
            news.mul_(2)
            gates.sigmoid_()
            news.mul_(2).sub_(1)
            cell = torch.addcmul(forget * old_cell, enter, news)
            squashed = (cell * 2).sigmoid_().mul_(2).sub_(1)
            states.append(state := emit * squashed)
            if any(context.needs_input_grad):
                record.append((gates, old_state, old_cell, squashed))
        context.steps = steps
        context.save_for_backward(
            from_state, *(torch.cat(each, 1) for each in zip(*record, strict=True))
        )
        return torch.cat(states, 1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        from_state, gates, old_states, old_cells, squashed = context.saved_tensors
        hidden, to_state = from_state.shape[1], from_state.mT
        enter, forget, emit, news = gates.chunk(4, dim=2)
        # How c, or for the output gate h, moves with each gate's sum. The loop scales these.
        of_gates = torch.addcmul(gates, gates, gates, value=-1)
        of_enter, of_forget, of_emit, of_news = of_gates.chunk(4, dim=2)
        of_enter.mul_(news)
        of_forget.mul_(old_cells)
        of_emit.mul_(squashed)
        torch.addcmul(enter, enter * news, news, value=-1, out=of_news)
        through_cell = torch.addcmul(emit, emit * squashed, squashed, value=-1)

        of_states = gradients[0].clone()
        carried = of_states.new_zeros(len(gates), context.steps[1], hidden)
        for step in reversed(range(len(context.steps) - 1)):
            start, end = context.steps[step : step + 2]
            of_state, of_step = of_states[:, start:end], of_gates[:, start:end]
            of_cell = carried[:, : end - start].addcmul_(of_state, through_cell[:, start:end])
            of_step.mul_(torch.cat([of_cell, of_cell, of_state, of_cell], dim=2))
            if step:
                before = context.steps[step - 1]
                of_states[:, before : before + end - start].add_(torch.bmm(of_step, to_state))
                of_cell.mul_(forget[:, start:end])
        return of_gates, torch.bmm(old_states.mT, of_gates), None
