"""Each compiled operation against its numpy definition."""

import numba
import numpy as np
import pytest

from frustrating.crf import simd
from frustrating.crf.simd import LANES


def every_operation(source, target):
    row, column = simd.load(source, (1, 2)), simd.load_column(source, (0, 3))
    mixed = (row + column) * row - 2.0 / (1.0 + column * column)
    mixed += simd.filled(source, 0.5)
    simd.store(target, (0,), simd.maximum(mixed, row))
    simd.store_column(target, (1, 1), simd.exp(column * 15.0))
    return simd.total(mixed)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_compiled_operations_match_their_definitions(dtype, tolerance):
    source = np.random.default_rng(0).uniform(-5, 5, (LANES, LANES + 2)).astype(dtype)
    source[2, 3] = -1000
    compiled, plain = np.zeros((2, LANES + 1, LANES), dtype)
    total = numba.njit(every_operation)(source, compiled)
    assert total == pytest.approx(every_operation(source, plain), rel=tolerance)
    np.testing.assert_allclose(compiled, plain, rtol=tolerance)
