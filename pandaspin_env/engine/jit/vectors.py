"""Sums over chosen rows of a float32 matrix, a block of columns at a time, kept in registers.

LLVM's own loop would load and store the block for every row. As in `primitives`, each operation is
plain Python, followed by its machine code.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from ...typing import Array

BLOCK = 64
_BLOCK = ir.VectorType(ir.FloatType(), BLOCK)
_TYPES = (types.Array,) * 4 + (types.Integer,) * 2


def gather_block(
    vector: Array, matrix: Array, rows: Array, amounts: Array, count: int, start: int
) -> None:
    """Add the first `count` of these rows, each times its amount, to a block of the vector."""
    block = slice(start, start + BLOCK)
    vector[block] += amounts[:count] @ matrix[rows[:count], block]


def scatter_block(
    vector: Array, matrix: Array, rows: Array, amounts: Array, count: int, start: int
) -> None:
    """Add a block of the vector to each of the first `count` rows, times the row's amount."""
    block = slice(start, start + BLOCK)
    for row, amount in zip(rows[:count], amounts, strict=False):
        matrix[row, block] += amount * vector[block]


for _function in (gather_block, scatter_block):
    type_callable(_function)(
        lambda _: lambda vector, matrix, rows, amounts, count, start: types.none
    )


@lower_builtin(gather_block, *_TYPES)
def _gather_block(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _block(builder, _arrays(context, builder, signature, args)[0].data, args[5])
    total = cgutils.alloca_once_value(builder, builder.load(place, align=4))
    with _each_row(context, builder, signature, args) as (row, amount):
        builder.store(
            _multiply_add(builder, amount, builder.load(row, align=4), builder.load(total)), total
        )
    builder.store(builder.load(total), place, align=4)
    return context.get_dummy_value()


@lower_builtin(scatter_block, *_TYPES)
def _scatter_block(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _block(builder, _arrays(context, builder, signature, args)[0].data, args[5])
    vector = builder.load(place, align=4)
    with _each_row(context, builder, signature, args) as (row, amount):
        builder.store(
            _multiply_add(builder, amount, vector, builder.load(row, align=4)), row, align=4
        )
    return context.get_dummy_value()


@contextmanager
def _each_row(context: Any, builder: Any, signature: Any, args: Any) -> Iterator[tuple[Any, Any]]:
    """A loop over the chosen rows: the address of each one's block, and its amount as a block."""
    _, matrix, rows, amounts = _arrays(context, builder, signature, args)
    width, first = builder.extract_value(matrix.shape, 1), cgutils.int32_t(0)
    with cgutils.for_range(builder, args[4]) as loop:
        row, amount = (
            builder.load(builder.gep(each.data, [loop.index])) for each in (rows, amounts)
        )
        offset = builder.add(builder.mul(builder.zext(row, width.type), width), args[5])
        lanes = builder.insert_element(_BLOCK(None), amount, first)
        everywhere = ir.VectorType(first.type, BLOCK)(None)
        yield _block(builder, matrix.data, offset), builder.shuffle_vector(lanes, lanes, everywhere)


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(signature.args[:4], args, strict=False)
    return [context.make_array(kind)(context, builder, array) for kind, array in pairs]


def _block(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _BLOCK.as_pointer())


def _multiply_add(builder: Any, one: Any, other: Any, more: Any) -> Any:
    flags = ("contract",)
    return builder.fadd(builder.fmul(one, other, flags=flags), more, flags=flags)
