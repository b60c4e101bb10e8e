"""L-BFGS and OWL-QN on problems whose answers are known."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge

from frustrating.crf import lbfgs_kernels
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.settings import CRFSettings

TIGHT = CRFSettings(epsilon=1e-9, delta=0, max_iterations=2000)


@pytest.mark.parametrize("l1", [0.0, 3.0])
def test_least_squares_agrees_with_scikit_learn(l1, monkeypatch):
    monkeypatch.setattr(lbfgs_kernels, "_LEAST_SIZE", 7)
    rng = np.random.default_rng(0)
    matrix, target = rng.normal(size=(60, 30)), rng.normal(size=60)

    def squares(weights, gradient):
        residual = matrix @ weights - target
        gradient[:] = matrix.T @ residual
        return residual @ residual / 2

    weights, scale = np.zeros(30), rng.uniform(0.3, 3, 30).astype(np.float32)
    penalty = Penalty(np.full(30 * bool(l1), l1), np.full(30, 0.5))
    minimize(squares, weights, penalty, scale, TIGHT, lambda *_: None)
    expected = (
        Ridge(1, fit_intercept=False)
        if not l1
        else ElasticNet(
            (l1 + 1) / 60,
            l1_ratio=l1 / (l1 + 1),
            fit_intercept=False,
            tol=1e-12,
            max_iter=10**5,
        )
    )
    assert weights == pytest.approx(expected.fit(matrix, target).coef_, abs=1e-6)
    assert np.array_equal(weights == 0, expected.coef_ == 0)
