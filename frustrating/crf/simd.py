"""A vector of `LANES` floats for kernels, which stays in the processor's registers.

Left to itself, numba vectorises short loops poorly and `exp` not at all. Each operation here is
written twice: in numpy, which says what it means, and as the portable LLVM instructions that
kernels use. Vectors also take + - * and /, with each other or with numbers. A vector has the
precision of the array that it came from.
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
Vector = Any
Index = tuple[int, ...]

# By a float's width in bits. The floor keeps the product of two results from going subnormal.
_EXP_FLOOR = {32: -36.0, 64: -300.0}
_EXP_TERMS = {32: 7, 64: 11}


def padded(size: int) -> int:
    """The size rounded up to whole vectors."""
    return -(-size // LANES) * LANES


def _from(array: Floats, index: Index, step: int = 1) -> Floats:
    start = np.ravel_multi_index(index + (0,) * (array.ndim - len(index)), array.shape)
    return array.reshape(-1)[start::step][:LANES]


def load(array: Floats, index: Index) -> Vector:
    """The floats from `array[index]` on. Indices left off the end are 0."""
    return _from(array, index).copy()


def store(array: Floats, index: Index, vector: Vector) -> None:
    _from(array, index)[:] = vector


def load_column(array: Floats, index: Index) -> Vector:
    """Like `load`, but down the second axis from the end."""
    return _from(array, index, array.shape[-1]).copy()


def store_column(array: Floats, index: Index, vector: Vector) -> None:
    _from(array, index, array.shape[-1])[:] = vector


def filled(like: Floats, number: float) -> Vector:
    return np.full(LANES, number, like.dtype)


def maximum(left: Vector, right: Vector) -> Vector:
    return np.where(left > right, left, right)


def total(vector: Vector) -> float:
    return float(vector.sum())


def exp(vector: Vector) -> Vector:
    """For arguments up to 80."""
    return np.exp(np.maximum(vector, _EXP_FLOOR[8 * vector.itemsize]))


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"{dtype}x{LANES}")
        self.dtype = dtype


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


_FUSABLE = ("contract",)


def _shuffle(builder: Any, vector: Any, lanes: range | list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))([*lanes])
    )


def _maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _total(builder: Any, vector: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        low, high = (_shuffle(builder, vector, range(at, at + half)) for at in (0, half))
        vector = builder.fadd(low, high, flags=_FUSABLE)
    return builder.extract_element(vector, cgutils.int32_t(0))


def _exp(builder: Any, x: Any) -> Any:
    """exp(x) = 2^n exp(r), where n = round(x / ln 2) and exp(r) is a Taylor series."""

    def multiply_add(left: Any, right: Any, addend: Any) -> Any:
        return builder.fadd(builder.fmul(left, right, flags=_FUSABLE), addend, flags=_FUSABLE)

    floats = x.type
    limits = np.finfo(np.float32 if floats.element == ir.FloatType() else np.float64)
    x = _maximum(builder, floats(_EXP_FLOOR[limits.bits]), x)
    name = f"llvm.rint.v{LANES}f{limits.bits}"
    rint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(floats, [floats]), name)
    n = builder.call(rint, [builder.fmul(x, floats(1 / math.log(2)))])
    remainder = multiply_add(n, floats(-math.log(2)), x)
    series, *terms = [floats(1 / math.factorial(k)) for k in range(_EXP_TERMS[limits.bits])][::-1]
    for term in terms:
        series = multiply_add(series, remainder, term)
    # Adding 2^mantissa bits puts n into a float's low bits, from where it shifts to the exponent.
    integers = ir.VectorType(ir.IntType(limits.bits), LANES)
    biased = builder.fadd(n, floats(2.0**limits.nmant + limits.maxexp - 1))
    power_of_two = builder.shl(builder.bitcast(biased, integers), integers(int(limits.nmant)))
    return builder.fmul(series, builder.bitcast(power_of_two, floats))


def _as_vector(context: Any, builder: Any, value: Any, value_type: Any, vector: _VectorType) -> Any:
    if value_type == vector:
        return value
    lane = context.cast(builder, value, value_type, vector.dtype)
    empty = context.get_value_type(vector)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, lane, cgutils.int32_t(0)), [0] * LANES)


def _common_type(left: Any, right: Any) -> _VectorType | None:
    others = {kind for kind in (left, right) if not isinstance(kind, types.Float)}
    return kind if len(others) == 1 and isinstance(kind := others.pop(), _VectorType) else None


def _binary(function: Any, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(
            builder, *(_as_vector(context, builder, *o, signature.return_type) for o in operands)
        )

    type_callable(function)(lambda _: _common_type)
    for kinds in (
        (_VectorType, _VectorType),
        (_VectorType, types.Float),
        (types.Float, _VectorType),
    ):
        lower_builtin(function, *kinds)(lower)


def _access(down: bool, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a load or, given a vector, a store."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    parts = zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    index += [cgutils.intp_t(0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    floats, storing = context.get_value_type(_VectorType(array_type.dtype)), len(values) == 3
    vector = values[2] if storing else floats(ir.Undefined)
    if down:
        stride = cgutils.unpack_tuple(builder, array.shape)[-1]
        for lane in map(cgutils.int32_t, range(LANES)):
            if storing:
                builder.store(builder.extract_element(vector, lane), pointer)
            else:
                vector = builder.insert_element(vector, builder.load(pointer), lane)
            pointer = builder.gep(pointer, [stride])
    elif storing:
        builder.store(vector, builder.bitcast(pointer, floats.as_pointer()), align=4)
    else:
        vector = builder.load(builder.bitcast(pointer, floats.as_pointer()), align=4)
    return context.get_dummy_value() if storing else vector


_binary(maximum, _maximum)
for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, "i" + _name)):
        _binary(_function, partial(getattr(ir.IRBuilder, _opcode), flags=_FUSABLE))

for _load, _store, _down in ((load, store, False), (load_column, store_column, True)):
    type_callable(_load)(lambda _: lambda array, index: _VectorType(array.dtype))
    type_callable(_store)(lambda _: lambda array, index, vector: types.none)
    lower_builtin(_load, types.Array, types.BaseTuple)(partial(_access, _down))
    lower_builtin(_store, types.Array, types.BaseTuple, _VectorType)(partial(_access, _down))

type_callable(exp)(lambda _: lambda vector: vector)
lower_builtin(exp, _VectorType)(lambda _, builder, __, values: _exp(builder, *values))
type_callable(total)(lambda _: lambda vector: vector.dtype)
lower_builtin(total, _VectorType)(lambda _, builder, __, values: _total(builder, *values))
type_callable(filled)(lambda _: lambda like, number: _VectorType(like.dtype))
lower_builtin(filled, types.Array, types.Float)(
    lambda context, builder, signature, values: _as_vector(
        context, builder, values[1], signature.args[1], signature.return_type
    )
)
