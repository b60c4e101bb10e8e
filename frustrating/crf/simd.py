"""A vector of `LANES` floats for kernels, which stays in the processor's registers.

Left to itself, numba vectorises short loops poorly and `exp` not at all. Each operation here is
written twice: in numpy, which says what it means, and as the portable LLVM instructions that
kernels use. Vectors also take + - * and /, with each other or with numbers.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from frustrating.arrays import Floats

LANES = 16
EXP_FLOOR = -300.0
Vector = Any
Index = tuple[int, ...]


def padded(size: int) -> int:
    """The size rounded up to whole vectors."""
    return -(-size // LANES) * LANES


def _offset(array: Floats, index: Index) -> int:
    return int(np.ravel_multi_index(index + (0,) * (array.ndim - len(index)), array.shape))


def load(array: Floats, index: Index) -> Vector:
    """The floats from `array[index]` on. Indices left off the end are 0."""
    return array.reshape(-1)[_offset(array, index) :][:LANES].copy()


def store(array: Floats, index: Index, vector: Vector) -> None:
    array.reshape(-1)[_offset(array, index) :][:LANES] = vector


def load_column(array: Floats, index: Index) -> Vector:
    """Like `load`, but down the second axis from the end."""
    return array.reshape(-1)[_offset(array, index) :: array.shape[-1]][:LANES].copy()


def store_column(array: Floats, index: Index, vector: Vector) -> None:
    array.reshape(-1)[_offset(array, index) :: array.shape[-1]][:LANES] = vector


def filled(number: float) -> Vector:
    return np.full(LANES, number)


def maximum(left: Vector, right: Vector) -> Vector:
    return np.where(left > right, left, right)


def total(vector: Vector) -> float:
    return float(vector.sum())


def exp(vector: Vector) -> Vector:
    """For arguments up to 700. The floor keeps products of two results from going subnormal."""
    return np.exp(np.maximum(vector, EXP_FLOOR))


_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
_FUSABLE = ("contract",)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType(f"float64x{LANES}")
register_model(_VectorType)(partial(models.PrimitiveModel, be_type=_FLOATS))


def _broadcast(builder: Any, value: Any) -> Any:
    if value.type == _FLOATS:
        return value
    first = builder.insert_element(_FLOATS(ir.Undefined), value, cgutils.int32_t(0))
    return _shuffle(builder, first, [0] * LANES)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))


def _maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _total(builder: Any, vector: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        low, high = (_shuffle(builder, vector, list(range(at, at + half))) for at in (0, half))
        vector = builder.fadd(low, high, flags=_FUSABLE)
    return builder.extract_element(vector, cgutils.int32_t(0))


def _exp(builder: Any, x: Any) -> Any:
    """exp(x) = 2^n exp(r), where n = round(x / ln 2) and exp(r) is a Taylor series."""

    def multiply_add(left: Any, right: Any, addend: Any) -> Any:
        return builder.fadd(builder.fmul(left, right, flags=_FUSABLE), addend, flags=_FUSABLE)

    x = _maximum(builder, _FLOATS(EXP_FLOOR), x)
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    rint = cgutils.get_or_insert_function(builder.module, signature, f"llvm.rint.v{LANES}f64")
    n = builder.call(rint, [builder.fmul(x, _FLOATS(1 / math.log(2)))])
    remainder = multiply_add(n, _FLOATS(-math.log(2)), x)
    series = _FLOATS(1 / math.factorial(10))
    for power in reversed(range(10)):
        series = multiply_add(series, remainder, _FLOATS(1 / math.factorial(power)))
    # Adding 2^52 puts an integer into a float's low bits. From there it is shifted to the exponent.
    exponent = builder.bitcast(builder.fadd(n, _FLOATS(2.0**52 + 1023)), _INTEGERS)
    power_of_two = builder.shl(exponent, _INTEGERS(52))
    return builder.fmul(series, builder.bitcast(power_of_two, _FLOATS))


def _arithmetic(
    function: Any, emit: Callable[..., Any], *operand_types: tuple[Any, ...], result: Any = _VECTOR
) -> None:
    """Teach numba `function`, whose operands reach `emit` as vectors."""

    def typer(*operands: Any) -> Any:
        return result if operands in operand_types else None

    unary = len(operand_types[0]) == 1
    type_callable(function)(lambda _: (lambda a: typer(a)) if unary else (lambda a, b: typer(a, b)))
    for signature in operand_types:
        lower_builtin(function, *signature)(
            lambda _, builder, __, args: emit(builder, *(_broadcast(builder, a) for a in args))
        )


_PAIRS = ((_VECTOR, _VECTOR), (_VECTOR, types.float64), (types.float64, _VECTOR))
for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _emit = partial(getattr(ir.IRBuilder, _opcode), flags=_FUSABLE)
    _arithmetic(getattr(operator, _name), _emit, *_PAIRS)
    _arithmetic(getattr(operator, "i" + _name), _emit, *_PAIRS)
_arithmetic(maximum, _maximum, *_PAIRS)
_arithmetic(filled, lambda _, vector: vector, (types.float64,))
_arithmetic(exp, _exp, (_VECTOR,))
_arithmetic(total, _total, (_VECTOR,), result=types.float64)


def _access(down: bool, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit a load or, given a vector, a store."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    index = [
        context.cast(builder, value, value_type, types.intp)
        for value, value_type in zip(
            cgutils.unpack_tuple(builder, args[1]), index_type, strict=True
        )
    ]
    index += [cgutils.intp_t(0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    storing = len(args) == 3
    vector = args[2] if storing else _FLOATS(ir.Undefined)
    if down:
        stride = cgutils.unpack_tuple(builder, array.shape)[-1]
        for lane in map(cgutils.int32_t, range(LANES)):
            if storing:
                builder.store(builder.extract_element(vector, lane), pointer)
            else:
                vector = builder.insert_element(vector, builder.load(pointer), lane)
            pointer = builder.gep(pointer, [stride])
    elif storing:
        builder.store(vector, builder.bitcast(pointer, _FLOATS.as_pointer()), align=8)
    else:
        vector = builder.load(builder.bitcast(pointer, _FLOATS.as_pointer()), align=8)
    return context.get_dummy_value() if storing else vector


for _load, _store, _down in ((load, store, False), (load_column, store_column, True)):
    type_callable(_load)(lambda _: lambda array, index: _VECTOR)
    type_callable(_store)(lambda _: lambda array, index, vector: types.none)
    lower_builtin(_load, types.Array, types.BaseTuple)(partial(_access, _down))
    lower_builtin(_store, types.Array, types.BaseTuple, _VECTOR)(partial(_access, _down))
