"""What makes training faster must leave its optimum alone."""

from dataclasses import replace

import numpy as np
import pytest

from frustrating import CRF
from frustrating.crf import native
from frustrating.crf.parameters import find_parameters
from frustrating.crf.problem import make_buckets
from frustrating.crf.settings import CRFSettings
from frustrating.features.matrix import DenseFeatures
from frustrating.kernels.sparse import Rows, side_by_side
from tests.crf.test_objective import random_problem
from tests.oracles import dense


def with_copies(problem):
    """Each attribute gets an exact copy, and one whose values are negated."""
    size = problem.n_attributes

    def features(sentences):
        own = problem.features(sentences)
        rows = own._replace(dense=None).attribute_rows(merged=True)
        copy = Rows(rows.starts, rows.indices + size, rows.values)
        negated = Rows(rows.starts, rows.indices + 2 * size, -rows.values)
        vectors = DenseFeatures(
            3 * size + np.arange(2), np.ones((len(rows.starts) - 1, 2)) * [1, -1]
        )
        return type(own)(
            3 * size + 2, side_by_side(side_by_side(rows, copy), negated), dense=vectors
        )

    return problem._replace(n_attributes=3 * size + 2, features=features)


def train(problem, settings, start=None):
    engine = native.NativeEngine(problem, settings)
    return engine.train(settings, lambda iteration, loss: None, start)


@pytest.mark.parametrize("seed", range(3))
def test_twins_are_the_weights_with_one_label_and_equal_columns(seed):
    rng = np.random.default_rng(seed)
    problem = with_copies(random_problem(rng, rng.integers(1, 4, 8), 3))
    (weights, _), twins = find_parameters(problem, make_buckets(problem), CRFSettings())
    matrix = dense(problem.features(np.arange(8)).attribute_rows(), problem.n_attributes)
    own_block = np.repeat(problem.view_ids + 1, np.diff(problem.starts))
    numbers = {}
    expected = [
        numbers.setdefault(
            (label, *matrix[:, attribute] * ((own_block == block) | (block == 0))), len(numbers)
        )
        for attribute, block, label in zip(weights.attributes(), *weights[1:3], strict=True)
    ]
    assert twins.sets[: len(expected)].tolist() == expected
    assert len(numbers) < len(expected)


@pytest.mark.parametrize("has_prior", [False, True])
@pytest.mark.parametrize("options", [{}, {"c1": 0.3, "c2": 0.1}, {"c1": 0.1, "c2_domain": 0.2}])
def test_merging_twins_gives_the_same_weights(options, has_prior, monkeypatch):
    rng = np.random.default_rng(0)
    problem = with_copies(random_problem(rng, rng.integers(1, 6, 12), 3))
    settings = CRFSettings(**options, epsilon=1e-9, delta=0, max_iterations=2000)
    if has_prior:
        prior = train(problem, settings)[0]
        problem = problem._replace(prior=prior._replace(values=rng.normal(size=len(prior.values))))
    merged, outcome = train(problem, settings)
    monkeypatch.setattr(
        "frustrating.crf.parameters.twin_keys", lambda weights, _: np.arange(len(weights.values))
    )
    apart, expected = train(problem, settings)
    assert outcome.loss == pytest.approx(expected.loss, rel=1e-9)
    parameters, _ = find_parameters(problem, make_buckets(problem), settings)
    assert parameters.adopt(merged) == pytest.approx(parameters.adopt(apart), abs=1e-4)


def test_shortcuts_end_within_a_thousandth_of_the_optimum(monkeypatch):
    monkeypatch.setattr(native, "_LEAST_COST", 0)
    monkeypatch.setattr(native, "_LEAST_SAMPLE", 50)
    rng = np.random.default_rng(1)
    problem, exact = random_problem(rng, rng.integers(1, 9, 300), 5), CRFSettings(c2=0.05)
    least = train(problem, replace(exact, delta=1e-9))[1]
    short = train(problem, replace(exact, shortcuts=True))[1]
    assert "within about" in short.reason
    assert short.iterations < least.iterations
    assert short.loss == pytest.approx(least.loss, rel=1e-3)


def test_repeats_whose_values_differ_make_no_twins():
    token = {"a:x": 0.5, "a": {"x": 0.5}, "b:x": 0.25, "b": {"x": 1.0}}
    weights = CRF().fit([[token], [{"c": 1}]], [["A"], ["B"]]).state_features_
    assert weights["b:x", "A"] == pytest.approx(1.25 * weights["a:x", "A"], rel=1e-3)


def test_a_huge_domain_penalty_leaves_the_shared_weights_free():
    X, y = [[{"a": 1}], [{"b": 1}]], [["A"], ["B"]]
    daume = CRF(c2_domain=1e300).fit(X, y, domains=["one", "two"])
    assert daume.loss_ == pytest.approx(CRF().fit(X, y).loss_)
