"""Sums over chosen stretches of a flat array, a block of numbers at a time, kept in registers.

LLVM's own loop would load and store the block for every stretch. As in `primitives`, each operation
is plain Python, followed by its machine code.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from ...typing import Array

BLOCK = 64
_FLOATS = ir.VectorType(ir.FloatType(), BLOCK)
_TYPES = (types.Array,) * 4 + (types.Integer,) * 2


def gather_block(
    vector: Array, source: Array, places: Array, amounts: Array, count: int, start: int
) -> None:
    """Add to a block of a float32 vector the int16s at each of `count` places, times its amount."""
    stretches = source[places[:count, None] + np.arange(start, start + BLOCK)]
    vector[start : start + BLOCK] += amounts[:count] @ stretches


def scatter_block(
    vector: Array, target: Array, places: Array, amounts: Array, count: int, start: int
) -> None:
    """Add a block of a float32 vector to those at each of `count` places, times its amount."""
    for place, amount in zip(places[:count].tolist(), amounts, strict=False):
        target[place + start : place + start + BLOCK] += amount * vector[start : start + BLOCK]


def nonzeros(vector: Array, start: int) -> int:
    """A bit for each number in a block of a float32 vector that is not zero."""
    flags = np.packbits(vector[start : start + BLOCK] != 0, bitorder="little")
    return int.from_bytes(flags, "little")


type_callable(nonzeros)(lambda _: lambda vector, start: types.int64)
for _function in (gather_block, scatter_block):
    type_callable(_function)(
        lambda _: lambda vector, other, places, amounts, count, start: types.none
    )


@lower_builtin(gather_block, *_TYPES)
def _gather_block(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block = _block(builder, _arrays(context, builder, signature, args)[0], args[5])
    total = cgutils.alloca_once_value(builder, builder.load(block, align=4))
    with _each_stretch(context, builder, signature, args) as (stretch, amount):
        numbers = builder.sitofp(builder.load(stretch, align=2), _FLOATS)
        builder.store(_multiply_add(builder, amount, numbers, builder.load(total)), total)
    builder.store(builder.load(total), block, align=4)
    return context.get_dummy_value()


@lower_builtin(scatter_block, *_TYPES)
def _scatter_block(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block = _block(builder, _arrays(context, builder, signature, args)[0], args[5])
    vector = builder.load(block, align=4)
    with _each_stretch(context, builder, signature, args) as (stretch, amount):
        total = _multiply_add(builder, amount, vector, builder.load(stretch, align=4))
        builder.store(total, stretch, align=4)
    return context.get_dummy_value()


@lower_builtin(nonzeros, types.Array, types.Integer)
def _nonzeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.make_array(signature.args[0])(context, builder, args[0])
    numbers = builder.load(_block(builder, vector, args[1]), align=4)
    return builder.bitcast(builder.fcmp_unordered("!=", numbers, _FLOATS(None)), ir.IntType(BLOCK))


@contextmanager
def _each_stretch(
    context: Any, builder: Any, signature: Any, args: Any
) -> Iterator[tuple[Any, Any]]:
    """A loop over the places: the address of each one's block, and its amount as a block."""
    _, numbers, places, amounts = _arrays(context, builder, signature, args)
    first = cgutils.int32_t(0)
    with cgutils.for_range(builder, args[4]) as loop:
        place, amount = (
            builder.load(builder.gep(each.data, [loop.index])) for each in (places, amounts)
        )
        offset = builder.add(builder.zext(place, args[5].type), args[5])
        lanes = builder.insert_element(_FLOATS(None), amount, first)
        everywhere = ir.VectorType(first.type, BLOCK)(None)
        yield _block(builder, numbers, offset), builder.shuffle_vector(lanes, lanes, everywhere)


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(signature.args[:4], args, strict=False)
    return [context.make_array(kind)(context, builder, array) for kind, array in pairs]


def _block(builder: Any, array: Any, offset: Any) -> Any:
    kind = ir.VectorType(array.data.type.pointee, BLOCK)
    return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())


def _multiply_add(builder: Any, one: Any, other: Any, more: Any) -> Any:
    flags = ("contract",)
    return builder.fadd(builder.fmul(one, other, flags=flags), more, flags=flags)
