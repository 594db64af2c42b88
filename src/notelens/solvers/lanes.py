"""Sixteen float32 values that Numba kernels treat as one number.

LLVM maps the type onto whatever vector registers the processor has. Numba's own vectoriser would keep a
row's running sums in memory, which is several times slower. This uses Numba's internals, so
pyproject.toml gives Numba an upper bound: run the solvers' tests before raising it.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16  # one cache line, and one AVX-512 register
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class LanesType(types.Type):
    """The type, as Numba's inference sees it."""

    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    """The type as LLVM holds it: one vector."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = LanesType()


def aligned_zeros(*shape: int) -> np.ndarray:
    """Float32 zeros of shape (*shape, LANES), with each vector on a cache line of its own."""
    size = int(np.prod(shape)) * LANES
    spare = np.zeros(size + LANES, np.float32)
    skip = -spare.ctypes.data % (4 * LANES) // 4
    return spare[skip : skip + size].reshape(*shape, LANES)


def to_lanes(matrix: np.ndarray) -> np.ndarray:
    """Lay [rows, columns] out as [blocks, rows, LANES], padded with zeros."""
    blocks = aligned_zeros(-(-matrix.shape[1] // LANES), len(matrix))
    for number, block in enumerate(blocks):
        part = matrix[:, number * LANES : (number + 1) * LANES]
        block[:, : part.shape[1]] = part
    return blocks


def from_lanes(blocks: Iterable[np.ndarray], columns: int) -> np.ndarray:
    """The inverse of `to_lanes`: [rows, columns] from blocks of [rows, LANES]."""
    return np.concatenate([block[:, : columns - at * LANES] for at, block in enumerate(blocks)], axis=1)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [builder.mul(row, row.type(LANES))]), _VECTOR.as_pointer())


def _is_lane_array(array: Any) -> bool:
    return array.dtype == types.float32 and array.ndim == 2 and array.layout == "C"


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """In a kernel: the lanes of `array[row]`, for a float32 array [rows, LANES]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return (_LANES(array, row), generate) if _is_lane_array(array) else None


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """In a kernel: `array[row] = value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, row, _LANES), generate) if _is_lane_array(array) else None


def _broadcast(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _lanewise(result: Any, operands: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    """An intrinsic's signature and code, with scalar operands broadcast."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        typed = zip(arguments, signature.args, strict=True)
        return build(builder, *(_broadcast(context, builder, *each) for each in typed))

    return result(*operands), generate


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """In a kernel: a number in every lane."""
    return _lanewise(_LANES, (value,), lambda builder, vector: vector)


@intrinsic
def where_above(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In a kernel: `then` in the lanes where `left > right`, else `otherwise`. Any may be a plain number."""

    def build(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _lanewise(_LANES, (left, right, then, otherwise), build)


@intrinsic
def any_above(typing: Any, left: Any, right: Any) -> Any:
    """In a kernel: whether `left > right` in any lane."""

    def build(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return _lanewise(types.boolean, (left, right), build)


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """In a kernel: the sum of the lanes."""

    def build(builder: Any, vector: Any) -> Any:
        for half in (8, 4, 2, 1):
            turned = ir.VectorType(ir.IntType(32), LANES)([lane ^ half for lane in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, turned))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _lanewise(types.float32, (value,), build)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line of a flat array's element ahead of its use. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # to read, to keep, as data

    return types.void(array, types.intp), generate


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(builder: Any, left: Any, right: Any) -> Any:
            return getattr(builder, instruction)(left, right, flags=("contract",))

        return _lanewise(_LANES, (left, right), build)

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None

    for each in operators:
        overload(each)(choose)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")
