"""The loss against enumeration, and its gradient against finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from frustrating.arrays import positions_of, starts_of
from frustrating.crf.objective import Objective, make_shards
from frustrating.crf.parameters import find_parameters
from frustrating.crf.problem import Problem, View, make_buckets
from frustrating.crf.settings import CRFSettings
from frustrating.crf.workspace import STRETCH
from frustrating.features.matrix import DenseFeatures, TokenFeatures
from frustrating.kernels.sparse import Rows, take
from tests.oracles import dense, log_partition

seeds = st.integers(0, 2**32)


def random_rows(rng, n_rows, n_columns, valued):
    starts = starts_of(rng.integers(0, 5, n_rows))
    indices = rng.integers(0, n_columns, starts[-1], np.int32)
    return Rows(starts, indices, rng.normal(size=len(indices) * valued))


def random_problem(rng, lengths, n_labels, partial=False):
    n_attributes, n_bundles, valued = 9, 4, rng.integers(2)
    starts = starts_of(lengths)
    features = TokenFeatures(
        n_attributes,
        random_rows(rng, starts[-1], n_attributes + n_bundles, valued),
        random_rows(rng, n_bundles, n_attributes, valued),
    )
    shape = (starts[-1], rng.integers(1, 8))
    values = rng.integers(-9, 9, shape, np.int8) * (rng.random((shape[0], 1)) < 0.8)
    vectors = DenseFeatures(rng.permutation(n_attributes)[: shape[1]], values, 0.1)
    has_vectors = rng.integers(2)
    labels = np.arange(n_labels, dtype=np.int32)
    views = [
        View(np.array([0, 1], np.int32), labels),
        View(np.array([0, 2], np.int32), labels[::2]),
    ]
    view_ids = rng.integers(0, 2, len(lengths))
    gold = np.concatenate(
        [rng.choice(views[view].labels, size) for view, size in zip(view_ids, lengths, strict=True)]
    )
    allowed = np.vstack([np.eye(n_labels, dtype=bool), labels >= 0, labels < 2])
    if partial:
        gold = np.where(rng.random(len(gold)) < 0.2, n_labels + rng.integers(0, 2, len(gold)), gold)
    weights = rng.uniform(0.5, 3, len(lengths))

    def features_of(sentences):
        tokens = positions_of(starts, sentences)[0]
        own = vectors._replace(values=values[tokens]) if has_vectors else None
        return features._replace(tokens=take(features.tokens, tokens), dense=own)

    return Problem(
        n_attributes, features_of, starts, gold.astype(np.int32), allowed, views, view_ids, weights
    )


def plain_loss(problem, weights, log_partition):
    features = problem.features(np.arange(len(problem.view_ids)))
    bundles = dense(features.bundles, features.n_attributes)
    expansion = np.vstack([np.eye(features.n_attributes), bundles])
    matrix = dense(features.tokens, len(expansion)) @ expansion
    if features.dense:
        matrix[:, features.dense.attributes] += features.dense.values * features.dense.unit
    blocks = np.zeros((3, features.n_attributes, problem.n_labels))
    blocks[weights.blocks, weights.attributes(), weights.labels] = weights.values
    loss = 0.0
    for sentence, weight in enumerate(problem.sentence_weights):
        view = problem.views[problem.view_ids[sentence]]
        tokens = slice(*problem.starts[sentence : sentence + 2])
        scores = matrix[tokens] @ blocks[view.blocks].sum(axis=0), weights.transitions
        gold = [view.labels[problem.allowed[row, view.labels]] for row in problem.gold[tokens]]
        loss += weight * (
            log_partition(*scores, [view.labels] * len(gold)) - log_partition(*scores, gold)
        )
    return loss


def textbook_forward(emissions, transitions, choices):
    alpha = emissions[0, choices[0]]
    for t in range(1, len(choices)):
        steps = transitions[np.ix_(choices[t - 1], choices[t])]
        alpha = logsumexp(alpha[:, None] + steps, axis=0) + emissions[t, choices[t]]
    return logsumexp(alpha)


def check(rng, problem, oracle, spread=1.0, **settings):
    cut = make_buckets(problem)
    parameters, _ = find_parameters(problem, cut, CRFSettings(**settings))
    function = Objective(make_shards(problem, cut, parameters))
    vector = rng.normal(0, spread, parameters.size)
    gradient, ignored = np.empty((2, len(vector)))
    loss = function(vector, gradient)
    assert loss == pytest.approx(
        plain_loss(problem, parameters.unflatten(vector), oracle), abs=1e-8
    )
    for _ in range(3):
        step = rng.normal(0, 1e-5, len(vector))
        change = (function(vector + step, ignored) - function(vector - step, ignored)) / 2
        assert gradient @ step == pytest.approx(change, rel=1e-5, abs=1e-9)
    if spread <= 1:
        assert function(vector, ignored, single_precision=True) == pytest.approx(
            loss, rel=1e-6, abs=1e-4
        )
        assert ignored == pytest.approx(gradient, rel=1e-4, abs=1e-3)


@given(seeds, st.booleans(), st.booleans(), st.sampled_from([0.0, 1.0, 15.0]))
def test_tiny_chains_agree_with_enumeration(seed, partial, everything, spread):
    rng = np.random.default_rng(seed)
    problem = random_problem(
        rng, rng.integers(1, 5, rng.integers(1, 8)), rng.integers(1, 5), partial
    )
    options = {"all_possible_states": everything, "all_possible_transitions": everything}
    check(rng, problem, log_partition, spread, **options)


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("n_labels", [3, 16, 37])
def test_many_sentences_labels_and_shards(n_labels, partial, monkeypatch):
    monkeypatch.setattr("frustrating.crf.problem._BUCKET_TOKENS", (150, 150))
    rng = np.random.default_rng(n_labels)
    check(rng, random_problem(rng, rng.integers(1, 12, 120), n_labels, partial), textbook_forward)


@pytest.mark.parametrize("partial", [False, True])
def test_sentences_longer_than_a_stretch(partial):
    rng = np.random.default_rng(0)
    lengths = [1, STRETCH - 1, STRETCH, STRETCH + 1, 2 * STRETCH, 3 * STRETCH + 7] * 2
    check(rng, random_problem(rng, lengths, 5, partial), textbook_forward)
