"""Each compiled operation against its numpy definition."""

import numba
import numpy as np

from frustrating.crf import simd
from frustrating.crf.simd import LANES


def every_operation(source, target):
    row, column = simd.load(source, (1, 2)), simd.load_column(source, (0, 3))
    mixed = (row + column) * row - 2.0 / (1.0 + column * column)
    mixed += simd.filled(0.5)
    simd.store(target, (0,), simd.maximum(mixed, row))
    simd.store_column(target, (1, 1), simd.exp(column * 100.0))
    return simd.total(mixed)


def test_compiled_operations_match_their_definitions():
    source = np.random.default_rng(0).uniform(-5, 5, (LANES, LANES + 2))
    source[2, 3] = -np.inf
    compiled, plain = np.zeros((2, LANES + 1, LANES))
    with np.errstate(invalid="ignore"):
        every_operation(source, plain)
    numba.njit(every_operation)(source, compiled)
    np.testing.assert_allclose(compiled, plain, rtol=1e-12)
    source[2, 3] = 1
    total = numba.njit(every_operation)(source, compiled)
    np.testing.assert_allclose(total, every_operation(source, plain), rtol=1e-12)
