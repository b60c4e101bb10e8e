"""The operations of `simd.py`, as the portable LLVM instructions that compiled kernels use."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import BaseTuple
from numba.extending import lower_builtin, models, register_model, type_callable

from frustrating.kernels.simd import (
    EXP_FLOOR,
    EXP_SERIES,
    LANES,
    TILE,
    exp,
    filled,
    load,
    maximum,
    store,
    total,
    transpose,
)


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"{dtype}x{LANES}")
        self.dtype = dtype


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _flags(context: Any) -> tuple[str, ...]:
    """A product and a sum may be fused, except in a portable kernel."""
    return ("contract",) if context.fastmath else ()


def _shuffle(builder: Any, vector: Any, lanes: Iterable[int], second: Any = None) -> Any:
    mask = list(lanes)
    return builder.shuffle_vector(
        vector, second or vector, ir.VectorType(cgutils.int32_t, len(mask))(mask)
    )


def _maximum(builder: Any, left: Any, right: Any, flags: object = ()) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _total(builder: Any, vector: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        low, high = (_shuffle(builder, vector, range(at, at + half)) for at in (0, half))
        vector = builder.fadd(low, high, flags=("contract",))
    return builder.extract_element(vector, cgutils.int32_t(0))


def _exp(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    [x], flags = values, _flags(context)

    def multiply_add(left: Any, right: Any, addend: Any) -> Any:
        return builder.fadd(builder.fmul(left, right, flags=flags), addend, flags=flags)

    floats = x.type
    limits = np.finfo(np.float32 if floats.element == ir.FloatType() else np.float64)
    x = _maximum(builder, floats(EXP_FLOOR[limits.bits]), x)
    name = f"llvm.rint.v{LANES}f{limits.bits}"
    rint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(floats, [floats]), name)
    n = builder.call(rint, [builder.fmul(x, floats(1 / math.log(2)))])
    remainder = multiply_add(n, floats(-math.log(2)), x)
    series, *terms = map(floats, EXP_SERIES[limits.bits])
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
        vectors = [_as_vector(context, builder, *each, signature.return_type) for each in operands]
        return emit(builder, *vectors, flags=_flags(context))

    type_callable(function)(lambda _: _common_type)
    for kinds in (
        (_VectorType, _VectorType),
        (_VectorType, types.Float),
        (types.Float, _VectorType),
    ):
        lower_builtin(function, *kinds)(lower)


def _pointer(
    context: Any,
    builder: Any,
    signature: Any,
    values: Any,
    which: int,
    index: list[Any],
    count: int = LANES,
) -> Any:
    """To `count` floats of the array that is argument number `which`."""
    array_type = signature.args[which]
    array = context.make_array(array_type)(context, builder, values[which])
    index = index + [cgutils.intp_t(0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    floats = ir.VectorType(context.get_value_type(array_type.dtype), count)
    return builder.bitcast(pointer, floats.as_pointer())


def _load_or_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    indices = zip(cgutils.unpack_tuple(builder, values[1]), signature.args[1], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in indices]
    pointer = _pointer(context, builder, signature, values, 0, index)
    if len(values) == 2:
        return builder.load(pointer, align=4)
    builder.store(values[2], pointer, align=4)
    return context.get_dummy_value()


def _transpose(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Vector k gathers rows k, k + 4, ... Two interleavings then turn each 4 × 4 square."""
    pointer = partial(_pointer, context, builder, signature, values)
    row, column = values[2:]
    vectors = [
        builder.load(pointer(0, [builder.add(row, row.type(k)), column], TILE), align=4)
        for first in range(TILE)
        for k in range(first, LANES, TILE)
    ]
    while len(vectors) > TILE:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [_shuffle(builder, a, range(2 * a.type.count), b) for a, b in pairs]
    masks = [
        [at + half + lane for at in range(0, LANES, TILE) for lane in (0, LANES, 1, LANES + 1)]
        for half in (0, 2)
    ]
    for _ in range(2):
        vectors = [
            _shuffle(builder, vectors[k], mask, vectors[k + 2]) for k in (0, 1) for mask in masks
        ]
    for k, vector in enumerate(vectors):
        builder.store(vector, pointer(1, [builder.add(column, column.type(k)), row]), align=4)
    return context.get_dummy_value()


_binary(maximum, _maximum)
for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, "i" + _name)):
        _binary(_function, getattr(ir.IRBuilder, _opcode))

type_callable(load)(lambda _: lambda array, index: _VectorType(array.dtype))
lower_builtin(load, types.Array, BaseTuple)(_load_or_store)
type_callable(store)(lambda _: lambda array, index, vector: types.none)
lower_builtin(store, types.Array, BaseTuple, _VectorType)(_load_or_store)
type_callable(transpose)(lambda _: lambda source, target, row, column: types.none)
lower_builtin(transpose, types.Array, types.Array, types.intp, types.intp)(_transpose)
type_callable(exp)(lambda _: lambda vector: vector)
lower_builtin(exp, _VectorType)(_exp)
type_callable(total)(lambda _: lambda vector: vector.dtype)
lower_builtin(total, _VectorType)(lambda _, builder, __, values: _total(builder, *values))
type_callable(filled)(lambda _: lambda like, number: _VectorType(like.dtype))
lower_builtin(filled, types.Array, types.Float)(
    lambda context, builder, signature, values: _as_vector(
        context, builder, values[1], signature.args[1], signature.return_type
    )
)
