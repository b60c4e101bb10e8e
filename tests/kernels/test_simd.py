"""Each compiled operation against its numpy definition."""

import numpy as np
import pytest

from frustrating.kernels import kernel, portable_kernel, simd
from frustrating.kernels.simd import LANES


def every_operation(source, target, one):
    first, second = simd.load(source, (0, 1, 2)), simd.load(source, (1, 3))
    mixed = (first + second) * first - 2.0 / (1.0 + second * second)
    mixed += simd.filled(source, 0.5)
    simd.store(target, (0,), simd.maximum(mixed, first))
    simd.store(target, (0, 1, 1), simd.exp(second * 15.0))
    simd.transpose(source[1], target[1], 2 * one, 3 * one)
    return simd.total(mixed)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_compiled_operations_match_their_definitions(dtype, tolerance):
    source = np.random.default_rng(0).uniform(-5, 5, (2, LANES + 2, LANES + 5)).astype(dtype)
    source[1, 3, 0] = -1000
    compiled, plain = np.zeros((2, 2, LANES + 5, LANES + 2), dtype)
    total = kernel(every_operation)(source, compiled, 1)
    assert total == pytest.approx(every_operation(source, plain, 1), rel=tolerance)
    np.testing.assert_allclose(compiled, plain, rtol=tolerance)


def exp_of(arguments, results):
    for start in range(0, len(arguments), LANES):
        simd.store(results, (start,), simd.exp(simd.load(arguments, (start,))))


def test_exp_is_accurate_and_in_a_portable_kernel_the_same_to_the_last_bit():
    arguments = np.random.default_rng(0).uniform(-290, 80, 200 * LANES)
    compiled, plain = np.zeros((2, len(arguments)))
    portable_kernel(exp_of)(arguments, compiled)
    exp_of(arguments, plain)
    np.testing.assert_allclose(plain, np.exp(arguments), rtol=1e-12)
    assert compiled.tolist() == plain.tolist()
