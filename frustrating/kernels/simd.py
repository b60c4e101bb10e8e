"""A vector of `LANES` floats for kernels, which stays in the processor's registers.

Left to itself, numba vectorises short loops poorly and `exp` not at all. Each operation is written
here in numpy, for kernels that run as Python, and in `simd_llvm.py` for compiled ones. Vectors also
take + - * and /, with each other or with numbers. A vector has the precision of its array.
"""

import math
from typing import Any

import numpy as np

from frustrating.arrays import Floats

LANES = 16
TILE = 4
Vector = Any
Index = tuple[int, ...]

# By a float's width in bits. The floor keeps the product of two results from going subnormal.
EXP_FLOOR = {32: -36.0, 64: -300.0}
EXP_SERIES = {
    bits: [1 / math.factorial(k) for k in reversed(range(terms))]
    for bits, terms in ((32, 7), (64, 11))
}


def padded(size: int) -> int:
    """The size rounded up to whole vectors."""
    return -(-size // LANES) * LANES


def _from(array: Floats, index: Index) -> Floats:
    rest: Floats = array[index[:-1]][index[-1] :]
    return rest.reshape(-1)[:LANES]


def load(array: Floats, index: Index) -> Vector:
    """The floats from `array[index]` on. Indices left off the end are 0."""
    return _from(array, index).copy()


def store(array: Floats, index: Index, vector: Vector) -> None:
    _from(array, index)[:] = vector


def transpose(source: Floats, target: Floats, row: int, column: int) -> None:
    """Copy a tile of `LANES` rows by `TILE` columns, turned."""
    tile = source[row : row + LANES, column : column + TILE]
    target[column : column + TILE, row : row + LANES] = tile.T


def filled(like: Floats, number: float) -> Vector:
    return np.full(LANES, number, like.dtype)


def maximum(left: Vector, right: Vector) -> Vector:
    return np.where(left > right, left, right)


def total(vector: Vector) -> float:
    return float(vector.sum())


def exp(vector: Vector) -> Vector:
    """For x up to 80: 2^n exp(r), where n = round(x / ln 2) and exp(r) is a Taylor series."""
    x = np.maximum(vector, EXP_FLOOR[8 * vector.itemsize])
    n = np.rint(x * (1 / math.log(2)))
    series = np.polyval(np.array(EXP_SERIES[8 * vector.itemsize], x.dtype), n * -math.log(2) + x)
    return series * np.exp2(n)
