"""The network, against `torch.nn.LSTM` and the paper's equations."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")

from frustrating.adaptation import modes_with
from frustrating.arrays import starts_of
from frustrating.crf.problem import View
from frustrating.neural.inputs import Inputs
from frustrating.neural.network import Network, Shape
from frustrating.neural.recurrence import run_lstms


def reference(inputs, starts, weights):
    """PyTorch's own LSTM with those weights, run on one sentence at a time."""
    width, hidden = inputs.shape[1], weights.shape[2] // 4
    lstm = torch.nn.LSTM(width, hidden, bidirectional=len(weights) == 2, dtype=inputs.dtype)
    named = {}
    for suffix, direction in zip(("_l0", "_l0_reverse"), weights, strict=False):
        enter, forget, emit, news = direction.T.split(hidden)
        theirs = torch.cat([enter, forget, news, emit])
        named[f"weight_ih{suffix}"], named[f"weight_hh{suffix}"] = theirs[:, :-1].split(
            [width, hidden], 1
        )
        named[f"bias_ih{suffix}"], named[f"bias_hh{suffix}"] = theirs[:, -1], 0 * theirs[:, -1]
    sentences = [inputs[start:end] for start, end in pairwise(starts) if start < end]
    return torch.cat([torch.func.functional_call(lstm, named, each)[0] for each in sentences])


@settings(max_examples=25)
@given(
    st.integers(0, 2**32),
    st.lists(st.integers(0, 6), min_size=1, max_size=5).filter(sum),
    st.integers(1, 2),
    st.integers(1, 2),
)
def test_outputs_and_gradients_are_those_of_pytorchs_lstm(seed, lengths, directions, count):
    rng, starts = np.random.default_rng(seed), starts_of(lengths)
    shapes = [(sum(lengths), 3), *[(directions, 3 + 2 + 1, 8)] * count]
    inputs, *lstms = leaves = [torch.tensor(rng.normal(size=s), requires_grad=True) for s in shapes]
    ours = torch.stack(run_lstms(inputs, starts, lstms))
    theirs = torch.stack([reference(inputs, starts, lstm) for lstm in lstms])
    torch.testing.assert_close(ours, theirs)
    upstream = torch.tensor(rng.normal(size=ours.shape))
    torch.testing.assert_close(*(torch.autograd.grad(y, leaves, upstream) for y in (ours, theirs)))


@pytest.mark.parametrize("mode", modes_with(backend="lstm"))
@pytest.mark.parametrize("bias", [True, False])
def test_scores_follow_the_modes_equation(mode, bias):
    rng, labels = np.random.default_rng(0), [np.array([0, 1]), np.array([0, 2, 3])]
    views = [View(np.array([0]), each) for each in labels]
    network = Network(mode, Shape(6, 4, 3, 2, 4, bias), views)
    network.initialise(rng)
    network.requires_grad_(False).embeddings.copy_(torch.tensor(rng.normal(size=(6, 4))))
    vectors, starts = rng.normal(size=(5, 2)).astype(np.float32), np.array([0, 2, 5])
    entries = np.array([0, 0, 3]), np.array([1, 5, 1]), np.array([1, 1, 0.5], np.float32)

    x = torch.tensor(np.pad(vectors, [(0, 0), (0, 2)]))
    x[0] += network.embeddings[1] + network.embeddings[5]
    x[3] += network.embeddings[1] / 2
    shared, own = network.shared, network.own[1]
    own_lstm = shared["second_lstm"] if mode.startswith("1d") else own["lstm"]
    expected = reference(x, starts, own_lstm) @ own["top"].T
    if bias:
        expected += own["bias"].copy_(torch.tensor(rng.normal(size=3)))
    if mode != "lstm":
        common = reference(x, starts, shared["lstm"]) if mode.endswith("l") else x
        expected += common @ shared["top"][labels[1]].T
    torch.testing.assert_close(network(Inputs(starts, vectors, *entries), 1), expected)
