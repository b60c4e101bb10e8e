from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax, logsumexp

from frustrating.arrays import starts_of
from frustrating.crf.layer import Targets, chain_loss


def enumerated_loss(scores, transitions, targets):
    loss = 0
    for (start, end), weight in zip(pairwise(targets.starts), targets.weights, strict=True):
        paths = np.array(list(product(range(scores.shape[1]), repeat=end - start)))
        tokens = np.arange(start, end)
        totals = scores[tokens, paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        fits = targets.allowed[tokens, paths].all(1)
        loss += weight * (logsumexp(totals) - logsumexp(totals[fits]))
    return loss


def random_targets(rng, lengths, n_labels, open_share):
    allowed = rng.random((sum(lengths), n_labels)) < open_share
    allowed[np.arange(len(allowed)), rng.integers(n_labels, size=len(allowed))] = True
    return Targets(starts_of(lengths), allowed, rng.uniform(0.5, 2, len(lengths)))


@given(
    st.integers(0, 2**32),
    st.lists(st.integers(1, 4), min_size=1, max_size=20),
    st.integers(1, 3),
    st.sampled_from([1.0, 8.0]),
)
def test_the_loss_and_gradients_agree_with_enumeration(seed, lengths, n_labels, spread):
    rng = np.random.default_rng(seed)
    targets = random_targets(rng, lengths, n_labels, 0.3)
    point = [rng.normal(0, spread, (rows, n_labels)) for rows in (sum(lengths), n_labels)]
    loss, *gradients = chain_loss(*point, targets)
    assert loss == pytest.approx(enumerated_loss(*point, targets), abs=1e-8)

    for which, gradient in enumerate(gradients):
        direction = rng.normal(0, 1e-5, gradient.shape)
        ahead, behind = (
            enumerated_loss(
                *(x + sign * direction if n == which else x for n, x in enumerate(point)), targets
            )
            for sign in (1, -1)
        )
        assert np.sum(gradient * direction) == pytest.approx((ahead - behind) / 2, abs=1e-10)


def test_without_transitions_it_is_a_softmax_at_each_token():
    rng = np.random.default_rng(0)
    targets = random_targets(rng, [300, 5, 1], 40, 0)
    scores, weights = rng.normal(0, 3, (306, 40)), np.repeat(targets.weights, [300, 5, 1])
    loss, gradient, _ = chain_loss(scores, None, targets)
    logs = log_softmax(scores, axis=1)
    assert loss == pytest.approx(-logs[targets.allowed] @ weights)
    assert gradient == pytest.approx((np.exp(logs) - targets.allowed) * weights[:, None], abs=1e-9)
